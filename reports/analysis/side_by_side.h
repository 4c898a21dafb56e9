// The same work on different device models, back ends or versions. See docs/results.md#compare-hardware.
#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "reports/record/result.h"

namespace pairbench::reports {

/// One entry for each model and version of each workload that several of them ran, in order of first
/// occurrence. Records that failed are omitted, and so are the acceptance tests of `failedHosts`.
std::vector<ModelResult> compareModels(const Result& result, const std::set<std::string>& failedHosts = {});

/// Splits `entries` into those of each workload.
std::vector<std::span<const ModelResult>> splitByWorkload(std::span<const ModelResult> entries);

/// Null if there is no measurement called `name` for `work`.
const RelativeMeasurement* findRelativeMeasurement(std::span<const RelativeMeasurement> measurements,
                                                   std::string_view name, std::string_view work = "");

}  // namespace pairbench::reports
