// Finds inputs whose measurements cannot be compared because their workloads differ.
#pragma once

#include <span>
#include <vector>

#include "reports/record/result.h"

namespace pairbench::reports {

/// Returns a failed check for each host that has a metric of `baseline` for another workload. Throws
/// InputError if that is every host with measurements, or if `baseline` has none of the inputs' measurements.
std::vector<Check> checkBaselineWorkloads(std::span<const StoredResult> inputs, const Baseline& baseline);

struct WorkloadMismatches {
  std::vector<Check> checks;  // failed; one for each host
  std::string ambiguity;      // the first mismatch that no majority of hosts resolves; empty if there is none
};

/// Finds the hosts that have a metric on a model for other workloads than most hosts have it.
WorkloadMismatches findWorkloadMismatches(std::span<const StoredResult> inputs);

}  // namespace pairbench::reports
