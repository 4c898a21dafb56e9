#include "reports/analysis/merge.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <map>
#include <set>

#include "reports/analysis/hosts.h"
#include "reports/analysis/verdict.h"
#include "reports/record/derived.h"
#include "reports/record/format.h"

namespace pairbench::reports {
namespace {

/// A fleet's result repeats the tests in its nodes' own files. Keeps one copy, and prefers one that failed.
void removeDuplicateAcceptances(std::vector<Acceptance>& tests) {
  std::vector<Acceptance> unique;
  std::map<std::string, std::size_t> indexByIdentity;
  for (Acceptance& test : tests) {
    std::string identity = fmt::format("{} {} {}", test.host, test.device.id, test.seconds);
    for (const Measurement& measurement : test.measurements)
      identity += fmt::format(" {}", measurement.value);
    const auto [entry, inserted] = indexByIdentity.try_emplace(identity, unique.size());
    if (inserted) {
      unique.push_back(std::move(test));
    } else if (!evaluateVerdict(test).passed) {
      unique[entry->second] = std::move(test);
    }
  }
  tests = std::move(unique);
}

/// Inverts the percent-encoding with which `accept` names HOST.json.
std::string decodeHostName(const std::string& file) {
  const std::string stem = std::filesystem::path(file).stem();
  std::string host;
  for (std::size_t i = 0; i < stem.size(); ++i) {
    unsigned char byte = stem[i];
    if (byte == '%' && i + 2 < stem.size() &&
        std::from_chars(&stem[i + 1], &stem[i + 3], byte, 16).ptr == &stem[i + 3])
      i += 2;
    host += static_cast<char>(byte);
  }
  return host;
}

}  // namespace

void assignHostsOfUnreadableFiles(std::vector<StoredResult>& inputs,
                                  const std::vector<std::string>& expectedHosts) {
  const bool filesAreNamedAfterHosts = std::ranges::any_of(
      inputs, [](const StoredResult& input) { return decodeHostName(input.file) == input.result.host; });
  std::vector<std::string> names;
  for (const auto& [file, result] : inputs) {
    if (result.error && result.host.empty()) names.push_back(decodeHostName(file));
  }
  const std::map<std::string, std::string> nodeNames = resolveNodeNames(expectedHosts, names);
  const std::set<std::string> expectedNames(expectedHosts.begin(), expectedHosts.end());
  for (auto& [file, result] : inputs) {
    if (!result.error || !result.host.empty()) continue;
    const std::string name = decodeHostName(file);
    if (expectedHosts.empty() ? filesAreNamedAfterHosts : expectedNames.contains(nodeNames.at(name)))
      result.host = name;
  }
}

std::vector<Source> getOriginalSources(const StoredResult& input) {
  const Result& result = input.result;
  if (result.sources.empty())
    return {{input.file, result.host, result.version, result.command, result.started}};
  std::vector<Source> sources = result.sources;
  for (Source& source : sources) source.file += " in " + input.file;
  return sources;
}

Result mergeResults(Result merged, std::vector<StoredResult> inputs) {
  std::set<std::string> notes;
  for (StoredResult& input : inputs) {
    Result& result = input.result;
    std::ranges::move(getOriginalSources(input), std::back_inserter(merged.sources));
    for (const Finding& finding : collectFindings(result)) {
      if (finding.kind != RecordKind::Overall || finding.outcome == Outcome::Passed) continue;
      // A merged input's check of one node already names that node.
      const bool namesHost = !result.sources.empty() && !finding.host.empty();
      merged.checks.push_back(namesHost ? Check{.name = finding.subject,
                                                .outcome = finding.outcome,
                                                .detail = finding.reason,
                                                .host = finding.host}
                                        : makeHostCheck(finding.host, finding.outcome, finding.reason,
                                                        input.file + ": " + finding.subject));
    }
    for (Run& run : result.runs) {
      run.host = getHost(run, result);
      if (run.version.empty()) run.version = result.version;
      merged.runs.push_back(std::move(run));
    }
    for (Timing& timing : result.timings) {
      timing.host = getHost(timing, result);
      merged.timings.push_back(std::move(timing));
    }
    for (Verification& verification : result.verifications) {
      if (verification.host.empty()) verification.subject += " on " + result.host;
      verification.host = getHost(verification, result);
      merged.verifications.push_back(std::move(verification));
    }
    std::ranges::move(result.acceptances, std::back_inserter(merged.acceptances));
    std::ranges::move(result.comparisons, std::back_inserter(merged.comparisons));
    // These stand for records that `compare` removed. The caller recomputes them if there are records.
    if (merged.sideBySide.empty()) merged.sideBySide = std::move(result.sideBySide);
    if (merged.deviceGroups.empty()) merged.deviceGroups = std::move(result.deviceGroups);
    notes.insert(result.notes.begin(), result.notes.end());
  }
  removeDuplicateAcceptances(merged.acceptances);
  merged.notes.insert(merged.notes.end(), notes.begin(), notes.end());
  merged.complete = true;
  return merged;
}

}  // namespace pairbench::reports
