// The health monitors, with a fake NVML library and fake sysfs trees.
#include <gmock/gmock.h>
#include <sched.h>

#include <map>
#include <thread>

#include "harness/accept/health/monitor.h"
#include "harness/accept/health/sysfs.h"
#include "tests/accept/file_tree.h"

namespace pairbench::test {
namespace {

using accept::HealthSample;
using accept::SampleScope;
using testing::ElementsAre;

constexpr int kInvalidArgument = 2, kNotSupported = 3, kNoPermission = 4, kNotFound = 6, kTimeout = 10,
              kLost = 15;
int gpuHandle = 0, migHandle = 0;

/// A library with one GPU, at 0000:19:00.0, that has the MIG instance MIG-1.
class FakeNvml {
 public:
  FakeNvml() {
    define("nvmlInit_v2", [] { return 0; });
    define("nvmlDeviceGetHandleByUUID", [](const char* uuid, void** result) {
      return *result = &migHandle, std::string(uuid) == "MIG-1" ? 0 : kNotFound;
    });
    define("nvmlDeviceGetDeviceHandleFromMigDeviceHandle",
           [](void*, void** result) { return *result = &gpuHandle, 0; });
    define("nvmlDeviceGetHandleByPciBusId_v2", [](const char* address, void** result) {
      return *result = &gpuHandle, std::string(address) == "0000:19:00.0" ? 0 : kNotFound;
    });
    define("nvmlDeviceGetTemperature", [](void* handle, int, unsigned* value) {
      return *value = 61, handle == &gpuHandle ? 0 : kNotSupported;
    });
  }

  void define(const std::string& name, auto function) {
    functions_[name] = reinterpret_cast<void*>(+function);
  }
  template <unsigned Value>
  void defineConstant(const std::string& name) {
    define(name, [](void*, unsigned* value) { return *value = Value, 0; });
  }

  void* operator()(const char* name) const {
    return functions_.contains(name) ? functions_.at(name) : nullptr;
  }

  [[nodiscard]] accept::HealthMonitor createMonitor(
      const DeviceInfo& device = {.pciAddress = "0000:19:00.0"},
      const std::filesystem::path& directory = "missing") const {
    return accept::createNvmlMonitor(device, *this, directory);
  }

