#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "engine/device/device.h"

namespace pairbench {

/// The 64-bit FNV-1a hash of `bytes`, in hexadecimal.
std::string computeDigest(std::string_view bytes);

/// Compiled kernels on disk. An entry holds its full key and a checksum, and is written with an atomic
/// rename, so processes on any number of hosts can share a directory. Every failure is a cache miss.
class KernelCache {
 public:
  /// An empty `directory` disables the cache.
  explicit KernelCache(std::filesystem::path directory) : directory_(std::move(directory)) {}

  /// `compiler` identifies the compiler and its options.
  static std::string makeKey(const DeviceInfo& device, std::string_view compiler, std::string_view source);

  [[nodiscard]] std::optional<std::string> load(std::string_view key) const;
  void store(std::string_view key, std::string_view binary) const;

 private:
  [[nodiscard]] std::filesystem::path getEntryPath(std::string_view key) const;

  std::filesystem::path directory_;
};

}  // namespace pairbench
