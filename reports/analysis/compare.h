// Evaluates stored results against a baseline, or against each other.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reports/analysis/baseline.h"
#include "reports/record/result.h"

namespace pairbench::reports {

struct Criteria {
  std::optional<Baseline> baseline;          // empty: each device is compared with the others of its model
  std::optional<double> maxSlowdownPercent;  // empty: getDefaultMaxSlowdown()
  std::vector<std::string> expectedHosts;
  double maxAgeHours = 72;   // a result that started longer than this before the newest one is stale
  bool comparePeers = true;  // false: with no baseline, no measurement is compared
  bool allowMixed = false;   // a node whose hardware or settings differ from the rest is only a warning
};

/// Returns `header` with the comparisons and the side-by-side view, and with a failed check for each failure
/// in `inputs`, missing measurement, stale result, missing host and node that differs from the rest. Throws
/// InputError if the inputs' workloads differ and no majority of hosts agrees, or if there is nothing to
/// compare.
Result compareResults(Result header, std::vector<StoredResult> inputs, const Criteria& criteria);

/// Like compareResults(), but keeps every record of `inputs`, and takes any mix of workloads. Repeated
/// measurements of a single device are not compared with each other. A stale result or a minority's workload
/// fails only if the inputs are acceptance tests or criteria.expectedHosts is given.
Result aggregateResults(Result header, std::vector<StoredResult> inputs, const Criteria& criteria);

}  // namespace pairbench::reports
