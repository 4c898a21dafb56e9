#pragma once

#include <atomic>
#include <memory>
#include <thread>

#include "harness/accept/device_test_log.h"
#include "harness/accept/peer_endpoint.h"
#include "harness/accept/power_controller.h"
#include "harness/accept/watchdog.h"

namespace pairbench::accept {

/// The stages of one device's test. Each runs on its own WatchdogThread, and throws if the device fails.
class DeviceTest : public std::enable_shared_from_this<DeviceTest> {
 public:
  /// `workload` is null for Level::Health.
  DeviceTest(DeviceInfo info, reports::Acceptance record, std::shared_ptr<const Workload> workload,
             const Settings& settings, Stopwatch clock);

  /// The whole test of Level::Health. It does not open the device.
  void checkHealthPassively(Heartbeat& heartbeat, const Hardware& hardware);

  /// Opens the device, runs every kernel once, verifies the forces and writes the memory pattern. At most
  /// `maxFreeBytes` of the device's memory count as free.
  void prepareDevice(Heartbeat& heartbeat, const Hardware& hardware, std::size_t maxFreeBytes);
  void measureLatency(Heartbeat& heartbeat);
  void measureMemoryBandwidth(Heartbeat& heartbeat);
  /// `concurrentDeviceCount` includes this device. Binds the calling thread to the device's NUMA node.
  void measureCopies(Heartbeat& heartbeat, std::size_t concurrentDeviceCount);
  /// Runs at least one pass, and continues until the calls for `stage` have taken `cumulativeSeconds` in
  /// total.
  void runLoad(Heartbeat& heartbeat, LoadStage stage, double cumulativeSeconds);
  /// Checks the whole memory pattern and records the stage's kernel rate.
  void finishLoad(Heartbeat& heartbeat, LoadStage stage);

  /// Frees the engine and the memory pattern, so no load can follow. `deviceIndex` is unique on the node.
  void preparePeerCopies(Heartbeat& heartbeat, std::uint32_t deviceIndex, std::size_t copyMebibytes);
  /// No other thread may use `receiver`, which must call verifyPeerCopy() before it is sent to again.
  void sendToPeer(Heartbeat& heartbeat, DeviceTest& receiver);
  /// Checks the data of the latest sendToPeer() to this device, if any, and logs the outcome with its sender.
  void verifyPeerCopy(Heartbeat& heartbeat);

  /// Call it after a failure too, which the last health sample may explain.
  void closeDevice(Heartbeat& heartbeat);

  [[nodiscard]] const DeviceInfo& info() const { return info_; }

  DeviceTestLog log;

 private:
  /// Times in seconds, counted over the runLoad() calls of one stage.
  struct LoadProgress {
    double elapsedSeconds = 0;
    double lastPassSeconds = 0;  // of the latest pass without relocation; 0 before the first
    double nextRelocationSeconds = 0;
  };

  void sampleHealth(const std::stop_token& stop);

  DeviceInfo info_;
  double memoryPercent_;
  std::shared_ptr<const Workload> workload_;
  std::unique_ptr<Device> device_;
  std::unique_ptr<StressLoop> stressLoop_;
  std::unique_ptr<MemoryPatternTest> bandwidthPattern_;
  std::unique_ptr<PeerEndpoint> peerEndpoint_;
  std::uint32_t deviceIndex_ = 0;
  std::weak_ptr<DeviceTest> unverifiedSender_;
  PowerController powerController_;
  LoadProgress loadProgress_;
  std::size_t locationCount_ = 1;
  bool numaNodeRecorded_ = false;
  HealthMonitor monitor_;
  std::atomic<GpuActivity> activity_ = GpuActivity::Idle;
  std::atomic<double> activityStartUs_ = 0;  // on the steady clock
  std::jthread healthThread_;
};

}  // namespace pairbench::accept
