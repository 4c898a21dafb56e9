#include "reports/analysis/baseline.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "reports/analysis/measurements.h"
#include "reports/analysis/verdict.h"
#include "reports/record/format.h"
#include "support/errors.h"
#include "support/statistics.h"

namespace pairbench::reports {
namespace {

/// The median of `samples`. Its noise is the median's standard error, or the samples' own if that is larger.
Measurement combineSamples(const std::vector<Measurement>& samples) {
  constexpr double kMedianErrorFactor = 1.25;  // standard error of a median over that of a mean
  std::vector<double> values;
  std::vector<double> noises;
  for (const Measurement& sample : samples) {
    values.push_back(sample.value);
    noises.push_back(isPositiveFinite(sample.noise) ? sample.noise : 0);
  }
  const RobustStatistics statistics = computeRobustStatistics(values);
  Measurement combined = samples.front();
  combined.value = statistics.median;
  combined.noise = std::max(kMedianErrorFactor * statistics.spread / std::sqrt(std::ssize(samples)),
                            computeMedian(noises));
  return combined;
}

constexpr std::string_view kRevisionSeparator = ", kernel revision ";

/// Returns `key` without its kernel revision, and the revision.
std::pair<MeasurementKey, std::string> splitKernelRevision(MeasurementKey key) {
  const std::size_t offset = key.work.rfind(kRevisionSeparator);
  if (offset == std::string::npos) return {key, "1"};
  const std::string revision = key.work.substr(offset + kRevisionSeparator.size());
  key.work.resize(offset);
  return {key, revision};
}

}  // namespace

Baseline makeBaseline(std::span<const Result> results) {
  std::map<MeasurementKey, std::vector<Measurement>> samplesByKey;
  for (const Result& result : results) {
    if (const Verdict verdict = evaluateVerdict(result); !verdict.passed) {
      throw InputError(sanitizeText("a result that did not pass cannot be a baseline: " + verdict.reason));
    }
    for (const Comparison& sample : collectMeasurements(result)) {
      const Measurement& measurement = sample.measurement;
      if (!isPositiveFinite(measurement.value)) {
        throw InputError(fmt::format("{} is {}, but must be positive and finite",
                                     sanitizeText(measurement.name), measurement.value));
      }
      samplesByKey[makeMeasurementKey(sample)].push_back(measurement);
    }
  }
  if (samplesByKey.empty())
    throw InputError("a baseline needs measurements: give results of run, sweep or accept");

  const Result header = startResult("");
  Baseline baseline{header.version, header.started};
  for (const auto& [key, samples] : samplesByKey)
    baseline.entries.push_back({key.model, combineSamples(samples), static_cast<int>(samples.size())});
  return baseline;
}

const BaselineEntry* findBaselineEntry(const Baseline& baseline, const DeviceRecord& device,
                                       const Measurement& measurement) {
  const MeasurementKey key = makeMeasurementKey(makeModelKey(device), measurement);
  for (const BaselineEntry& entry : baseline.entries) {
    if (makeMeasurementKey(entry.model, entry.measurement) == key) return &entry;
  }
  return nullptr;
}

std::string appendKernelRevision(const std::string& work, int revision) {
  return fmt::format("{}{}{}", work, kRevisionSeparator, revision);
}

std::string explainRevisionMismatch(const Baseline& baseline, const MeasurementKey& key) {
  const auto [workload, revision] = splitKernelRevision(key);
  std::string message;
  for (const BaselineEntry& entry : baseline.entries) {
    const auto [entryWorkload, entryRevision] =
        splitKernelRevision(makeMeasurementKey(entry.model, entry.measurement));
    if (entryWorkload != workload) continue;
    if (entryRevision == revision) return {};
    message = fmt::format(
        "the baseline is for kernel revision {}, not {}: measure it again with `pairbench accept --json "
        "trusted.json` and `pairbench baseline trusted.json`",
        entryRevision, revision);
  }
  return message;
}

Check checkSpeed(const Measurement& measurement, const DeviceRecord& device, const Baseline& baseline,
                 double maxSlowdownPercent) {
  Check check{.name = measurement.name, .value = measurement.value, .unit = measurement.unit};
  const BaselineEntry* entry = findBaselineEntry(baseline, device, measurement);
  if (entry == nullptr) {
    const MeasurementKey key = makeMeasurementKey(makeModelKey(device), measurement);
    check.detail = explainRevisionMismatch(baseline, key);
    check.outcome = check.detail.empty() ? Outcome::NotChecked : Outcome::Failed;
    if (check.detail.empty()) check.detail = "the baseline has no " + formatMeasurementKey(key);
    return check;
  }
  Comparison comparison{.measurement = measurement, .against = "baseline"};
  const double expected = entry->measurement.value;
  evaluateSlowdown(comparison, {expected, entry->measurement.noise}, maxSlowdownPercent);
  const double maxRatio = 1 + comparison.limitPercent.value_or(0) / 100;
  check.outcome = comparison.outcome;
  check.detail = comparison.detail;
  check.limit = measurement.higherIsBetter ? expected / maxRatio : expected * maxRatio;
  return check;
}

}  // namespace pairbench::reports
