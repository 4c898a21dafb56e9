#include "reports/analysis/workloads.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "reports/analysis/baseline.h"
#include "reports/analysis/hosts.h"
#include "reports/analysis/measurements.h"
#include "reports/record/format.h"
#include "support/errors.h"

namespace pairbench::reports {
namespace {

using Metric = std::pair<std::string, std::string>;  // model and name
using WorkloadKeys = std::set<MeasurementKey>;

/// What one file has of one metric for one host.
struct MetricSample {
  std::string file, host;
  WorkloadKeys keys;
  bool isComplete = true;  // no run of the file failed, which would leave its workload out of `keys`
};

std::map<Metric, std::vector<MetricSample>> collectMetricSamples(std::span<const StoredResult> inputs) {
  std::map<Metric, std::vector<MetricSample>> samples;
  for (const auto& [file, result] : inputs) {
    const bool isComplete = result.complete && std::ranges::all_of(result.runs, [](const Run& run) {
                              return evaluateVerdict(run).passed;
                            });
    std::map<std::pair<Metric, std::string>, WorkloadKeys> keysByHost;
    for (const Comparison& c : collectMeasurements(result))
      keysByHost[{{c.model, c.measurement.name}, c.host}].insert(makeMeasurementKey(c));
    for (auto& [entry, keys] : keysByHost)
      samples[entry.first].push_back({file, entry.second, std::move(keys), isComplete});
  }
  return samples;
}

/// Names a key of `keys` that `otherKeys` lacks. Empty if there is none.
std::string formatExtraKey(const std::string& file, const WorkloadKeys& keys, const std::string& otherFile,
                           const WorkloadKeys& otherKeys) {
  const auto extra =
      std::ranges::find_if(keys, [&](const MeasurementKey& key) { return !otherKeys.contains(key); });
  if (extra == keys.end()) return "";
  return sanitizeText(fmt::format(
      "cannot compare different workloads: {} has {}, but {} has {}{}", file, formatMeasurementKey(*extra),
      otherFile, formatMeasurementKey(*otherKeys.begin()), otherKeys.size() > 1 ? " and others" : ""));
}

std::vector<Check> makeMismatchChecks(const std::map<std::string, std::string>& mismatchByHost) {
  std::vector<Check> checks;
  checks.reserve(mismatchByHost.size());
  for (const auto& [host, mismatch] : mismatchByHost)
    checks.push_back(makeHostCheck(host, Outcome::Failed, mismatch));
  return checks;
}

}  // namespace

std::vector<Check> checkBaselineWorkloads(std::span<const StoredResult> inputs, const Baseline& baseline) {
  std::map<Metric, WorkloadKeys> baselineKeys;
  for (const BaselineEntry& entry : baseline.entries)
    baselineKeys[{entry.model, entry.measurement.name}].insert(
        makeMeasurementKey(entry.model, entry.measurement));
  const auto samplesByMetric = collectMetricSamples(inputs);
  std::set<std::string> comparableHosts;
  std::map<std::string, std::string> mismatchByHost;
  for (const auto& [metric, samples] : samplesByMetric) {
    const auto found = baselineKeys.find(metric);
    if (found == baselineKeys.end()) continue;
    for (const MetricSample& sample : samples) {
      comparableHosts.insert(sample.host);
      const std::string mismatch = formatExtraKey(sample.file, sample.keys, "the baseline", found->second);
      if (mismatch.empty()) continue;
      const std::string revisionMismatch = explainRevisionMismatch(baseline, *sample.keys.begin());
      mismatchByHost.try_emplace(sample.host,
                                 revisionMismatch.empty() ? mismatch : sanitizeText(revisionMismatch));
    }
  }
  if (comparableHosts.empty() && !samplesByMetric.empty()) {
    const MetricSample& sample = samplesByMetric.begin()->second.front();
    throw InputError(formatExtraKey(sample.file, sample.keys, "the baseline", baselineKeys.begin()->second) +
                     ". To see device models side by side, name their results without --baseline");
  }
  if (!mismatchByHost.empty() && mismatchByHost.size() == comparableHosts.size())
    throw InputError(mismatchByHost.begin()->second);
  return makeMismatchChecks(mismatchByHost);
}

WorkloadMismatches findWorkloadMismatches(std::span<const StoredResult> inputs) {
  std::string ambiguity;
  std::map<std::string, std::string> mismatchByHost;
  for (auto& [metric, samples] : collectMetricSamples(inputs)) {
    std::erase_if(samples, [](const MetricSample& sample) { return !sample.isComplete; });
    std::map<WorkloadKeys, std::set<std::string>> hostsByKeys;
    for (const MetricSample& sample : samples) hostsByKeys[sample.keys].insert(sample.host);
    if (hostsByKeys.size() < 2) continue;
    const auto& [commonKeys, commonHosts] =
        *std::ranges::max_element(hostsByKeys, {}, [](const auto& entry) { return entry.second.size(); });
    std::size_t voteCount = 0;
    for (const auto& [keys, hosts] : hostsByKeys) voteCount += hosts.size();
    const MetricSample& common = *std::ranges::find(samples, commonKeys, &MetricSample::keys);
    for (const MetricSample& sample : samples) {
      if (sample.keys == common.keys) continue;
      std::string mismatch = formatExtraKey(sample.file, sample.keys, common.file, common.keys);
      if (mismatch.empty()) mismatch = formatExtraKey(common.file, common.keys, sample.file, sample.keys);
      if (2 * commonHosts.size() > voteCount) {
        mismatchByHost.try_emplace(sample.host, mismatch);
      } else if (ambiguity.empty()) {
        ambiguity = mismatch;
      }
    }
  }
  return {makeMismatchChecks(mismatchByHost), ambiguity};
}

}  // namespace pairbench::reports
