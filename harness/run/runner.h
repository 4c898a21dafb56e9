#pragma once

#include <map>
#include <string>

#include "datasets/load.h"
#include "engine/device/probes.h"
#include "harness/common/devices.h"
#include "harness/run/force_error_estimator.h"
#include "harness/run/timed_run.h"

namespace pairbench {

/// The command-line options of one run.
struct RunRequest {
  std::string system = "water";
  LoadOptions load;
  DeviceSelection devices;
  RunOptions options;
  bool reportsForceError = false;  // if the terms include both the short-range term and a mesh
};

/// Throws InputError for a usage error in the system or its options. Opens no device.
void checkRunUsage(const RunRequest& request, int rankCount = 1);

/// Executes runs one at a time, and keeps their devices open.
class Runner {
 public:
  /// An error is printed and stored in the record. With several ranks it is thrown instead, because the other
  /// ranks would block.
  [[nodiscard]] reports::Run executeRun(const RunRequest& request);

  [[nodiscard]] std::span<Device* const> openDevices(const DeviceSelection& selection);

 private:
  reports::Run executeOrThrow(const RunRequest& request, Ranks& ranks);
  const Bandwidth& getPinnedBandwidth(Device& device);

  std::map<DeviceSelection, DeviceSet> devices_;
  std::map<const Device*, Bandwidth> bandwidths_;
  ForceErrorEstimator forceErrors_;
};

}  // namespace pairbench
