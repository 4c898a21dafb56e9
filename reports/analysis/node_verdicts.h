// The verdict on each node of a fleet. See docs/results.md#fleet-verdict.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "reports/analysis/verdict.h"

namespace pairbench::reports {

struct NodeVerdict {
  std::string host;                   // as Result::expectedHosts spells it, if it is listed there
  Outcome outcome = Outcome::Passed;  // a node with Warning passed
  std::string cause;                  // the first failure, or else the first warning
};

/// One verdict for each host that has a result or is expected to, in natural order of the names.
/// `findings` is collectFindings(result).
std::vector<NodeVerdict> evaluateNodes(const Result& result, std::span<const Finding> findings);

/// evaluateNodes(), or nothing unless the result is a fleet's: it has expected hosts or several nodes, and is
/// more than a side-by-side view of passing results.
std::optional<std::vector<NodeVerdict>> evaluateFleet(const Result& result,
                                                      std::span<const Finding> findings);
std::optional<std::vector<NodeVerdict>> evaluateFleet(const Result& result);

/// "194 of 200 nodes passed"
std::string formatNodeCounts(std::span<const NodeVerdict> nodes);

}  // namespace pairbench::reports
