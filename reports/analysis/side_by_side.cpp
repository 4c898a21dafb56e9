#include "reports/analysis/side_by_side.h"

#include <algorithm>
#include <map>

#include "reports/analysis/measurements.h"
#include "reports/record/derived.h"
#include "reports/record/format.h"
#include "support/statistics.h"

namespace pairbench::reports {
namespace {

/// The samples of several metrics, which keep the order of their first occurrence.
class MetricSamples {
 public:
  void addSample(const Measurement& sample) {
    if (!isPositiveFinite(sample.value)) return;
    const auto [entry, inserted] = indices_.try_emplace(makeMeasurementKey("", sample), metrics_.size());
    if (inserted) metrics_.push_back({sample});
    metrics_[entry->second].values.push_back(sample.value);
    metrics_[entry->second].noises.push_back(isPositiveFinite(sample.noise) ? sample.noise : 0);
  }

  /// The medians, each with its speed-up over the same metric of `reference`.
  [[nodiscard]] std::vector<RelativeMeasurement> computeMedians(const MetricSamples& reference) const {
    std::vector<RelativeMeasurement> medians;
    for (const Samples& samples : metrics_) {
      RelativeMeasurement& median = medians.emplace_back(RelativeMeasurement{samples.first});
      Measurement& measurement = median.measurement;
      measurement.value = computeMedian(samples.values);
      measurement.noise = computeMedian(samples.noises);
      const auto found = reference.indices_.find(makeMeasurementKey("", measurement));
      if (found == reference.indices_.end()) continue;
      const double ratio = measurement.value / computeMedian(reference.metrics_[found->second].values);
      median.speedup = measurement.higherIsBetter ? ratio : 1 / ratio;
    }
    return medians;
  }

 private:
  struct Samples {
    Measurement first;
    std::vector<double> values, noises;
  };
  std::vector<Samples> metrics_;
  std::map<MeasurementKey, std::size_t> indices_;
};

struct ModelSamples {
  ModelResult entry;  // without measurements and phases
  MetricSamples measurements, phases;
};

class SideBySideBuilder {
 public:
  /// Returns the samples of the same workload, model and version as `entry`, and counts one more.
  ModelSamples& countSample(const ModelResult& entry) {
    const auto [index, inserted] = workloadIndices_.try_emplace(entry.work, workloads_.size());
    if (inserted) workloads_.emplace_back();
    std::vector<ModelSamples>& models = workloads_[index->second];
    auto samples = std::ranges::find_if(models, [&](const ModelSamples& other) {
      return other.entry.model == entry.model && other.entry.version == entry.version;
    });
    if (samples == models.end()) samples = models.insert(samples, {entry});
    ++samples->entry.samples;
    return *samples;
  }

  [[nodiscard]] std::vector<ModelResult> buildEntries() const {
    std::vector<ModelResult> entries;
    for (const std::vector<ModelSamples>& models : workloads_) {
      if (models.size() < 2) continue;
      for (const ModelSamples& samples : models) {
        ModelResult& entry = entries.emplace_back(samples.entry);
        entry.measurements = samples.measurements.computeMedians(models.front().measurements);
        entry.phases = samples.phases.computeMedians(models.front().phases);
        // Neither ratio is a speed-up: the time steps may differ, and a faster device may draw more power.
        for (RelativeMeasurement& value : entry.measurements) {
          if (value.measurement.name == "ns_per_day" || value.measurement.name == "power")
            value.speedup.reset();
        }
      }
    }
    return entries;
  }

 private:
  std::vector<std::vector<ModelSamples>> workloads_;
  std::map<std::string, std::size_t> workloadIndices_;
};

void addRunSamples(const Run& run, const std::string& version, SideBySideBuilder& builder) {
  const Configuration& configuration = run.configuration;
  ModelSamples& samples = builder.countSample({makeWorkloadKey(configuration), formatLabel(configuration),
                                               makeModelKey(configuration), version,
                                               configuration.system.terms, getTimeStepPs(run)});
  samples.measurements.addSample({"step_us", "", run.stepUs, "us", false, run.stepNoise});
  samples.measurements.addSample({"device_us", "", run.deviceUs.value_or(0), "us", false, run.deviceNoise});
  samples.measurements.addSample(
      {"ns_per_day", "", computeNsPerDay(run.stepUs, samples.entry.timeStepPs.value_or(0)), "ns/day"});
  samples.measurements.addSample({"power", "", run.powerW.value_or(0), "W", false});
  samples.measurements.addSample({"energy_per_step", "", run.energyPerStepJ.value_or(0), "J", false});

  std::vector<Measurement> totals;
  for (const PhaseTiming& phase : run.phases) {
    if (phase.count <= 0 || isHostMotion(phase)) continue;
    auto total = std::ranges::find(totals, phase.name, &Measurement::name);
    if (total == totals.end()) total = totals.insert(total, {phase.name, "", 0, "us", false});
    total->value += computeUsPerStep(phase, run);
  }
  for (const Measurement& total : totals) samples.phases.addSample(total);
}

}  // namespace

std::vector<ModelResult> compareModels(const Result& result, const std::set<std::string>& failedHosts) {
  SideBySideBuilder builder;
  for (const Run& run : result.runs) {
    if (evaluateVerdict(run).passed)
      addRunSamples(run, run.version.empty() ? result.version : run.version, builder);
  }
  for (const Acceptance& test : result.acceptances) {
    if (test.measurements.empty() || failedHosts.contains(test.host) || !evaluateVerdict(test).passed)
      continue;
    ModelSamples& samples =
        builder.countSample({"acceptances", "Acceptance tests", makeModelKey(test.device)});
    for (const Measurement& measurement : test.measurements) samples.measurements.addSample(measurement);
  }
  for (const Timing& timing : result.timings) {
    const Measurement& measurement = timing.measurement;
    if (!isPositiveFinite(measurement.value)) continue;
    builder.countSample({"timings of " + measurement.work, measurement.work, timing.device})
        .measurements.addSample(measurement);
  }
  std::vector<ModelResult> entries;
  const std::vector<ModelResult> candidates = builder.buildEntries();
  for (const std::span<const ModelResult> workload : splitByWorkload(candidates)) {
    const auto hasSpeedup = [](const ModelResult& entry) {
      return std::ranges::any_of(entry.measurements,
                                 [](const RelativeMeasurement& m) { return m.speedup.has_value(); });
    };
    if (std::ranges::any_of(workload.subspan(1), hasSpeedup))
      entries.insert(entries.end(), workload.begin(), workload.end());
  }
  return entries;
}

std::vector<std::span<const ModelResult>> splitByWorkload(std::span<const ModelResult> entries) {
  std::vector<std::span<const ModelResult>> workloads;
  while (!entries.empty()) {
    const auto end = std::ranges::find_if(
        entries, [&](const ModelResult& entry) { return entry.work != entries[0].work; });
    workloads.emplace_back(entries.begin(), end);
    entries = {end, entries.end()};
  }
  return workloads;
}

const RelativeMeasurement* findRelativeMeasurement(std::span<const RelativeMeasurement> measurements,
                                                   std::string_view name, std::string_view work) {
  const auto found = std::ranges::find_if(measurements, [&](const RelativeMeasurement& value) {
    return value.measurement.name == name && value.measurement.work == work;
  });
  return found == measurements.end() ? nullptr : &*found;
}

}  // namespace pairbench::reports
