// The power controller on modelled GPUs, and the schedule of probe rounds.
#include <gmock/gmock.h>

#include "harness/accept/power_controller.h"
#include "harness/accept/workload.h"

namespace pairbench::test {
namespace {

/// Returns the power after `sampleCount` samples of a GPU whose steps draw `stepW` and whose sweeps draw
/// `sweepW`. A sweep takes `sweepTime` steps' time. The sensor gives the mean of the last four samples.
double simulatePowerW(double stepW, double sweepW, double sweepTime, int sampleCount) {
  constexpr double kLimitW = 700;
  accept::PowerController controller;
  std::array<double, 4> recentW{};
  double powerW = 0;
  for (int sample = 0; sample < sampleCount; ++sample) {
    const double ratio = sweepTime * controller.getSweepsPerStep();
    powerW = std::min(kLimitW, (stepW + ratio * sweepW) / (1 + ratio));
    recentW.at(sample % recentW.size()) = powerW;
    controller.update(
        {.powerW = (recentW[0] + recentW[1] + recentW[2] + recentW[3]) / 4, .powerLimitW = kLimitW});
  }
  return powerW;
}

TEST(PowerController, SettlesJustUnderTheLimitOnDifferentChips) {
  for (const double stepW : {450.0, 550.0, 620.0}) {
    for (const double sweepW : {750.0, 900.0}) {
      for (const double sweepTime : {0.3, 1.0})
        EXPECT_NEAR(simulatePowerW(stepW, sweepW, sweepTime, 60), 651, 7)
            << stepW << " " << sweepW << " " << sweepTime;
    }
  }
}

TEST(PowerController, KeepsRunningBothStepsAndSweeps) {
  for (const auto& [powerW, expected] :
       {std::pair{std::optional(100.0), 8.0}, {700.0, 1.0 / 16}, {{}, 2.0}}) {
    accept::PowerController controller;
    for (int sample = 0; sample < 100; ++sample) controller.update({.powerW = powerW, .powerLimitW = 700});
    EXPECT_EQ(controller.getSweepsPerStep(), expected);
  }
}

TEST(ProbeSchedule, LongerTestsHaveMoreRounds) {
  EXPECT_EQ(accept::selectSegmentCount(-1, 0.0625), 7);
  EXPECT_EQ(accept::selectSegmentCount(160, 0.0625), 102);
  EXPECT_EQ(accept::selectSegmentCount(160, 0.5), 12);
  EXPECT_EQ(accept::selectSegmentCount(3600, 0.5), 199);
}

}  // namespace
}  // namespace pairbench::test
