#include "reports/analysis/verdict.h"

#include <algorithm>
#include <cmath>

#include "reports/analysis/node_verdicts.h"
#include "reports/record/format.h"

namespace pairbench::reports {
namespace {

std::string prefixReason(std::string name, const std::string& reason) {
  appendItem(name, reason, ": ");
  return name;
}

/// A failed check is reported before `error`, since it is often the error's cause.
Verdict evaluateChecks(const std::vector<Check>& checks, const std::optional<Error>& error) {
  bool anyPassed = false;
  std::string remarks;
  std::string unchecked;
  for (const Check& check : checks) {
    const Outcome outcome = getOutcome(check);
    if (outcome == Outcome::Failed) {
      Verdict failure{false, prefixReason(check.name, formatCheckDetail(check))};
      if (error && error->message != check.detail) appendItem(failure.reason, error->message, "; ");
      return failure;
    }
    anyPassed |= outcome == Outcome::Passed;
    if (outcome == Outcome::Warning)
      appendItem(remarks, "warning: " + prefixReason(check.name, formatCheckDetail(check)), "; ");
    if (outcome == Outcome::NotChecked) appendItem(unchecked, check.name);
  }
  if (error) return {false, error->message};
  if (!anyPassed) return {false, "nothing was checked"};
  if (!unchecked.empty()) appendItem(remarks, "not checked: " + unchecked, "; ");
  return {true, remarks};
}

bool hasWarning(const std::vector<Check>& checks) {
  return std::ranges::any_of(checks,
                             [](const Check& check) { return getOutcome(check) == Outcome::Warning; });
}

Finding makeFinding(RecordKind kind, std::string subject, Verdict verdict, bool warning, bool isError,
                    std::string host) {
  const Outcome passed = warning ? Outcome::Warning : Outcome::Passed;
  return {kind,    std::move(subject), verdict.passed ? passed : Outcome::Failed, std::move(verdict.reason),
          isError, std::move(host)};
}

std::string prefixHost(std::string host, const std::string& subject) {
  appendItem(host, subject, " ");
  return host;
}

}  // namespace

bool isPositiveFinite(double value) { return std::isfinite(value) && value > 0; }

Outcome getOutcome(const Check& check) {
  const bool invalid =
      (check.value && !std::isfinite(*check.value)) || (check.limit && std::isnan(*check.limit));
  return invalid ? Outcome::Failed : check.outcome;
}

Outcome getOutcome(const Comparison& comparison) {
  return isPositiveFinite(comparison.measurement.value) ? comparison.outcome : Outcome::Failed;
}

Verdict evaluateVerdict(const Verification& verification) {
  return evaluateChecks(verification.checks, verification.error);
}

Verdict evaluateVerdict(const Run& run) {
  if (run.error) return {false, run.error->message};
  Verdict verdict = evaluateVerdict(run.verification);
  if (verdict.passed && (run.steps <= 0 || !isPositiveFinite(run.stepUs)))
    return {false, "no steps were timed"};
  return verdict;
}

Verdict evaluateVerdict(const Acceptance& acceptance) {
  Verdict verdict = evaluateChecks(acceptance.checks, acceptance.error);
  const bool hasSpecificReason = !verdict.passed && (acceptance.error || !acceptance.checks.empty());
  if (hasSpecificReason) return verdict;
  if (acceptance.verification) {
    if (Verdict forces = evaluateVerdict(*acceptance.verification); !forces.passed) return forces;
  }
  if (!acceptance.complete) return {false, "the test did not finish"};
  for (const Measurement& measurement : acceptance.measurements) {
    if (!isPositiveFinite(measurement.value))
      return {false, measurement.name + " is " + formatNumber(measurement.value)};
  }
  return verdict;
}

std::vector<Finding> collectFindings(const Result& result) {
  std::vector<Finding> findings;
  findings.reserve(result.acceptances.size() + result.comparisons.size());
  // The host that merged results is not one of their nodes.
  const std::string ownHost = result.sources.empty() ? result.host : "";
  const auto selectHost = [&](const std::string& host) { return host.empty() ? ownHost : host; };
  if (result.error)
    findings.push_back({RecordKind::Overall, "error", Outcome::Failed, result.error->message, true, ownHost});
  for (const Run& run : result.runs) {
    std::string subject = formatLabel(run.configuration);
    appendItem(subject, prefixHost(run.host, formatDevices(run.configuration)), " on ");
    findings.push_back(makeFinding(RecordKind::Run, subject, evaluateVerdict(run),
                                   hasWarning(run.verification.checks), run.error || run.verification.error,
                                   selectHost(run.host)));
  }
  for (const Verification& verification : result.verifications) {
    findings.push_back(makeFinding(RecordKind::Verification, formatLabel(verification),
                                   evaluateVerdict(verification), hasWarning(verification.checks),
                                   verification.error.has_value(), selectHost(verification.host)));
  }
  for (const Acceptance& test : result.acceptances) {
    findings.push_back(makeFinding(RecordKind::Acceptance, prefixHost(test.host, formatLabel(test.device)),
                                   evaluateVerdict(test), hasWarning(test.checks), test.error.has_value(),
                                   selectHost(test.host)));
  }
  for (const auto& [device, measurement, host] : result.timings) {
    findings.push_back({RecordKind::Timing,
                        measurement.name + " of " + measurement.work + " on " + prefixHost(host, device),
                        isPositiveFinite(measurement.value) ? Outcome::Passed : Outcome::Failed,
                        formatQuantity(measurement.value, measurement.unit), false, selectHost(host)});
  }
  for (const Comparison& c : result.comparisons) {
    findings.push_back({RecordKind::Comparison,
                        prefixHost(c.host, c.device) + " " + c.measurement.name + " (" + c.label + ")",
                        getOutcome(c), c.detail, false, c.host});
  }
  for (const ModelResult& entry : result.sideBySide) {
    findings.push_back({RecordKind::Comparison, entry.label + " on " + prefixHost(entry.model, entry.version),
                        Outcome::Passed});
  }
  // compareResults() drops the records that passed, and keeps only their device groups.
  const bool anyEvaluated =
      !result.deviceGroups.empty() ||
      std::ranges::any_of(findings, [](const Finding& f) { return f.outcome != Outcome::NotChecked; });
  for (const Check& check : result.checks) {
    findings.push_back({RecordKind::Overall, check.name, getOutcome(check), formatCheckDetail(check), false,
                        selectHost(check.host)});
  }

  if (!result.complete && !result.error) {
    findings.push_back({RecordKind::Overall, "partial result", Outcome::Failed, "the command did not finish",
                        false, ownHost});
  }
  const auto isFailed = [](const Finding& finding) { return finding.outcome == Outcome::Failed; };
  if (!anyEvaluated && std::ranges::none_of(findings, isFailed)) {
    findings.push_back(
        {RecordKind::Overall, "empty result", Outcome::Failed, "nothing was run or checked", false, ownHost});
  }
  return findings;
}

std::vector<Finding> collectOverallFindings(const Result& result) {
  std::vector<Finding> findings = collectFindings(result);
  std::erase_if(findings, [](const Finding& finding) {
    return finding.kind != RecordKind::Overall && finding.kind != RecordKind::Timing;
  });
  return findings;
}

Verdict evaluateVerdict(const Result& result) {
  const std::vector<Finding> findings = collectFindings(result);
  const auto countFindings = [&](Outcome outcome) {
    return std::ranges::count(findings, outcome, &Finding::outcome);
  };
  if (const auto failures = countFindings(Outcome::Failed); failures > 0) {
    const Finding& first = *std::ranges::find(findings, Outcome::Failed, &Finding::outcome);
    std::string reason = prefixReason(first.subject, first.reason);
    if (const auto nodes = evaluateFleet(result, findings)) {
      const auto node = std::ranges::find(*nodes, Outcome::Failed, &NodeVerdict::outcome);
      if (node != nodes->end()) reason = prefixReason(node->host, node->cause);
      return {false, reason + " (" + formatNodeCounts(*nodes) + ")"};
    }
    if (failures > 1) reason += " (and " + formatCount(failures - 1, "more failure") + ")";
    return {false, reason};
  }
  std::string remarks;
  if (const auto warnings = countFindings(Outcome::Warning); warnings > 0)
    remarks = formatCount(warnings, "warning");
  if (const auto unchecked = countFindings(Outcome::NotChecked); unchecked > 0) {
    appendItem(remarks, formatInteger(unchecked) + " not checked");
  }
  return {true, remarks};
}

int getExitStatus(const Result& result) {
  int status = evaluateVerdict(result).passed ? 0 : 1;
  const auto includeError = [&](const std::optional<Error>& error) {
    if (error) status = std::max(status, error->kind == ErrorKind::Device ? 3 : 2);
  };
  includeError(result.error);
  for (const Verification& verification : result.verifications) includeError(verification.error);
  for (const Run& run : result.runs) {
    includeError(run.error);
    includeError(run.verification.error);
  }
  for (const Acceptance& acceptance : result.acceptances) {
    includeError(acceptance.error);
    if (acceptance.verification) includeError(acceptance.verification->error);
  }
  return status;
}

}  // namespace pairbench::reports
