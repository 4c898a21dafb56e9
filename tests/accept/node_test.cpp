// The stages of a node's test, with faults injected through the test device.
#include <gmock/gmock.h>

#include <thread>

#include "harness/accept/accept.h"
#include "reports/analysis/verdict.h"
#include "support/errors.h"
#include "tests/accept/find_by_name.h"
#include "tests/device/doubles/faulty_device.h"
#include "tests/support/support.h"

namespace pairbench::test {
namespace {

using reports::Outcome;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

/// Its kind is CPU, so that the workload is small on any real device.
DeviceInfo makeFakeDeviceInfo(const Device& real, int index) {
  DeviceInfo info = real.info();
  info.id = "opencl:" + std::to_string(index);
  info.backend = Backend::OpenCl;
  info.kind = DeviceKind::Cpu;
  info.uuid = "uuid-" + std::to_string(index);
  info.pciAddress.clear();
  return info;
}

/// Each of its devices is a separate instance of the first test device, with modelled timers.
struct FakeNode {
  explicit FakeNode(int deviceCount = 1) {
    std::vector<Device*> realDevices = {getTestDevices().front()};
    if (deviceCount > 1) {
      // In one context, so that the devices are peers.
      static const std::unique_ptr<Device> second = openDevice(realDevices[0]->getNativeContext());
      realDevices.push_back(second.get());
    }
    DeviceList list;
    for (int i = 0; i < deviceCount; ++i) {
      list.devices.push_back(makeFakeDeviceInfo(*realDevices.at(i), i));
      settings.devices.push_back(list.devices.back().id);
      faults.push_back(std::make_shared<Faults>());
    }
    hardware.listDevices = [list] { return list; };
    hardware.openDevice = [this, realDevices](const DeviceInfo& info) {
      const int index = info.id.back() - '0';
      return createFaultyDevice(*realDevices.at(index), faults.at(index), info);
    };
    hardware.createMonitor = [](const DeviceInfo&) {
      return [](accept::SampleScope) { return accept::HealthSample{}; };
    };
  }

  /// Calls `inject` on the first device at the end of its `stepNumber`-th step, counted from 1.
  void injectAtStep(int stepNumber, std::function<void(Faults&)> inject) {
    faults[0]->beforeLaunch = [&deviceFaults = *faults[0], stepNumber,
                               inject = std::move(inject)](const std::string& kernel) mutable {
      if (kernel == "checksumWords" && --stepNumber == 0) inject(deviceFaults);
    };
  }

  reports::Result run() {
    const accept::NodeOutcome outcome =
        accept::testNode(reports::startResult("test"), settings, hardware, interrupted, {});
    hasDetachedThreads = outcome.hasDetachedThreads;
    return outcome.result;
  }

