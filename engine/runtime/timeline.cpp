#include "engine/runtime/timeline.h"

#include <exception>
#include <utility>

#include "support/clock.h"

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#else
namespace {
void nvtxRangePushA(const char*) {}
void nvtxRangePop() {}
}  // namespace
#endif

namespace pairbench {

Timeline::Scope::Scope(Timeline& timeline, PhaseRecord record, Stream* stream)
    : timeline_(timeline), stream_(stream), uncaughtExceptionCount_(std::uncaught_exceptions()) {
  nvtxRangePushA(
      getName(record.phase).data());  // NOLINT(bugprone-suspicious-stringview-data-usage): literals
  if (!timeline.enabled_) return;
  record.step = timeline.step_;
  std::unique_ptr<Timer> timer;
  if (stream) {
    if (timeline.timerPool_.empty()) timeline.timerPool_.push_back(timeline.device_.createTimer());
    timer = std::move(timeline.timerPool_.back());
    timeline.timerPool_.pop_back();
    stream->startTimer(*timer);
    record.stream = timeline.streamIds_[stream];
  }
  record.interval.startUs = getSteadyClockUs();
  timeline.pending_.push_back({std::move(record), std::move(timer)});
}

Timeline::Scope::~Scope() noexcept(false) {
  nvtxRangePop();
  if (!timeline_.enabled_) return;
  auto& [record, timer] = timeline_.pending_.back();
  if (std::uncaught_exceptions() > uncaughtExceptionCount_) {
    timeline_.pending_.pop_back();
  } else if (stream_) {
    stream_->stopTimer(*timer);
  } else {
    record.interval.durationUs = getSteadyClockUs() - record.interval.startUs;
  }
}

Timeline::Scope Timeline::timeKernels(Phase phase, Locality locality, Stream& stream,
                                      std::string_view kernel) {
  return {*this, {phase, locality, WorkKind::Kernel, 0, 0, std::string(enabled_ ? kernel : "")}, &stream};
}

Timeline::Scope Timeline::timeCopy(Phase phase, Locality locality, Stream& stream, std::size_t bytes) {
  return {*this, {phase, locality, WorkKind::Copy, 0, bytes}, &stream};
}

Timeline::Scope Timeline::timeHostWork(Phase phase, Locality locality, std::size_t bytes) {
  return {*this, {phase, locality, WorkKind::Host, 0, bytes}, nullptr};
}

std::vector<PhaseRecord> Timeline::take() {
  std::vector<PhaseRecord> records;
  for (auto& [record, timer] : std::exchange(pending_, {})) {
    if (timer) {
      record.interval = timer->read();
      timerPool_.push_back(std::move(timer));
    }
    records.push_back(std::move(record));
  }
  return records;
}

}  // namespace pairbench
