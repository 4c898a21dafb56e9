#include "harness/accept/device_test.h"

#include <fmt/format.h>

#include <algorithm>
#include <condition_variable>
#include <utility>

#include "engine/device/probes.h"
#include "harness/accept/health/sysfs.h"
#include "harness/accept/kernel_program.h"
#include "support/errors.h"

namespace pairbench::accept {
namespace {

constexpr std::size_t kMebibyte = std::size_t{1} << 20;

/// Returns the times (µs) from the launch of an empty kernel to its completion on the host.
std::vector<double> timeEmptyLaunches(Device& device, std::size_t launchCount) {
  const auto stream = device.createStream("latency", StreamPriority::Normal);
  Kernel& kernel = getAcceptKernel(device, "emptyKernel");
  std::vector<double> latenciesUs(launchCount);
  for (double& latencyUs : latenciesUs) {
    const Stopwatch launchClock;
    stream->launch(kernel, {}, {});
    stream->synchronize();
    latencyUs = launchClock.microseconds();
  }
  return latenciesUs;
}

}  // namespace

DeviceTest::DeviceTest(DeviceInfo info, reports::Acceptance record, std::shared_ptr<const Workload> workload,
                       const Settings& settings, Stopwatch clock)
    : log(std::move(record),
          workload ? SpeedLog(makeWorkloadKey(workload->loaded, workload->stepsPerPass),
                              1e-9 * static_cast<double>(workload->lastStepReference.pairsInRange()))
                   : SpeedLog("", 0),
          settings, clock, info.integrated),
      info_(std::move(info)),
      memoryPercent_(settings.memoryPercent),
      workload_(std::move(workload)) {}

void DeviceTest::sampleHealth(const std::stop_token& stop) {
  constexpr std::chrono::milliseconds kInterval{250};
  constexpr int kSamplesPerFullSample = 40;
  constexpr double kSensorDelayUs = 150e3;  // until a power reading covers only the current activity
  std::mutex mutex;
  std::condition_variable_any stopCondition;
  std::unique_lock lock(mutex);
  for (int sampleIndex = 1;; ++sampleIndex) {
    stopCondition.wait_for(lock, stop, kInterval, [] { return false; });
    const bool isLastSample = stop.stop_requested();
    const bool isFullSample = isLastSample || sampleIndex % kSamplesPerFullSample == 0;
    const GpuActivity activityBefore = activity_;
    const bool settled = getSteadyClockUs() - activityStartUs_ > kSensorDelayUs;
    const HealthSample sample = monitor_(isFullSample ? SampleScope::All : SampleScope::Sensors);
    GpuActivity activity = activityBefore == activity_ ? activityBefore : GpuActivity::Idle;
    if (activity == GpuActivity::Sustained && !settled) activity = GpuActivity::Load;
    if (activity == GpuActivity::Sustained) powerController_.update(sample);
    log.addHealthSample(sample, activity);
    if (isLastSample) return;
  }
}

void DeviceTest::checkHealthPassively(Heartbeat& heartbeat, const Hardware& hardware) {
  // Enough samples to tell a lasting throttle reason from a transient one.
  constexpr int kSampleCount = 5;
  constexpr std::chrono::milliseconds kInterval{20};
  heartbeat.beginActivity("reading the GPU's health");
  monitor_ = hardware.createMonitor(info_);
  log.addHealthSample(monitor_(SampleScope::All), GpuActivity::Idle);
  for (int sampleIndex = 1; sampleIndex < kSampleCount; ++sampleIndex) {
    std::this_thread::sleep_for(kInterval);
    log.addHealthSample(monitor_(SampleScope::Sensors), GpuActivity::Idle);
  }
}

void DeviceTest::prepareDevice(Heartbeat& heartbeat, const Hardware& hardware, std::size_t maxFreeBytes) {
  // The health is read first, so that a GPU that cannot be opened still has its serial number recorded.
  heartbeat.beginActivity("reading the GPU's health");
  monitor_ = hardware.createMonitor(info_);
  log.addHealthSample(monitor_(SampleScope::All), GpuActivity::Idle);
  heartbeat.beginActivity("opening the device");
  device_ = trackCompilations(hardware.openDevice(info_));
  const HealthSample initialHealth = monitor_(SampleScope::Sensors);
  log.addHealthSample(initialHealth, GpuActivity::Idle);
  healthThread_ = std::jthread([this](const std::stop_token& stop) { sampleHealth(stop); });

  // A CPU device uses host memory, which is not under test.
  const std::size_t totalBytes = std::min(info_.capabilities.memoryBytes, maxFreeBytes);
  const std::size_t freeBytes = std::min(
      totalBytes,
      info_.kind == DeviceKind::Cpu ? 16 * kMebibyte : initialHealth.freeMemoryBytes.value_or(totalBytes));
  const auto testedBytes = static_cast<std::size_t>(memoryPercent_ / 100 * static_cast<double>(freeBytes));
  const std::size_t sweepBytes = selectProbeSize(info_).sweepMebibytes * kMebibyte;
  // CUDA compiles only in Device::compile(), and its waits spin, so there CPU use is no sign of progress.
  const ActivityKind kind =
      info_.backend == Backend::OpenCl ? ActivityKind::FirstLaunch : ActivityKind::Normal;
  heartbeat.beginActivity("computing the first forces", kind);
  stressLoop_ =
      std::make_unique<StressLoop>(*device_, *workload_, testedBytes - std::min(testedBytes, sweepBytes));
  log.addPass(LoadStage::FirstPass, stressLoop_->runPass(heartbeat));
  heartbeat.beginActivity("verifying the forces", kind);
  log.setVerification(stressLoop_->verifyForces(heartbeat));
  heartbeat.beginActivity("writing the memory pattern", kind);
  log.addSweepErrors(stressLoop_->getMemoryTest().sweepBlocks());
  bandwidthPattern_ = std::make_unique<MemoryPatternTest>(*device_, sweepBytes, sweepBytes);
  log.setMemoryCoverage(device_->allocatedBytes(), locationCount_);
  heartbeat.beginActivity("launching an empty kernel", kind);
  timeEmptyLaunches(*device_, 1);
}

void DeviceTest::measureLatency(Heartbeat& heartbeat) {
  heartbeat.beginActivity("timing launches");
  const std::vector<double> latenciesUs = timeEmptyLaunches(*device_, selectProbeSize(info_).launchCount);
  log.updateSpeeds([&](SpeedLog& speeds, double seconds) { speeds.addLatencyRound(seconds, latenciesUs); });
}

void DeviceTest::measureMemoryBandwidth(Heartbeat& heartbeat) {
  constexpr int kSweepCount = 7;
  heartbeat.beginActivity("timing the device memory");
  const double gbPerSecond = bandwidthPattern_->measureBandwidth(kSweepCount);
  log.addSweepErrors(bandwidthPattern_->sweepBlocks(0));
  log.updateSpeeds([&](SpeedLog& speeds, double seconds) {
    speeds.addMemoryRound(seconds, selectProbeSize(info_).sweepMebibytes, gbPerSecond);
  });
}

void DeviceTest::measureCopies(Heartbeat& heartbeat, std::size_t concurrentDeviceCount) {
  heartbeat.beginActivity("copying");
  const std::optional<int> numaNode =
      info_.pciAddress.empty() ? std::nullopt : bindThreadToNumaNode(getPciDirectory(info_));
  if (!std::exchange(numaNodeRecorded_, true))
    log.addHealthReading({"numa_node", numaNode ? std::optional(std::to_string(*numaNode)) : std::nullopt});
  const std::size_t mebibytes = selectProbeSize(info_).copyMebibytes;
  // Devices start at slightly different times, so their copies overlap only if there are many.
  const int copyCount = concurrentDeviceCount > 1 ? 301 : 9;
  const Bandwidth bandwidth = measurePinnedBandwidth(*device_, mebibytes * kMebibyte, copyCount);
  log.updateSpeeds([&](SpeedLog& speeds, double seconds) {
    speeds.addCopyRound(seconds, mebibytes, concurrentDeviceCount, bandwidth);
  });
}

void DeviceTest::runLoad(Heartbeat& heartbeat, LoadStage stage, double cumulativeSeconds) {
  constexpr std::size_t kBlocksPerSweep = 8;
  // The device idles while a new engine is built, so each relocation is followed by this multiple of its
  // cost.
  constexpr double kLoadPerRelocation = 30;
  auto& [elapsedSeconds, lastPassSeconds, nextRelocationSeconds] = loadProgress_;
  heartbeat.beginActivity("under load");
  const bool sustained = stage == LoadStage::Together;
  activityStartUs_ = getSteadyClockUs();
  activity_ = sustained ? GpuActivity::Sustained : GpuActivity::Load;
  do {
    const Stopwatch passClock;
    const double sweepsPerStep = sustained ? powerController_.getSweepsPerStep() : 0;
    if (sustained && lastPassSeconds > 0 && elapsedSeconds >= nextRelocationSeconds) {
      log.addPass(stage, stressLoop_->runRelocatedPass(heartbeat, sweepsPerStep));
      const double passSeconds = passClock.seconds();
      nextRelocationSeconds =
          elapsedSeconds + passSeconds + kLoadPerRelocation * (passSeconds - lastPassSeconds);
      log.setMemoryCoverage(device_->allocatedBytes(), ++locationCount_);
    } else {
      log.addPass(stage, stressLoop_->runPass(heartbeat, sweepsPerStep));
      lastPassSeconds = passClock.seconds();
    }
    log.addSweepErrors(stressLoop_->getMemoryTest().sweepBlocks(sustained ? 0 : kBlocksPerSweep));
    elapsedSeconds += passClock.seconds();
  } while (elapsedSeconds < cumulativeSeconds);
  activity_ = GpuActivity::Idle;
}

void DeviceTest::finishLoad(Heartbeat& heartbeat, LoadStage stage) {
  heartbeat.beginActivity("checking the memory pattern");
  log.addSweepErrors(stressLoop_->getMemoryTest().sweepBlocks());
  log.updateSpeeds([stage](SpeedLog& speeds, double) { speeds.finishStage(stage); });
  loadProgress_ = {};
}

void DeviceTest::preparePeerCopies(Heartbeat& heartbeat, std::uint32_t deviceIndex,
                                   std::size_t copyMebibytes) {
  heartbeat.beginActivity("preparing copies between devices");
  stressLoop_.reset();
  bandwidthPattern_.reset();
  deviceIndex_ = deviceIndex;
  peerEndpoint_ = std::make_unique<PeerEndpoint>(*device_, deviceIndex, copyMebibytes * kMebibyte);
}

void DeviceTest::sendToPeer(Heartbeat& heartbeat, DeviceTest& receiver) {
  heartbeat.beginActivity("copying to another device");
  std::optional<double> gbPerSecond;
  try {
    gbPerSecond = peerEndpoint_->sendTo(*receiver.peerEndpoint_);
  } catch (const DeviceError& error) {
    throw DeviceError(fmt::format("{} (the receiver is {})", error.what(), receiver.info_.id));
  }
  log.addPeerCopy(receiver.info_.id, gbPerSecond);
  if (gbPerSecond) receiver.unverifiedSender_ = weak_from_this();
}

void DeviceTest::verifyPeerCopy(Heartbeat& heartbeat) {
  heartbeat.beginActivity("checking the data from another device");
  if (const std::shared_ptr<DeviceTest> sender = std::exchange(unverifiedSender_, {}).lock())
    sender->log.setPeerCopyErrors(peerEndpoint_->countCorruptWords(sender->deviceIndex_));
}

void DeviceTest::closeDevice(Heartbeat& heartbeat) {
  activity_ = GpuActivity::Idle;
  heartbeat.beginActivity("reading the GPU's health");
  healthThread_ = {};
  heartbeat.beginActivity("closing the device");
  stressLoop_.reset();
  bandwidthPattern_.reset();
  peerEndpoint_.reset();
  device_.reset();
  monitor_ = nullptr;
}

}  // namespace pairbench::accept
