// The speed verdicts, on synthetic timings.
#include "harness/accept/speed_log.h"

#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <functional>
#include <random>

#include "reports/record/keys.h"
#include "tests/accept/find_by_name.h"

namespace pairbench::test {
namespace {

using accept::LoadStage;
using reports::Outcome;

/// A GPU whose kernel time rises by up to 14 % with the age of its pair list.
struct SimulatedDevice {
  static constexpr double kGigapairs = 0.2;
  static constexpr int kStepsPerPass = 15;

  double testSeconds = 17;
  double medianKernelUs = 10'000;
  double noise = 0;  // relative standard deviation of a kernel time
  unsigned seed = 1;
  std::string kind = "gpu";
  /// The factor on the kernel time of a step, from its start time (s) and its index in the pass.
  std::function<double(double, int)> getSlowdown = [](double, int) { return 1; };
  /// The factor on the time of each probe round.
  std::vector<double> roundSlowdowns = std::vector<double>(8, 1.0);

  [[nodiscard]] reports::Acceptance run(const accept::SpeedCriteria& criteria = {}) const {
    std::mt19937 random(seed);
    std::normal_distribution<double> normal;
    accept::SpeedLog log("workload", kGigapairs);
    double seconds = 0;
    for (const auto& [stage, endSeconds] :
         {std::pair{LoadStage::Alone, testSeconds / 4}, {LoadStage::Together, testSeconds}}) {
      do {
        accept::PassTiming pass;
        for (int step = 0; step < kStepsPerPass; ++step) {
          const double kernelUs = medianKernelUs * (1 + 0.01 * (step - 7)) * getSlowdown(seconds, step) *
                                  std::exp(noise * normal(random));
          pass.steps.push_back({kernelUs, 1.2e-6 * kernelUs});
          seconds += pass.steps.back().wallSeconds;
        }
        log.addPass(seconds, stage, pass);
      } while (seconds < endSeconds);
      log.finishStage(stage);
    }
    for (const double slowdown : roundSlowdowns) {
      log.addCopyRound(seconds, 64, 1, {55 / slowdown, 55});
      log.addLatencyRound(seconds, {9 * slowdown});
    }
    reports::Acceptance acceptance{.device = {.name = "model", .kind = kind, .backend = "cuda"}};
    log.appendTo(acceptance, criteria);
    return acceptance;
  }
};

/// Criteria without and with the baseline of a healthy device.
const std::array<accept::SpeedCriteria, 2>& getCriteriaVariants() {
  static const std::array<accept::SpeedCriteria, 2> variants = [] {
    const reports::Acceptance healthy = SimulatedDevice{}.run();
    reports::Baseline baseline;
    for (const reports::Measurement& measurement : healthy.measurements)
      baseline.entries.push_back({reports::makeModelKey(healthy.device), measurement});
    return std::array{accept::SpeedCriteria{}, accept::SpeedCriteria{baseline}};
  }();
  return variants;
}

void expectOutcome(const SimulatedDevice& device, const std::string& checkName, Outcome expected) {
  for (const accept::SpeedCriteria& criteria : getCriteriaVariants()) {
    const reports::Check check = findByName(device.run(criteria).checks, checkName);
    EXPECT_EQ(check.outcome, expected) << checkName << ": " << check.detail;
  }
}

double drawUniform(std::mt19937& random, double min, double max) {
  return std::uniform_real_distribution(min, max)(random);
}

TEST(KernelStability, SlowdownOfTwiceTheLimitForATenthOfTheTestFails) {
  std::mt19937 random(1);
  for (unsigned seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    SimulatedDevice device{.noise = 0.005 * (seed % 4), .seed = seed};
    const double factor = std::array{1.1, 1.3, 2.0, 10.0, 1.1}.at(seed % 5);
    const double fraction = seed < 40 ? 0.1 : drawUniform(random, 0.1, 0.85);
    // Every slow period holds at least one whole step.
    const int periodCount = std::array{1, 3, factor > 2 ? 10 : 50}.at(seed % 3);
    const double period = device.testSeconds / periodCount;
    const double offset = (1 - fraction) * period *
                          (seed % 7 == 0   ? 0
                           : seed % 7 == 1 ? 1
                                           : drawUniform(random, 0, 1));
    device.getSlowdown = [=](double seconds, int) {
      const double phase = std::fmod(seconds, period) - offset;
      return phase >= 0 && phase < fraction * period ? factor : 1;
    };
    expectOutcome(device, "kernel_rate_stability", Outcome::Failed);
  }
}

TEST(KernelStability, StepThatIsSlowInEveryPassFails) {
  expectOutcome({.getSlowdown = [](double, int step) { return step == 3 ? 10 : 1; }}, "kernel_rate_stability",
                Outcome::Failed);
}

TEST(KernelStability, NoiseDoesNotHideASlowdown) {
  for (const double noise : {0.02, 0.05, 0.2}) {
    expectOutcome(
        {.noise = noise, .getSlowdown = [](double seconds, int) { return seconds > 15.3 ? 1.1 : 1; }},
        "kernel_rate_stability", Outcome::Failed);
  }
}

TEST(KernelStability, BriefDipWarns) {
  for (const auto& [testSeconds, dipSeconds] : {std::pair{17.0, 0.3}, {17.0, 0.8}, {180.0, 1.0}}) {
    const auto getSlowdown = [end = 5 + dipSeconds](double seconds, int) {
      return seconds >= 5 && seconds < end ? 1.3 : 1;
    };
    expectOutcome({.testSeconds = testSeconds, .noise = 0.005, .getSlowdown = getSlowdown},
                  "kernel_rate_stability", Outcome::Warning);
  }
}

TEST(KernelStability, HealthyNoisyDevicePassesWithoutWarning) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    const double speedOffset = 0.98 + 0.01 * (seed % 4);
    expectOutcome(
        {.noise = 0.004 * (seed % 5), .seed = seed, .getSlowdown = [=](double, int) { return speedOffset; }},
        "kernel_rate_stability", Outcome::Passed);
  }
}

