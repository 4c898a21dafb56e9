// Not every Toolkit has nvml.h, so the few calls and constants needed are written out here.
#include <algorithm>
#include <array>
#include <bit>

#include "harness/accept/health/monitor.h"
#include "harness/accept/health/sysfs.h"

namespace pairbench::accept {
namespace {

/// NVML's handles of one device, and calls with them.
class NvmlDevice {
 public:
  static constexpr int kSuccess = 0, kTimeout = 10, kFunctionNotFound = 13, kGpuIsLost = 15;

  /// NVML's device indices differ from CUDA's, so the device is found by its UUID or its PCI address.
  NvmlDevice(const DeviceInfo& device, NvmlSymbolFinder findSymbol) : findSymbol_(std::move(findSymbol)) {
    if (call("nvmlInit_v2") != kSuccess) return;
    gpu_ = findHandle("nvmlDeviceGetHandleByUUID", device.uuid.c_str());
    // CUDA and OpenCL give the UUID of a MIG instance without its prefix.
    if (gpu_ == nullptr && device.uuid.starts_with("GPU-")) {
      const std::string uuid = "MIG-" + device.uuid.substr(4);
      migInstance_ = findHandle("nvmlDeviceGetHandleByUUID", uuid.c_str());
      if (migInstance_ != nullptr) {
        migUuid_ = uuid;
        gpu_ = findHandle("nvmlDeviceGetDeviceHandleFromMigDeviceHandle", migInstance_);
      }
    }
    if (gpu_ == nullptr) gpu_ = findHandle("nvmlDeviceGetHandleByPciBusId_v2", device.pciAddress.c_str());
  }

  /// The whole GPU, which has the sensors. Null if NVML or the GPU was not found.
  [[nodiscard]] void* gpu() const { return gpu_; }
  /// What has the memory and the processes: the MIG instance, or else the GPU.
  [[nodiscard]] void* getComputeHandle() const { return migInstance_ != nullptr ? migInstance_ : gpu_; }
  [[nodiscard]] const std::string& migUuid() const { return migUuid_; }
  [[nodiscard]] bool isLost() const { return lost_; }

  /// The arguments must have exactly the types that the function takes.
  template <class... Arguments>
  int call(const char* name, Arguments... arguments) {
    auto* function = reinterpret_cast<int (*)(Arguments...)>(findSymbol_(name));
    const int status = function != nullptr ? function(arguments...) : kFunctionNotFound;
    lost_ |= status == kGpuIsLost;
    return status;
  }

  /// Calls a function whose first parameter is the GPU's handle and whose last is the output.
  template <class Value, class... Arguments>
  std::optional<Value> query(const char* name, Arguments... arguments) {
    Value value{};
    if (gpu_ == nullptr || call(name, gpu_, arguments..., &value) != kSuccess) return {};
    return value;
  }

  std::string queryText(const char* name) {
    std::array<char, 128> text{};
    return call(name, gpu_, text.data(), unsigned{text.size() - 1}) == kSuccess ? text.data() : "";
  }

  /// Reads an unsigned NVML_FI_* field.
  std::optional<std::uint64_t> queryField(unsigned fieldId, unsigned scopeId = 0) {
    constexpr int kUnsignedInt = 1;
    constexpr int kUnsignedLongLong = 3;
    FieldValue field{.fieldId = fieldId, .scopeId = scopeId};
    if (gpu_ == nullptr || call("nvmlDeviceGetFieldValues", gpu_, 1, &field) != kSuccess ||
        field.status != kSuccess || field.valueType < kUnsignedInt || field.valueType > kUnsignedLongLong)
      return {};
    return field.valueType == kUnsignedInt ? std::bit_cast<std::array<unsigned, 2>>(field.value)[0]
                                           : field.value;
  }

  /// From Ampere on, nvmlDeviceGetPowerUsage is the mean of the last second.
  std::optional<double> queryPowerW() {
    constexpr unsigned kInstantPowerField = 186;
    std::optional<std::uint64_t> milliwatts = queryField(kInstantPowerField);
    if (!milliwatts) milliwatts = query<unsigned>("nvmlDeviceGetPowerUsage");
    return scaleValue(milliwatts, 1e-3);
  }

 private:
  struct FieldValue {
    unsigned fieldId = 0, scopeId = 0;
    std::int64_t timestampUs = 0, latencyUs = 0;
    int valueType = 0, status = 0;
    std::uint64_t value = 0;
  };

  template <class Key>
  void* findHandle(const char* name, Key key) {
    void* handle = nullptr;
    return call(name, key, &handle) == kSuccess ? handle : nullptr;
  }

