#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "reports/analysis/uniformity.h"
#include "reports/html/elements.h"
#include "reports/html/page.h"
#include "reports/html/page_sections.h"
#include "reports/record/format.h"
#include "reports/text/peer_matrix.h"
#include "reports/text/tables.h"

namespace pairbench::embedded {
std::string_view pageStyle();
}

namespace pairbench::reports {
namespace {

bool isSingleNodeTest(const Result& result) {
  return !result.acceptances.empty() && std::ranges::all_of(result.acceptances, [&](const Acceptance& test) {
    return test.host == result.acceptances.front().host;
  });
}

std::string formatContentsSummary(const Result& result) {
  std::set<std::string> hosts;
  for (const Source& source : result.sources) hosts.insert(source.host);
  for (const Acceptance& test : result.acceptances) hosts.insert(test.host);
  hosts.erase("");
  std::string summary;
  for (const auto& [count, noun] : {std::pair{result.runs.size(), "timed run"},
                                    {result.verifications.size(), "verification"},
                                    {result.acceptances.size(), "device test"},
                                    {result.comparisons.size(), "comparison"}}) {
    if (count > 0) appendItem(summary, formatCount(static_cast<std::int64_t>(count), noun));
  }
  if (summary.empty()) return summary;
  if (hosts.size() > 1) return summary + " on " + formatCount(std::ssize(hosts), "host");
  return summary + " on " + (hosts.empty() ? result.host : *hosts.begin());
}

/// In a fleet, one row for each node replaces that node's findings.
std::string renderFailuresAndWarnings(const Result& result,
                                      const std::optional<std::vector<NodeVerdict>>& nodes) {
  Section nodeSection = nodes ? makeNodesSection(*nodes, nodes->size()) : Section{};
  nodeSection.title.clear();
  std::vector<Finding> findings = collectFindings(result);
  std::erase_if(findings, [&](const Finding& f) {
    return (f.outcome != Outcome::Failed && f.outcome != Outcome::Warning) || (nodes && !f.host.empty());
  });
  std::ranges::stable_partition(findings, [](const Finding& f) { return f.outcome == Outcome::Failed; });
  return toHtml(nodeSection) + toHtml(makeFindingsSection("", findings));
}

/// One node's test has a row for each device. Otherwise equal devices share a row.
std::string renderDevicesSection(const Result& result) {
  std::string groups = toHtml(
      makeDeviceGroupsSection(result.deviceGroups.empty() ? groupDevices(result) : result.deviceGroups));
  if (!isSingleNodeTest(result)) return groups;
  Section devices = makeAcceptancesSection(result);
  devices.title.clear();
  std::string html = groups + toHtml(devices);
  for (const Section& matrix : makePeerMatrixSections(result.acceptances)) html += toHtml(matrix);
  return html;
}

std::string renderCollapsedSections(const std::string& summary, const std::vector<Section>& sections) {
  if (sections.empty()) return "";
  std::string html = "<details><summary>" + escapeMarkup(summary) + "</summary>";
  for (const Section& section : sections) html += toHtml(section);
  return html + "</details>\n";
}

/// The check tables of each failed record, or of every record if there are few.
std::string renderChecksSection(const Result& result) {
  constexpr std::size_t kMaxListedCount = 16;
  constexpr std::size_t kMaxFailures = 100;
  const bool listAll =
      result.runs.size() + result.verifications.size() + result.acceptances.size() <= kMaxListedCount;
  std::string html;
  std::size_t candidateCount = 0;
  const auto isShown = [&](const auto& record) {
    return (listAll || !evaluateVerdict(record).passed) && ++candidateCount <= kMaxFailures;
  };
  const auto addCollapsed = [&](const auto& record, const std::string& label,
                                const std::vector<Section>& sections) {
    html += renderCollapsedSections(formatOutcome(evaluateVerdict(record).passed) + ": " + label, sections);
  };
  for (const Acceptance& test : result.acceptances) {
    if (!isShown(test)) continue;
    std::vector<Section> sections =
        test.verification ? makeDetailSections(*test.verification) : std::vector<Section>{};
    sections.insert(sections.begin(), makeAcceptanceSection(test));
    addCollapsed(test, sections[0].title, sections);
  }
  for (const Run& run : result.runs) {
    if (isShown(run))
      addCollapsed(run, run.host + " " + formatLabel(run.configuration),
                   makeDetailSections(run.verification));
  }
  for (const Verification& verification : result.verifications) {
    if (isShown(verification))
      addCollapsed(verification, formatLabel(verification), makeDetailSections(verification));
  }
  return html + renderTruncationNote(kMaxFailures, candidateCount, "failures");
}

std::string renderTablesSection(const Result& result) {
  std::string html;
  if (!result.acceptances.empty() && !isSingleNodeTest(result))
    html += toHtml(makeAcceptancesSection(result));
  if (!result.runs.empty()) html += toHtml(makeRunsSection(result));
  if (!result.verifications.empty()) html += toHtml(makeVerificationsSection(result));
  if (!result.comparisons.empty()) {
    for (const Section& section : makeComparisonSections(result)) html += toHtml(section);
  }
  const std::vector<Finding> overall = collectOverallFindings(result);
  return html + toHtml(makeFindingsSection(overall.empty() ? "" : "Overall", overall)) +
         toHtml(Section{.lines = result.notes});
}

std::string renderSourcesSection(const Result& result) {
  Section section{
      .lines = {fmt::format("Made by pairbench {} on {} at {}", result.version, result.host, result.started)},
      .columns = {{"File"}, {"Host"}, {"Started"}, {"Version"}, {"Command"}}};
  for (const Source& source : result.sources) {
    section.rows.push_back({source.file, source.host, source.started, source.version, source.command});
  }
  if (result.sources.empty()) section.lines.push_back(result.command);
  return toHtml(section);
}

}  // namespace

std::string toHtml(const Result& result) {
  struct PageSection {
    const char* id;
    const char* heading;
    std::string (*render)(const Result&);
  };
  constexpr std::array kSections = {PageSection{"devices", "Devices", renderDevicesSection},
                                    PageSection{"fleet", "Fleet", renderFleetSection},
                                    PageSection{"models", "Models compared", renderSideBySideSection},
                                    PageSection{"breakdown", "Step time breakdown", renderBreakdownSection},
                                    PageSection{"timeline", "Stream timeline", renderTimelineSection},
                                    PageSection{"scaling", "Scaling", renderScalingSection},
                                    PageSection{"errors", "Force errors", renderForceErrorSection},
                                    PageSection{"telemetry", "Telemetry", renderTelemetrySection},
                                    PageSection{"tables", "All results", renderTablesSection},
                                    PageSection{"checks", "Checks", renderChecksSection},
                                    PageSection{"sources", "Sources", renderSourcesSection}};
  std::string links;
  std::string body;
  for (const auto& [id, heading, render] : kSections) {
    const std::string html = render(result);
    if (html.empty()) continue;
    links += fmt::format("<a href='#{}'>{}</a>", id, heading);
    body += fmt::format("<section id='{}'><h2>{}</h2>\n{}</section>\n", id, heading, html);
  }
  const Verdict verdict = evaluateVerdict(result);
  const std::optional<std::vector<NodeVerdict>> nodes = evaluateFleet(result);
  std::string heading = verdict.passed ? "PASSED" : "FAILED";
  if (nodes) appendItem(heading, formatNodeCounts(*nodes), ": ");
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>pairbench: {0}</title>
<style>{1}</style></head>
<body><main><header class="{2}"><h1>{0}</h1><p>{3}</p><p class="note">{4}</p></header>
<nav>{5}</nav>
{6}{7}</main></body></html>
)",
                     heading, embedded::pageStyle(), verdict.passed ? "passed" : "failed",
                     nodes && !verdict.passed ? "" : escapeMarkup(verdict.reason),
                     escapeMarkup(formatContentsSummary(result)), links,
                     renderFailuresAndWarnings(result, nodes), body);
}

}  // namespace pairbench::reports
