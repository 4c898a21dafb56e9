#include "harness/accept/watchdog.h"

#include <algorithm>
#include <ctime>
#include <utility>

#include "engine/device/forwarding_device.h"

namespace pairbench::accept {
namespace {

/// Null outside a WatchdogThread.
thread_local Heartbeat* currentHeartbeat = nullptr;

/// CPU time of all threads of the process except the calling one.
double readOtherThreadsCpuSeconds() {
  const auto readSeconds = [](clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
  };
  return readSeconds(CLOCK_PROCESS_CPUTIME_ID) - readSeconds(CLOCK_THREAD_CPUTIME_ID);
}

class CompilationScope {
 public:
  explicit CompilationScope(Heartbeat& heartbeat)
      : heartbeat_(heartbeat), previousKind_(heartbeat.exchangeKind(ActivityKind::Compilation)) {}
  CompilationScope(const CompilationScope&) = delete;
  CompilationScope& operator=(const CompilationScope&) = delete;
  ~CompilationScope() { heartbeat_.exchangeKind(previousKind_); }

 private:
  Heartbeat& heartbeat_;
  ActivityKind previousKind_;
};

class CompilationTrackingDevice final : public ForwardingDevice {
 public:
  explicit CompilationTrackingDevice(std::unique_ptr<Device> device)
      : ForwardingDevice(*device), device_(std::move(device)) {}

  Program& compile(std::string_view name, const std::string& source) override {
    if (currentHeartbeat == nullptr) return device_->compile(name, source);
    const CompilationScope scope(*currentHeartbeat);
    return device_->compile(name, source);
  }

 private:
  std::unique_ptr<Device> device_;
};

}  // namespace

void Heartbeat::beginActivity(const char* description, ActivityKind kind) {
  reportProgress();
  description_ = description;
  kind_ = kind;
}

void Heartbeat::reportProgress() {
  if (stopRequested_) throw StopRequested{};
  lastProgressUs_ = getSteadyClockUs();
}

ActivityKind Heartbeat::exchangeKind(ActivityKind kind) {
  lastProgressUs_ = getSteadyClockUs();
  return kind_.exchange(kind);
}

double Heartbeat::getSecondsSinceProgress() const {
  // The clock is read first, so that a pause of the calling thread cannot lengthen the interval.
  const double nowUs = getSteadyClockUs();
  return std::max(0.0, 1e-6 * (nowUs - lastProgressUs_));
}

const char* Heartbeat::getDescription() const {
  return kind_ == ActivityKind::Compilation ? "compiling kernels" : description_.load();
}

double computeUnresponsiveSeconds(ActivityKind kind, double secondsSinceProgress, double secondsSinceCpuUse,
                                  const WatchdogTimeouts& timeouts) {
  if (kind == ActivityKind::Normal || secondsSinceProgress > timeouts.compileSeconds)
    return secondsSinceProgress;
  return kind == ActivityKind::Compilation ? 0 : std::min(secondsSinceProgress, secondsSinceCpuUse);
}

std::unique_ptr<Device> trackCompilations(std::unique_ptr<Device> device) {
  return std::make_unique<CompilationTrackingDevice>(std::move(device));
}

WatchdogThread::WatchdogThread(std::function<void(Heartbeat&)> work)
    : sampledCpuSeconds_(readOtherThreadsCpuSeconds()),
      thread_([state = state_, work = std::move(work)]() mutable {
        currentHeartbeat = &state->heartbeat;
        try {
          work(state->heartbeat);
        } catch (const Heartbeat::StopRequested&) {
          state->heartbeat.requestStop();
        }
        work = nullptr;  // The destructors of its captures can hang too.
        state->finished = true;
      }) {}

WatchdogThread::~WatchdogThread() {
  heartbeat().requestStop();
  isFinished() ? thread_.join() : thread_.detach();
}

double WatchdogThread::pollUnresponsiveSeconds(const WatchdogTimeouts& timeouts) {
  constexpr double kSampleIntervalSeconds = 0.25;
  constexpr double kMinCoreUtilization = 0.04;  // above that of health polling
  if (const double intervalSeconds = sinceCpuSample_.seconds(); intervalSeconds >= kSampleIntervalSeconds) {
    const double cpuSeconds = readOtherThreadsCpuSeconds();
    if (cpuSeconds - sampledCpuSeconds_ > kMinCoreUtilization * intervalSeconds) sinceCpuUse_ = {};
    sampledCpuSeconds_ = cpuSeconds;
    sinceCpuSample_ = {};
  }
  // The worker writes the time before the kind, so reading in the opposite order never pairs a compilation's
  // duration with the kind that follows it.
  const ActivityKind kind = heartbeat().kind();
  return computeUnresponsiveSeconds(kind, heartbeat().getSecondsSinceProgress(), sinceCpuUse_.seconds(),
                                    timeouts);
}

}  // namespace pairbench::accept
