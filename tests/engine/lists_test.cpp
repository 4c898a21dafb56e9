#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

#include "engine/list_schedule.h"
#include "engine/model/errors.h"
#include "engine/pairlist/grid_shape.h"
#include "engine/pairlist/list_capacity.h"
#include "engine/pairlist/list_geometry.h"

namespace pairbench {
namespace {

Box makeCube(double edge) { return {{{edge, 0, 0}, {0, edge, 0}, {0, 0, edge}}}; }

struct ScheduleCounts {
  int searches = 0;
  int invalid = 0;
  int prunes = 0;        // besides those of the searches
  int idleLaunches = 0;  // of the prune kernel
};

/// Simulates 1,000 steps in which atoms approach by getApproach(age), with reports two steps late.
ScheduleCounts simulateSchedule(ListSettings settings, const std::function<double(int)>& getApproach) {
  ListSchedule schedule(1, settings);
  ScheduleCounts counts;
  std::vector<StepReport> pendingReports;
  StepReport report;
  double innerBuffer = 0;
  int pruneAge = 0;
  for (int step = 0; step < 1000; ++step) {
    ++report.listAge;
    const bool isSearchDue = schedule.isSearchDue();
    const auto buffers = schedule.nextStep();
    EXPECT_EQ(buffers.has_value(), isSearchDue);
    if (buffers) {
      EXPECT_LE(buffers->inner, buffers->outer);
      EXPECT_EQ(buffers->inner, settings.innerBuffer.value_or(buffers->inner));
      ++counts.searches;
      report = {.maxApproach = buffers->outer};
      innerBuffer = buffers->inner;
    }
    report.approach = getApproach(report.listAge);
    report.innerApproach = buffers ? 0 : getApproach(++pruneAge);
    const bool isExceeded = report.innerApproach > innerBuffer;
    const PruneMode mode = schedule.getPruneMode();
    report.pruned = buffers || mode == PruneMode::Always || (mode == PruneMode::IfNeeded && isExceeded);
    report.valid = report.approach <= report.maxApproach && (report.pruned || !isExceeded);
    if (report.pruned) pruneAge = 0;
    counts.prunes += report.pruned && !buffers ? 1 : 0;
    counts.idleLaunches += mode == PruneMode::IfNeeded && !report.pruned ? 1 : 0;
    pendingReports.push_back(report);
    if (pendingReports.size() < 3) continue;
    schedule.observe(pendingReports.front());
    counts.invalid += pendingReports.front().valid ? 0 : 1;
    pendingReports.erase(pendingReports.begin(),
                         pendingReports.front().valid ? pendingReports.begin() + 1 : pendingReports.end());
  }
  return counts;
}

TEST(ListSchedule, FrozenAtomsSearchEveryHundredStepsOrAtTheRequestedInterval) {
  const auto frozen = [](int) { return 0.0; };
  EXPECT_EQ(simulateSchedule({}, frozen).searches, 10);
  EXPECT_EQ(simulateSchedule({.searchInterval = 500}, frozen).searches, 10);
  EXPECT_EQ(simulateSchedule({.innerBuffer = 0.5, .searchInterval = 8}, frozen).searches, 125);
  EXPECT_EQ(simulateSchedule({.searchInterval = 1}, frozen).searches, 1000);
}

TEST(ListSchedule, SearchesInTimeAtAnySpeed) {
  for (const double speed : {0.001, 0.01, 0.024, 0.06}) {
    for (const double power : {0.5, 0.8, 1.0}) {
      const auto getApproach = [&](int age) { return speed * std::pow(age, power); };
      const ScheduleCounts counts = simulateSchedule({}, getApproach);
      EXPECT_EQ(counts.invalid, 0) << speed << " " << power;
      // No list is replaced before atoms have used a substantial part of the widest buffer.
      EXPECT_LE(counts.searches, 1000 / std::min(20.0, std::pow(0.2 / speed, 1 / power)))
          << speed << " " << power;
    }
  }
}

TEST(ListSchedule, LaunchesThePruneKernelOnlyToPruneOnceTheMotionIsKnown) {
  for (const double speed : {0.0, 0.001, 0.01, 0.024}) {
    const ScheduleCounts counts = simulateSchedule({}, [&](int age) { return speed * std::pow(age, 0.8); });
    EXPECT_LT(counts.idleLaunches, 100) << speed;  // those of the first list
    EXPECT_LE(counts.prunes, 1000 / 9) << speed;
  }
}

TEST(ListSchedule, LeavesPrunesToTheDeviceWithAFixedBuffer) {
  const ScheduleCounts counts = simulateSchedule({.innerBuffer = 0.1}, [](int age) { return 0.003 * age; });
  EXPECT_EQ(counts.invalid, 0);
  EXPECT_EQ(counts.searches + counts.prunes + counts.idleLaunches, 1000);
}

TEST(ListSchedule, AdaptsWithFewReplaysWhenAtomsSpeedUp) {
  int callCount = 0;
  const ScheduleCounts counts =
      simulateSchedule({}, [&](int age) { return (++callCount < 700 ? 0.002 : 0.02) * std::pow(age, 0.8); });
  EXPECT_GE(counts.invalid, 1);
  EXPECT_LE(counts.invalid, 4);
}

TEST(ListSchedule, RarelyReusesAListForAtomsThatJump) {
  EXPECT_LT(simulateSchedule({}, [](int age) { return age > 0 ? 3.0 : 0.0; }).invalid, 60);
}

TEST(ListSchedule, RejectsInvalidSettings) {
  EXPECT_THROW(ListSchedule(1, {.innerBuffer = -0.1}), InputError);
  EXPECT_THROW(ListSchedule(1, {.innerBuffer = std::nan("")}), InputError);
  EXPECT_THROW(ListSchedule(1, {.innerBuffer = 1.5}), InputError);
  EXPECT_THROW(ListSchedule(1, {.searchInterval = 0}), InputError);
}

TEST(ListGeometry, ReducesTheBufferUntilTheShiftsFit) {
  const Box tight{{{3.2, 0.0, 0.0}, {1.6, 2.5, 0.0}, {1.6, 0.75, 2.1}}};
  const ListGeometry lists(tight, 1.35, 0, {1.35, 1.35});
  const kernels::Geometry geometry = lists.makeKernelGeometry();
  EXPECT_LE(geometry.shiftCount, kernels::NoShift);
  EXPECT_LT(lists.buffers().outer, 1.35);
  EXPECT_EQ(lists.buffers().inner, lists.buffers().outer);
  EXPECT_TRUE(std::isnan(geometry.shifts[kernels::NoShift].x));
  for (int shiftIndex = 1; shiftIndex < geometry.shiftCount; shiftIndex += 2) {
    EXPECT_EQ(geometry.shifts[shiftIndex].x, -geometry.shifts[shiftIndex + 1].x);
    EXPECT_EQ(geometry.shifts[shiftIndex].z, -geometry.shifts[shiftIndex + 1].z);
  }
  EXPECT_EQ(ListGeometry(makeCube(3), 1, 0, {0.1, 0.3}).makeKernelGeometry().shiftCount, 27);
}

TEST(ListGeometry, BoundsTheChangeOfEveryShiftVector) {
  std::mt19937 random(3);
  std::uniform_real_distribution<double> perturbation(-0.002, 0.002);
  Box box{{{3, 0, 0}, {1.2, 3, 0}, {-1.4, 1.1, 2.5}}};
  ListGeometry lists(box, 1, 0, {0.1, 0.3});
  const kernels::Geometry first = lists.makeKernelGeometry();
  for (int step = 0; step < 50; ++step) {
    for (int row = 0; row < 3; ++row) {
      for (int axis = 0; axis <= row; ++axis) box[row][axis] += perturbation(random);
    }
    lists.changeBox(box);
    const kernels::Geometry now = lists.makeKernelGeometry();
    for (int shiftIndex = 0; shiftIndex < now.shiftCount; ++shiftIndex) {
      const auto& from = first.shifts[shiftIndex];
      const auto& to = now.shifts[shiftIndex];
      ASSERT_LE(std::hypot(to.x - from.x, to.y - from.y, to.z - from.z), lists.getBoxShiftChange());
    }
    ASSERT_LE(lists.getBoxShiftChange(), now.boxShiftPath * 1.0001);
  }
}

TEST(Grid, ADropletAcrossAFaceHasItsLiquidsDensity) {
  std::mt19937 random(4);
  std::uniform_real_distribution<float> inside(245, 255);
  std::vector<Vec3f> positions(100'000);
  for (Vec3f& position : positions) position = {inside(random), inside(random), inside(random)};
  const kernels::Geometry geometry = ListGeometry(makeCube(500), 1, 0, {}).makeKernelGeometry();
  EXPECT_NEAR(estimateLocalDensity(positions, makeCube(500), geometry, 1), 100, 10);
}

TEST(Grid, SizesStayInRangeAtTheLimits) {
  for (const int atoms : {0, 1, 1000, 50'000'000}) {
    for (const Box& box : {makeCube(2.1), makeCube(80), Box{{{1e4, 0, 0}, {0, 2.1, 0}, {0, 0, 1e4}}}}) {
      kernels::Grid grid{.atomCount = {atoms, 0}};
      chooseGridShape(grid, box, 100);
      EXPECT_EQ(grid.cellWords,
                std::int64_t{grid.size[0]} * grid.size[1] * (grid.size[2] + 2) + grid.size[0]);
      EXPECT_LT(grid.cellWords, 1 << 28);
      EXPECT_GE(grid.slotCapacity[0], atoms);
    }
  }
  kernels::Grid grid{.atomCount = {50'000'000, 0}};
  EXPECT_THROW(chooseGridShape(grid, makeCube(1e4), 100), InputError);
}

TEST(ListCapacityEstimator, GrowsAfterAnOverflow) {
  const ListSize estimate = estimateListSize(1e5, 100, 1, {0.1, 0.3});
  const kernels::ListState state{.firstTasks = 1, .outerQuads = 3'000'000'000U, .innerBatches = 400'000};
  ListCapacityEstimator estimator(0.001);
  EXPECT_LT(estimator.computeCapacity(estimate).batches, 1000);
  estimator.observe(estimate, state);
  EXPECT_GT(estimator.computeCapacity(estimate).quads, 3e9);
  EXPECT_GT(estimator.computeCapacity(estimate).batches, 400'001);
  EXPECT_FALSE(fitsCapacity(state, {0, 1, 0x7FFFFFFF, 500'000}));
}

}  // namespace
}  // namespace pairbench
