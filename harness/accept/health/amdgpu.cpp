// File names and units are those of the Linux kernel's amdgpu and hwmon documentation.
#include <array>

#include "harness/accept/health/monitor.h"
#include "harness/accept/health/sysfs.h"

namespace pairbench::accept {
namespace {

/// Parses a link speed like "16.0 GT/s PCIe".
std::optional<std::uint64_t> readLinkGeneration(const std::filesystem::path& file) {
  constexpr std::array kGigatransfersByGeneration = {2.5, 5.0, 8.0, 16.0, 32.0, 64.0};
  const std::optional<double> speed = readNumber(file);
  for (std::size_t i = 0; i < kGigatransfersByGeneration.size(); ++i) {
    if (speed == kGigatransfersByGeneration[i]) return i + 1;
  }
  return {};
}

/// Returns the port whose link goes to the slot. Many cards have a PCIe switch in front of the GPU, and the
/// GPU's own link files then describe the link inside the card.
std::filesystem::path findUpstreamPort(const std::filesystem::path& directory) {
  constexpr std::string_view kGpuVendorId = "0x1002";  // AMD's host bridges have 0x1022
  std::error_code ignoredError;
  std::filesystem::path port = std::filesystem::canonical(directory, ignoredError);
  if (port.empty()) return directory;
  while (readAttribute(port.parent_path() / "vendor") == kGpuVendorId) port = port.parent_path();
  return port;
}

/// Sums the per-block RAS counters, whose files hold lines like "ue: 0" and "ce: 0". They are named
/// BLOCK_err_count, or aca_BLOCK from MI300 on.
std::optional<std::uint64_t> sumErrorCounts(const std::filesystem::path& directory, std::string_view label) {
  std::optional<std::uint64_t> total;
  std::error_code ignoredError;
  for (const auto& file : std::filesystem::directory_iterator(directory / "ras", ignoredError)) {
    const std::string name = file.path().filename();
    if (!name.ends_with("_err_count") && !name.starts_with("aca_")) continue;
    if (const auto count = readCount(file, label)) total = total.value_or(0) + *count;
  }
  return total;
}

/// Returns an empty path if the GPU has no sensors.
std::filesystem::path findSensorDirectory(const std::filesystem::path& directory) {
  std::error_code ignoredError;
  const std::filesystem::directory_iterator first(directory / "hwmon", ignoredError);
  return first != end(first) ? first->path() : std::filesystem::path();
}

/// Some GPUs report only the junction temperature, and only one of average and instantaneous power.
std::optional<double> readFirstAvailable(const std::filesystem::path& sensors, const char* first,
                                         const char* second) {
  const std::optional<double> value = readNumber(sensors / first);
  return value ? value : readNumber(sensors / second);
}

std::optional<double> readPowerW(const std::filesystem::path& sensors) {
  return scaleValue(readFirstAvailable(sensors, "power1_average", "power1_input"), 1e-6);
}

void readSensors(const std::filesystem::path& sensors, HealthSample& sample) {
  sample.temperatureC = scaleValue(readFirstAvailable(sensors, "temp1_input", "temp2_input"), 1e-3);
  sample.powerW = readPowerW(sensors);
  sample.powerLimitW = scaleValue(readNumber(sensors / "power1_cap"), 1e-6);
  sample.coreClockMHz = scaleValue(readNumber(sensors / "freq1_input"), 1e-6);
  sample.memoryClockMHz = scaleValue(readNumber(sensors / "freq2_input"), 1e-6);
}

}  // namespace

HealthMonitor createAmdgpuMonitor(const std::filesystem::path& directory) {
  std::error_code initialError;
  return [directory, port = findUpstreamPort(directory), sensors = findSensorDirectory(directory),
          existedInitially = std::filesystem::exists(directory, initialError)](SampleScope scope) {
    HealthSample sample;
    std::error_code ignoredError;
    sample.lost = existedInitially && !std::filesystem::exists(directory, ignoredError);
    if (!sensors.empty()) readSensors(sensors, sample);
    sample.linkGeneration = readLinkGeneration(port / "current_link_speed");
    sample.maxLinkGeneration = readLinkGeneration(port / "max_link_speed");
    sample.linkWidth = readCount(port / "current_link_width");
    sample.maxLinkWidth = readCount(port / "max_link_width");
    sample.pcieReplays = readCount(directory / "pcie_replay_count");
    sample.eccCorrected = sumErrorCounts(directory, "ce:");
    sample.eccUncorrected = sumErrorCounts(directory, "ue:");
    const auto total = readCount(directory / "mem_info_vram_total");
    const auto used = readCount(directory / "mem_info_vram_used");
    if (total && used && *used <= *total) sample.freeMemoryBytes = *total - *used;
    if (scope == SampleScope::All) {
      sample.identity.serialNumber = readAttribute(directory / "serial_number");
      sample.identity.vbios = readAttribute(directory / "vbios_version");
    }
    return sample;
  };
}

PowerMonitor createAmdgpuPowerMonitor(const std::filesystem::path& directory) {
  return [sensors = findSensorDirectory(directory)] {
    return PowerSample{.powerW = sensors.empty() ? std::nullopt : readPowerW(sensors)};
  };
}

}  // namespace pairbench::accept
