#include "reports/analysis/compare.h"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>

#include "reports/analysis/verdict.h"
#include "support/errors.h"
#include "tests/reports/sample_results.h"

namespace pairbench::reports::test {
namespace {

TEST(Compare, RejectsDifferentWorkloads) {
  const std::vector<std::function<void(Configuration&)>> changes = {
      [](Configuration& c) { c.system.checksum = "other"; },
      [](Configuration& c) { c.system.tile[2] = 2; },
      [](Configuration& c) { c.system.physics = "rf"; },
      [](Configuration& c) { c.domains = 2; },
      [](Configuration& c) { c.ranks = 2; },
      [](Configuration& c) { c.streams = "single"; },
      [](Configuration& c) { c.search = "host"; },
      [](Configuration& c) { c.data = "resident"; },
      [](Configuration& c) { c.motion = "frozen"; },
      [](Configuration& c) { c.deterministic = true; },
      [](Configuration& c) { c.energyInterval = 10; },
      [](Configuration& c) { c.bufferNm = 0.1; },
      [](Configuration& c) { c.searchInterval = 5; },
      [](Configuration& c) { c.vectorAtomics = false; }};
  const Result base = makeRunResult();
  for (const auto& change : changes) {
    Result other = base;
    change(other.runs[0].configuration);
    EXPECT_THROW(runCompare({other}, makeBaselineCriteria({base})), InputError);
    EXPECT_THROW(runCompare({base, base, other}), InputError);
  }
  Result other = base;
  other.runs[0].configuration.system.name = "the same file elsewhere";
  other.runs[0].configuration.kernel = "a new kernel";
  EXPECT_EQ(getExitStatus(runCompare({other}, makeBaselineCriteria({base}))), 0);
  other.runs[0].configuration.devices[0].name = "Model B";
  EXPECT_THROW(runCompare({other}, makeBaselineCriteria({base})), InputError);
  EXPECT_THROW(runCompare({base}), InputError);
}

TEST(Compare, AFailedOrPartialResultNeverPasses) {
  const std::vector<std::function<void(Result&)>> corruptions = {
      [](Result& r) { r.complete = false; }, [](Result& r) { r.acceptances.clear(); },
      [](Result& r) { r.acceptances[0].complete = false; },
      [](Result& r) { r.acceptances[0].checks[0].outcome = Outcome::Failed; },
      [](Result& r) { r.error = Error{}; }};
  for (const auto& corrupt : corruptions) {
    std::vector<Result> fleet = makeFleet(4);
    corrupt(fleet[2]);
    for (const Criteria& criteria : {Criteria{}, makeBaselineCriteria({makeAcceptResult()})}) {
      const Result result = runCompare(fleet, criteria);
      EXPECT_EQ(getExitStatus(result), 1);
      EXPECT_TRUE(evaluateVerdict(result).reason.starts_with("n2")) << evaluateVerdict(result).reason;
      EXPECT_EQ(getExitStatus(runCompare({fleet[2]}, criteria)), 1);
    }
  }
}

TEST(Compare, AModelThatTheBaselineLacksFailsOnlyItsDevice) {
  std::vector<Result> fleet = makeFleet(3);
  fleet[1].acceptances[0].device.name = "Model B";
  const Result result = runCompare(fleet, makeBaselineCriteria({makeAcceptResult()}));
  EXPECT_EQ(findHosts(result, Outcome::Failed), Names{"n1"});
  EXPECT_EQ(findHosts(result, Outcome::Passed), (Names{"n0", "n2"}));
}

TEST(MissingMeasurements, FailAgainstABaseline) {
  const Criteria criteria =
      makeBaselineCriteria({makeTimingResult("a", {"step", "pme"}), makeTimingResult("a", {"step"}, "A100")});
  const auto findMissing = [&](const std::vector<Result>& results) {
    Names missing = findChecks(runCompare(results, criteria).checks);
    EXPECT_EQ(findChecks(runReport(results, criteria).checks), missing);
    return missing;
  };
  const Result complete = makeTimingResult("a", {"step", "pme"});
  EXPECT_EQ(findMissing({complete}), Names{});
  EXPECT_EQ(findMissing({makeTimingResult("a", {"step"})}), Names{"a H100 pme"});
  EXPECT_EQ(findMissing({makeTimingResult("a", {"step", "PME"})}), Names{"a H100 pme"});
  EXPECT_EQ(findMissing({complete, makeTimingResult("b", {"step"})}), Names{"b H100 pme"});
  EXPECT_EQ(findMissing({complete, makeTimingResult("a", {"step"})}), Names{"a H100 pme"});
  EXPECT_EQ(findMissing({makeTimingResult("a", {"step"}), makeTimingResult("a", {"pme"})}), Names{});
}

TEST(MissingMeasurements, EachRunOfTheBaselineIsRequired) {
  Result sweep = makeRunResult();
  sweep.runs.push_back(sweep.runs[0]);
  sweep.runs[1].configuration.domains = 2;
  EXPECT_EQ(getExitStatus(runCompare({sweep}, makeBaselineCriteria({sweep}))), 0);
  EXPECT_EQ(getExitStatus(runCompare({makeRunResult()}, makeBaselineCriteria({sweep}))), 1);
}

TEST(MissingMeasurements, AnAbsentOrInvalidKernelTimeFails) {
  Result complete = makeRunResult();
  complete.runs[0].deviceUs = 80;
  for (const std::optional<double> deviceUs : std::vector<std::optional<double>>{std::nullopt, 0, -1, NAN}) {
    Result result = makeRunResult();
    result.runs[0].deviceUs = deviceUs;
    EXPECT_EQ(getExitStatus(runCompare({result}, makeBaselineCriteria({complete}))), 1);
    EXPECT_EQ(getExitStatus(runCompare({result, complete})), 1);
  }
}

TEST(MissingMeasurements, AnotherDeviceOfTheHostIsNoSubstitute) {
  Result node = makeAcceptResult();
  node.acceptances.push_back(node.acceptances[0]);
  node.acceptances[1].device.id = "cuda:1";
  node.acceptances[0].measurements.push_back({"h2d_bandwidth", "64 MiB pinned", 50, "GB/s"});
  for (const Criteria& criteria : {Criteria{}, makeBaselineCriteria({node})})
    EXPECT_EQ(findChecks(runCompare({node}, criteria).checks), Names{"node cuda:1 h2d_bandwidth"});
}

TEST(MissingMeasurements, NodesMayHaveDifferentDeviceCounts) {
  std::vector<Result> fleet = makeFleet(3);
  fleet[0].acceptances[0].measurements.push_back({"h2d_bandwidth_4_at_once", "64 MiB pinned", 50, "GB/s"});
  fleet[1].acceptances[0].measurements.push_back({"h2d_bandwidth_8_at_once", "64 MiB pinned", 30, "GB/s"});
  EXPECT_EQ(getExitStatus(runCompare(fleet, makeBaselineCriteria(fleet))), 0);
}

TEST(MissingMeasurements, FailInAFleetIfHalfOfThePeersHaveThem) {
  const std::vector<Result> fleet = {
      makeTimingResult("a", {"step", "pme"}), makeTimingResult("b", {"step", "pme"}),
      makeTimingResult("c", {"step", "PME"}), makeTimingResult("d", {"other"})};
  EXPECT_EQ(findChecks(runCompare(fleet).checks), Names{"c H100 pme"});
  EXPECT_EQ(findChecks(runReport(fleet).checks), Names{"c H100 pme"});
}

std::vector<Result> makeDatedFleet(const Names& startTimes) {
  std::vector<Result> fleet = makeFleet(static_cast<int>(startTimes.size()));
  for (std::size_t i = 0; i < fleet.size(); ++i) fleet[i].started = startTimes[i];
  return fleet;
}

Names findStaleHosts(const std::vector<Result>& results, const Criteria& criteria = {}) {
  return findChecks(
      compareResults({.started = "2027-02-01T00:00:00Z"}, toStoredResults(results), criteria).checks);
}

const std::string kRecentTime = "2027-01-09T12:00:00Z";
const std::string kOldTime = "2025-03-01T00:00:00Z";

TEST(StaleResults, AgeIsRelativeToTheNewestResult) {
  EXPECT_EQ(findStaleHosts(makeDatedFleet({kRecentTime, kOldTime})), Names{"n1"});
  EXPECT_EQ(findStaleHosts(makeDatedFleet({kOldTime, kOldTime, kRecentTime})), (Names{"n0", "n1"}));
  EXPECT_EQ(findStaleHosts(makeDatedFleet({kOldTime, kOldTime, ""})), Names{});
  EXPECT_EQ(findStaleHosts(makeDatedFleet({kRecentTime, "2027-01-06T12:00:00Z", "2027-01-06T11:59:00Z"})),
            Names{"n2"});
  EXPECT_EQ(findStaleHosts(makeDatedFleet({kRecentTime, kOldTime}), {.maxAgeHours = 20'000}), Names{});
}

TEST(StaleResults, ParsesIso8601Variants) {
  const Names times = {kRecentTime,
                       "2027-01-09",
                       "2027-01-08 01:02:03.456",
                       "2027-01-06T08:00:00-05:00",
                       "2027-01-06T13:00:00+02:00",
                       "last week"};
  EXPECT_EQ(findStaleHosts(makeDatedFleet(times)), (Names{"n4", "n5"}));
}

TEST(StaleResults, OneClockInTheFutureDoesNotFailTheOthers) {
  const std::string now = "2027-01-31T23:00:00Z";
  EXPECT_EQ(findStaleHosts(makeDatedFleet({now, now, "2038-01-01T00:00:00Z"})), Names{});
}

TEST(StaleResults, OnlyTheSameMeasurementsSupersedeAnOldResult) {
  std::vector<Result> results = {makeAcceptResult("a", 100), makeAcceptResult("a", 101)};
  results[0].started = kOldTime;
  results[1].started = kRecentTime;
  EXPECT_EQ(findStaleHosts(results), Names{});
  results[0].acceptances[0].device.id = "cuda:1";
  EXPECT_EQ(findStaleHosts(results), Names{"a"});
}

TEST(StaleResults, MergingDoesNotRenewAResult) {
  const std::vector<Result> old = makeDatedFleet({kOldTime, kOldTime});
  const Result merged = aggregateResults({.host = "login", .started = kRecentTime}, toStoredResults(old), {});
  Result recent = makeAcceptResult("recent");
  recent.started = kRecentTime;
  EXPECT_EQ(findStaleHosts({merged}), Names{});
  EXPECT_EQ(findStaleHosts({merged, recent}), (Names{"n0", "n1"}));
}

TEST(StaleResults, ReportOnlyWarnsOfAnOldRun) {
  std::vector<Result> fleet = makeDatedFleet({kRecentTime, kOldTime});
  EXPECT_EQ(findChecks(runReport(fleet).checks), Names{"n1"});
  fleet[1].acceptances.clear();
  fleet[1].runs = makeRunResult().runs;
  EXPECT_EQ(findChecks(runReport(fleet).checks, Outcome::Warning), Names{"n1"});
  EXPECT_EQ(findChecks(runReport(fleet, {.expectedHosts = {"n0", "n1"}}).checks), Names{"n1"});
}

}  // namespace
}  // namespace pairbench::reports::test
