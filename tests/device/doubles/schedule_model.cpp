#include "tests/device/doubles/schedule_model.h"

#include <algorithm>

namespace pairbench::test {
namespace {

void mergeClock(ScheduleModel::Clock& clock, const ScheduleModel::Clock& other) {
  for (const auto& [stream, sequenceNumber] : other) clock[stream] = std::max(clock[stream], sequenceNumber);
}

bool rangesOverlap(const ScheduleModel::Range& a, const ScheduleModel::Range& b) {
  return a.buffer == b.buffer && std::max(a.begin, b.begin) < std::min(a.end, b.end);
}

std::string describeAccess(Access access) {
  if (access == Access::Accumulate) return " adds to";
  return access == Access::Read ? " reads" : " writes";
}

}  // namespace

int ScheduleModel::addStream(std::string name) {
  streams_.push_back({std::move(name)});
  return static_cast<int>(streams_.size()) - 1;
}

ScheduleModel::Command ScheduleModel::enqueue(int stream, const std::string& operation) {
  Queue& queue = streams_.at(stream);
  mergeClock(queue.clock, host_);
  queue.lastCommand = operation;
  // Code that reads stale data may loop without end.
  constexpr std::int64_t kMaxCommands = 2000;
  if (!droppedWait.empty() && queue.clock[stream] > kMaxCommands)
    throw StaleDataError("stream " + queue.name + " exceeded kMaxCommands");
  return {stream, ++queue.clock[stream], queue.name + "'s " + operation};
}

ScheduleModel::Command ScheduleModel::enqueueKernel(int stream, const std::string& name) {
  if (!droppedWait.empty() && !races.empty()) throw StaleDataError(*races.begin());
  streams_.at(stream).lastKernel = name;
  return enqueue(stream, name);
}

bool ScheduleModel::includesCommand(const Clock& clock, const Command& command) {
  const auto known = clock.find(command.stream);
  return known != clock.end() && known->second >= command.sequenceNumber;
}

void ScheduleModel::detectRaces(const Clock& clock, const std::string& accessor, const Range& range,
                                Access access) {
  for (const MemoryAccess& earlier : accesses_) {
    const bool commute = access == earlier.access && access != Access::Write;
    if (commute || !rangesOverlap(range, earlier.range) || includesCommand(clock, earlier.command)) continue;
    races.insert(accessor + describeAccess(access) + " what " + earlier.command.description +
                 describeAccess(earlier.access));
  }
}

void ScheduleModel::recordAccess(const Command& command, const Range& range, Access access) {
  detectRaces(streams_.at(command.stream).clock, command.description, range, access);
  accesses_.push_back({command, range, access});
}

void ScheduleModel::recordHostAccess(const Range& range, Access access) {
  detectRaces(host_, "the host", range, access);
}

void ScheduleModel::eraseAccesses(const Range& range) {
  std::erase_if(accesses_, [&](const MemoryAccess& use) { return rangesOverlap(use.range, range); });
}

ScheduleModel::Point ScheduleModel::getCurrentPoint(int stream) const {
  const Queue& queue = streams_.at(stream);
  const bool namesKernel = namesKernelBeforeCopy && queue.lastCommand != queue.lastKernel;
  return {queue.clock,
          queue.name + "'s " + queue.lastCommand + (namesKernel ? " after " + queue.lastKernel : "")};
}

void ScheduleModel::recordWait(const std::string& waiter, Clock& clock, const Point& point) {
  Clock after = clock;
  mergeClock(after, point.clock);
  const std::string kind = activity + ": " + waiter + " waits for " + point.description;
  // A wait that adds no ordering is not listed.
  if (after != clock) waits.insert(kind);
  if (kind != droppedWait) clock = after;
}

void ScheduleModel::recordStreamWait(int stream, const Point& point) {
  Queue& queue = streams_.at(stream);
  mergeClock(queue.clock, host_);
  recordWait(queue.name, queue.clock, point);
}

void ScheduleModel::recordHostWait(const Point& point) {
  recordWait("the host", host_, point);
  std::erase_if(accesses_, [this](const MemoryAccess& use) { return isCompleteOnHost(use.command); });
}

}  // namespace pairbench::test
