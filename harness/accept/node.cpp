// The sequence of stages on one node.
#include <fmt/format.h>

#include <algorithm>

#include "harness/accept/accept.h"
#include "harness/accept/stage_runner.h"
#include "harness/common/device_record.h"
#include "harness/common/errors.h"
#include "harness/common/progress_bar.h"
#include "reports/record/format.h"
#include "support/errors.h"

namespace pairbench::accept {
namespace {

class NodeTest {
 public:
  NodeTest(reports::Result initial, const Settings& settings, const Hardware& hardware,
           const std::atomic<bool>& interrupted, const NodeCallbacks& callbacks)
      : result_(std::move(initial)),
        settings_(settings),
        hardware_(hardware),
        interrupted_(interrupted),
        callbacks_(callbacks),
        runner_(settings.hangTimeoutSeconds, interrupted,
                [this](const char* label) { reportProgress(label); }) {}

  NodeOutcome run() {
    result_.error = captureError([this] {
      const std::vector<DeviceInfo> devices = findDevices();
      if (!devices.empty()) testDevices(devices);
    });
    const bool interrupted = interrupted_;
    if (interrupted) {
      result_.checks.push_back({"interrupted", reports::Outcome::Failed,
                                fmt::format("stopped by a signal after {:.1f} s", clock_.seconds())});
    }
    result_.complete = !interrupted && !result_.error;
    return {takeSnapshot(), runner_.hasDetachedThreads()};
  }

 private:
  [[nodiscard]] reports::Result takeSnapshot() const {
    reports::Result result = result_;
    for (const auto& test : tests_) result.acceptances.push_back(test->log.evaluateChecks());
    return result;
  }

  /// Updates the progress bar and runs the callbacks that are due.
  void reportProgress(const char* progressLabel) {
    constexpr double kKeepaliveIntervalSeconds = 1;
    constexpr double kSaveIntervalSeconds = 10;
    progress_.update(std::min(1.0, clock_.seconds() / settings_.getPlannedSeconds()), progressLabel);
    if (sinceKeepalive_.seconds() >= kKeepaliveIntervalSeconds) {
      sinceKeepalive_ = {};
      callbacks_.sendKeepalive();
    }
    if (sinceSave_.seconds() >= kSaveIntervalSeconds) {
      sinceSave_ = {};
      callbacks_.savePartialResult(takeSnapshot());
    }
  }

  std::vector<DeviceInfo> findDevices() {
    const DeviceList available = runner_.listDevices(hardware_);
    if (interrupted_) return {};
    const auto [devices, omissions] = selectDevices(available, settings_.devices);
    if (const auto expected = settings_.expectedDeviceCount) {
      const auto count = std::ssize(devices);
      result_.checks.push_back(
          {"device_count", count == *expected ? reports::Outcome::Passed : reports::Outcome::Failed,
           fmt::format("{} found, {} expected", reports::formatCount(count, "device"), *expected)});
    }
    std::string reasons;
    for (const auto& backend : available.unavailable) reports::appendItem(reasons, backend.reason, "; ");
    for (const std::string& omission : omissions) reports::appendItem(reasons, omission, "; ");
    if (devices.empty()) {
      for (const DeviceInfo& other : available.devices) {
        if (other.kind == DeviceKind::Gpu) continue;
        reports::appendItem(
            reasons, fmt::format("{} is not a GPU, and is tested only if --device names it", other.id), "; ");
      }
      throw DeviceError("no GPU was found: " + reasons);
    }
    if (!reasons.empty()) result_.notes.push_back("Not available: " + reasons);
    return devices;
  }

  std::shared_ptr<const Workload> createWorkload(const std::vector<DeviceInfo>& devices) {
    progress_.update(0, "computing the reference");
    const bool anyGpu =
        std::ranges::any_of(devices, [](const DeviceInfo& device) { return device.kind != DeviceKind::Cpu; });
    const WorkloadSize size = selectWorkloadSize(settings_, anyGpu);
    return std::make_shared<const Workload>(loadSystem(settings_.system, makeLoadOptions(size.tiling)),
                                            size.stepsPerPass);
  }

  void createTests(const std::vector<DeviceInfo>& devices, const std::shared_ptr<const Workload>& workload) {
    const std::string level(kLevelNames.at(static_cast<std::size_t>(settings_.level)));
    for (const DeviceInfo& device : devices) {
      tests_.push_back(std::make_shared<DeviceTest>(
          device, reports::Acceptance{result_.host, makeDeviceRecord(device), level}, workload, settings_,
          clock_));
    }
  }

  /// Integrated GPUs share half of the host's available memory. Filling it all could hang the host.
  void prepareDevices() {
    const auto integratedCount = static_cast<std::size_t>(
        std::ranges::count_if(tests_, [](const auto& test) { return test->info().integrated; }));
    runner_.run(tests_, "verifying forces",
                [hardware = hardware_, integratedCount, hostBytes = hardware_.readAvailableHostBytes()](
                    DeviceTest& test, Heartbeat& heartbeat) {
                  const DeviceInfo& info = test.info();
                  const std::size_t totalBytes = info.capabilities.memoryBytes;
                  test.prepareDevice(
                      heartbeat, hardware,
                      info.integrated ? hostBytes.value_or(totalBytes) / 2 / integratedCount : totalBytes);
                });
  }

