// Minimal passing results, for tests to modify.
#pragma once

#include <string>
#include <vector>

#include "reports/analysis/compare.h"
#include "reports/record/result.h"

namespace pairbench::reports::test {

using Names = std::vector<std::string>;

inline DeviceRecord makeGpu(const std::string& model = "Model A") { return {"cuda:0", model, "gpu", "cuda"}; }

inline bool containsText(const std::string& text, std::string_view substring) {
  return text.find(substring) != std::string::npos;
}

inline Verification makeVerification() { return {.checks = {{"forces", Outcome::Passed}}}; }

inline Result makeRunResult(double stepUs = 100, double noise = 0) {
  Run run{.configuration = {.system = {"water", "abc"}, .devices = {makeGpu()}, .streams = "dual"},
          .steps = 10,
          .stepUs = stepUs,
          .stepNoise = noise,
          .verification = makeVerification()};
  return {.host = "node", .complete = true, .runs = {run}};
}

inline Result makeAcceptResult(const std::string& host = "node", double rate = 100,
                               const std::string& model = "Model A") {
  Acceptance acceptance{.host = host,
                        .device = makeGpu(model),
                        .complete = true,
                        .checks = {{"checksums", Outcome::Passed}},
                        .measurements = {{"kernel_rate", "water", rate, "Gpairs/s"}}};
  return {.host = host, .complete = true, .acceptances = {acceptance}};
}

/// Another program's result, with a timing of 100 µs for each of `metrics`.
inline Result makeTimingResult(const std::string& host, const Names& metrics,
                               const std::string& model = "H100") {
  Result result{.host = host, .complete = true};
  for (const std::string& metric : metrics)
    result.timings.push_back({model, {metric, "dhfr", 100, "us", false}});
  return result;
}

/// Hosts n0, n1, ... with nearly equal kernel rates.
inline std::vector<Result> makeFleet(int hostCount) {
  std::vector<Result> fleet;
  fleet.reserve(hostCount);
  for (int i = 0; i < hostCount; ++i)
    fleet.push_back(makeAcceptResult("n" + std::to_string(i), 100 + 0.01 * i));
  return fleet;
}

inline std::vector<StoredResult> toStoredResults(const std::vector<Result>& results) {
  std::vector<StoredResult> inputs;
  inputs.reserve(results.size());
  for (const Result& result : results) inputs.push_back({result.host + ".json", result});
  return inputs;
}

inline Result runCompare(const std::vector<Result>& results, const Criteria& criteria = {}) {
  return compareResults({}, toStoredResults(results), criteria);
}

inline Result runReport(const std::vector<Result>& results, const Criteria& criteria = {}) {
  return aggregateResults({}, toStoredResults(results), criteria);
}

inline Criteria makeBaselineCriteria(const std::vector<Result>& trusted) { return {makeBaseline(trusted)}; }

/// The hosts of the comparisons with `outcome`.
inline Names findHosts(const Result& result, Outcome outcome) {
  Names hosts;
  for (const Comparison& comparison : result.comparisons) {
    if (comparison.outcome == outcome) hosts.push_back(comparison.host);
  }
  return hosts;
}

/// The names of the checks with `outcome`.
inline Names findChecks(const std::vector<Check>& checks, Outcome outcome = Outcome::Failed) {
  Names names;
  for (const Check& check : checks) {
    if (check.outcome == outcome) names.push_back(check.name);
  }
  return names;
}

}  // namespace pairbench::reports::test