 private:
  std::map<std::string, void*> functions_;
};

/// nvmlFieldValue_t.
struct NvmlField {
  unsigned id, scope;
  std::int64_t timestamp, latency;
  int type, status;
  std::uint64_t value;
};

TEST(Nvml, ReadsSupportedValuesAndOmitsTheRest) {
  static int powerStatus = 0;
  static std::uint64_t pendingXid = 0;
  powerStatus = kNoPermission;
  FakeNvml nvml;
  nvml.define("nvmlDeviceGetPowerUsage", [](void*, unsigned*) { return powerStatus; });
  nvml.defineConstant<700'000>("nvmlDeviceGetEnforcedPowerLimit");
  nvml.defineConstant<12>("nvmlDeviceGetPcieReplayCounter");
  nvml.define("nvmlDeviceGetCurrentClocksThrottleReasons",
              [](void*, std::uint64_t* value) { return *value = 0x44, 0; });
  nvml.define("nvmlDeviceGetTotalEccErrors", [](void*, int, int, std::uint64_t*) { return kNotSupported; });
  nvml.define("nvmlDeviceGetComputeRunningProcesses_v3",
              [](void*, unsigned* count, void*) { return *count = 3, 0; });
  nvml.define("nvmlDeviceGetSerial", [](void*, char*, unsigned) { return kNotSupported; });
  nvml.define("nvmlDeviceGetVbiosVersion", [](void*, char* text, unsigned size) {
    return std::string_view("96.00.74").copy(text, size), 0;
  });
  nvml.define("nvmlEventSetCreate", [](void** set) { return *set = &gpuHandle, 0; });
  nvml.define("nvmlDeviceRegisterEvents", [](void*, unsigned long long, void*) { return 0; });
  nvml.define("nvmlEventSetWait_v2", [](void*, std::uint64_t* event, unsigned) {
    return (event[2] = std::exchange(pendingXid, 0)) != 0 ? 0 : kTimeout;
  });
  const accept::HealthMonitor monitor = nvml.createMonitor();

  const HealthSample sample = monitor(SampleScope::All);
  EXPECT_EQ(sample.temperatureC, 61);
  EXPECT_EQ(sample.powerLimitW, 700);
  EXPECT_EQ(sample.throttleReasons, 0x44);
  EXPECT_EQ(sample.processCount, 3);
  EXPECT_EQ(sample.pcieReplays, 12);
  EXPECT_EQ(sample.identity.vbios, "96.00.74");
  EXPECT_EQ(sample.identity.serialNumber, "");
  EXPECT_TRUE(sample.xids.value().empty());
  EXPECT_FALSE(sample.lost || sample.powerW || sample.eccCorrected || sample.linkWidth ||
               sample.remapFailed || sample.nvLink);

  pendingXid = 79;
  powerStatus = kLost;
  const HealthSample later = monitor(SampleScope::Sensors);
  EXPECT_THAT(later.xids.value(), ElementsAre(79));
  EXPECT_TRUE(later.lost);

  EXPECT_FALSE(nvml.createMonitor({.pciAddress = "0000:20:00.0"})(SampleScope::All).temperatureC)
      << "no GPU has this PCI address";
  EXPECT_FALSE(accept::createNvmlMonitor(
                   {}, [](const char*) { return nullptr; }, "")(SampleScope::All)
                   .temperatureC);
}

TEST(Nvml, PowerMonitorPrefersTheInstantaneousPower) {
  FakeNvml nvml;
  nvml.defineConstant<300'000>("nvmlDeviceGetPowerUsage");
  nvml.define("nvmlDeviceGetTotalEnergyConsumption",
              [](void*, std::uint64_t* value) { return *value = 5000, 0; });
  const DeviceInfo device{.pciAddress = "0000:19:00.0"};
  EXPECT_EQ(accept::createNvmlPowerMonitor(device, nvml)().powerW, 300);
  nvml.define("nvmlDeviceGetFieldValues", [](void*, int, NvmlField* field) {
    // The upper half of the union is undefined for a 32-bit value.
    return *field = {.type = 1,
                     .status = field->id == 186 ? 0 : kNotSupported,
                     .value = 0xdead00000000 + 650'000},
           0;
  });
  const accept::PowerSample sample = accept::createNvmlPowerMonitor(device, nvml)();
  EXPECT_EQ(sample.powerW, 650);
  EXPECT_EQ(sample.energyJ, 5);
  EXPECT_FALSE(accept::createNvmlPowerMonitor({.uuid = "GPU-1"}, nvml)().energyJ) << "a MIG instance";
}

TEST(Nvml, LinkMaximaAreThoseOfTheCardNotOfItsSlot) {
  FakeNvml nvml;
  nvml.defineConstant<8>("nvmlDeviceGetMaxPcieLinkWidth");
  nvml.defineConstant<3>("nvmlDeviceGetMaxPcieLinkGeneration");
  nvml.defineConstant<5>("nvmlDeviceGetGpuMaxPcieLinkGeneration");
  const TemporaryDirectory directory;
  const accept::HealthMonitor monitor = nvml.createMonitor({.pciAddress = "0000:19:00.0"}, directory.path());
  EXPECT_EQ(monitor(SampleScope::Sensors).maxLinkGeneration, 5);
  for (const auto& [text, expectedWidth] : {std::pair{"", 8}, {"16\n", 16}, {"32\n", 8}, {"255\n", 8}}) {
    writeFile(directory / "max_link_width", text);
    EXPECT_EQ(monitor(SampleScope::Sensors).maxLinkWidth, expectedWidth) << text;
  }
}

TEST(Nvml, MigInstanceHasItsOwnMemoryAndProcessesAndTheSensorsOfItsGpu) {
  FakeNvml nvml;
  nvml.define("nvmlDeviceGetMemoryInfo", [](void* handle, std::uint64_t* memory) {
    return memory[1] = handle == &migHandle ? 10 : 80, 0;
  });
  nvml.define("nvmlDeviceGetComputeRunningProcesses_v3",
              [](void* handle, unsigned* count, void*) { return *count = handle == &migHandle ? 1 : 7, 0; });
  const HealthSample sample = nvml.createMonitor({.uuid = "GPU-1"})(SampleScope::All);
  EXPECT_EQ(sample.freeMemoryBytes, 10);
  EXPECT_EQ(sample.processCount, 1);
  EXPECT_EQ(sample.temperatureC, 61);
  EXPECT_EQ(sample.identity.migUuid, "MIG-1");
}

TEST(Nvml, SumsTheErrorsOfActiveNvLinksFromCountersOrFields) {
  FakeNvml nvml;
  nvml.define("nvmlDeviceGetNvLinkState", [](void*, unsigned link, int* state) {
    return *state = link == 2 ? 0 : 1, link < 4 ? 0 : kInvalidArgument;
  });
  nvml.define("nvmlDeviceGetNvLinkErrorCounter", [](void*, unsigned, int counter, std::uint64_t* value) {
    return *value = counter == 1 ? 1 : 10, 0;
  });
  accept::NvLinkState state = nvml.createMonitor()(SampleScope::All).nvLink.value();
  EXPECT_EQ(state.linkCount, 4);
  EXPECT_EQ(state.activeCount, 3);
  EXPECT_EQ(state.recoveries, 3);
  EXPECT_EQ(state.correctedErrors, 90);
  EXPECT_FALSE(state.pointToPoint);

  nvml.define("nvmlDeviceGetNvLinkRemoteDeviceType", [](void*, unsigned, int* type) { return *type = 0, 0; });
  nvml.define("nvmlDeviceGetFieldValues", [](void*, int, NvmlField* field) {
    return *field = {.type = 3, .value = field->id == 162 ? field->scope : 100}, 0;
  });
  state = nvml.createMonitor()(SampleScope::All).nvLink.value();
  EXPECT_EQ(state.recoveries, 0 + 1 + 3);
  EXPECT_EQ(state.correctedErrors, 600);
  EXPECT_TRUE(state.pointToPoint);
  EXPECT_FALSE(nvml.createMonitor()(SampleScope::Sensors).nvLink);
}

TEST(Amdgpu, ReadsAFakeSysfsTree) {
  const TemporaryDirectory root;
  const std::filesystem::path pciDirectory = root / "0000:c1:00.0";
  writeFileTree(pciDirectory, {{"hwmon/hwmon3/temp2_input", "54000\n"},
                               {"hwmon/hwmon3/power1_input", "310000000\n"},
                               {"hwmon/hwmon3/freq1_input", "1700000000\n"},
                               {"hwmon/hwmon3/freq2_input", ""},
                               {"current_link_speed", "16.0 GT/s PCIe\n"},
                               {"max_link_speed", "Unknown\n"},
                               {"current_link_width", "8\n"},
                               {"max_link_width", "16\n"},
                               {"pcie_replay_count", "4\n"},
                               {"serial_number", "692221000867\n"},
                               {"vbios_version", "113-D67301-063\n"},
                               {"ras/umc_err_count", "ue: 1\nce: 20\n"},
                               {"ras/gfx_err_count", "ue: 0\nce: 3\n"},
                               {"ras/features", "ce: 1000\n"},
                               {"mem_info_vram_total", "68702699520\n"},
                               {"mem_info_vram_used", "702699520\n"}});
  const accept::HealthMonitor monitor = accept::createAmdgpuMonitor(pciDirectory);
  const HealthSample sample = monitor(SampleScope::All);
  EXPECT_DOUBLE_EQ(sample.temperatureC.value(), 54);
  EXPECT_DOUBLE_EQ(sample.powerW.value(), 310);
  EXPECT_DOUBLE_EQ(accept::createAmdgpuPowerMonitor(pciDirectory)().powerW.value(), 310);
  EXPECT_DOUBLE_EQ(sample.coreClockMHz.value(), 1700);
  EXPECT_EQ(sample.linkGeneration, 4);
  EXPECT_EQ(sample.linkWidth, 8);
  EXPECT_EQ(sample.pcieReplays, 4);
  EXPECT_EQ(sample.eccCorrected, 23);
  EXPECT_EQ(sample.eccUncorrected, 1);
  EXPECT_EQ(sample.freeMemoryBytes, 68'000'000'000);
  EXPECT_EQ(sample.identity.serialNumber, "692221000867");
  EXPECT_EQ(sample.identity.vbios, "113-D67301-063");
  EXPECT_FALSE(sample.lost || sample.memoryClockMHz || sample.maxLinkGeneration || sample.throttleReasons ||
               sample.xids);

  std::filesystem::remove_all(pciDirectory);
  EXPECT_TRUE(monitor(SampleScope::Sensors).lost);
  EXPECT_FALSE(accept::createAmdgpuMonitor(pciDirectory)(SampleScope::All).lost)
      << "a container may hide the tree";
}

TEST(Amdgpu, ReadsTheEccCountersOfMi300) {
  const TemporaryDirectory directory;
  writeFileTree(directory.path(),
                {{"ras/aca_umc", "ue: 2\nce: 5\nde: 0\n"}, {"ras/aca_xgmi_wafl", "ue: 1\nce: 0\nde: 0\n"}});
  const HealthSample sample = accept::createAmdgpuMonitor(directory.path())(SampleScope::Sensors);
  EXPECT_EQ(sample.eccUncorrected, 3);
  EXPECT_EQ(sample.eccCorrected, 5);
}

TEST(Amdgpu, ReadsTheLinkAtTheUpstreamPortOfTheCardsSwitch) {
  const TemporaryDirectory root;
  std::filesystem::path directory = root.path();
  // The host's root port, the switch's two ports, and the GPU.
  for (const auto& [vendor, width] :
       {std::pair{"0x1022\n", "1"}, {"0x1002\n", "4"}, {"0x1002\n", "16"}, {"0x1002\n", "16"}}) {
    directory /= "function";
    writeFileTree(directory, {{"vendor", vendor}, {"current_link_width", width}, {"max_link_width", "16"}});
  }
  std::filesystem::create_directory_symlink(directory, root / "0000:03:00.0");
  const HealthSample sample = accept::createAmdgpuMonitor(root / "0000:03:00.0")(SampleScope::Sensors);
  EXPECT_EQ(sample.linkWidth, 4);
  EXPECT_EQ(sample.maxLinkWidth, 16);
}

TEST(HostMemory, AvailableBytesRespectTheTightestCgroup) {
  const TemporaryDirectory root;
  EXPECT_FALSE(accept::readAvailableHostBytes(root.path()));
  writeFileTree(root.path(), {{"proc/meminfo", "MemTotal: 128 kB\nMemAvailable:   100 kB\n"}});
  EXPECT_EQ(accept::readAvailableHostBytes(root.path()), 102'400);
  writeFileTree(root.path(), {{"proc/self/cgroup", "0::/job/task\n"},
                              {"sys/fs/cgroup/job/task/memory.max", "max\n"},
                              {"sys/fs/cgroup/job/memory.max", "50000\n"},
                              {"sys/fs/cgroup/job/memory.stat", "anon 8000\nfile 40000\n"}});
  EXPECT_EQ(accept::readAvailableHostBytes(root.path()), 42'000);
}

TEST(Numa, BindsTheThreadToTheGpusLocalCpus) {
  EXPECT_THAT(accept::parseCpuList("0-2,8,10-11\n"), ElementsAre(0, 1, 2, 8, 10, 11));
  EXPECT_THAT(accept::parseCpuList("\n"), ElementsAre());
  const TemporaryDirectory pciDirectory;
  std::jthread([&] {
    const int cpu = sched_getcpu();
    writeFile(pciDirectory / "local_cpulist", std::to_string(cpu));
    writeFile(pciDirectory / "numa_node", "-1\n");
    EXPECT_FALSE(accept::bindThreadToNumaNode(pciDirectory.path()));
    writeFile(pciDirectory / "numa_node", "0\n");
    EXPECT_EQ(accept::bindThreadToNumaNode(pciDirectory.path()), 0);
    cpu_set_t allowed;
    ASSERT_EQ(sched_getaffinity(0, sizeof allowed, &allowed), 0);
    EXPECT_TRUE(CPU_COUNT(&allowed) == 1 && CPU_ISSET(cpu, &allowed));
  }).join();
}

}  // namespace
}  // namespace pairbench::test
