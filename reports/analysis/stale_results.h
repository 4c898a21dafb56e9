#pragma once

#include <span>
#include <string>
#include <vector>

#include "reports/record/result.h"

namespace pairbench::reports {

/// Which newest result an age is relative to. Models that are compared may have been measured months apart.
enum class AgeReference { AllResults, SameModel };

/// Returns a check with `outcome` for each result that started more than maxAgeHours before the newest one,
/// unless a recent result of its host repeats all its measurements, and for each start time that is not
/// ISO 8601. A result with no start time counts as recent. `currentTime` is ISO 8601, or empty.
std::vector<Check> checkStaleResults(std::span<const StoredResult> inputs, const std::string& currentTime,
                                     double maxAgeHours, Outcome outcome, AgeReference reference);

}  // namespace pairbench::reports
