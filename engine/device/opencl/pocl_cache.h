#pragma once

#include <filesystem>

namespace pairbench::opencl {

/// The directory of PoCL's own kernel cache, by PoCL's rules.
std::filesystem::path getPoclCacheDirectory();

/// PoCL loads its cached bitcode and shared objects without validation, so a corrupt file crashes the
/// process. This class deletes such files, which makes PoCL compile them again.
class PoclCacheGuard {
 public:
  /// Deletes each file that is truncated, or differs from its recorded checksum. Throws DeviceError if
  /// `directory` is not writable.
  explicit PoclCacheGuard(std::filesystem::path directory);
  PoclCacheGuard(const PoclCacheGuard&) = delete;
  PoclCacheGuard& operator=(const PoclCacheGuard&) = delete;
  /// Records the checksums of the files that were written since construction.
  ~PoclCacheGuard();

 private:
  std::filesystem::path directory_;
  std::filesystem::file_time_type startTime_ = std::filesystem::file_time_type::clock::now();
};

}  // namespace pairbench::opencl