  accept::Settings settings{
      .seconds = 1e-9, .hangTimeoutSeconds = 600, .memoryPercent = 10, .system = "argon"};
  accept::Hardware hardware;
  std::vector<std::shared_ptr<Faults>> faults;
  std::atomic<bool> interrupted = false;
  bool hasDetachedThreads = false;
};

/// The shortest test has 9 passes of 4 steps. This step is in the third pass, the first with all devices.
constexpr int kStepUnderLoad = 10;

void expectFailure(const reports::Result& result, int status, const testing::Matcher<std::string>& reason) {
  EXPECT_EQ(reports::getExitStatus(result), status);
  EXPECT_THAT(reports::evaluateVerdict(result).reason, reason);
}

TEST(Node, HealthyDevicePassesAndASlowOneFailsItsBaseline) {
  reports::Result healthy = FakeNode().run();
  ASSERT_EQ(reports::getExitStatus(healthy), 0) << reports::evaluateVerdict(healthy).reason;
  reports::Acceptance& acceptance = healthy.acceptances.at(0);
  for (const char* name :
       {"reference", "checksums", "memory", "arithmetic", "memory_bandwidth_stability", "responsiveness",
        "kernel_rate_stability", "h2d_bandwidth_stability", "d2h_bandwidth_stability"})
    EXPECT_EQ(findByName(acceptance.checks, name).outcome, Outcome::Passed) << name;
  EXPECT_THAT(findByName(acceptance.checks, "checksums").detail, HasSubstr("memory locations"));
  EXPECT_THAT(findByName(acceptance.checks, "speed").detail, HasSubstr("not judged"));
  std::vector<std::string> names;
  names.reserve(acceptance.measurements.size());
  for (const reports::Measurement& measurement : acceptance.measurements) names.push_back(measurement.name);
  EXPECT_THAT(names, testing::UnorderedElementsAre("kernel_rate", "kernel_rate_together", "kernel_rate_kept",
                                                   "h2d_bandwidth", "d2h_bandwidth", "launch_latency",
                                                   "memory_bandwidth"));
  EXPECT_DOUBLE_EQ(findByName(acceptance.measurements, "memory_bandwidth").value, 1e-3 * (2 << 20) / 100);
  EXPECT_DOUBLE_EQ(findByName(acceptance.measurements, "h2d_bandwidth").value, 10);
  EXPECT_DOUBLE_EQ(findByName(acceptance.measurements, "kernel_rate_kept").value, 100);
  EXPECT_EQ(findByName(acceptance.telemetry, "h2d_bandwidth").values.size(), 8);

  // Launch latency is wall time, which the test device does not model.
  std::erase_if(acceptance.measurements,
                [](const auto& measurement) { return measurement.name == "launch_latency"; });
  FakeNode slow;
  slow.settings.baseline = reports::makeBaseline(std::span(&healthy, 1));
  slow.faults[0]->usPerLaunch = 110;
  slow.faults[0]->usPer10Kb = 1.4;
  const reports::Result result = slow.run();
  expectFailure(result, 1, HasSubstr("10.0 % slower"));
  for (const char* name : {"h2d_bandwidth", "memory_bandwidth"})
    EXPECT_EQ(findByName(result.acceptances.at(0).checks, name).outcome, Outcome::Failed) << name;
}

TEST(Node, DeviceThatSlowsDownFailsWithoutABaseline) {
  FakeNode node;
  // After the first round of copies. A failure needs 0.25 s of slow steps, which the delay guarantees.
  node.faults[0]->beforeLaunch = [&faults = *node.faults[0],
                                  stepCount = 0](const std::string& kernel) mutable {
    if (kernel != "checksumWords" || ++stepCount < kStepUnderLoad) return;
    faults.usPerLaunch = 1000;
    faults.usPer10Kb = 10;
    std::this_thread::sleep_for(std::chrono::milliseconds(15));
  };
  const reports::Result result = node.run();
  EXPECT_EQ(reports::getExitStatus(result), 1);
  for (const char* name : {"kernel_rate_stability", "h2d_bandwidth_stability", "d2h_bandwidth_stability"})
    EXPECT_EQ(findByName(result.acceptances.at(0).checks, name).outcome, Outcome::Failed) << name;
}

TEST(Node, DetectsOneFlippedBitInAForceAndInIdleMemory) {
  FakeNode node;
  node.faults[0]->beforeLaunch = [&faults = *node.faults[0], stepCount = 0,
                                  patternCorrupted = false](const std::string& kernel) mutable {
    const bool corruptForce = kernel == "checksumWords" && ++stepCount == kStepUnderLoad;
    const bool corruptPattern =
        kernel == "sweepPattern" && stepCount == 8 && !std::exchange(patternCorrupted, true);
    if (corruptForce || corruptPattern) faults.flipBitInArgument = 0;
  };
  const reports::Result result = node.run();
  expectFailure(result, 1,
                AllOf(HasSubstr("checksums: 1 of"), ContainsRegex("first at [0-9.]+ s .20.*Z., in step 1 ")));
  const reports::Check memory = findByName(result.acceptances.at(0).checks, "memory");
  EXPECT_EQ(memory.outcome, Outcome::Failed);
  EXPECT_THAT(memory.detail, AllOf(HasSubstr("1 word changed"), HasSubstr("0x00000001")));
}

TEST(Node, WrongArithmeticBetweenTheStepsFails) {
  constexpr int kExpectedResultsArgument = 5;
  FakeNode node;
  node.faults[0]->beforeLaunch = [&faults = *node.faults[0], stepCount = 0,
                                  corrupted = false](const std::string& kernel) mutable {
    stepCount += kernel == "checksumWords" ? 1 : 0;
    if (kernel == "sweepPattern" && stepCount == kStepUnderLoad && !std::exchange(corrupted, true))
      faults.flipBitInArgument = kExpectedResultsArgument;
  };
  const reports::Result result = node.run();
  expectFailure(result, 1, HasSubstr("arithmetic: "));
  EXPECT_EQ(findByName(result.acceptances.at(0).checks, "memory").outcome, Outcome::Passed);
}

TEST(Node, LoadIncludesTheMesh) {
  FakeNode node;
  node.settings.system = "water";
  node.injectAtStep(5, [&node](Faults&) { node.interrupted = true; });
  const reports::Verification verification = node.run().acceptances.at(0).verification.value();
  EXPECT_NE(verification.system.pmeGrid, "");
  EXPECT_TRUE(reports::evaluateVerdict(verification).passed);
}

TEST(Node, CorruptPeerCopyFailsOnlyItsDirection) {
  FakeNode node(2);
  // The third PatternSweeper is the peer endpoint's. It writes its own pattern, and then checks the received
  // one.
  node.faults[1]->beforeLaunch = [&faults = *node.faults[1], constructedCount = 0,
                                  sweepCount = 0](const std::string& kernel) mutable {
    constructedCount += kernel == "computeExpectedResults" ? 1 : 0;
    if (constructedCount == 3 && kernel == "sweepPattern" && ++sweepCount == 2) faults.flipBitInArgument = 0;
  };
  node.faults[1]->usPer10Kb = 2;
  const reports::Result result = node.run();
  expectFailure(result, 1, HasSubstr("peer_copies: 1 word changed in the copy to opencl:1"));
  const reports::Acceptance& second = result.acceptances.at(1);
  EXPECT_EQ(findByName(second.checks, "peer_copies").outcome, Outcome::Passed);
  EXPECT_EQ(second.peerCopies.at(0).to, "opencl:0");
  EXPECT_DOUBLE_EQ(findByName(second.measurements, "p2p_bandwidth_1_peers").value, 5);
  EXPECT_DOUBLE_EQ(result.acceptances[0].peerCopies.at(0).gbPerSecond.value(), 10);
}

TEST(Node, HealthLevelOpensNoDevice) {
  FakeNode node(2);
  node.settings.level = accept::Level::Health;
  node.hardware.openDevice = nullptr;
  node.hardware.createMonitor = [](const DeviceInfo& info) {
    return [errorCount = info.id == "opencl:1" ? 3 : 0](accept::SampleScope) {
      return accept::HealthSample{.eccUncorrected = errorCount};
    };
  };
  const reports::Result result = node.run();
  expectFailure(result, 1, AllOf(HasSubstr("opencl:1"), HasSubstr("3 uncorrected errors")));
  EXPECT_TRUE(reports::evaluateVerdict(result.acceptances.at(0)).passed);
}

TEST(Node, IntegratedGpuLeavesHalfOfTheHostsAvailableMemory) {
  FakeNode node;
  DeviceList list = node.hardware.listDevices();
  list.devices[0].integrated = true;
  node.hardware.listDevices = [list] { return list; };
  constexpr std::size_t kAvailableBytes = 16 << 20;
  node.hardware.readAvailableHostBytes = [] { return kAvailableBytes; };
  node.settings.memoryPercent = 95;
  std::size_t allocatedBytes = 0;
  node.injectAtStep(5, [&](Faults&) {
    allocatedBytes = getTestDevices().front()->allocatedBytes();
    node.interrupted = true;
  });
  node.run();
  EXPECT_THAT(allocatedBytes, AllOf(testing::Gt(kAvailableBytes / 4), testing::Le(kAvailableBytes / 2)));
}

TEST(Node, RepeatableButWrongForcesFail) {
  FakeNode node;
  node.faults[0]->corruptDownloadsOfBytes = 1000 * sizeof(Vec3f);
  expectFailure(node.run(), 1, HasSubstr("forces"));
}

TEST(Node, LostDeviceFailsAndTheOtherPasses) {
  FakeNode node(2);
  node.injectAtStep(kStepUnderLoad, [](Faults& faults) { faults.lost = true; });
  const reports::Result result = node.run();
  expectFailure(result, 3, HasSubstr("while under load"));
  EXPECT_TRUE(reports::evaluateVerdict(result.acceptances.at(1)).passed);
  EXPECT_DOUBLE_EQ(findByName(result.acceptances[1].measurements, "d2h_bandwidth_2_at_once").value, 10);
}

TEST(Node, HangFailsInTheFirstPassAndUnderLoad) {
  for (const int stepNumber : {1, kStepUnderLoad}) {
    FakeNode node;
    node.settings.hangTimeoutSeconds = 1;
    node.injectAtStep(stepNumber, [](Faults& faults) {
      faults.hung = true;
      faults.hung.wait(true);
    });
    expectFailure(node.run(), 3, HasSubstr("hung: no response"));
    EXPECT_TRUE(node.hasDetachedThreads);
    // The detached thread must release the shared device before the next test.
    while (node.faults[0].use_count() > 1) {
      node.faults[0]->hung = false;
      node.faults[0]->hung.notify_all();
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }
}

TEST(Node, DriverThatHangsAtInitializationFails) {
  FakeNode node;
  node.settings.hangTimeoutSeconds = 0.05;
  const auto released = std::make_shared<std::atomic<bool>>(false);
  node.hardware.listDevices = [released] { return released->wait(false), DeviceList{}; };
  expectFailure(node.run(), 3, HasSubstr("a driver hung"));
  *released = true;
  released->notify_all();
}

TEST(Node, FailedAllocationAndMissingDeviceAreBothReported) {
  FakeNode node;
  node.settings.expectedDeviceCount = 2;
  node.faults[0]->memoryBytes = 1000;
  const reports::Result result = node.run();
  expectFailure(result, 3, HasSubstr("out of memory"));
  EXPECT_EQ(findByName(result.checks, "device_count").outcome, Outcome::Failed);
}

TEST(Node, InterruptedTestKeepsItsObservationsAndDoesNotPass) {
  FakeNode node;
  node.settings.seconds = 3600;
  node.injectAtStep(14, [&node](Faults&) { node.interrupted = true; });
  const reports::Result result = node.run();
  expectFailure(result, 1, HasSubstr("did not finish"));
  EXPECT_EQ(findByName(result.acceptances.at(0).checks, "checksums").outcome, Outcome::Passed);
}

TEST(Node, CpuIsNotSelectedByDefault) {
  FakeNode node;
  node.settings.devices.clear();
  expectFailure(node.run(), 3, AllOf(HasSubstr("no GPU was found"), HasSubstr("opencl:0 is not a GPU")));
}

TEST(DeviceSelection, CountsEachGpuOnce) {
  const auto makeInfo = [](const std::string& id, const std::string& uuid, const std::string& pciAddress,
                           DeviceKind kind = DeviceKind::Gpu) {
    const Backend backend = id.starts_with("cuda") ? Backend::Cuda : Backend::OpenCl;
    return DeviceInfo{.id = id,
                      .name = "model",
                      .backend = backend,
                      .vendor = DeviceVendor::Nvidia,
                      .kind = kind,
                      .driver = std::string(getName(backend)),
                      .uuid = uuid,
                      .pciAddress = pciAddress,
                      .capabilities = {.doublePrecision = true}};
  };
  // cuda:1 and cuda:2 are partitions of one GPU.
  const DeviceList available{{makeInfo("cuda:0", "a", "1"), makeInfo("cuda:1", "b", "2"),
                              makeInfo("cuda:2", "c", "2"), makeInfo("opencl:0", "", "", DeviceKind::Cpu),
                              makeInfo("opencl:1", "a", ""), makeInfo("opencl:2", "", "2"),
                              makeInfo("opencl:3", "d", "3")}};
  const auto selectIds = [&](const std::vector<std::string>& names) {
    std::string ids;
    for (const DeviceInfo& device : accept::selectDevices(available, names).devices) ids += device.id + " ";
    return ids;
  };
  EXPECT_EQ(selectIds({}), "cuda:0 cuda:1 cuda:2 opencl:3 ");
  EXPECT_EQ(selectIds({"opencl"}), "opencl:1 opencl:2 opencl:3 ");
  EXPECT_EQ(selectIds({"opencl:1", "cuda:0", "opencl:0", "opencl:0"}), "opencl:1 opencl:0 ");
  EXPECT_THROW(selectIds({"cuda:3"}), DeviceError);
  EXPECT_THROW(selectIds({"reference"}), InputError);
}

TEST(DeviceSelection, OmitsIntegratedGpusBesideDiscreteOnes) {
  const auto makeInfo = [](const std::string& id, bool integrated, bool doublePrecision) {
    return DeviceInfo{.id = id,
                      .kind = DeviceKind::Gpu,
                      .integrated = integrated,
                      .capabilities = {.doublePrecision = doublePrecision}};
  };
  DeviceList available{{makeInfo("opencl:0", true, false), makeInfo("opencl:1", true, true),
                        makeInfo("opencl:2", false, true)}};
  const auto hasOnlyId = [](const char* id) {
    return testing::ElementsAre(testing::Field(&DeviceInfo::id, id));
  };
  const accept::SelectedDevices selected = accept::selectDevices(available, {});
  EXPECT_THAT(selected.devices, hasOnlyId("opencl:2"));
  EXPECT_THAT(selected.omissions,
              testing::ElementsAre(HasSubstr("no double precision"), HasSubstr("is integrated")));
  EXPECT_THAT(accept::selectDevices(available, {"opencl:1"}).devices, hasOnlyId("opencl:1"));
  available.devices.pop_back();
  EXPECT_THAT(accept::selectDevices(available, {}).devices, hasOnlyId("opencl:1"));
}

}  // namespace
}  // namespace pairbench::test
