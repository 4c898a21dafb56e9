// The tables of scaling series, and of the same work on different models.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "reports/analysis/side_by_side.h"
#include "reports/record/format.h"
#include "reports/text/labels.h"
#include "reports/text/tables.h"

namespace pairbench::reports {
namespace {

/// One row for each measurement of `member`, and a value and a speed-up column for each model.
Section makeModelColumnsSection(std::string title, const char* firstHeading,
                                std::span<const ModelResult> workload,
                                std::vector<RelativeMeasurement> ModelResult::*member) {
  Section section{.title = std::move(title), .columns = {{firstHeading}}};
  std::vector<const Measurement*> metrics;
  std::set<std::pair<std::string, std::string>> listed;
  for (const ModelResult& entry : workload) {
    section.columns.push_back({formatModelLabel(entry, workload), ColumnKind::Number});
    section.columns.push_back({"Speed-up", ColumnKind::Number});
    for (const auto& [measurement, speedup] : entry.*member) {
      if (listed.emplace(measurement.name, measurement.work).second) metrics.push_back(&measurement);
    }
  }
  for (const Measurement* metric : metrics) {
    Row& row = section.rows.emplace_back(Row{metric->name});
    for (const ModelResult& entry : workload) {
      const RelativeMeasurement* value = findRelativeMeasurement(entry.*member, metric->name, metric->work);
      row.push_back(value == nullptr ? ""
                                     : formatQuantity(value->measurement.value, value->measurement.unit));
      row.push_back(value == nullptr || &entry == workload.data() ? "" : formatSpeedup(value->speedup));
    }
  }
  return section;
}

Row makeModelRow(const std::string& workloadLabel, const ModelResult& entry,
                 std::span<const ModelResult> workload) {
  const auto getValue = [&](const char* name) -> std::optional<double> {
    const RelativeMeasurement* found = findRelativeMeasurement(entry.measurements, name);
    return found == nullptr ? std::nullopt : std::optional(found->measurement.value);
  };
  const RelativeMeasurement* step = findRelativeMeasurement(entry.measurements, "step_us");
  return {workloadLabel,
          formatModelLabel(entry, workload),
          entry.samples > 1 ? formatInteger(entry.samples) : "",
          formatNumber(getValue("step_us")),
          step == nullptr ? "" : formatSpeedup(step->speedup),
          formatNumber(getValue("device_us")),
          formatNumber(getValue("ns_per_day")),
          formatTimeStep(entry.timeStepPs),
          formatQuantity(getValue("power"), "W"),
          formatEnergy(getValue("energy_per_step"))};
}

Section makeModelRowsSection(const std::vector<std::span<const ModelResult>>& workloads) {
  using enum ColumnKind;
  Section section{.title = "Side by side",
                  .columns = {{"Workload"},
                              {"Model"},
                              {"Median of", Number},
                              {"Step µs", Number},
                              {"Speed-up", Number},
                              {"Kernels µs", Number},
                              {"ns/day", Number},
                              {"Time step", Number},
                              {"Power", Number},
                              {"Energy/step", Number}}};
  std::vector<LabelParts> items;
  std::set<std::string> terms;
  for (const std::span<const ModelResult> workload : workloads) {
    items.push_back(splitLabel(workload.front().label));
    terms.insert(workload.front().terms);
  }
  const DistinctLabels distinct = makeDistinctLabels(items);
  if (!distinct.common.empty()) section.lines.push_back("All with " + distinct.common);
  for (std::size_t i = 0; i < workloads.size(); ++i) {
    for (const ModelResult& entry : workloads[i])
      section.rows.push_back(makeModelRow(distinct.labels[i], entry, workloads[i]));
  }
  section.notes.push_back("Times and ns/day cover " +
                          (terms.size() == 1 ? formatTermCoverage(*terms.begin())
                                             : "the short-range terms, or those that the workload names") +
                          ", and no other part of an MD step");
  return section;
}

}  // namespace

std::vector<Section> makeSideBySideSections(std::span<const ModelResult> entries) {
  std::vector<Section> sections;
  std::vector<std::span<const ModelResult>> runWorkloads;
  for (const std::span<const ModelResult> workload : splitByWorkload(entries)) {
    if (workload.front().terms.empty()) {
      sections.push_back(makeModelColumnsSection(workload.front().label + ", side by side", "Median of",
                                                 workload, &ModelResult::measurements));
    } else {
      runWorkloads.push_back(workload);
    }
  }
  if (!runWorkloads.empty()) sections.insert(sections.begin(), makeModelRowsSection(runWorkloads));
  return sections;
}

Section makePhaseSpeedupSection(std::span<const ModelResult> workload) {
  return makeModelColumnsSection("Time per step by phase: " + workload.front().label, "Phase", workload,
                                 &ModelResult::phases);
}

Section makeScalingSection(const Result& result, ScalingKind kind) {
  using enum ColumnKind;
  const std::vector<ScalingSeries> allSeries = findScalingSeries(result, kind);
  const DistinctLabels distinct = makeScalingLabels(allSeries, kind);
  Section section{.title = kind == ScalingKind::Strong ? "Strong scaling" : "Weak scaling",
                  .lines = {"All with " + distinct.common},
                  .columns = {{"Series"},
                              {"Atoms", Number},
                              {"Domains", Number},
                              {"Devices", Number},
                              {"Step µs", Number},
                              {"Speed-up", Number},
                              {"Parallel efficiency", Number}}};
  bool sharesDevices = false;
  for (std::size_t i = 0; i < allSeries.size(); ++i) {
    for (const auto& [run, deviceCount, speedup, efficiency] : allSeries[i]) {
      sharesDevices |= deviceCount < run->configuration.domains;
      section.rows.push_back({run == allSeries[i].front().run ? distinct.labels[i] : "",
                              formatInteger(run->atoms), formatInteger(run->configuration.domains),
                              formatInteger(deviceCount), formatNumber(run->stepUs), formatSpeedup(speedup),
                              fmt::format("{:.0f} %", 100 * efficiency)});
    }
  }
  if (kind == ScalingKind::Weak) section.notes.emplace_back("The speed-up is in atoms per second");
  if (sharesDevices)
    section.notes.emplace_back(
        "Efficiency is per device: on a shared one it shows the cost of decomposition");
  return section;
}

}  // namespace pairbench::reports
