#include "reports/analysis/fleet.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "reports/analysis/verdict.h"
#include "tests/reports/sample_results.h"

namespace pairbench::reports::test {
namespace {

constexpr double kLimitPercent = 5;

std::vector<Result> makeFleetWithTimes(const std::vector<double>& times) {
  std::vector<Result> fleet;
  for (const double time : times) {
    fleet.push_back(makeTimingResult("n" + std::to_string(fleet.size()), {"step"}));
    fleet.back().timings[0].measurement.value = time;
  }
  return fleet;
}

/// Normally distributed, with mean 100 and relative standard deviation `sigma`.
std::vector<double> generateTimes(int count, double sigma, std::mt19937& random) {
  std::normal_distribution<double> distribution(100, 100 * sigma);
  std::vector<double> times(count);
  for (double& time : times) time = distribution(random);
  return times;
}

std::vector<Outcome> evaluateTimes(const std::vector<double>& times, double noise = 0) {
  std::vector<Comparison> peers;
  peers.reserve(times.size());
  for (const double time : times) peers.push_back({.measurement = {"step", "", time, "us", false, noise}});
  evaluatePeerGroup(peers, peers.size(), kLimitPercent);
  std::vector<Outcome> outcomes;
  outcomes.reserve(peers.size());
  for (const Comparison& peer : peers) outcomes.push_back(peer.outcome);
  return outcomes;
}

TEST(Fleet, CompareAndReportFailExactlyTheSlowDevices) {
  const std::vector<std::pair<std::vector<double>, Names>> cases = {
      {{100, 104}, {}},
      {{100, 106}, {"n1"}},
      {{100, 300}, {"n1"}},
      {{100, 104, 140}, {"n2"}},
      {{100, 300, 301}, {"n1", "n2"}},
      {{100, 106, 107}, {"n1", "n2"}},
      {{100, 104.9, 105, 110}, {"n3"}},
      {{100, 100.5, 300, 301}, {"n2", "n3"}},
      {{100, 120, 140, 160}, {"n1", "n2", "n3"}},
      {{100, 110, 110, 110, 110, 110}, {"n1", "n2", "n3", "n4", "n5"}},
      {{100.1, 100.2, 100.3, 100.4, 1000.1, 1000.2, 1000.3, 1000.4}, {"n4", "n5", "n6", "n7"}}};
  for (const auto& [times, expectedHosts] : cases) {
    SCOPED_TRACE(testing::PrintToString(times));
    const std::vector<Result> fleet = makeFleetWithTimes(times);
    for (const Result& result : {runCompare(fleet), runReport(fleet)}) {
      EXPECT_EQ(findHosts(result, Outcome::Failed), expectedHosts);
      EXPECT_EQ(getExitStatus(result), expectedHosts.empty() ? 0 : 1);
    }
  }
}

TEST(Fleet, HealthyFleetsRaiseNoAlarm) {
  std::mt19937 random(1);
  for (const int size : {2, 3, 4, 5, 8, 30, 200, 2000}) {
    for (int repetition = 0; repetition < (size < 2000 ? 40 : 5); ++repetition) {
      const std::vector<Outcome> outcomes = evaluateTimes(generateTimes(size, 0.01, random));
      ASSERT_EQ(std::ranges::count(outcomes, Outcome::Passed), size) << repetition;
    }
  }
}

// A fixed limit of 5 % would fail 0.6 % of these devices, and so most of these fleets.
TEST(Fleet, ScatterWidensTheLimit) {
  std::mt19937 random(1);
  int falseAlarmCount = 0;
  for (int repetition = 0; repetition < 40; ++repetition)
    falseAlarmCount +=
        std::ranges::count(evaluateTimes(generateTimes(200, 0.02, random)), Outcome::Failed) > 0;
  EXPECT_LE(falseAlarmCount, 2);
}

TEST(Fleet, AnyNumberOfDevicesSlowedByTwiceTheLimitFail) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> extraFactor(1, 10);
  for (const int size : {2, 3, 4, 5, 8, 30, 200, 2000}) {
    for (const int slowCount : {1, size / 2, (3 * size) / 4, size - 1}) {
      for (int repetition = 0; repetition < (size < 2000 ? 10 : 2); ++repetition) {
        std::vector<double> times = generateTimes(size, 0.005, random);
        for (int i = 0; i < slowCount; ++i) times[i] *= repetition % 2 == 0 ? 1.1 : 1.1 * extraFactor(random);
        std::vector<Outcome> expected(size, Outcome::Passed);
        std::fill_n(expected.begin(), slowCount, Outcome::Failed);
        ASSERT_EQ(evaluateTimes(times), expected)
            << slowCount << " of " << size << ", repetition " << repetition;
      }
    }
  }
}

TEST(Fleet, FindsOneDeviceTenPercentSlowAmong200) {
  std::mt19937 random(1);
  for (int repetition = 0; repetition < 20; ++repetition) {
    std::vector<double> times = generateTimes(200, 0.01, random);
    times[137] *= 1.1;
    const std::vector<Outcome> outcomes = evaluateTimes(times);
    EXPECT_EQ(outcomes[137], Outcome::Failed);
    EXPECT_EQ(std::ranges::count(outcomes, Outcome::Failed), 1);
  }
}

TEST(Fleet, NoDistributionOrNoiseHidesTwiceTheLimit) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> uniform(0, 1);
  int slowCount = 0;
  for (int repetition = 0; repetition < 300; ++repetition) {
    std::vector<double> times(2 + repetition % 40);
    const double range = 40 * uniform(random);
    for (double& time : times) time = 100 + range * uniform(random);
    std::ranges::sort(times);
    const std::vector<Outcome> outcomes = evaluateTimes(times, 0.1 * uniform(random));
    for (std::size_t i = 0; i < times.size(); ++i) {
      if (times[i] < 1.1 * times[(times.size() - 1) / 4]) continue;
      ++slowCount;
      ASSERT_EQ(outcomes[i], Outcome::Failed) << testing::PrintToString(times) << " at index " << i;
    }
  }
  EXPECT_GT(slowCount, 1000);
}