TEST(KernelStability, SharedHostAndClockRampFailNoCheck) {
  std::mt19937 random(2);
  for (unsigned seed = 0; seed < 30; ++seed) {
    SimulatedDevice device{.noise = drawUniform(random, 0, 0.02), .seed = seed};
    const double rampSeconds = drawUniform(random, 0, 0.6);
    device.getSlowdown = [&](double seconds, int) {
      const bool descheduled = drawUniform(random, 0, 1) < 0.001;
      return std::max(1.0, 3 - 2 * seconds / rampSeconds) + (descheduled ? drawUniform(random, 0, 5) : 0);
    };
    for (unsigned round = 0; round < seed % 6; ++round)
      device.roundSlowdowns.at((seed + round) % 8) = 1 / 0.7;
    for (const accept::SpeedCriteria& criteria : getCriteriaVariants()) {
      const reports::Acceptance acceptance = device.run(criteria);
      ASSERT_GE(acceptance.checks.size(), 4);
      for (const reports::Check& check : acceptance.checks)
        EXPECT_NE(check.outcome, Outcome::Failed) << seed << " " << check.name << ": " << check.detail;
    }
  }
}

TEST(KernelStability, ClockRampInAShortTestAndLaunchGapsOfShortKernelsDoNotFail) {
  const SimulatedDevice ramping{.testSeconds = 1,
                                .getSlowdown = [](double seconds, int) { return seconds < 0.15 ? 1.5 : 1; }};
  expectOutcome(ramping, "kernel_rate_stability", Outcome::Warning);
  const SimulatedDevice shortKernels{.testSeconds = 0.05, .medianKernelUs = 10, .noise = 0.15};
  EXPECT_EQ(findByName(shortKernels.run().checks, "kernel_rate_stability").outcome, Outcome::Passed);
}

