#include "reports/analysis/node_verdicts.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "reports/analysis/hosts.h"
#include "reports/record/format.h"

namespace pairbench::reports {
namespace {

/// Lower values are reported first: a record's own failure can explain an overall check, such as a missing
/// measurement, and an overall check, such as a low power limit, can explain a slow measurement.
int getCausePriority(const Finding& finding) {
  if (finding.kind == RecordKind::Overall) return 1;
  if (finding.kind == RecordKind::Comparison) return 2;
  return finding.reason.starts_with(kComparisonCheck) ? 3 : 0;
}

bool isMoreImportant(const Finding& finding, const Finding& other) {
  const auto makeRank = [](const Finding& f) {
    return std::pair{f.outcome != Outcome::Failed, getCausePriority(f)};
  };
  return makeRank(finding) < makeRank(other);
}

/// The finding's subject, without the host that it starts with, and its reason.
std::string formatCause(const Finding& finding) {
  std::string cause = finding.subject == finding.host ? "" : finding.subject;
  if (cause.starts_with(finding.host + ' ')) cause.erase(0, finding.host.size() + 1);
  // The subject of a comparison ends with its workload, which is the same on every node.
  if (finding.kind == RecordKind::Comparison) cause = cause.substr(0, cause.find(" ("));
  appendItem(cause, finding.reason, ": ");
  return cause;
}

}  // namespace

std::vector<NodeVerdict> evaluateNodes(const Result& result, std::span<const Finding> findings) {
  std::map<std::string, const Finding*> causeByHost;  // null if the host passed without a warning
  const auto addCause = [](const Finding*& cause, const Finding* finding) {
    if (finding != nullptr && (cause == nullptr || isMoreImportant(*finding, *cause))) cause = finding;
  };
  for (const Source& source : result.sources) causeByHost.try_emplace(source.host);
  for (const Finding& finding : findings) {
    const bool isCause = finding.outcome == Outcome::Failed || finding.outcome == Outcome::Warning;
    addCause(causeByHost[finding.host], isCause ? &finding : nullptr);
  }
  causeByHost.erase("");

  // Hosts that differ only in letter case are one node.
  std::vector<std::string> presentHosts;
  presentHosts.reserve(causeByHost.size());
  for (const auto& [host, cause] : causeByHost) presentHosts.push_back(host);
  const std::map<std::string, std::string> nodeNames = resolveNodeNames(result.expectedHosts, presentHosts);
  std::map<std::string, const Finding*> causeByNode;
  for (const auto& [host, cause] : causeByHost) addCause(causeByNode[nodeNames.at(host)], cause);

  std::vector<NodeVerdict> nodes;
  nodes.reserve(causeByNode.size());
  for (const auto& [host, cause] : causeByNode)
    nodes.push_back(cause == nullptr ? NodeVerdict{host}
                                     : NodeVerdict{host, cause->outcome, formatCause(*cause)});
  // A partial result has no checks of its expected hosts yet.
  if (!result.complete) {
    for (const Check& check : checkExpectedHosts(result.expectedHosts, presentHosts))
      nodes.push_back({check.host, check.outcome, check.detail});
  }
  std::ranges::sort(nodes, [](const NodeVerdict& a, const NodeVerdict& b) {
    return strverscmp(a.host.c_str(), b.host.c_str()) < 0;
  });
  return nodes;
}

std::optional<std::vector<NodeVerdict>> evaluateFleet(const Result& result,
                                                      std::span<const Finding> findings) {
  std::vector<NodeVerdict> nodes = evaluateNodes(result, findings);
  if (!result.expectedHosts.empty()) return nodes;
  const bool isOnlySideBySide = !result.sideBySide.empty() && result.comparisons.empty() &&
                                std::ranges::count(nodes, Outcome::Failed, &NodeVerdict::outcome) == 0;
  if (nodes.size() < 2 || isOnlySideBySide) return std::nullopt;
  return nodes;
}

std::optional<std::vector<NodeVerdict>> evaluateFleet(const Result& result) {
  return evaluateFleet(result, collectFindings(result));
}

std::string formatNodeCounts(std::span<const NodeVerdict> nodes) {
  const auto failedCount = std::ranges::count(nodes, Outcome::Failed, &NodeVerdict::outcome);
  return fmt::format("{} of {} node{} passed", std::ssize(nodes) - failedCount, nodes.size(),
                     nodes.size() == 1 ? "" : "s");
}

}  // namespace pairbench::reports