  NvmlSymbolFinder findSymbol_;
  void* gpu_ = nullptr;
  void* migInstance_ = nullptr;
  std::string migUuid_;
  bool lost_ = false;
};

void addIfKnown(std::optional<std::uint64_t>& total, std::optional<std::uint64_t> count) {
  if (count) total = total.value_or(0) + *count;
}

/// Each GPU generation supports either the counter function or the fields.
void addNvLinkErrors(NvmlDevice& nvml, unsigned link, NvLinkState& state) {
  constexpr int kReplayCounter = 0;
  constexpr int kRecoveryCounter = 1;
  constexpr int kFlitCrcCounter = 2;
  constexpr int kDataCrcCounter = 3;
  constexpr unsigned kReplayField = 161;
  constexpr unsigned kRecoveryField = 162;
  constexpr unsigned kCrcField = 163;
  constexpr unsigned kNvLink5ReceiveErrorField = 208;
  constexpr unsigned kNvLink5RecoveryField = 215;
  const auto queryCounter = [&](int counter) {
    return nvml.query<std::uint64_t>("nvmlDeviceGetNvLinkErrorCounter", link, counter);
  };
  if (const auto recoveries = nvml.queryField(kRecoveryField, link)) {
    addIfKnown(state.recoveries, recoveries);
    for (const unsigned field : {kReplayField, kCrcField})
      addIfKnown(state.correctedErrors, nvml.queryField(field, link));
  } else if (const auto counted = queryCounter(kRecoveryCounter)) {
    addIfKnown(state.recoveries, counted);
    for (const int counter : {kReplayCounter, kFlitCrcCounter, kDataCrcCounter})
      addIfKnown(state.correctedErrors, queryCounter(counter));
  } else {
    addIfKnown(state.recoveries, nvml.queryField(kNvLink5RecoveryField, link));
    addIfKnown(state.correctedErrors, nvml.queryField(kNvLink5ReceiveErrorField, link));
  }
}

std::optional<NvLinkState> readNvLinks(NvmlDevice& nvml) {
  constexpr unsigned kMaxLinkCount = 18;
  constexpr int kRemoteSwitch = 2;
  NvLinkState state;
  for (unsigned link = 0; link < kMaxLinkCount; ++link) {
    const std::optional<int> linkState = nvml.query<int>("nvmlDeviceGetNvLinkState", link);
    if (!linkState) continue;
    ++state.linkCount;
    if (*linkState == 0) continue;
    if (state.activeCount++ == 0) {
      state.pointToPoint =
          nvml.query<int>("nvmlDeviceGetNvLinkRemoteDeviceType", link).value_or(kRemoteSwitch) <
          kRemoteSwitch;
    }
    addNvLinkErrors(nvml, link, state);
  }
  return state.linkCount > 0 ? std::optional(state) : std::nullopt;
}

class NvmlHealthReader : public Resource {
 public:
  NvmlHealthReader(const DeviceInfo& device, NvmlSymbolFinder findSymbol, std::filesystem::path pciDirectory)
      : nvml_(device, std::move(findSymbol)), pciDirectory_(std::move(pciDirectory)) {
    if (nvml_.gpu() == nullptr) return;
    constexpr unsigned long long kXidEvents = 0x8;
    if (nvml_.call("nvmlEventSetCreate", &events_) != kSuccess) events_ = nullptr;
    xidEventsRegistered_ = events_ != nullptr && nvml_.call("nvmlDeviceRegisterEvents", nvml_.gpu(),
                                                            kXidEvents, events_) == kSuccess;
  }
  ~NvmlHealthReader() override {
    if (events_ != nullptr) nvml_.call("nvmlEventSetFree", events_);
  }

  HealthSample readSample(SampleScope scope) {
    HealthSample sample;
    if (nvml_.gpu() != nullptr) {
      readSensors(sample);
      readPcieLink(sample);
      readMemory(sample);
      sample.processCount = countProcesses();
      sample.xids = pollXids();
      if (scope == SampleScope::All) {
        sample.nvLink = readNvLinks(nvml_);
        sample.identity.serialNumber = nvml_.queryText("nvmlDeviceGetSerial");
        sample.identity.vbios = nvml_.queryText("nvmlDeviceGetVbiosVersion");
        sample.identity.migUuid = nvml_.migUuid();
      }
    }
    sample.lost = nvml_.isLost();
    return sample;
  }

 private:
  static constexpr int kSuccess = NvmlDevice::kSuccess;
  static constexpr int kDieSensor = 0, kCoreClock = 1, kMemoryClock = 2;
  static constexpr int kCorrected = 0, kUncorrected = 1, kSinceDriverLoad = 0;

  struct Memory {
    std::uint64_t total, free, used;
  };
  struct Process {
    unsigned id;
    std::uint64_t memoryBytes;
    unsigned gpuInstance, computeInstance;
  };
  struct EventData {
    void* device;
    std::uint64_t type, data;
    unsigned gpuInstance, computeInstance;
  };

