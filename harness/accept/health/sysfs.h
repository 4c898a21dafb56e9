// PCI device attributes from Linux sysfs, and NUMA binding.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/device/device.h"

namespace pairbench::accept {

std::filesystem::path getPciDirectory(const DeviceInfo& device);

/// Returns the trimmed text of `file`, or an empty string on failure. Drivers reject reads of attributes that
/// the GPU does not support.
std::string readAttribute(const std::filesystem::path& file);

/// Returns the number after the first `label` in `file`, or nothing if there is none.
std::optional<double> readNumber(const std::filesystem::path& file, std::string_view label = {});

/// Like readNumber(), for values that cannot be negative.
std::optional<std::uint64_t> readCount(const std::filesystem::path& file, std::string_view label = {});

template <class Number>
std::optional<double> scaleValue(std::optional<Number> value, double factor) {
  return value ? std::optional(factor * *value) : std::nullopt;
}

/// Returns the host memory that this process can allocate without swapping: MemAvailable, or the remainder of
/// the tightest cgroup v2 limit. `root` is the directory that contains proc and sys.
std::optional<std::uint64_t> readAvailableHostBytes(const std::filesystem::path& root = "/");

/// Parses a list like "0-3,8".
std::vector<int> parseCpuList(std::string_view list);

/// Binds the calling thread and its future allocations to the NUMA node of the device in
/// `directory`, as far as the job may use that node. Returns the node if either was bound.
std::optional<int> bindThreadToNumaNode(const std::filesystem::path& directory);

}  // namespace pairbench::accept
