// Threads that may block in a driver, and the detection of such hangs.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <thread>

#include "engine/device/device.h"
#include "support/clock.h"

namespace pairbench::accept {

enum class ActivityKind {
  Normal,
  /// Includes the first launch of a kernel, at which some OpenCL drivers generate its machine code.
  FirstLaunch,
  /// Inside Device::compile().
  Compilation
};

struct WatchdogTimeouts {
  double hangTimeoutSeconds = 60;
  double compileSeconds = 300;  // hangTimeoutSeconds applies instead if it is longer
};

/// ProgressBar reports from a worker thread to the thread that supervises it.
class Heartbeat {
 public:
  /// Thrown by beginActivity() and reportProgress() after requestStop(), to unwind the worker.
  struct StopRequested {};

  /// `description` must be a string literal, such as "copying".
  void beginActivity(const char* description, ActivityKind kind = ActivityKind::Normal);
  void reportProgress();
  /// Restarts the timeout and returns the previous kind.
  ActivityKind exchangeKind(ActivityKind kind);
  void requestStop() { stopRequested_ = true; }

  [[nodiscard]] double getSecondsSinceProgress() const;
  [[nodiscard]] const char* getDescription() const;
  [[nodiscard]] ActivityKind kind() const { return kind_; }

 private:
  std::atomic<double> lastProgressUs_ = getSteadyClockUs();
  std::atomic<const char*> description_ = "starting";
  std::atomic<ActivityKind> kind_ = ActivityKind::Normal;
  std::atomic<bool> stopRequested_ = false;
};

/// Returns the part of `secondsSinceProgress` that counts against the hang timeout. Compilation is exempt up
/// to the compile timeout. A first launch counts as compilation while the process uses the CPU.
double computeUnresponsiveSeconds(ActivityKind kind, double secondsSinceProgress, double secondsSinceCpuUse,
                                  const WatchdogTimeouts& timeouts);

/// Wraps `device` so that a WatchdogThread reports its calls of compile() as ActivityKind::Compilation.
std::unique_ptr<Device> trackCompilations(std::unique_ptr<Device> device);

/// A worker thread that is detached if it has not finished on destruction. `work` must own everything that it
/// uses, and throw nothing but Heartbeat::StopRequested.
class WatchdogThread {
 public:
  explicit WatchdogThread(std::function<void(Heartbeat&)> work);
  WatchdogThread(const WatchdogThread&) = delete;
  WatchdogThread& operator=(const WatchdogThread&) = delete;
  ~WatchdogThread();

  [[nodiscard]] bool isFinished() const { return state_->finished; }
  [[nodiscard]] Heartbeat& heartbeat() const { return state_->heartbeat; }
  /// See computeUnresponsiveSeconds(). Call it regularly, from the thread that constructed this object.
  [[nodiscard]] double pollUnresponsiveSeconds(const WatchdogTimeouts& timeouts);

 private:
  struct State {
    Heartbeat heartbeat;
    std::atomic<bool> finished = false;
  };

  std::shared_ptr<State> state_ = std::make_shared<State>();
  Stopwatch sinceCpuSample_, sinceCpuUse_;
  double sampledCpuSeconds_;
  std::thread thread_;
};

}  // namespace pairbench::accept