  /// Runs one round on each device in turn. A round has a new thread and new pinned memory, so that no single
  /// placement of them decides the result.
  void runProbeRound() {
    for (const auto& test : tests_) {
      runner_.run({test}, "copies and launches", [](DeviceTest& deviceTest, Heartbeat& heartbeat) {
        deviceTest.measureCopies(heartbeat, 1);
        deviceTest.measureLatency(heartbeat);
        deviceTest.measureMemoryBandwidth(heartbeat);
      });
    }
  }

  void runConcurrentCopies() {
    const DeviceTests active = runner_.selectActive(tests_);
    if (active.size() < 2) return;
    runner_.run(active, "concurrent copies", [count = active.size()](DeviceTest& test, Heartbeat& heartbeat) {
      test.measureCopies(heartbeat, count);
    });
  }

  void runEachDeviceAlone() {
    constexpr double kMaxSecondsPerDevice = 20;
    const double fraction = std::min(0.1, 0.25 / static_cast<double>(tests_.size()));
    const double seconds = std::min(fraction * settings_.getPlannedSeconds(), kMaxSecondsPerDevice);
    for (const auto& test : tests_) {
      runner_.run({test}, "each device alone", [seconds](DeviceTest& deviceTest, Heartbeat& heartbeat) {
        deviceTest.runLoad(heartbeat, LoadStage::Alone, seconds);
        deviceTest.finishLoad(heartbeat, LoadStage::Alone);
      });
    }
  }

  /// Contention on the host can outlast several consecutive probe rounds, so load segments separate them.
  void runAllDevicesTogether() {
    runConcurrentCopies();
    const Stopwatch roundClock;
    runProbeRound();
    const double roundSeconds = roundClock.seconds();
    const double plannedSeconds = settings_.getPlannedSeconds();
    const double remainingSeconds = plannedSeconds - clock_.seconds();
    const int segmentCount = selectSegmentCount(remainingSeconds, roundSeconds);
    const double loadSeconds = std::max(remainingSeconds - segmentCount * roundSeconds, plannedSeconds / 2);
    for (int segment = 1; segment <= segmentCount; ++segment) {
      runner_.run(tests_, "all devices together", [=](DeviceTest& test, Heartbeat& heartbeat) {
        test.runLoad(heartbeat, LoadStage::Together, loadSeconds * segment / segmentCount);
        if (segment == segmentCount) test.finishLoad(heartbeat, LoadStage::Together);
      });
      runProbeRound();
    }
    runConcurrentCopies();
  }

  /// One ordered pair copies at a time. At each distance, every device sends once and receives once.
  void runPeerCopies() {
    constexpr const char* kLabel = "copies between devices";
    const DeviceTests active = runner_.selectActive(tests_);
    if (active.size() < 2) return;
    const std::size_t mebibytes = selectProbeSize(active.front()->info()).copyMebibytes;
    for (std::uint32_t index = 0; index < active.size(); ++index) {
      runner_.run({active[index]}, kLabel, [=](DeviceTest& test, Heartbeat& heartbeat) {
        test.preparePeerCopies(heartbeat, index, mebibytes);
      });
    }
    for (std::size_t distance = 1; distance < active.size(); ++distance) {
      for (std::size_t index = 0; index < active.size(); ++index) {
        const std::shared_ptr<DeviceTest>& receiver = active[(index + distance) % active.size()];
        runner_.runWithPeer(
            active[index], receiver, kLabel,
            [receiver](DeviceTest& test, Heartbeat& heartbeat) { test.sendToPeer(heartbeat, *receiver); });
      }
      runner_.run(active, kLabel,
                  [](DeviceTest& test, Heartbeat& heartbeat) { test.verifyPeerCopy(heartbeat); });
    }
    for (const auto& test : active) test->log.finishPeerCopies(mebibytes);
  }

  void testDevices(const std::vector<DeviceInfo>& devices) {
    if (settings_.level == Level::Health) {
      createTests(devices, nullptr);
      runner_.run(tests_, "reading the health",
                  [hardware = hardware_](DeviceTest& test, Heartbeat& heartbeat) {
                    test.checkHealthPassively(heartbeat, hardware);
                  });
    } else {
      createTests(devices, createWorkload(devices));
      prepareDevices();
      runEachDeviceAlone();
      runAllDevicesTogether();
      runPeerCopies();
    }
    runner_.closeDevices(tests_);
    for (const auto& test : runner_.selectActive(tests_)) test->log.markComplete();
  }

  reports::Result result_;
  const Settings& settings_;
  const Hardware& hardware_;
  const std::atomic<bool>& interrupted_;
  const NodeCallbacks& callbacks_;
  Stopwatch clock_, sinceSave_, sinceKeepalive_;
  ProgressBar progress_{"accept"};
  DeviceTests tests_;
  StageRunner runner_;
};

}  // namespace

double Settings::getPlannedSeconds() const {
  constexpr std::array kLevelSeconds = {1.0, 10.0, 180.0, 3600.0};
  return seconds.value_or(kLevelSeconds.at(static_cast<std::size_t>(level)));
}

NodeOutcome testNode(reports::Result initial, const Settings& settings, const Hardware& hardware,
                     const std::atomic<bool>& interrupted, const NodeCallbacks& callbacks) {
  return NodeTest(std::move(initial), settings, hardware, interrupted, callbacks).run();
}

}  // namespace pairbench::accept
