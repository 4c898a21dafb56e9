#include "engine/device/stream_validator.h"

#include <fmt/format.h>

#include <cstdint>
#include <limits>

namespace pairbench {
namespace {

void requireInBounds(const Region& region) {
  const std::size_t size = region.buffer->bytes();
  if (region.offset > size || region.bytes > size - region.offset) {
    throw std::logic_error(fmt::format("Region (offset {}, bytes {}) exceeds its buffer of {} bytes",
                                       region.offset, region.bytes, size));
  }
}

}  // namespace

void requireArgumentCount(const Kernel& kernel, std::size_t parameterCount, std::size_t argumentCount) {
  if (argumentCount != parameterCount) {
    throw std::logic_error(fmt::format("kernel {} takes {} arguments, but the launch passes {}",
                                       kernel.name(), parameterCount, argumentCount));
  }
}

void StreamValidator::checkCopy(const Region& region) {
  requireUsage(region.buffer != nullptr && region.bytes > 0,
               "the Region of a copy or fill has a null buffer or 0 bytes");
  requireInBounds(region);
  hasTimedCommand_ = true;
}

void StreamValidator::checkCopy(const Region& to, const Region& from) {
  if (to.bytes != from.bytes) {
    throw std::logic_error(
        fmt::format("copy(): to.bytes ({}) differs from from.bytes ({})", to.bytes, from.bytes));
  }
  checkCopy(to);
  checkCopy(from);
  requireUsage(to.buffer != from.buffer || to.offset >= from.offset + from.bytes ||
                   from.offset >= to.offset + to.bytes,
               "copy(): the regions `to` and `from` overlap");
}

void StreamValidator::checkFill(const Region& region) {
  if (region.offset % 4 != 0 || region.bytes % 4 != 0) {
    throw std::logic_error(fmt::format("fill(): offset ({}) and bytes ({}) must be multiples of 4",
                                       region.offset, region.bytes));
  }
  checkCopy(region);
}

void StreamValidator::checkLaunch(const Kernel& kernel, LaunchShape shape,
                                  const std::vector<Argument>& arguments) {
  constexpr std::size_t kMax = std::numeric_limits<std::int32_t>::max();
  if (shape.groups == 0 || shape.groups > kMax || shape.groupSize <= 0 || shape.dynamicSharedBytes > kMax) {
    throw std::logic_error(
        fmt::format("invalid LaunchShape for kernel {}: groups {}, groupSize {}, dynamicSharedBytes {}",
                    kernel.name(), shape.groups, shape.groupSize, shape.dynamicSharedBytes));
  }
  for (const Argument& argument : arguments) {
    if (argument.region.buffer != nullptr) requireInBounds(argument.region);
  }
  hasTimedCommand_ = true;
}

void StreamValidator::checkStartTimer() {
  requireUsage(!isTimerRunning_, "startTimer() was called while another timer runs on the stream");
  isTimerRunning_ = true;
  hasTimedCommand_ = false;
}

void StreamValidator::checkStopTimer() {
  requireUsage(isTimerRunning_, "stopTimer() was called without startTimer()");
  isTimerRunning_ = false;
  requireUsage(hasTimedCommand_, "no command was enqueued between startTimer() and stopTimer()");
}

}  // namespace pairbench
