#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/accept/device_test.h"

namespace pairbench::accept {

using DeviceTests = std::vector<std::shared_ptr<DeviceTest>>;

/// Runs work on worker threads and detects hangs. The supervising thread calls no driver, so it cannot hang.
class StageRunner {
 public:
  /// It must own everything that it uses, because a thread that hangs is detached.
  using Stage = std::function<void(DeviceTest&, Heartbeat&)>;

  /// `onPoll` is called with the stage's progress label, every few milliseconds while work runs.
  StageRunner(double hangTimeoutSeconds, const std::atomic<bool>& interrupted,
              std::function<void(const char*)> onPoll);

  /// A faulty GPU can hang its driver's initialization: that throws DeviceError. Empty after a signal.
  DeviceList listDevices(const Hardware& hardware);
  /// Runs `stage` concurrently on those of `tests` that are active. Exceptions and hangs go to their logs.
  void run(const DeviceTests& tests, const char* progressLabel, const Stage& stage);
  /// Runs `stage` on `test`, with exclusive use of `peer`'s device too. A hang fails both.
  void runWithPeer(const std::shared_ptr<DeviceTest>& test, const std::shared_ptr<DeviceTest>& peer,
                   const char* progressLabel, const Stage& stage);
  /// Closes every device that no detached thread uses, also after an error or a signal.
  void closeDevices(DeviceTests tests);

  /// Returns the `tests` that have no error, or none after a signal.
  [[nodiscard]] DeviceTests selectActive(DeviceTests tests) const;
  [[nodiscard]] bool hasDetachedThreads() const { return hasDetachedThreads_; }

 private:
  /// Returns false once `thread` has finished, hung, or failed to stop after a signal.
  bool shouldWaitFor(WatchdogThread& thread, DeviceTestLog* log = nullptr);
  void sleepAndPoll(const char* progressLabel);
  void runThreads(const DeviceTests& tests, const char* progressLabel, const Stage& stage);
  [[nodiscard]] bool isBlocked(const std::shared_ptr<DeviceTest>& test) const;

  double hangTimeoutSeconds_;
  const std::atomic<bool>& interrupted_;
  std::function<void(const char*)> onPoll_;
  std::optional<Stopwatch> sinceInterrupt_;
  DeviceTests blockedTests_;  // those whose device a detached thread uses
  bool hasDetachedThreads_ = false;
};

}  // namespace pairbench::accept
