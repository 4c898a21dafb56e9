// Decides what passed. Every output format and the exit status derive from these functions.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/record/result.h"

namespace pairbench::reports {

struct Verdict {
  bool passed = false;
  std::string reason;  // the first failure; if passed, the warnings and unchecked items
};

/// Overall is an entry of Result::checks, or the state of the result itself.
enum class RecordKind { Run, Verification, Acceptance, Timing, Comparison, Overall };

/// The outcome of one record of a result.
struct Finding {
  RecordKind kind = RecordKind::Overall;
  std::string subject;
  Outcome outcome = Outcome::Failed;
  std::string reason;
  bool isError = false;  // the work was aborted, as opposed to failing a check
  std::string host;      // empty if the finding concerns no single node
};

/// The check that aggregateResults() adds to an acceptance test whose measurement failed a comparison.
inline constexpr std::string_view kComparisonCheck = "comparison";

/// The stored outcome, or Failed if the value is invalid.
Outcome getOutcome(const Check& check);
Outcome getOutcome(const Comparison& comparison);
/// The condition for a valid time or rate.
bool isPositiveFinite(double value);

/// One finding for each record. A result passes if none of them failed.
std::vector<Finding> collectFindings(const Result& result);
/// The findings of the kinds Timing and Overall, which have no table or row format of their own.
std::vector<Finding> collectOverallFindings(const Result& result);

Verdict evaluateVerdict(const Verification& verification);
Verdict evaluateVerdict(const Run& run);
Verdict evaluateVerdict(const Acceptance& acceptance);
/// The reason of a fleet's failure is that of its first failed node, and the count of nodes.
Verdict evaluateVerdict(const Result& result);

/// 0 for a pass. Otherwise 3 if any record has a device error, 2 if any has an input error, or else 1.
int getExitStatus(const Result& result);

}  // namespace pairbench::reports
