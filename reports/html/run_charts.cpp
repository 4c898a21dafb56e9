// The page's charts of timed runs.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "reports/analysis/measurements.h"
#include "reports/analysis/scaling.h"
#include "reports/analysis/side_by_side.h"
#include "reports/html/charts.h"
#include "reports/html/elements.h"
#include "reports/html/page_sections.h"
#include "reports/record/derived.h"
#include "reports/record/format.h"
#include "reports/text/labels.h"
#include "reports/text/tables.h"

namespace pairbench::reports {
namespace {

/// Kernels are blue and green, copies orange and red, and host work purple, unless it is also a kernel.
std::string getPhaseColour(const std::string& name, Activity activity) {
  static const std::map<std::string, const char*> kColours = {{"force", "#2a6fb0"},
                                                              {"force_energy", "#17456f"},
                                                              {"prune", "#1596a8"},
                                                              {"search", "#2e8b57"},
                                                              {"x_convert", "#6ea8d8"},
                                                              {"f_reduce", "#5561c0"},
                                                              {"clear", "#86b98f"},
                                                              {"pme_spread", "#3fae7a"},
                                                              {"pme_fft", "#0f6b5c"},
                                                              {"pme_solve", "#9ccc65"},
                                                              {"pme_gather", "#5b8c2a"},
                                                              {"exclusion_correction", "#7fd0d6"},
                                                              {"one_four", "#9fa8e0"},
                                                              {"x_h2d", "#d9730d"},
                                                              {"f_d2h", "#b5482a"},
                                                              {"atom_data_h2d", "#c9a227"},
                                                              {"pairlist_h2d", "#8c6d31"},
                                                              {"grid_h2d", "#e8a87c"},
                                                              {"shift_vectors_h2d", "#d9c98a"},
                                                              {"halo", "#8e5bb5"},
                                                              {"halo_x_d2d", "#a77fd0"},
                                                              {"halo_f_d2d", "#6b3f94"},
                                                              {"mesh_x", "#b8a0d8"},
                                                              {"mesh_f", "#7d6aa8"},
                                                              {"partition", "#c26fa8"},
                                                              {"motion", "#8a929b"}};
  constexpr std::array kActivityColours = {"#4f8fa0", "#cf6b6b", "#6f5a8c"};
  const auto found = kColours.find(name);
  return found != kColours.end() ? found->second : kActivityColours.at(static_cast<std::size_t>(activity));
}

std::string formatSystemHeading(const Run& run) {
  std::string heading = fmt::format("{}, {}, on {}", formatLabel(run.configuration.system),
                                    formatCount(run.atoms, "atom"), makeModelKey(run.configuration));
  const auto isCpu = [](const DeviceRecord& device) { return device.kind == "cpu"; };
  return std::ranges::any_of(run.configuration.devices, isCpu) ? heading + ", a CPU" : heading;
}

/// Sets each block's start to the end of the previous one, and its tooltip.
void stackBlocks(Lane& lane) {
  double end = 0;
  for (Block& block : lane.blocks) {
    block.start = std::exchange(end, end + block.length);
    block.tooltip = fmt::format("{}: {} µs per step", block.name, formatNumber(block.length));
  }
}

void addBreakdownLanes(const MedianRun& median, std::vector<Lane>& lanes) {
  const Run& run = *median.run;
  std::string heading =
      fmt::format("{} µs per step: {}", formatNumber(run.stepUs), formatSettings(run.configuration));
  if (median.groupSize > 1) heading += " (the median of " + formatCount(median.groupSize, "run") + ")";
  if (!evaluateVerdict(run).passed) heading = "FAILED. " + heading;
  for (const std::string label : {"local", "nonlocal", "pme"}) {
    Lane lane{.label = label};
    for (const PhaseTiming& phase : run.phases) {
      const std::string& phaseLabel = isOnPmeStream(phase) ? phase.stream : phase.locality;
      if (phaseLabel != label || phase.count <= 0 || isHostMotion(phase)) continue;
      auto block = std::ranges::find(lane.blocks, phase.name, &Block::name);
      if (block == lane.blocks.end())
        block = lane.blocks.insert(block, {0, 0, phase.name, getPhaseColour(phase.name, phase.activity)});
      block->length += computeUsPerStep(phase, run);
    }
    if (lane.blocks.empty() && heading.empty()) continue;
    stackBlocks(lane);
    lane.heading = std::exchange(heading, "");
    lanes.push_back(std::move(lane));
  }
}

std::string renderStepChart(const Run& run, const std::string& title, const std::vector<Span>& spans) {
  std::map<std::pair<int, std::string>, Lane> rows;
  for (const Span& span : spans) {
    std::string tooltip = fmt::format("{}: {} µs", span.name, formatNumber(span.durationUs));
    if (span.bytes > 0) appendItem(tooltip, formatByteSize(static_cast<double>(span.bytes)));
    rows[{span.domain, span.stream}].blocks.push_back({span.startUs - spans[0].startUs, span.durationUs,
                                                       span.name, getPhaseColour(span.name, span.activity),
                                                       tooltip});
  }
  std::vector<Lane> lanes;
  for (auto& [row, lane] : rows) {
    lane.label =
        run.configuration.domains > 1 ? fmt::format("domain {} {}", row.first, row.second) : row.second;
    lanes.push_back(std::move(lane));
  }
  return renderLaneChart(title + " of " + formatSystemHeading(run), formatSettings(run.configuration), lanes);
}

/// Charts the non-search step of median duration, and a search step, which needs a longer time axis.
std::string renderTimelineCharts(const Run& run) {
  std::map<std::int64_t, std::vector<Span>> steps;
  for (const Span& span : run.timeline) {
    const bool partOfStep = span.name != "motion" || span.activity != Activity::Host;
    if (partOfStep && std::isfinite(span.startUs + span.durationUs)) steps[span.step].push_back(span);
  }
  std::multimap<double, const std::vector<Span>*> nonSearchSteps;
  std::string searchChart;
  for (auto& [step, spans] : steps) {
    std::ranges::sort(spans, {}, &Span::startUs);
    if (std::ranges::find(spans, "search", &Span::name) == spans.end()) {
      nonSearchSteps.emplace(spans.back().startUs + spans.back().durationUs - spans[0].startUs, &spans);
    } else if (searchChart.empty()) {
      searchChart = renderStepChart(run, "A search step", spans);
    }
  }
  if (nonSearchSteps.empty()) return searchChart;
  return renderStepChart(run, "A non-search step",
                         *std::next(nonSearchSteps.begin(), (std::ssize(nonSearchSteps) - 1) / 2)->second) +
         searchChart;
}

/// One bar of stacked phases for each model.
std::string renderModelChart(std::span<const ModelResult> workload) {
  std::vector<Lane> lanes;
  for (const ModelResult& entry : workload) {
    Lane& lane = lanes.emplace_back(Lane{.heading = formatModelLabel(entry, workload)});
    if (const RelativeMeasurement* step = findRelativeMeasurement(entry.measurements, "step_us")) {
      lane.heading += ": " + formatQuantity(step->measurement.value, "us") + " per step";
      lane.label = formatSpeedup(step->speedup);
    }
    for (const auto& [phase, speedup] : entry.phases) {
      const Activity activity =
          phase.name.ends_with("_h2d") || phase.name.ends_with("_d2h") ? Activity::Copy : Activity::Kernel;
      lane.blocks.push_back({0, phase.value, phase.name, getPhaseColour(phase.name, activity)});
    }
    stackBlocks(lane);
  }
  return renderLaneChart("Time per step by phase and model", workload.front().label, lanes);
}

}  // namespace

std::string renderBreakdownSection(const Result& result) {
  constexpr std::size_t kMaxRuns = 32;
  std::vector<MedianRun> runs = selectMedianRuns(result);
  std::erase_if(runs, [](const MedianRun& median) { return median.run->phases.empty(); });
  if (runs.empty()) return "";
  const std::string omitted = renderTruncationNote(kMaxRuns, runs.size(), "configurations");
  runs.resize(std::min(runs.size(), kMaxRuns));

  std::vector<std::pair<std::string, std::vector<Lane>>> charts;
  std::string tables;
  for (const MedianRun& median : runs) {
    const std::string heading = formatSystemHeading(*median.run);
    auto chart = std::ranges::find_if(charts, [&](const auto& other) { return other.first == heading; });
    if (chart == charts.end()) chart = charts.insert(chart, {heading, {}});
    addBreakdownLanes(median, chart->second);
    tables += toHtml(makeBreakdownSection(*median.run));
  }
  std::string html =
      "<p class='note'>Each phase's time in the mean step, summed over domains. Streams overlap and devices "
      "idle, so the bars need not sum to the step time.</p>";
  for (const auto& [heading, lanes] : charts) html += renderLaneChart(heading, "", lanes);
  return html + omitted + "<details><summary>Phase tables</summary>" + tables + "</details>";
}

std::string renderTimelineSection(const Result& result) {
  constexpr std::size_t kVisibleCount = 1;
  constexpr std::size_t kMaxTimelines = 12;
  std::vector<MedianRun> runs = selectMedianRuns(result);
  std::erase_if(runs, [](const MedianRun& median) { return median.run->timeline.empty(); });
  // The largest systems come first and, among equal sizes, those with several domains.
  std::ranges::stable_sort(runs, std::greater{}, [](const MedianRun& t) {
    return std::pair{t.run->atoms, t.run->configuration.domains > 1};
  });
  std::string html;
  for (std::size_t i = 0; i < std::min(runs.size(), kMaxTimelines); ++i) {
    if (i == kVisibleCount) html += "<details><summary>More timelines</summary>";
    html += renderTimelineCharts(*runs[i].run);
  }
  return runs.size() > kVisibleCount
             ? html + renderTruncationNote(kMaxTimelines, runs.size(), "timelines") + "</details>"
             : html;
}

std::string renderSideBySideSection(const Result& result) {
  constexpr std::size_t kVisibleCount = 2;
  constexpr std::size_t kMaxWorkloads = 32;
  std::string html;
  for (const Section& section : makeSideBySideSections(result.sideBySide)) html += toHtml(section);
  std::vector<std::span<const ModelResult>> workloads = splitByWorkload(result.sideBySide);
  std::erase_if(workloads,
                [](std::span<const ModelResult> workload) { return workload.front().phases.empty(); });
  for (std::size_t i = 0; i < std::min(workloads.size(), kMaxWorkloads); ++i) {
    if (i == kVisibleCount) html += "<details><summary>More workloads</summary>";
    Section speedups = makePhaseSpeedupSection(workloads[i]);
    speedups.title.clear();
    html += renderModelChart(workloads[i]) + toHtml(speedups);
  }
  return workloads.size() > kVisibleCount
             ? html + renderTruncationNote(kMaxWorkloads, workloads.size(), "workloads") + "</details>"
             : html;
}

}  // namespace pairbench::reports
