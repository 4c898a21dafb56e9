#pragma once

#include <string>
#include <vector>

#include "engine/device/discovery.h"

namespace pairbench::cuda {

struct Nvrtc;

/// NVRTC, configured for one architecture.
class Compiler {
 public:
  /// Selects the oldest NVRTC that supports `architecture`, so a bundled version 12 precedes the system's 13.
  /// Otherwise it selects the newest, and emits PTX. Throws DeviceError if none is compatible with the
  /// driver.
  Compiler(int architecture, int driverCudaVersion);

  /// 12040 for 12.4.
  [[nodiscard]] int version() const;
  [[nodiscard]] int targetArchitecture() const { return target_; }
  /// The version and the options.
  [[nodiscard]] std::string describe() const;
  /// With `verbose`, the log has each kernel's resources, and the code has line numbers for profilers.
  [[nodiscard]] CudaBuild compile(std::string_view name, const std::string& source, bool verbose) const;

 private:
  [[nodiscard]] std::vector<std::string> getOptions() const;

  const Nvrtc* nvrtc_ = nullptr;
  int architecture_;
  int target_ = 0;
};

}  // namespace pairbench::cuda