TEST(KernelStability, MaxSlowdownOptionSetsTheThreshold) {
  const SimulatedDevice device{.getSlowdown = [](double seconds, int) { return seconds > 8 ? 1.2 : 1; }};
  EXPECT_EQ(findByName(device.run({.maxSlowdownPercent = 25}).checks, "kernel_rate_stability").outcome,
            Outcome::Passed);
  EXPECT_EQ(findByName(device.run({.maxSlowdownPercent = 15}).checks, "kernel_rate_stability").outcome,
            Outcome::Failed);
}

TEST(KernelStability, CpuIsCheckedOnlyIfItsTimingsRepeat) {
  SimulatedDevice cpu{.kind = "cpu", .getSlowdown = [](double seconds, int) { return seconds > 8 ? 2 : 1; }};
  expectOutcome(cpu, "kernel_rate_stability", Outcome::Failed);
  EXPECT_FALSE(accept::hasUnrepeatableTimings(cpu.run()));
  cpu.noise = 0.1;
  EXPECT_TRUE(accept::hasUnrepeatableTimings(cpu.run()));
  expectOutcome(cpu, "kernel_rate_stability", Outcome::NotChecked);
}

TEST(KernelStability, SetupTimeOfANewEngineHasNoWeight) {
  // Step 0 compiles inside its timer, step 1 allocates, and step 2 has a slow kernel.
  accept::PassTiming pass{{{5e6, 5}, {100, 3}, {1000, 10}, {100, 1}, {100, 1}, {100, 1}, {100, 1}}};
  accept::PassTiming relocatedPass{{{1000, 10}, {100, 1}, {100, 1}}};
  accept::removeSetupTime(relocatedPass, false);
  EXPECT_EQ(relocatedPass.steps[0].wallSeconds, 10);
  accept::removeSetupTime(pass, true);
  std::vector<double> wallTimes;
  wallTimes.reserve(pass.steps.size());
  for (const accept::StepTiming& step : pass.steps) wallTimes.push_back(step.wallSeconds);
  EXPECT_THAT(wallTimes, testing::ElementsAre(1, 1, 10, 1, 1, 1, 1));
}

TEST(KernelStability, PassesWithReplaysHaveTheirOwnReferenceTimes) {
  accept::StepStatistics statistics;
  for (int pass = 0; pass < 100; ++pass) {
    const int replayCount = pass % 10 == 0 ? 1 : 0;
    const double kernelUs = replayCount == 0 ? 1000 : 1300;
    statistics.addPass({{{kernelUs, 1}, {kernelUs, 1}}, replayCount});
  }
  EXPECT_EQ(statistics.analyzeSlowTime(0.05, std::nullopt).slowSeconds, 0);
  EXPECT_EQ(statistics.analyzeSlowTime(0.05, 1000).slowSeconds, 0);
  EXPECT_EQ(statistics.analyzeSlowTime(0.05, 900).slowSeconds, 200);
}

TEST(KernelRate, WeightsTimeNotPasses) {
  // The slow passes are a minority by count, but take most of the time.
  const SimulatedDevice device{.testSeconds = 60,
                               .getSlowdown = [](double seconds, int) { return seconds > 30 ? 10 : 1; }};
  const reports::Acceptance acceptance = device.run(getCriteriaVariants()[1]);
  EXPECT_NEAR(findByName(acceptance.measurements, "kernel_rate").value, 20, 1e-9);
  EXPECT_NEAR(findByName(acceptance.measurements, "kernel_rate_together").value, 2, 1e-9);
  EXPECT_NEAR(findByName(acceptance.measurements, "kernel_rate_kept").value, 10, 1e-9);
  EXPECT_EQ(findByName(acceptance.checks, "kernel_rate").outcome, Outcome::Passed);
  EXPECT_EQ(findByName(acceptance.checks, "kernel_rate_kept").outcome, Outcome::Failed);
  const reports::Check stability = findByName(acceptance.checks, "kernel_rate_stability");
  EXPECT_NEAR(stability.value.value(), 50, 2);
  EXPECT_DOUBLE_EQ(stability.limit.value(), 7);
}

