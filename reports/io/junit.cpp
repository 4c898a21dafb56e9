#include <fmt/format.h>

#include <algorithm>

#include "reports/io/output_formats.h"
#include "reports/record/format.h"
#include "reports/text/tables.h"

namespace pairbench::reports {
namespace {

/// The check tables of a failed record, as XML text. `index` is its index among the records of `kind`.
std::string formatFailureDetails(const Result& result, RecordKind kind, std::size_t index) {
  std::vector<Section> sections;
  if (kind == RecordKind::Run) sections = makeDetailSections(result.runs[index].verification);
  if (kind == RecordKind::Verification) sections = makeDetailSections(result.verifications[index]);
  if (kind == RecordKind::Acceptance) sections = {makeAcceptanceSection(result.acceptances[index])};
  std::string xml;
  for (const Section& section : sections) {
    const std::string text = toText(section);
    for (std::size_t start = 0, end = 0; (end = text.find('\n', start)) != std::string::npos;
         start = end + 1) {
      xml += escapeMarkup(std::string_view(text).substr(start, end - start)) + '\n';
    }
  }
  return xml;
}

}  // namespace

std::string toJunit(const Result& result) {
  constexpr std::array kClassNames = {"run", "verify", "accept", "timing", "compare", "overall"};
  std::array<std::size_t, kClassNames.size()> countsByKind{};
  const std::vector<Finding> findings = collectFindings(result);
  std::string cases;
  int failureCount = 0;
  int errorCount = 0;
  for (const Finding& finding : findings) {
    const auto kind = static_cast<std::size_t>(finding.kind);
    const std::size_t index = countsByKind.at(kind)++;
    const std::string reason = escapeMarkup(finding.reason);
    cases += fmt::format(R"(    <testcase classname="pairbench.{}" name="{}">)", kClassNames.at(kind),
                         escapeMarkup(finding.subject));
    if (finding.outcome == Outcome::Failed) {
      ++(finding.isError ? errorCount : failureCount);
      cases += fmt::format("<{0} message=\"{1}\">{1}\n{2}</{0}>", finding.isError ? "error" : "failure",
                           reason, formatFailureDetails(result, finding.kind, index));
    } else if (finding.outcome == Outcome::NotChecked) {
      cases += fmt::format(R"(<skipped message="{}"/>)", reason);
    } else if (!reason.empty()) {
      cases += fmt::format("<system-out>{}</system-out>", reason);
    }
    cases += "</testcase>\n";
  }
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="pairbench" tests="{0}" failures="{1}" errors="{2}">
  <testsuite name="pairbench" tests="{0}" failures="{1}" errors="{2}" skipped="{3}" hostname="{4}" timestamp="{5}">
    <properties><property name="version" value="{6}"/><property name="command" value="{7}"/></properties>
{8}  </testsuite>
</testsuites>
)",
                     findings.size(), failureCount, errorCount,
                     std::ranges::count(findings, Outcome::NotChecked, &Finding::outcome),
                     escapeMarkup(result.host), escapeMarkup(result.started), escapeMarkup(result.version),
                     escapeMarkup(result.command), cases);
}

}  // namespace pairbench::reports
