#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "harness/run/breakdown.h"
#include "harness/run/step_series.h"

namespace pairbench {
namespace {

TEST(StepSeries, RegularSearchesAreInTheMeanAndAreNotNoise) {
  StepSeries series;
  for (int step = 0; step < 40; ++step) series.addStep(step % 10 == 0 ? 110 : 10, step % 10 == 0);
  EXPECT_EQ(series.lifetimeCount(), 4);
  EXPECT_DOUBLE_EQ(series.computeMeanUs(), 20);
  EXPECT_NEAR(series.computeNoise(), 0, 1e-7);
}

TEST(StepSeries, TheMeanIsWeightedByTimeAndNotByLifetime) {
  StepSeries series;
  for (int step = 0; step < 9; ++step) series.addStep(10, true);
  for (int step = 0; step < 11; ++step) series.addStep(100, step == 0);
  series.extendLastStep(10);
  EXPECT_EQ(series.lifetimeCount(), 10);
  EXPECT_DOUBLE_EQ(series.computeMeanUs(), 1200.0 / 20);
}

TEST(StepSeries, NoiseIsTheStandardErrorOfTheMean) {
  std::mt19937 random(1);
  std::normal_distribution<double> time(100, 10);
  for (const int lifetime : {1, 20, 1000}) {
    constexpr int kSteps = 400;
    constexpr int kRepetitions = 200;
    double squaredNoise = 0;
    for (int repetition = 0; repetition < kRepetitions; ++repetition) {
      StepSeries series;
      for (int step = 0; step < kSteps; ++step) series.addStep(time(random), step % lifetime == 0);
      squaredNoise += series.computeNoise() * series.computeNoise() / kRepetitions;
    }
    EXPECT_NEAR(std::sqrt(squaredNoise), 0.1 / std::sqrt(kSteps), 0.0005) << lifetime;
  }
}

PhaseRecord makePhaseRecord(Phase phase, Locality locality, WorkKind kind, double start, double duration,
                            std::size_t bytes = 0) {
  return {.phase = phase,
          .locality = locality,
          .kind = kind,
          .bytes = bytes,
          .interval = {1000 + start, duration},
          .stream = locality == Locality::Local ? StreamId::Local : StreamId::NonLocal};
}

const reports::PhaseTiming& findRow(const reports::Run& run, std::string_view name,
                                    std::string_view locality) {
  return *std::ranges::find_if(run.phases, [&](const reports::PhaseTiming& row) {
    return row.name == name && row.locality == locality;
  });
}

TEST(Breakdown, RowsOverlapAndIdleTimeMakeUpTheStep) {
  Breakdown breakdown;
  for (const double force : {40, 50, 90}) {
    breakdown.addStep(
        {.launchCall = {1000, 150},
         .hostMotionUs = 20,
         .domains = {
             {.records = {makePhaseRecord(Phase::XH2d, Locality::Local, WorkKind::Copy, 20, 10, 1200),
                          makePhaseRecord(Phase::Force, Locality::Local, WorkKind::Kernel, 30, force),
                          makePhaseRecord(Phase::Halo, Locality::NonLocal, WorkKind::Host, 32, 3),
                          makePhaseRecord(Phase::Force, Locality::NonLocal, WorkKind::Kernel, 40, 15)}}}});
  }
  reports::Run run;
  breakdown.writeTo(run);
  EXPECT_EQ(run.profiledSteps, 3);
  EXPECT_EQ(run.deviceUs, 60);  // the non-local kernel ran concurrently with the local one
  const auto [kernel, copy, host, overlap, idle, step] = run.budget.value();
  EXPECT_EQ((std::array{kernel, copy, host, overlap, idle, step}),
            (std::array<double, 6>{75, 10, 3, 18, 60, 130}));
  const reports::PhaseTiming& force = findRow(run, "force", "local");
  EXPECT_EQ((std::array{force.totalUs, force.medianUs, force.spreadUs}),
            (std::array<double, 3>{180, 50, 25}));
  EXPECT_EQ(findRow(run, "x_h2d", "local").bytes, 3600);
  EXPECT_EQ(findRow(run, "motion", "local").totalUs, 60);
  EXPECT_EQ(findRow(run, "pairlist_h2d", "nonlocal").count, 0);
}

TEST(Breakdown, KernelTimeExcludesMotionAndAddsUpOverAStreamAndOverDevices) {
  const std::vector<PhaseRecord> records{
      makePhaseRecord(Phase::Motion, Locality::Local, WorkKind::Kernel, 0, 5),
      makePhaseRecord(Phase::Prune, Locality::Local, WorkKind::Kernel, 5, 10),
      makePhaseRecord(Phase::Force, Locality::Local, WorkKind::Kernel, 14, 20)};
  for (const int secondDevice : {0, 1}) {
    Breakdown breakdown;
    breakdown.addStep({.launchCall = {1000, 1}, .domains = {{0, 0, records}, {1, secondDevice, records}}});
    reports::Run run;
    breakdown.writeTo(run);
    EXPECT_EQ(run.deviceUs, secondDevice == 0 ? 30 : 60);
  }
}

}  // namespace
}  // namespace pairbench