TEST(KernelRate, ConstantSlowdownFailsAgainstTheBaseline) {
  const SimulatedDevice device{.noise = 0.01, .getSlowdown = [](double, int) { return 1.1; }};
  const reports::Acceptance acceptance = device.run(getCriteriaVariants()[1]);
  for (const char* name : {"kernel_rate", "kernel_rate_together", "kernel_rate_stability"})
    EXPECT_EQ(findByName(acceptance.checks, name).outcome, Outcome::Failed) << name;
}

TEST(KernelRate, BaselineThatIsFarSlowerThanTheDeviceWarns) {
  const SimulatedDevice device{.getSlowdown = [](double, int) { return 0.85; }};
  const reports::Check check = findByName(device.run(getCriteriaVariants()[1]).checks, "kernel_rate");
  EXPECT_EQ(check.outcome, Outcome::Warning);
  EXPECT_THAT(check.detail, testing::HasSubstr("measure it again"));
}

TEST(KernelRate, BaselineOfAnotherModelFails) {
  accept::SpeedCriteria criteria = getCriteriaVariants()[1];
  for (reports::BaselineEntry& entry : criteria.baseline->entries) entry.model = "another";
  EXPECT_EQ(findByName(SimulatedDevice{}.run(criteria).checks, "kernel_rate").outcome, Outcome::Failed);
}

TEST(RoundStability, OutcomeDependsOnTheCountOfSlowRoundsNotOnTheirOrder) {
  for (const auto& [factor, minFailingCount] : {std::pair{1.4, 6}, {10.0, 5}}) {
    for (unsigned mask = 0; mask < 255; ++mask) {
      SCOPED_TRACE(testing::Message() << "factor " << factor << ", mask " << mask);
      SimulatedDevice device{.testSeconds = 0};
      for (unsigned round = 0; round < 8; ++round)
        device.roundSlowdowns[round] = (mask >> round & 1) != 0 ? factor : 1;
      const int slowCount = std::popcount(mask);
      expectOutcome(device, "h2d_bandwidth_stability",
                    slowCount >= minFailingCount ? Outcome::Failed
                    : slowCount > 0              ? Outcome::Warning
                                                 : Outcome::Passed);
    }
  }
}

TEST(RoundStability, LongTestFailsIfCopiesAreFarSlowerForATenthOfIt) {
  for (const auto& [slowCount, outcome] :
       {std::pair{1, Outcome::Passed}, {7, Outcome::Warning}, {10, Outcome::Failed}}) {
    SimulatedDevice device{.testSeconds = 0, .roundSlowdowns = std::vector<double>(100, 1.0)};
    std::fill_n(device.roundSlowdowns.begin() + 40, slowCount, 2.0);
    expectOutcome(device, "h2d_bandwidth_stability", outcome);
  }
}

TEST(RoundStability, MeasurementIsTheThirdFastestRoundAndTelemetryKeepsAll) {
  const SimulatedDevice device{.testSeconds = 0, .roundSlowdowns = {5, 1, 8, 2, 7, 4, 6, 9}};
  const reports::Acceptance acceptance = device.run(getCriteriaVariants()[1]);
  EXPECT_DOUBLE_EQ(findByName(acceptance.measurements, "h2d_bandwidth").value, 55.0 / 4);
  EXPECT_DOUBLE_EQ(findByName(acceptance.measurements, "launch_latency").value, 9 * 4);
  EXPECT_EQ(findByName(acceptance.telemetry, "h2d_bandwidth").values.size(), 8);
  for (const char* name : {"h2d_bandwidth", "launch_latency", "launch_latency_stability"})
    EXPECT_EQ(findByName(acceptance.checks, name).outcome, Outcome::Failed) << name;
  EXPECT_EQ(findByName(acceptance.checks, "d2h_bandwidth_stability").outcome, Outcome::Passed);
}

}  // namespace
}  // namespace pairbench::test
