#include "reports/text/text.h"

#include <algorithm>

#include "reports/analysis/side_by_side.h"
#include "reports/record/format.h"
#include "reports/text/peer_matrix.h"
#include "reports/text/tables.h"

namespace pairbench::reports {
namespace {

// Limits below Detail::Verbose, except the first, which always applies.
constexpr std::size_t kMaxDetailedFailures = 8;
constexpr std::size_t kMaxPhaseSpeedupTables = 4;
constexpr std::size_t kMaxListedNodeWarnings = 10;

class SectionSelector {
 public:
  SectionSelector(const Result& result, Detail detail)
      : result_(result), detail_(detail), nodes_(evaluateFleet(result)) {}

  std::vector<Section> selectSections() && {
    if (nodes_)
      sections_.push_back(makeNodesSection(*nodes_, isVerbose() ? nodes_->size() : kMaxListedNodeWarnings));
    if (detail_ == Detail::Verdict) return std::move(sections_);
    if (nodes_ && !result_.deviceGroups.empty())
      sections_.push_back(makeDeviceGroupsSection(result_.deviceGroups));
    addRunSections();
    addVerificationSections();
    if (listsFindings()) addAcceptanceSections();
    addSideBySideSections();
    if (!result_.comparisons.empty()) addSections(makeComparisonSections(result_, listsFindings()));

    std::vector<Finding> overall = collectOverallFindings(result_);
    if (!listsFindings()) {
      std::erase_if(overall, [](const Finding& finding) {
        return !finding.host.empty() || finding.outcome == Outcome::Passed;
      });
    }
    if (!overall.empty()) sections_.push_back(makeFindingsSection("Overall", overall));
    if (!result_.notes.empty()) sections_.push_back({.lines = result_.notes});
    return std::move(sections_);
  }

 private:
  [[nodiscard]] bool isVerbose() const { return detail_ == Detail::Verbose; }
  /// A fleet's table of nodes replaces the rows of its devices and findings.
  [[nodiscard]] bool listsFindings() const { return !nodes_ || isVerbose(); }

  void addSections(const std::vector<Section>& added) {
    sections_.insert(sections_.end(), added.begin(), added.end());
  }

  bool countDetailedFailure(const Verdict& verdict) {
    return !verdict.passed && ++failureCount_ <= kMaxDetailedFailures;
  }

  void addIfFailed(const Verification& verification) {
    if (!verification.checks.empty() && countDetailedFailure(evaluateVerdict(verification)))
      addSections(makeDetailSections(verification));
  }

  void addRunSections() {
    const std::vector<Run>& runs = result_.runs;
    if (detail_ == Detail::Overview && runs.size() > 1 && evaluateVerdict(result_).passed) {
      sections_.push_back(makeOverviewSection(result_));
      return;
    }
    for (const Run& run : runs) {
      if (runs.size() == 1 || isVerbose()) sections_.push_back(makeBreakdownSection(run));
      addIfFailed(run.verification);
    }
    if (runs.size() > 1) sections_.push_back(makeRunsSection(result_));
    for (const ScalingKind kind : {ScalingKind::Strong, ScalingKind::Weak}) {
      if (Section section = makeScalingSection(result_, kind); !section.rows.empty())
        sections_.push_back(std::move(section));
    }
  }

  void addVerificationSections() {
    const std::vector<Verification>& verifications = result_.verifications;
    for (const Verification& verification : verifications) {
      if (verifications.size() == 1 || isVerbose()) {
        addSections(makeDetailSections(verification));
      } else {
        addIfFailed(verification);
      }
    }
    if (verifications.size() > 1) sections_.push_back(makeVerificationsSection(result_));
  }

  void addAcceptanceSections() {
    for (const Acceptance& test : result_.acceptances) {
      if (result_.acceptances.size() == 1 || (isVerbose() && !nodes_) ||
          countDetailedFailure(evaluateVerdict(test)))
        sections_.push_back(makeAcceptanceSection(test));
      if (test.verification) addIfFailed(*test.verification);
    }
    addSections(makePeerMatrixSections(result_.acceptances));
    if (!result_.acceptances.empty()) sections_.push_back(makeAcceptancesSection(result_));
  }

  void addSideBySideSections() {
    std::size_t tableCount = 0;
    for (const std::span<const ModelResult> workload : splitByWorkload(result_.sideBySide)) {
      if (!workload.front().phases.empty() && (++tableCount <= kMaxPhaseSpeedupTables || isVerbose()))
        sections_.push_back(makePhaseSpeedupSection(workload));
    }
    if (tableCount > kMaxPhaseSpeedupTables && !isVerbose())
      sections_.back().notes.push_back("--verbose shows the phases of all " + std::to_string(tableCount) +
                                       " workloads");
    addSections(makeSideBySideSections(result_.sideBySide));
  }

  const Result& result_;
  Detail detail_;
  std::optional<std::vector<NodeVerdict>> nodes_;
  std::vector<Section> sections_;
  std::size_t failureCount_ = 0;
};

}  // namespace

std::string formatVerdictLine(const Result& result) {
  const Verdict verdict = evaluateVerdict(result);
  std::string line = verdict.passed ? "PASSED" : "FAILED";
  const std::optional<std::vector<NodeVerdict>> nodes = evaluateFleet(result);
  // The counts of nodes do not explain a failure that belongs to no node.
  const bool showsCounts =
      nodes && (verdict.passed || std::ranges::count(*nodes, Outcome::Failed, &NodeVerdict::outcome) > 0);
  appendItem(line, showsCounts ? formatNodeCounts(*nodes) : verdict.reason, ": ");
  return sanitizeText(line);
}

std::string toText(const Result& result, Detail detail) {
  std::string text;
  for (const Section& section : SectionSelector(result, detail).selectSections())
    text += toText(section) + '\n';
  return text + formatVerdictLine(result) + '\n';
}

std::string toMarkdown(const Result& result, Detail detail) {
  std::string text = "## pairbench " + escapeMarkdown(formatVerdictLine(result)) + "\n\n";
  for (const Section& section : SectionSelector(result, detail).selectSections()) text += toMarkdown(section);
  return text +
         escapeMarkdown("Version " + result.version + " on " + result.host + " at " + result.started + ": " +
                        result.command) +
         '\n';
}

}  // namespace pairbench::reports