TEST(Fleet, OneSlightlyFasterDeviceOnlyWarns) {
  const Result result = runCompare(makeFleetWithTimes({94, 100, 100.1, 100.2, 100.3}));
  EXPECT_EQ(getExitStatus(result), 0);
  EXPECT_EQ(findHosts(result, Outcome::Warning), Names{"n0"});
}

TEST(Fleet, ALimitOfZeroPassesOnlyTheFastest) {
  const Result result = runCompare(makeFleetWithTimes({101, 100, 101, 100, 101}), {.maxSlowdownPercent = 0});
  EXPECT_EQ(findHosts(result, Outcome::Passed), (Names{"n1", "n3"}));
}

TEST(Fleet, ModelsAreEvaluatedSeparately) {
  std::vector<Result> fleet = makeFleet(10);
  fleet.push_back(makeAcceptResult("b1", 50, "Model B"));
  fleet.push_back(makeAcceptResult("b2", 40, "Model B"));
  fleet.push_back(makeAcceptResult("c", 10, "Model C"));
  EXPECT_EQ(findHosts(runCompare(fleet), Outcome::Failed), Names{"b2"});
  EXPECT_EQ(findHosts(runCompare(fleet), Outcome::NotChecked), Names{"c"});
}

TEST(Fleet, ReportDoesNotCompareRepeatedRunsOfOneDevice) {
  EXPECT_TRUE(runReport({makeRunResult(100), makeRunResult(300)}).comparisons.empty());
  std::vector<Result> unnamedHosts = makeFleetWithTimes({100, 300});
  for (Result& result : unnamedHosts) result.host.clear();
  EXPECT_EQ(getExitStatus(runReport(unnamedHosts)), 1);
}

TEST(Fleet, PeerComparisonCanBeDisabled) {
  EXPECT_TRUE(runReport(makeFleet(3), {.comparePeers = false}).comparisons.empty());
}

TEST(Fleet, ADeviceInTwoFilesCountsOnce) {
  std::vector<Result> fleet = makeFleet(3);
  fleet.push_back(runReport(fleet));
  EXPECT_EQ(runCompare(fleet).comparisons.size(), 3);
}

TEST(Fleet, AStoredOutlierIsListedOnceAndStaysAFailure) {
  std::vector<Result> nodes = makeFleet(8);
  nodes[3].acceptances[0].measurements[0].value = 80;
  const Result fleet = runReport(nodes);
  EXPECT_FALSE(evaluateVerdict(fleet.acceptances.at(3)).passed);
  EXPECT_EQ(runCompare({fleet}).comparisons.size(), 8);
  EXPECT_EQ(findHosts(runCompare({fleet}), Outcome::Failed), Names{"n3"});
  EXPECT_EQ(findHosts(runCompare({fleet}, {.maxSlowdownPercent = 50}), Outcome::Failed), Names{"n3"});
}

TEST(Fleet, CopiesHaveAWiderDefaultLimit) {
  std::vector<Result> fleet = makeFleet(8);
  fleet[3].acceptances[0].measurements[0].value = 90;
  for (Result& node : fleet) node.acceptances[0].measurements[0].name = "h2d_bandwidth";
  EXPECT_EQ(getExitStatus(runCompare(fleet)), 0);
  EXPECT_EQ(getExitStatus(runCompare(fleet, {.maxSlowdownPercent = 5})), 1);
}

}  // namespace
}  // namespace pairbench::reports::test
