// The page's charts of step time against system size and against the number of domains.
#include <map>
#include <utility>

#include "reports/analysis/scaling.h"
#include "reports/html/charts.h"
#include "reports/html/elements.h"
#include "reports/html/page_sections.h"
#include "reports/record/format.h"
#include "reports/record/keys.h"
#include "reports/text/labels.h"
#include "reports/text/tables.h"

namespace pairbench::reports {
namespace {

/// Adds one chart for every few of `lines`.
void appendLineCharts(const std::string& title, const std::string& xLabel, const std::vector<Line>& lines,
                      LineChartKind kind, std::vector<std::string>& charts) {
  constexpr std::size_t kMaxLinesPerChart = 8;
  std::vector<Line> batch;
  for (const Line& line : lines) {
    batch.push_back(line);
    if (&line == &lines.back() || batch.size() == kMaxLinesPerChart)
      charts.push_back(renderLineChart(title, xLabel, std::exchange(batch, {}), kind));
  }
}

/// Step time and pair rate against the number of atoms, with a line for each combination of other settings.
std::string renderSizeCharts(const Result& result) {
  std::map<std::string, std::map<std::int64_t, const Run*>> runsBySettings;
  for (const auto& [run, groupSize] : selectMedianRuns(result)) {
    Configuration anySize = run->configuration;
    anySize.system.tile = {1, 1, 1};
    anySize.system.physics = removePmeGrids(anySize.system);
    if (evaluateVerdict(*run).passed)
      runsBySettings[makeModelKey(anySize) + run->version + makeWorkloadKey(anySize)][run->atoms] = run;
  }
  std::vector<LabelParts> items;
  std::vector<Line> times;
  std::vector<Line> rates;
  for (const auto& [settings, runsByAtoms] : runsBySettings) {
    if (runsByAtoms.size() < 2) continue;
    const Run& first = *runsByAtoms.begin()->second;
    Configuration configuration = first.configuration;
    configuration.system.pmeOrder = configuration.system.ljPmeOrder =
        std::nullopt;  // hides the grids, which vary
    LabelParts& parts = items.emplace_back(splitLabel(formatSettings(configuration)));
    parts.insert(parts.begin(),
                 {configuration.system.name, makeModelKey(configuration), "version " + first.version});
    Line& time = times.emplace_back();
    Line& rate = rates.emplace_back();
    for (const auto& [atoms, run] : runsByAtoms) {
      time.x.push_back(static_cast<double>(atoms));
      time.y.push_back(run->stepUs);
      rate.y.push_back(run->pairsPerSecond.value_or(0) / 1e9);
    }
    rate.x = time.x;
  }
  const DistinctLabels distinct = makeDistinctLabels(items);
  for (std::size_t i = 0; i < items.size(); ++i) times[i].name = rates[i].name = distinct.labels[i];
  std::vector<std::string> charts;
  appendLineCharts("Step time by system size, µs", "atoms", times, LineChartKind::Logarithmic, charts);
  appendLineCharts("Pairs in range by system size, billions per second", "atoms", rates,
                   LineChartKind::Logarithmic, charts);
  return renderChartGrid(charts);
}

std::string renderDomainScaling(const Result& result, ScalingKind kind) {
  const std::vector<ScalingSeries> allSeries = findScalingSeries(result, kind);
  if (allSeries.empty()) return "";
  const DistinctLabels distinct = makeScalingLabels(allSeries, kind);
  std::vector<Line> times;
  std::vector<Line> efficiencies;
  for (std::size_t i = 0; i < allSeries.size(); ++i) {
    Line& time = times.emplace_back(Line{distinct.labels[i]});
    Line& efficiency = efficiencies.emplace_back(Line{distinct.labels[i]});
    for (const ScalingPoint& point : allSeries[i]) {
      time.x.push_back(point.run->configuration.domains);
      time.y.push_back(point.run->stepUs);
      efficiency.y.push_back(100 * point.efficiency);
    }
    efficiency.x = time.x;
  }
  const Section table = makeScalingSection(result, kind);
  std::vector<std::string> charts;
  appendLineCharts(table.title + ": step time, µs", "domains", times, LineChartKind::Logarithmic, charts);
  appendLineCharts(table.title + ": parallel efficiency, %", "domains", efficiencies,
                   LineChartKind::Percentage, charts);
  return toHtml(table) + renderChartGrid(charts);
}

}  // namespace

std::string renderScalingSection(const Result& result) {
  return renderSizeCharts(result) + renderDomainScaling(result, ScalingKind::Strong) +
         renderDomainScaling(result, ScalingKind::Weak);
}

}  // namespace pairbench::reports
