// What the `verify` and `forces` commands share.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>

#include "datasets/load.h"
#include "harness/common/devices.h"
#include "harness/motion/motion.h"
#include "harness/output/command_outputs.h"
#include "harness/verify/usage_check.h"

namespace pairbench {

struct ForceRequest {
  LoadOptions load;
  std::size_t frame = 0;
  DeviceSelection devices;
  Configuration configuration;
  double toleranceFactor = 1;
  ReportOptions outputs;
};

SystemUsage makeSystemUsage(const ForceRequest& request);

/// Checks that the system fits the memory of `devices` before tiling it.
LoadedSystem loadRequestedSystem(const std::string& system, const ForceRequest& request,
                                 std::span<Device* const> devices);

/// Returns a motion whose step 0 is frame `firstFrame`. Throws InputError if that frame does not exist.
Motion makeFrameMotion(const LoadedSystem& loaded, std::size_t firstFrame, std::size_t frameCount);

/// Returns the result of `verify`. If that throws, prints the error and returns a record that holds it.
reports::Verification verifyCapturingErrors(const std::string& system, const ForceRequest& request,
                                            const std::function<reports::Verification()>& verify);

}  // namespace pairbench
