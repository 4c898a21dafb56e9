#include "reports/analysis/missing_measurements.h"

#include <algorithm>
#include <map>
#include <set>

#include "reports/analysis/hosts.h"
#include "reports/analysis/measurements.h"

namespace pairbench::reports {
namespace {

using KeySet = std::set<MeasurementKey>;

/// The keys of one MeasurementSet.
struct KeyRecord {
  std::string file, device;
  KeySet keys;
};

using KeyRecordsByHost = std::map<std::string, std::vector<KeyRecord>>;

KeyRecordsByHost collectKeyRecords(std::span<const StoredResult> inputs) {
  KeyRecordsByHost recordsByHost;
  for (const auto& [file, result] : inputs) {
    for (const MeasurementSet& set : collectMeasurementSets(result)) {
      const Comparison& first = set.comparisons.front();
      KeyRecord& record = recordsByHost[first.host].emplace_back(KeyRecord{file, first.device});
      for (const Comparison& comparison : set.comparisons) record.keys.insert(makeMeasurementKey(comparison));
    }
  }
  return recordsByHost;
}

/// The hosts whose acceptance tests passed without any measurement, as a health check does, with a file of
/// each.
std::map<std::string, std::string> findUnmeasuredHosts(std::span<const StoredResult> inputs,
                                                       const KeyRecordsByHost& recordsByHost) {
  std::map<std::string, std::string> fileByHost;
  for (const auto& [file, result] : inputs) {
    for (const Acceptance& test : result.acceptances) {
      if (!recordsByHost.contains(test.host) && evaluateVerdict(test).passed)
        fileByHost.try_emplace(test.host, file);
    }
  }
  return fileByHost;
}

bool haveCommonKey(const KeySet& a, const KeySet& b) {
  return std::ranges::any_of(a, [&](const MeasurementKey& key) { return b.contains(key); });
}

KeySet findBaselineKeys(const std::string& model, const Baseline& baseline) {
  KeySet keys;
  for (const BaselineEntry& entry : baseline.entries) {
    if (entry.model == model) keys.insert(makeMeasurementKey(model, entry.measurement));
  }
  return keys;
}

/// The keys of at least half of the records that have a key in common with `keys`.
KeySet findPeerKeys(const KeySet& keys, const std::map<KeySet, std::size_t>& recordCounts) {
  std::size_t peerCount = 0;
  std::map<MeasurementKey, std::size_t> keyCounts;
  for (const auto& [peerKeys, count] : recordCounts) {
    if (!haveCommonKey(keys, peerKeys)) continue;
    peerCount += count;
    for (const MeasurementKey& key : peerKeys) keyCounts[key] += count;
  }
  KeySet common;
  for (const auto& [key, count] : keyCounts) {
    if (2 * count >= peerCount) common.insert(key);
  }
  return common;
}

/// The keys that a record with `keys` is expected to have, for each distinct `keys`.
std::map<KeySet, KeySet> findExpectedKeys(const KeyRecordsByHost& recordsByHost,
                                          const std::optional<Baseline>& baseline) {
  std::map<KeySet, std::size_t> recordCounts;
  for (const auto& [host, records] : recordsByHost) {
    for (const KeyRecord& record : records) ++recordCounts[record.keys];
  }
  std::map<KeySet, KeySet> expected;
  for (const auto& [keys, count] : recordCounts) {
    expected[keys] =
        baseline ? findBaselineKeys(keys.begin()->model, *baseline) : findPeerKeys(keys, recordCounts);
    // In h2d_bandwidth_8_at_once and p2p_bandwidth_7_peers, the number follows the node's device count.
    std::erase_if(expected[keys], [](const MeasurementKey& key) {
      return key.name.ends_with("_at_once") || key.name.ends_with("_peers");
    });
  }
  return expected;
}

}  // namespace

std::vector<Check> checkMissingMeasurements(std::span<const StoredResult> inputs,
                                            const std::optional<Baseline>& baseline) {
  const KeyRecordsByHost recordsByHost = collectKeyRecords(inputs);
  const std::map<KeySet, KeySet> expectedKeys = findExpectedKeys(recordsByHost, baseline);
  const char* explanation = baseline ? ", which the baseline has" : ", which other results have";
  std::vector<Check> checks;
  const std::map<std::string, std::string> unmeasuredFiles = findUnmeasuredHosts(inputs, recordsByHost);
  if (baseline || recordsByHost.size() >= unmeasuredFiles.size()) {
    for (const auto& [host, file] : unmeasuredFiles)
      checks.push_back(
          makeHostCheck(host, Outcome::Failed, file + " is missing the measurements" + explanation));
  }
  for (const auto& [host, records] : recordsByHost) {
    std::map<MeasurementKey, std::vector<const KeyRecord*>> recordsByKey;
    for (const KeyRecord& record : records) {
      for (const MeasurementKey& key : record.keys) recordsByKey[key].push_back(&record);
    }
    std::set<std::pair<std::string, MeasurementKey>> reported;
    for (const KeyRecord& record : records) {
      // A record with a key in common is another device or a repetition, and cannot complete this one.
      const auto isComplement = [&](const KeyRecord* other) {
        return !haveCommonKey(record.keys, other->keys);
      };
      for (const MeasurementKey& key : expectedKeys.at(record.keys)) {
        if (record.keys.contains(key) || std::ranges::any_of(recordsByKey[key], isComplement)) continue;
        if (!reported.emplace(record.device, key).second) continue;
        checks.push_back(makeHostCheck(host, Outcome::Failed,
                                       record.file + " is missing " + formatMeasurementKey(key) + explanation,
                                       record.device + " " + key.name));
      }
    }
  }
  return checks;
}

}  // namespace pairbench::reports
