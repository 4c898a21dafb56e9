#include "engine/pme/launch_plan.h"

#include <gtest/gtest.h>

#include "tests/cases/random_system.h"

namespace pairbench::pme {
namespace {

void expectWithinLimits(const KernelShape& shape, const DeviceLimits& limits) {
  EXPECT_GE(shape.launch.groups, 1);
  EXPECT_GE(shape.launch.groupSize, 1);
  EXPECT_LE(shape.launch.groupSize, limits.maxGroupSize);
  EXPECT_LE(shape.launch.dynamicSharedBytes, limits.maxSharedBytes);
}

TEST(LaunchPlan, EveryFftSizeHasAFactorization) {
  constexpr DeviceLimits kLimits{.computeUnitCount = 60, .maxGroupSize = 256, .maxSharedBytes = 48 << 10};
  for (int size = 5; size <= kMaxGridSize; ++size) {
    if (!isFftSize(size)) continue;
    const FftAxis axis = planFft(kLimits, {6, 6, size}, false).layout.z;
    ASSERT_LE(axis.stageCount, MaxFftStages) << size;
    EXPECT_EQ(axis.stages[0].radix * axis.stages[0].stride, size);
  }
}

TEST(LaunchPlan, StaysWithinTheLimitsOfAnyDevice) {
  test::Random random(1);
  for (int iteration = 0; iteration < 100; ++iteration) {
    const DeviceLimits limits{.isGpu = random.drawBernoulli(0.8),
                              .computeUnitCount = random.drawInteger(1, 304),
                              .maxGroupSize = 128 << random.drawInteger(0, 3),
                              .maxSharedBytes = static_cast<std::size_t>(random.drawInteger(32, 227)) << 10};
    PmeGrid grid{.order = random.drawInteger(kMinPmeOrder, kMaxPmeOrder)};
    for (int& size : grid.size) size = roundUpToFftSize(static_cast<int>(random.drawLogUniform(7, 1000)));
    SCOPED_TRACE(formatGridSize(grid.size));

    const FftPlan fft = planFft(limits, grid.size, false);
    for (const KernelShape& shape : {fft.rows, fft.yColumns, fft.xColumns}) expectWithinLimits(shape, limits);
    const TilePlan tiles =
        planTiles(limits, grid, static_cast<std::size_t>(random.drawLogUniform(1, 5e7)), false);
    expectWithinLimits(tiles.shape, limits);
    for (int axis = 0; axis < 3; ++axis) {
      EXPECT_GE(tiles.layout.tileCount[axis] * tiles.layout.tileSize[axis], grid.size[axis]);
      EXPECT_LT(tiles.layout.tileSize[axis] + grid.order, tiles.window[axis]);
    }
  }
}

}  // namespace
}  // namespace pairbench::pme
