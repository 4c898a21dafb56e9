#pragma once

#include <optional>
#include <span>
#include <vector>

#include "reports/record/result.h"

namespace pairbench::reports {

/// Returns a failed check for each measurement that a device lacks although `baseline` has it for the
/// device's model or, with no baseline, at least half of the device's peers have it. One host's measurements
/// may be split over several runs or files.
std::vector<Check> checkMissingMeasurements(std::span<const StoredResult> inputs,
                                            const std::optional<Baseline>& baseline);

}  // namespace pairbench::reports
