#include "reports/analysis/measurements.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "reports/record/derived.h"
#include "reports/record/format.h"
#include "support/statistics.h"

namespace pairbench::reports {
namespace {

MeasurementSet collectRunMeasurements(const Run& run, const std::string& host) {
  const Configuration& configuration = run.configuration;
  MeasurementSet set{RecordKind::Run};
  const auto addTime = [&](const char* name, double us, double noise) {
    set.comparisons.push_back({host,
                               makeDeviceKey(configuration),
                               makeModelKey(configuration),
                               formatLabel(configuration),
                               {name, makeWorkloadKey(configuration), us, "us", false, noise}});
  };
  addTime("step_us", run.stepUs, run.stepNoise);
  // The CPU reference runs no kernels.
  if (run.deviceUs && *run.deviceUs != 0) addTime("device_us", *run.deviceUs, run.deviceNoise);
  return set;
}

}  // namespace

std::vector<MeasurementSet> collectMeasurementSets(const Result& result) {
  std::vector<MeasurementSet> sets;
  for (const Run& run : result.runs) {
    if (evaluateVerdict(run).passed) sets.push_back(collectRunMeasurements(run, getHost(run, result)));
  }
  for (const Acceptance& test : result.acceptances) {
    if (test.measurements.empty() || !evaluateVerdict(test).passed) continue;
    MeasurementSet& set = sets.emplace_back(MeasurementSet{RecordKind::Acceptance});
    const std::string device = makeDeviceKey(test.device);
    const std::string model = makeModelKey(test.device);
    set.comparisons.reserve(test.measurements.size());
    for (const Measurement& measurement : test.measurements)
      set.comparisons.push_back({test.host, device, model, measurement.work, measurement});
  }
  std::map<std::pair<std::string, std::string>, std::size_t> setIndexByDevice;
  for (const Timing& timing : result.timings) {
    if (!isPositiveFinite(timing.measurement.value)) continue;
    const std::string& host = getHost(timing, result);
    const auto [entry, inserted] = setIndexByDevice.try_emplace({host, timing.device}, sets.size());
    if (inserted) sets.push_back({RecordKind::Timing});
    sets[entry->second].comparisons.push_back(
        {host, timing.device, timing.device, timing.measurement.work, timing.measurement});
  }
  return sets;
}

std::vector<Comparison> collectMeasurements(const Result& result) {
  std::vector<Comparison> comparisons;
  std::vector<MeasurementSet> sets = collectMeasurementSets(result);
  std::size_t count = 0;
  for (const MeasurementSet& set : sets) count += set.comparisons.size();
  comparisons.reserve(count);
  for (MeasurementSet& set : sets) std::ranges::move(set.comparisons, std::back_inserter(comparisons));
  return comparisons;
}

std::string formatMeasurementKey(const MeasurementKey& key) {
  return fmt::format("{} in {} on {} for \"{}\"", key.name, key.unit, key.model, key.work);
}

RobustStatistics computeRobustStatistics(std::vector<double> samples) {
  constexpr double kSigmaPerMad = 1.4826;  // for a normal distribution
  const double median = computeMedian(samples);
  for (double& sample : samples) sample = std::abs(std::log(sample / median));
  return {median, kSigmaPerMad * computeMedian(std::move(samples))};
}

}  // namespace pairbench::reports
