// The strings that stored results and baselines are matched by. They are part of the file format: changing
// one stops stored files from comparing with new ones. Display text is in format.h.
#pragma once

#include <compare>
#include <string>

#include "reports/record/result.h"

namespace pairbench::reports {

/// Device name and back end: "NVIDIA H100 80GB HBM3 (cuda)".
std::string makeModelKey(const DeviceRecord& device);
/// The sorted model keys of all devices, with counts: "2 x A (cuda) + B (opencl)".
std::string makeModelKey(const Configuration& configuration);
/// Every parameter that determines the cost of a step. The system name and the kernel name are omitted.
std::string makeWorkloadKey(const Configuration& configuration);

/// Comparison::device of an acceptance test: "cuda:0 at 0000:19:00.0".
std::string makeDeviceKey(const DeviceRecord& device);
/// Comparison::device of a run: "cuda:0+cuda:1".
std::string makeDeviceKey(const Configuration& configuration);

/// Two measurements are comparable only if their keys are equal.
struct MeasurementKey {
  std::string model, name, work, unit;
  bool higherIsBetter = true;

  auto operator<=>(const MeasurementKey&) const = default;
};
MeasurementKey makeMeasurementKey(const std::string& model, const Measurement& measurement);

}  // namespace pairbench::reports
