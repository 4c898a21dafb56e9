#include "harness/run/power_sampler.h"

#include <gtest/gtest.h>

#include <cmath>

namespace pairbench {
namespace {

/// Samples every 2 ms of a GPU that draws 600 W, whose counter is updated every 0.1 s from `phaseSeconds` on.
/// Its power readings still average over the idle time before the load.
std::vector<TimedPowerSample> makeCounterSamples(double seconds, double phaseSeconds) {
  std::vector<TimedPowerSample> samples;
  for (int i = 0; 0.002 * i < seconds; ++i) {
    const double time = 0.002 * i;
    samples.push_back({time, {.energyJ = 1e7 + 60 * std::floor((time - phaseSeconds) / 0.1), .powerW = 100}});
  }
  return samples;
}

TEST(PowerSampler, ACoarseCounterGivesThePowerAtAnyPhase) {
  for (int phase = 0; phase < 100; phase += 7) {
    EXPECT_NEAR(estimateMeanPower(makeCounterSamples(kMinPowerSeconds, 1e-3 * phase)).value_or(0), 600, 7)
        << phase;
  }
}

TEST(PowerSampler, TheEnergyOfAStepExcludesTheIdleTimeOfHostMotion) {
  // 1 ms at 500 W and 3 ms at 100 W have a mean of 200 W.
  EXPECT_DOUBLE_EQ(computeStepEnergy({4e-3, 3e-3}, 200, 100).value_or(0), 0.5);
  EXPECT_FALSE(computeStepEnergy({4e-3, 3e-3}, 70, 100));
}

TEST(PowerSampler, TooFewCounterUpdatesGiveNoPower) {
  EXPECT_FALSE(estimateMeanPower(makeCounterSamples(0.2, 0.03)));
  EXPECT_FALSE(estimateMeanPower({}));
}

TEST(PowerSampler, WithoutACounterTheReadingsAfterSettlingAreAveraged) {
  const std::vector<TimedPowerSample> samples = {
      {0, {.powerW = 50}}, {0.02, {.powerW = 90}}, {0.1, {.powerW = 300}}, {0.2, {}}, {0.3, {.powerW = 320}}};
  EXPECT_EQ(estimateMeanPower(samples), 310);
}

}  // namespace
}  // namespace pairbench
