// The tables of verifications, acceptances and comparisons.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "reports/analysis/measurements.h"
#include "reports/record/derived.h"
#include "reports/record/format.h"
#include "reports/text/tables.h"

namespace pairbench::reports {
namespace {

Section makeChecksSection(std::string title, const std::vector<Check>& checks) {
  Section section{.title = std::move(title),
                  .columns = {{"Check"},
                              {"Outcome", ColumnKind::Outcome},
                              {"Value", ColumnKind::Number},
                              {"Limit", ColumnKind::Number},
                              {"Unit"},
                              {"Detail"}}};
  for (const Check& check : checks) {
    section.rows.push_back({check.name, formatOutcome(getOutcome(check)), formatNumber(check.value),
                            formatNumber(check.limit), check.unit, check.detail});
  }
  return section;
}

std::string formatSignedPercent(std::optional<double> value) {
  return value ? fmt::format("{:+.1f} %", *value) : "";
}

Section makeComparisonList(std::string title, const std::vector<const Comparison*>& comparisons) {
  using enum ColumnKind;
  Section section{.title = std::move(title),
                  .columns = {{"Outcome", Outcome},
                              {"Host"},
                              {"Device"},
                              {"Model"},
                              {"Metric"},
                              {"Measured", Number},
                              {"Expected", Number},
                              {"Slowdown", Number},
                              {"Limit", Number},
                              {"Against"},
                              {"Workload"}}};
  std::set<std::string> notes;
  for (const Comparison* c : comparisons) {
    const Measurement& measured = c->measurement;
    section.rows.push_back(
        {formatOutcome(getOutcome(*c)), c->host, c->device == c->model ? "" : c->device, c->model,
         measured.name, formatQuantity(measured.value, measured.unit),
         formatQuantity(c->expected, measured.unit), formatSignedPercent(c->slowdownPercent),
         c->limitPercent ? formatPercent(*c->limitPercent / 100) : "", c->against, c->label});
    if (c->outcome == Outcome::NotChecked) notes.insert("Not checked: " + c->detail);
    if (c->outcome == Outcome::Failed && !c->expected) notes.insert("Failed: " + c->detail);
    if (c->outcome == Outcome::Warning) notes.insert("Warning: " + c->detail);
  }
  section.notes.assign(notes.begin(), notes.end());
  return section;
}

Section makeComparisonSummary(const Result& result) {
  using enum ColumnKind;
  std::map<std::pair<MeasurementKey, std::string>, std::vector<const Comparison*>> groups;
  std::int64_t uncheckedCount = 0;
  for (const Comparison& c : result.comparisons) {
    if (getOutcome(c) == reports::Outcome::NotChecked) {
      ++uncheckedCount;
    } else {
      groups[{makeMeasurementKey(c.model, c.measurement), c.against}].push_back(&c);
    }
  }
  Section section{.title = "Comparisons",
                  .columns = {{"Model"},
                              {"Metric"},
                              {"Count", Number},
                              {"Expected", Number},
                              {"Slowest", Number},
                              {"Failed", Number},
                              {"Against"},
                              {"Workload"}}};
  for (const auto& [key, group] : groups) {
    const Comparison& slowest =
        **std::ranges::max_element(group, {}, [](const Comparison* c) { return c->slowdownPercent; });
    const auto failed =
        std::ranges::count_if(group, [](const Comparison* c) { return getOutcome(*c) == Outcome::Failed; });
    section.rows.push_back({slowest.model, slowest.measurement.name, formatInteger(std::ssize(group)),
                            formatQuantity(slowest.expected, slowest.measurement.unit),
                            formatSignedPercent(slowest.slowdownPercent), formatInteger(failed),
                            slowest.against, slowest.label});
  }
  if (uncheckedCount > 0)
    section.notes.push_back("Not checked, for lack of a peer or a baseline entry: " +
                            formatCount(uncheckedCount, "measurement"));
  return section;
}

}  // namespace

std::vector<Section> makeDetailSections(const Verification& verification) {
  using enum ColumnKind;
  Section checks = makeChecksSection(formatLabel(verification), verification.checks);
  const bool loaded = verification.atoms > 0 || !verification.error;
  std::string summary = loaded ? formatCount(verification.atoms, "atom") : "";
  if (verification.device) appendItem(summary, "on " + formatLabel(*verification.device), " ");
  if (verification.listAge)
    appendItem(summary, formatCount(*verification.listAge, "step") + " after the search");
  if (verification.toleranceScale != 1)
    appendItem(summary, fmt::format("tolerance scale {}", verification.toleranceScale));
  if (!summary.empty()) checks.lines.push_back(summary);
  if (!verification.system.physics.empty()) checks.lines.push_back(verification.system.physics);
  const auto addErrorLine = [&](const char* label, std::optional<double> error, const char* scale) {
    if (error) checks.lines.push_back(fmt::format("{} {} of the RMS {}", label, formatNumber(error), scale));
  };
  addErrorLine("RMS force error", verification.relativeRmsError, "force");
  addErrorLine("RMS mesh force error", verification.meshRelativeRmsError, "mesh force");
  addErrorLine("PME discretisation error", verification.discretizationError, "nonbonded force");
  if (verification.error) checks.lines.push_back("Error: " + verification.error->message);
  if (evaluateVerdict(verification).passed || verification.worstAtoms.empty()) return {checks};

  Section atoms{.title = "Worst atoms (zero-based indices; kJ/mol/nm)",
                .columns = {{"Atom", Number},
                            {"Error", Number},
                            {"Tolerance", Number},
                            {"Force"},
                            {"Expected"},
                            {"Other atom", Number},
                            {"Note"}}};
  for (const AtomError& atom : verification.worstAtoms) {
    atoms.rows.push_back({std::to_string(atom.atom), formatNumber(atom.error), formatNumber(atom.tolerance),
                          fmt::format("({:.7g})", fmt::join(atom.force, ", ")),
                          fmt::format("({:.7g})", fmt::join(atom.expected, ", ")),
                          atom.partner ? std::to_string(*atom.partner) : "", atom.note});
  }
  return {checks, atoms};
}

Section makeVerificationsSection(const Result& result) {
  using enum ColumnKind;
  Section section{.title = "Verifications",
                  .columns = {{"System"},
                              {"Frame", Number},
                              {"Atoms", Number},
                              {"Subject"},
                              {"Against"},
                              {"RMS error", Number},
                              {"Mesh error", Number},
                              {"Discretisation", Number},
                              {"Verdict", Outcome},
                              {"Reason"}}};
  std::set<std::string> summary;
  for (const Verification& v : result.verifications) {
    const Verdict verdict = evaluateVerdict(v);
    if (v.device) summary.insert("On " + formatLabel(*v.device));
    if (v.system.terms != kShortRangeTerms) summary.insert("Terms: " + v.system.terms);
    if (v.toleranceScale != 1) summary.insert(fmt::format("Tolerance scale {}", v.toleranceScale));
    section.rows.push_back({formatLabel(v.system), v.frame ? std::to_string(*v.frame) : "",
                            v.atoms == 0 && v.error ? "" : formatInteger(v.atoms), v.subject, v.against,
                            formatNumber(v.relativeRmsError), formatNumber(v.meshRelativeRmsError),
                            formatNumber(v.discretizationError), formatOutcome(verdict.passed),
                            verdict.reason});
  }
  section.lines.assign(summary.begin(), summary.end());
  return section;
}

Section makeAcceptanceSection(const Acceptance& acceptance) {
  Section section =
      makeChecksSection(acceptance.host + " " + formatLabel(acceptance.device), acceptance.checks);
  std::string summary = fmt::format("Level {}, {:.0f} s", acceptance.level, acceptance.seconds);
  if (!acceptance.device.driver.empty()) appendItem(summary, "driver " + acceptance.device.driver);
  appendItem(summary, acceptance.device.uuid);
  appendItem(summary, acceptance.device.pciAddress);
  section.lines.push_back(summary);
  if (acceptance.error) section.lines.push_back("Error: " + acceptance.error->message);
  for (const Measurement& measurement : acceptance.measurements) {
    if (std::ranges::find(acceptance.checks, measurement.name, &Check::name) != acceptance.checks.end())
      continue;
    section.rows.push_back({measurement.name, "measured", formatNumber(measurement.value), "",
                            measurement.unit, measurement.work});
  }
  std::string unknown;
  for (const auto& [name, value] : acceptance.health) {
    if (value) {
      section.rows.push_back({name, "read", "", "", "", *value});
    } else {
      appendItem(unknown, name);
    }
  }
  if (!unknown.empty()) section.notes.push_back("Health unknown: " + unknown);
  return section;
}

Section makeAcceptancesSection(const Result& result) {
  Section section{.title = "Devices",
                  .columns = {{"Verdict", ColumnKind::Outcome},
                              {"Host"},
                              {"Device"},
                              {"UUID"},
                              {"Serial number"},
                              {"PCI address"},
                              {"Reason"}}};
  const auto formatOptionalText = [](const std::string& text) { return text.empty() ? "unknown" : text; };
  for (const Acceptance& test : result.acceptances) {
    const Verdict verdict = evaluateVerdict(test);
    section.rows.push_back({formatOutcome(verdict.passed), test.host, formatLabel(test.device),
                            formatOptionalText(test.device.uuid), findHealthValue(test, "serial_number"),
                            formatOptionalText(test.device.pciAddress), verdict.reason});
  }
  std::ranges::stable_partition(section.rows, [](const Row& row) { return row[0] == formatOutcome(false); });
  return section;
}

std::vector<Section> makeComparisonSections(const Result& result, bool listsFailures) {
  constexpr std::size_t kMaxListedCount = 24;
  const bool listAll = result.comparisons.size() <= kMaxListedCount;
  std::vector<const Comparison*> shown;
  for (const Comparison& comparison : result.comparisons) {
    if (listAll || getOutcome(comparison) != Outcome::Passed) shown.push_back(&comparison);
  }
  if (listAll) return {makeComparisonList("Comparisons", shown)};
  if (shown.empty() || !listsFailures) return {makeComparisonSummary(result)};
  std::ranges::stable_partition(shown, [](const Comparison* c) { return getOutcome(*c) == Outcome::Failed; });
  return {makeComparisonSummary(result), makeComparisonList("Comparisons that did not pass", shown)};
}

Section makeFindingsSection(std::string title, const std::vector<Finding>& findings) {
  Section section{.title = std::move(title),
                  .columns = {{"Outcome", ColumnKind::Outcome}, {"Subject"}, {"Detail"}}};
  for (const Finding& finding : findings)
    section.rows.push_back({formatOutcome(finding.outcome), finding.subject, finding.reason});
  return section;
}

}  // namespace pairbench::reports
