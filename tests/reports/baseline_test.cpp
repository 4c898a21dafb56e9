#include "reports/analysis/baseline.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "reports/analysis/verdict.h"
#include "reports/io/json.h"
#include "support/errors.h"
#include "tests/reports/sample_results.h"

namespace pairbench::reports::test {
namespace {

Outcome evaluateStepTime(double stepUs, double noise, double baselineNoise = 0, double limitPercent = 5) {
  Criteria criteria = makeBaselineCriteria({makeRunResult(100, baselineNoise)});
  criteria.maxSlowdownPercent = limitPercent;
  return runCompare({makeRunResult(stepUs, noise)}, criteria).comparisons.at(0).outcome;
}

TEST(Baseline, FailsAboveBothTheLimitAndTheNoise) {
  EXPECT_EQ(evaluateStepTime(50, 0), Outcome::Passed);
  EXPECT_EQ(evaluateStepTime(105, 0), Outcome::Passed);
  EXPECT_EQ(evaluateStepTime(105.1, 0.001), Outcome::Failed);
  EXPECT_EQ(evaluateStepTime(108, 0.03), Outcome::Warning);
  EXPECT_EQ(evaluateStepTime(108, 0, 0.03), Outcome::Warning);
  EXPECT_EQ(evaluateStepTime(109.5, 0.03), Outcome::Failed);
  EXPECT_EQ(evaluateStepTime(108, NAN), Outcome::Failed);
}

TEST(Baseline, NoiseAtMostDoublesTheLimit) {
  EXPECT_EQ(evaluateStepTime(109.9, 0.09), Outcome::Warning);
  EXPECT_EQ(evaluateStepTime(110, 0.09), Outcome::Failed);
  EXPECT_EQ(evaluateStepTime(124, 0.09), Outcome::Failed);
  EXPECT_EQ(evaluateStepTime(100, 0.09, 0, 0), Outcome::Passed);
  EXPECT_EQ(evaluateStepTime(100.1, 0.09, 0, 0), Outcome::Failed);
  const Criteria scattered =
      makeBaselineCriteria({makeRunResult(94), makeRunResult(100), makeRunResult(106)});
  EXPECT_EQ(getExitStatus(runCompare({makeRunResult(124, 0.001)}, scattered)), 1);
}

TEST(Baseline, NoSlowdownOfTwiceTheLimitPasses) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> uniform(0, 1);
  for (int i = 0; i < 2000; ++i) {
    const double limitPercent = std::pow(1000, uniform(random)) / 10;
    const double factor = 1 + (i % 2 == 0 ? 2 : 2 + uniform(random)) * limitPercent / 100;
    const bool isRate = i % 4 < 2;
    const Measurement expected{"metric", "water", 0.1 + 1000 * uniform(random), "", isRate, uniform(random)};
    Measurement measured = expected;
    measured.value = isRate ? expected.value / factor : expected.value * factor;
    measured.noise = uniform(random);
    const Baseline baseline{.entries = {{"Model A (cuda)", expected}}};
    ASSERT_EQ(checkSpeed(measured, makeGpu(), baseline, limitPercent).outcome, Outcome::Failed) << i;
  }
}

TEST(Baseline, ConvertsARateToATime) {
  const Baseline baseline =
      parseBaseline(toJson(*makeBaselineCriteria({makeAcceptResult()}).baseline), "test");
  Measurement rate = makeAcceptResult("node", 80).acceptances[0].measurements[0];
  EXPECT_EQ(checkSpeed(rate, makeGpu(), baseline, 24).outcome, Outcome::Failed);
  EXPECT_EQ(checkSpeed(rate, makeGpu(), baseline, 25).outcome, Outcome::Passed);
  EXPECT_EQ(checkSpeed(rate, makeGpu(), baseline, 25).limit, 80);
  EXPECT_EQ(checkSpeed(rate, makeGpu("Model B"), baseline, 5).outcome, Outcome::NotChecked);
  rate.value = NAN;
  EXPECT_EQ(checkSpeed(rate, makeGpu(), baseline, 5).outcome, Outcome::Failed);
}

TEST(Baseline, IsTheMedianOfPassingResults) {
  std::vector<Result> results{makeRunResult(100), makeRunResult(500), makeRunResult(101)};
  const Baseline baseline = makeBaseline(results);
  EXPECT_EQ(baseline.entries.at(0).measurement.value, 101);
  EXPECT_EQ(baseline.entries.at(0).samples, 3);
  results[1].complete = false;
  EXPECT_THROW(makeBaseline(results), InputError);
}

TEST(Baseline, ScatterOfManySamplesIsNotNoise) {
  std::vector<Result> results;
  for (int i = -50; i <= 50; ++i) results.push_back(makeRunResult(100 + 0.1 * i));
  EXPECT_EQ(getExitStatus(runCompare({makeRunResult(106)}, makeBaselineCriteria(results))), 1);
}

TEST(Baseline, RejectsTwoValuesForOneKey) {
  Baseline baseline = *makeBaselineCriteria({makeRunResult()}).baseline;
  baseline.entries.push_back(baseline.entries[0]);
  baseline.entries[1].measurement.value = 200;
  EXPECT_THROW(parseBaseline(toJson(baseline), "test"), InputError);
}

}  // namespace
}  // namespace pairbench::reports::test