  void readSensors(HealthSample& sample) {
    sample.temperatureC = nvml_.query<unsigned>("nvmlDeviceGetTemperature", kDieSensor);
    sample.powerW = nvml_.queryPowerW();
    sample.powerLimitW = scaleValue(nvml_.query<unsigned>("nvmlDeviceGetEnforcedPowerLimit"), 1e-3);
    sample.coreClockMHz = nvml_.query<unsigned>("nvmlDeviceGetClockInfo", kCoreClock);
    sample.memoryClockMHz = nvml_.query<unsigned>("nvmlDeviceGetClockInfo", kMemoryClock);
    sample.throttleReasons = nvml_.query<std::uint64_t>("nvmlDeviceGetCurrentClocksEventReasons");
    if (!sample.throttleReasons)
      sample.throttleReasons = nvml_.query<std::uint64_t>("nvmlDeviceGetCurrentClocksThrottleReasons");
  }

  // The slot limits NVML's maxima. The card's own generation has another function, and its width is in sysfs.
  void readPcieLink(HealthSample& sample) {
    sample.linkGeneration = nvml_.query<unsigned>("nvmlDeviceGetCurrPcieLinkGeneration");
    sample.linkWidth = nvml_.query<unsigned>("nvmlDeviceGetCurrPcieLinkWidth");
    sample.maxLinkGeneration = std::max(nvml_.query<unsigned>("nvmlDeviceGetMaxPcieLinkGeneration"),
                                        nvml_.query<unsigned>("nvmlDeviceGetGpuMaxPcieLinkGeneration"));
    sample.maxLinkWidth = nvml_.query<unsigned>("nvmlDeviceGetMaxPcieLinkWidth");
    // A hypervisor may emulate the link registers, typically as x32.
    constexpr std::uint64_t kMaxCardWidth = 16;
    if (const auto cardWidth = readCount(pciDirectory_ / "max_link_width"); cardWidth <= kMaxCardWidth)
      sample.maxLinkWidth = std::max(sample.maxLinkWidth, cardWidth);
    sample.pcieReplays = nvml_.query<unsigned>("nvmlDeviceGetPcieReplayCounter");
  }

  void readMemory(HealthSample& sample) {
    sample.eccCorrected =
        nvml_.query<std::uint64_t>("nvmlDeviceGetTotalEccErrors", kCorrected, kSinceDriverLoad);
    sample.eccUncorrected =
        nvml_.query<std::uint64_t>("nvmlDeviceGetTotalEccErrors", kUncorrected, kSinceDriverLoad);
    if (Memory memory{}; nvml_.call("nvmlDeviceGetMemoryInfo", nvml_.getComputeHandle(), &memory) == kSuccess)
      sample.freeMemoryBytes = memory.free;
    std::array<unsigned, 2> rows{};
    unsigned pending = 0;
    unsigned failed = 0;
    if (nvml_.call("nvmlDeviceGetRemappedRows", nvml_.gpu(), &rows.front(), &rows.back(), &pending,
                   &failed) != kSuccess)
      return;
    sample.remapPending = pending != 0;
    sample.remapFailed = failed != 0;
  }

  // In a container, NVML's process ids are from another namespace, so only their count is used.
  std::optional<std::uint64_t> countProcesses() {
    std::array<Process, 256> processes{};
    unsigned count = processes.size();
    if (nvml_.call("nvmlDeviceGetComputeRunningProcesses_v3", nvml_.getComputeHandle(), &count,
                   processes.data()) != kSuccess)
      return {};
    return count;
  }

  std::optional<std::vector<std::uint64_t>> pollXids() {
    constexpr std::size_t kMaxEventCount = 64;
    if (!xidEventsRegistered_) return {};
    std::vector<std::uint64_t> xids;
    while (xids.size() < kMaxEventCount) {
      EventData event{};
      const int status = nvml_.call("nvmlEventSetWait_v2", events_, &event, 0U);
      if (status != kSuccess && status != NvmlDevice::kTimeout && xids.empty()) return {};
      if (status != kSuccess) break;
      xids.push_back(event.data);
    }
    return xids;
  }

  NvmlDevice nvml_;
  std::filesystem::path pciDirectory_;
  void* events_ = nullptr;
  bool xidEventsRegistered_ = false;
};

}  // namespace

HealthMonitor createNvmlMonitor(const DeviceInfo& device, const NvmlSymbolFinder& findSymbol,
                                const std::filesystem::path& directory) {
  return [reader = std::make_shared<NvmlHealthReader>(device, findSymbol, directory)](SampleScope scope) {
    return reader->readSample(scope);
  };
}

PowerMonitor createNvmlPowerMonitor(const DeviceInfo& device, const NvmlSymbolFinder& findSymbol) {
  return [nvml = NvmlDevice(device, findSymbol)]() mutable {
    // The sensors of a MIG instance's GPU include the other instances.
    if (!nvml.migUuid().empty()) return PowerSample{};
    return PowerSample{scaleValue(nvml.query<std::uint64_t>("nvmlDeviceGetTotalEnergyConsumption"), 1e-3),
                       nvml.queryPowerW()};
  };
}

}  // namespace pairbench::accept
