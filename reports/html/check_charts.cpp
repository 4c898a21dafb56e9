// The page's charts of force errors, telemetry and the fleet.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "reports/analysis/measurements.h"
#include "reports/analysis/verdict.h"
#include "reports/html/charts.h"
#include "reports/html/elements.h"
#include "reports/html/page_sections.h"
#include "reports/record/format.h"

namespace pairbench::reports {
namespace {

std::string renderErrorHistogram(const std::string& title, const std::vector<double>& edges,
                                 const std::vector<double>& counts) {
  std::vector<Bar> bars;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const bool last = i == edges.size();
    bars.push_back({last ? "" : fmt::format("{:.2g}", edges[i]), counts[i], i > 0 && edges[i - 1] >= 1});
  }
  return renderBarChart(title, "atoms by force error over tolerance; above 1 fails", bars);
}

std::map<MeasurementKey, Distribution> collectDistributions(const Result& result) {
  std::map<MeasurementKey, Distribution> groups;
  const auto getGroup = [&](const std::string& model, const Measurement& measurement,
                            const std::string& label) -> Distribution& {
    const auto [group, inserted] = groups.try_emplace(makeMeasurementKey(model, measurement));
    if (inserted) {
      group->second = {.title = formatMetricTitle(measurement.name),
                       .subtitle = model + ", " + label,
                       .xLabel = (measurement.unit == "us" ? "µs" : measurement.unit) +
                                 (measurement.higherIsBetter ? "; higher is better" : "; lower is better"),
                       .expected = {NAN}};
    }
    return group->second;
  };
  for (const Comparison& comparison : result.comparisons) {
    Distribution& group = getGroup(comparison.model, comparison.measurement, comparison.label);
    if (comparison.expected && comparison.against != "fastest quartile")
      group.expected = {*comparison.expected,
                        comparison.against == "fleet" ? "expected" : comparison.against};
    if (getOutcome(comparison) == Outcome::Failed) {
      group.outliers.push_back({comparison.measurement.value, comparison.host + " " + comparison.device});
    } else {
      group.values.push_back(comparison.measurement.value);
    }
  }
  // A device that failed its own baseline check has no comparison, but is plotted as an outlier.
  for (const Acceptance& test : result.acceptances) {
    for (const Measurement& measurement : test.measurements) {
      const auto check = std::ranges::find(test.checks, measurement.name, &Check::name);
      if (check == test.checks.end() || getOutcome(*check) != Outcome::Failed) continue;
      getGroup(makeModelKey(test.device), measurement, measurement.work)
          .outliers.push_back({measurement.value, test.host + " " + makeDeviceKey(test.device)});
    }
  }
  return groups;
}

}  // namespace

std::string renderForceErrorSection(const Result& result) {
  // Verifications that passed are summed by system and model. Each failure keeps a chart of its own.
  std::map<std::tuple<bool, std::string, std::vector<double>>, std::vector<double>> histograms;
  const auto addHistogram = [&](const Verification& verification, const std::string& host) {
    const auto& [edges, counts] = verification.errorHistogram;
    if (edges.empty() || counts.size() != edges.size() + 1 ||
        std::ranges::any_of(edges, [](double e) { return std::isnan(e); }))
      return;
    const bool passed = evaluateVerdict(verification).passed;
    const std::string subject =
        verification.device ? makeModelKey(*verification.device) : verification.subject;
    const std::string title = passed ? "Force errors of " + formatLabel(verification.system) + ": " +
                                           subject + " against " + verification.against
                                     : "FAILED: " + host + " " + formatLabel(verification);
    std::vector<double>& sums = histograms[{passed, title, edges}];
    sums.resize(counts.size());
    for (std::size_t i = 0; i < counts.size(); ++i) sums[i] += static_cast<double>(counts[i]);
  };
  for (const Run& run : result.runs) addHistogram(run.verification, run.host);
  for (const Verification& verification : result.verifications) addHistogram(verification, "");
  for (const Acceptance& test : result.acceptances) {
    if (test.verification) addHistogram(*test.verification, test.host);
  }
  std::vector<std::string> charts;
  charts.reserve(histograms.size());
  for (const auto& [key, sums] : histograms)
    charts.push_back(renderErrorHistogram(std::get<1>(key), std::get<2>(key), sums));
  return renderChartGrid(charts);
}

std::string renderTelemetrySection(const Result& result) {
  constexpr std::size_t kMaxLabelled = 8;
  constexpr std::size_t kMaxLines = 32;
  std::vector<const Acceptance*> tests;
  for (const Acceptance& test : result.acceptances) {
    if (!test.telemetry.empty()) tests.push_back(&test);
  }
  const auto passedTests = std::ranges::stable_partition(
      tests, [](const Acceptance* test) { return !evaluateVerdict(*test).passed; });
  const std::size_t labelledCount =
      tests.size() <= kMaxLabelled ? tests.size() : std::min(kMaxLabelled, tests.size() - passedTests.size());

  std::map<std::string, std::vector<Line>> linesByQuantity;
  for (std::size_t i = 0; i < std::min(tests.size(), kMaxLines); ++i) {
    // The unlabelled lines are sampled evenly from the remaining devices.
    const Acceptance& test =
        *tests[i < labelledCount || tests.size() <= kMaxLines
                   ? i
                   : labelledCount +
                         (i - labelledCount) * (tests.size() - labelledCount) / (kMaxLines - labelledCount)];
    for (const Series& series : test.telemetry) {
      linesByQuantity[formatMetricTitle(series.name) + ", " + (series.unit == "us" ? "µs" : series.unit)]
          .push_back(
              {i < labelledCount ? test.host + " " + test.device.id : "", series.seconds, series.values});
    }
  }
  std::vector<std::string> charts;
  charts.reserve(linesByQuantity.size());
  for (const auto& [title, lines] : linesByQuantity)
    charts.push_back(renderLineChart(title, "seconds", lines, LineChartKind::TimeSeries));
  return renderChartGrid(charts) + renderTruncationNote(kMaxLines, tests.size(), "devices");
}

std::string renderFleetSection(const Result& result) {
  std::map<MeasurementKey, Distribution> groups = collectDistributions(result);
  std::vector<std::string> charts;
  for (const bool withOutliers : {true, false}) {
    for (auto& [key, group] : groups) {
      if (group.outliers.empty() == withOutliers || group.values.size() + group.outliers.size() < 3) continue;
      std::erase_if(group.outliers, [](const Marker& marker) { return std::isnan(marker.value); });
      const double sign = key.higherIsBetter ? 1 : -1;
      std::ranges::sort(group.outliers, {}, [&](const Marker& marker) { return sign * marker.value; });
      charts.push_back(renderDistributionChart(group));
    }
  }
  return renderChartGrid(charts);
}

}  // namespace pairbench::reports
