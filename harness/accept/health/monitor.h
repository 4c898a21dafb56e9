// GPU health sensors and counters. Monitors are read-only.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/device/device.h"

namespace pairbench::accept {

/// An empty string is unknown.
struct GpuIdentity {
  std::string serialNumber, vbios;
  std::string migUuid;  // if the device is a MIG instance
};

struct NvLinkState {
  int linkCount = 0, activeCount = 0;
  /// The active links end at GPUs or CPUs, not at switches. Such boards may leave some links unconnected.
  bool pointToPoint = false;
  /// Sums over the links, since the driver was loaded. Corrected errors are replays and CRC errors.
  std::optional<std::uint64_t> correctedErrors, recoveries;
};

/// An empty member is one that the GPU does not report.
struct HealthSample {
  bool lost = false;
  std::optional<double> temperatureC, powerW, powerLimitW, coreClockMHz, memoryClockMHz;
  std::optional<std::uint64_t> throttleReasons;  // NVML's bits
  /// The maxima are those of the card, whatever the slot supports.
  std::optional<std::uint64_t> linkGeneration, linkWidth, maxLinkGeneration, maxLinkWidth;
  std::optional<std::uint64_t> eccCorrected, eccUncorrected, pcieReplays;  // since the driver was loaded
  std::optional<bool> remapPending, remapFailed;                           // of faulty memory rows
  std::optional<std::vector<std::uint64_t>> xids;                          // since the previous sample
  std::optional<std::uint64_t> processCount;  // includes this process if it has the device open
  std::optional<std::uint64_t> freeMemoryBytes;
  // Only with SampleScope::All.
  std::optional<NvLinkState> nvLink;
  GpuIdentity identity;
};

/// All adds the identity and the NVLinks, which take dozens of driver calls.
enum class SampleScope { Sensors, All };

struct PowerSample {
  std::optional<double> energyJ;  // cumulative
  std::optional<double> powerW;
};

/// A monitor is called from one thread at a time.
using HealthMonitor = std::function<HealthSample(SampleScope)>;
using PowerMonitor = std::function<PowerSample()>;

/// These use NVML for NVIDIA and sysfs for AMD. For other devices every sample is empty.
HealthMonitor createHealthMonitor(const DeviceInfo& device);
PowerMonitor createPowerMonitor(const DeviceInfo& device);

/// Returns an NVML function by name, or null if it is missing.
using NvmlSymbolFinder = std::function<void*(const char*)>;

/// `directory` is the GPU's entry in /sys/bus/pci/devices.
HealthMonitor createNvmlMonitor(const DeviceInfo& device, const NvmlSymbolFinder& findSymbol,
                                const std::filesystem::path& directory);
PowerMonitor createNvmlPowerMonitor(const DeviceInfo& device, const NvmlSymbolFinder& findSymbol);
HealthMonitor createAmdgpuMonitor(const std::filesystem::path& directory);
PowerMonitor createAmdgpuPowerMonitor(const std::filesystem::path& directory);

}  // namespace pairbench::accept
