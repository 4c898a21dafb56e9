// Finds the slow devices of a fleet without a baseline. See docs/results.md.
#pragma once

#include <cstddef>
#include <span>

#include "reports/record/result.h"

namespace pairbench::reports {

/// Evaluates `peers`, which have one MeasurementKey and positive finite values, against each other. The
/// expected value comes from the fastest cluster, so any fraction of the devices may be slow.
/// `totalCount` is the number of comparisons in all groups, each of which could be a false positive.
void evaluatePeerGroup(std::span<Comparison> peers, std::size_t totalCount, double maxSlowdownPercent);

}  // namespace pairbench::reports
