#include "reports/analysis/compare.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <set>
#include <utility>

#include "reports/analysis/fleet.h"
#include "reports/analysis/hosts.h"
#include "reports/analysis/measurements.h"
#include "reports/analysis/merge.h"
#include "reports/analysis/missing_measurements.h"
#include "reports/analysis/node_verdicts.h"
#include "reports/analysis/side_by_side.h"
#include "reports/analysis/stale_results.h"
#include "reports/analysis/uniformity.h"
#include "reports/analysis/verdict.h"
#include "reports/analysis/workloads.h"
#include "reports/record/format.h"
#include "support/errors.h"

namespace pairbench::reports {
namespace {

enum class EvaluationMode { Compare, Report };

void appendChecks(std::vector<Check>& checks, std::vector<Check> added) {
  std::ranges::move(added, std::back_inserter(checks));
}

double getMaxSlowdown(const Comparison& comparison, const Criteria& criteria) {
  return criteria.maxSlowdownPercent.value_or(getDefaultMaxSlowdown(comparison.measurement));
}

std::vector<Comparison> compareWithBaseline(std::vector<Comparison> comparisons, const Criteria& criteria) {
  std::map<MeasurementKey, Expectation> expectedByKey;
  std::set<std::string> models;
  for (const BaselineEntry& entry : criteria.baseline->entries) {
    const Measurement& expected = entry.measurement;
    expectedByKey[makeMeasurementKey(entry.model, expected)] = {expected.value, expected.noise};
    models.insert(entry.model);
  }
  for (Comparison& comparison : comparisons) {
    comparison.against = "baseline";
    if (const auto found = expectedByKey.find(makeMeasurementKey(comparison)); found != expectedByKey.end()) {
      evaluateSlowdown(comparison, found->second, getMaxSlowdown(comparison, criteria));
    } else if (models.contains(comparison.model)) {
      comparison.outcome = Outcome::NotChecked;
      comparison.detail = "the baseline has no " + comparison.measurement.name;
    } else {
      comparison.outcome = Outcome::Failed;
      comparison.detail = "the baseline has no device model " + comparison.model;
    }
  }
  return comparisons;
}

bool hasSeveralDevices(const std::vector<Comparison>& group) {
  const Comparison& first = group.front();
  // Other programs' timings name only the model, so each may be from a different device.
  if (first.device == first.model) return group.size() > 1;
  return std::ranges::any_of(group, [&](const Comparison& other) {
    return other.host != first.host || other.device != first.device;
  });
}

std::vector<Comparison> compareWithPeers(std::vector<Comparison> comparisons, const Criteria& criteria,
                                         EvaluationMode mode) {
  std::vector<Comparison> evaluated;
  std::map<MeasurementKey, std::vector<Comparison>> groups;
  for (Comparison& comparison : comparisons) {
    if (isPositiveFinite(comparison.measurement.value)) {
      groups[makeMeasurementKey(comparison)].push_back(std::move(comparison));
    } else {
      comparison.against = "fleet";
      comparison.outcome = Outcome::Failed;
      comparison.detail = formatNumber(comparison.measurement.value) + " is not a positive finite value";
      evaluated.push_back(std::move(comparison));
    }
  }
  for (auto& [key, group] : groups) {
    if (mode == EvaluationMode::Report && !hasSeveralDevices(group)) continue;
    evaluatePeerGroup(group, comparisons.size(), getMaxSlowdown(group.front(), criteria));
    std::ranges::move(group, std::back_inserter(evaluated));
  }
  return evaluated;
}

/// A new comparison replaces the stored one of the same measurement, unless only the stored one failed.
void appendStoredComparisons(std::vector<Comparison>& comparisons, std::vector<Comparison> stored) {
  if (stored.empty()) return;
  const auto makeIdentity = [](const Comparison& c) {
    return std::tuple{c.host, c.device, makeMeasurementKey(c)};
  };
  std::map<decltype(makeIdentity({})), bool> failedByIdentity;
  for (const Comparison& comparison : comparisons)
    failedByIdentity[makeIdentity(comparison)] |= getOutcome(comparison) == Outcome::Failed;
  for (Comparison& comparison : stored) {
    const auto found = failedByIdentity.find(makeIdentity(comparison));
    if (found == failedByIdentity.end() || (getOutcome(comparison) == Outcome::Failed && !found->second))
      comparisons.push_back(std::move(comparison));
  }
}

void addHostChecks(Result& merged, const std::vector<std::string>& expectedHosts) {
  if (expectedHosts.empty()) return;
  merged.expectedHosts = expectedHosts;
  std::vector<std::string> presentHosts;
  const auto addHosts = [&](const auto& records) {
    for (const auto& record : records) presentHosts.push_back(record.host);
  };
  addHosts(merged.runs);
  addHosts(merged.timings);
  addHosts(merged.acceptances);
  addHosts(merged.sources);
  std::vector<Check> checks = checkExpectedHosts(expectedHosts, presentHosts);
  if (checks.empty()) checks.push_back({"expected hosts", Outcome::Passed, "each has a result"});
  appendChecks(merged.checks, std::move(checks));
}

/// Adds a failed check to each acceptance test that passed on its own but failed a comparison.
void failOutlierAcceptances(Result& merged) {
  std::multimap<std::pair<std::string, std::string>, const Comparison*> failuresByDevice;
  for (const Comparison& comparison : merged.comparisons) {
    if (getOutcome(comparison) == Outcome::Failed)
      failuresByDevice.insert({{comparison.host, comparison.device}, &comparison});
  }
  for (Acceptance& test : merged.acceptances) {
    auto [failure, end] = failuresByDevice.equal_range({test.host, makeDeviceKey(test.device)});
    for (; failure != end && evaluateVerdict(test).passed; ++failure) {
      const Comparison& comparison = *failure->second;
      // The value tells repeated tests of one device apart.
      if (std::ranges::count(test.measurements, comparison.measurement.value, &Measurement::value) == 0)
        continue;
      test.checks.push_back({std::string(kComparisonCheck), Outcome::Failed,
                             comparison.measurement.name + " " + comparison.detail});
    }
  }
}

/// Removes the measurements of runs that a newer version repeated on the same device. Being slower than its
/// successor is no fault of the older version, and the successor is still compared with a faster older one.
void removeOutperformedVersions(std::vector<Comparison>& comparisons, const std::vector<Run>& runs) {
  using Identity = std::tuple<std::string, std::string, std::string>;
  std::map<Identity, std::vector<const Run*>> runsByDevice;
  for (const Run& run : runs) {
    if (evaluateVerdict(run).passed)
      runsByDevice[{run.host, makeDeviceKey(run.configuration), makeWorkloadKey(run.configuration)}]
          .push_back(&run);
  }
  std::erase_if(comparisons, [&](const Comparison& comparison) {
    const Measurement& measurement = comparison.measurement;
    const auto found = runsByDevice.find({comparison.host, comparison.device, measurement.work});
    if (found == runsByDevice.end()) return false;
    const auto getTime = [&](const Run* run) {
      return measurement.name == "step_us" ? run->stepUs : run->deviceUs.value_or(NAN);
    };
    const auto own = std::ranges::find(found->second, measurement.value, getTime);
    return own != found->second.end() && std::ranges::any_of(found->second, [&](const Run* run) {
             return strverscmp(run->version.c_str(), (*own)->version.c_str()) > 0 &&
                    getTime(run) < measurement.value;
           });
  });
}

/// Models are compared by their healthy devices, so a fleet's failed nodes are left out.
void addSideBySide(Result& merged) {
  std::set<std::string> failedHosts;
  for (const Check& check : merged.checks) {
    if (getOutcome(check) == Outcome::Failed) failedHosts.insert(check.host);
  }
  if (std::vector<ModelResult> entries = compareModels(merged, failedHosts); !entries.empty())
    merged.sideBySide = std::move(entries);

  std::set<std::tuple<std::string, std::string, std::string>> shown;
  for (const ModelResult& entry : merged.sideBySide) {
    for (const auto& [measurement, speedup] : entry.measurements)
      shown.emplace(entry.model, measurement.name, measurement.work.empty() ? entry.work : measurement.work);
  }
  // The only device of its model has no peer, which needs no remark once it is shown beside other models.
  std::erase_if(merged.comparisons, [&](const Comparison& c) {
    return c.outcome == Outcome::NotChecked && c.against == "fleet" &&
           shown.contains({c.model, c.measurement.name, c.measurement.work});
  });
}

/// Whether the inputs stand for one test of a fleet, in which every result must be recent and alike.
bool isFleetTest(std::span<const StoredResult> inputs, const Criteria& criteria) {
  return !criteria.expectedHosts.empty() || std::ranges::all_of(inputs, [](const StoredResult& input) {
    return input.result.runs.empty() && input.result.verifications.empty() && input.result.timings.empty();
  });
}

std::vector<Check> checkInputs(std::span<const StoredResult> inputs, const std::string& currentTime,
                               const Criteria& criteria, EvaluationMode mode) {
  const bool isStrict = mode == EvaluationMode::Compare || isFleetTest(inputs, criteria);
  std::vector<Check> checks = checkStaleResults(
      inputs, currentTime, criteria.maxAgeHours, isStrict ? Outcome::Failed : Outcome::Warning,
      criteria.expectedHosts.empty() ? AgeReference::SameModel : AgeReference::AllResults);
  if (criteria.baseline) {
    appendChecks(checks, checkBaselineWorkloads(inputs, *criteria.baseline));
  } else if (isStrict) {
    WorkloadMismatches mismatches = findWorkloadMismatches(inputs);
    if (mode == EvaluationMode::Compare && !mismatches.ambiguity.empty())
      throw InputError(mismatches.ambiguity);
    appendChecks(checks, std::move(mismatches.checks));
  }
  appendChecks(checks, checkMissingMeasurements(inputs, criteria.baseline));
  return checks;
}

Result evaluateResults(Result header, std::vector<StoredResult> inputs, const Criteria& criteria,
                       EvaluationMode mode) {
  assignHostsOfUnreadableFiles(inputs, criteria.expectedHosts);
  std::vector<Check> inputChecks = checkInputs(inputs, header.started, criteria, mode);
  Result merged = mergeResults(std::move(header), std::move(inputs));
  std::vector<Comparison> stored = std::exchange(merged.comparisons, {});
  if (criteria.baseline) {
    merged.comparisons = compareWithBaseline(collectMeasurements(merged), criteria);
  } else if (criteria.comparePeers) {
    std::vector<Comparison> measurements = collectMeasurements(merged);
    removeOutperformedVersions(measurements, merged.runs);
    merged.comparisons = compareWithPeers(std::move(measurements), criteria, mode);
  }
  appendStoredComparisons(merged.comparisons, std::move(stored));
  appendChecks(merged.checks,
               checkUniformity(merged.acceptances, criteria.allowMixed ? Outcome::Warning : Outcome::Failed));
  appendChecks(merged.checks, std::move(inputChecks));
  addHostChecks(merged, criteria.expectedHosts);
  addSideBySide(merged);
  if (std::vector<DeviceGroup> groups = groupDevices(merged); !groups.empty())
    merged.deviceGroups = std::move(groups);
  return merged;
}

/// Removes the inputs' records, and keeps a check for each that did not pass cleanly.
void replaceRecordsWithChecks(Result& merged) {
  std::vector<Check> checks;
  for (const Finding& finding : collectFindings(merged)) {
    const bool isInputRecord = finding.kind != RecordKind::Overall && finding.kind != RecordKind::Comparison;
    if (isInputRecord && finding.outcome != Outcome::Passed)
      checks.push_back({.name = finding.subject,
                        .outcome = finding.outcome,
                        .detail = finding.reason,
                        .host = finding.host});
  }
  // They come first because a failed record is the cause of its missing measurements.
  merged.checks.insert(merged.checks.begin(), checks.begin(), checks.end());
  merged.runs.clear();
  merged.verifications.clear();
  merged.acceptances.clear();
  merged.timings.clear();
  merged.notes.clear();
}

/// Fails each passing input that is no result of `run`, `sweep` or `accept`. Throws InputError if that is
/// all.
void failResultsWithoutMeasurements(std::vector<StoredResult>& inputs) {
  std::size_t failedCount = 0;
  for (auto& [file, result] : inputs) {
    if (!result.acceptances.empty() || !result.runs.empty() || !result.timings.empty() ||
        !evaluateVerdict(result).passed)
      continue;
    const std::string message = "has no measurements: compare takes results of run, sweep and accept";
    if (++failedCount == inputs.size()) throw InputError(sanitizeText(file) + " " + message);
    result.checks.push_back({"result", Outcome::Failed, message});
  }
}

}  // namespace

Result compareResults(Result header, std::vector<StoredResult> inputs, const Criteria& criteria) {
  failResultsWithoutMeasurements(inputs);
  Result merged = evaluateResults(std::move(header), std::move(inputs), criteria, EvaluationMode::Compare);
  const bool isFleet = !merged.acceptances.empty() && evaluateFleet(merged);
  replaceRecordsWithChecks(merged);

  const auto isEvaluated = [](const Comparison& comparison) {
    return comparison.outcome != Outcome::NotChecked;
  };
  const auto isFailed = [](const Check& check) { return check.outcome == Outcome::Failed; };
  if (!isFleet && merged.sideBySide.empty() && std::ranges::none_of(merged.comparisons, isEvaluated) &&
      std::ranges::none_of(merged.checks, isFailed)) {
    throw InputError(
        "nothing to compare: give --baseline FILE, or results of the same workload on two or more devices");
  }
  return merged;
}

Result aggregateResults(Result header, std::vector<StoredResult> inputs, const Criteria& criteria) {
  Result merged = evaluateResults(std::move(header), std::move(inputs), criteria, EvaluationMode::Report);
  failOutlierAcceptances(merged);
  return merged;
}

}  // namespace pairbench::reports
