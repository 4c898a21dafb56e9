#include "engine/model/pme_grid.h"

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>
#include <random>

#include "engine/model/errors.h"
#include "engine/model/system.h"

namespace pairbench {
namespace {

Box makeCubicBox(double edge) { return {{{edge, 0, 0}, {0, edge, 0}, {0, 0, edge}}}; }

auto throwsInputError(const std::string& text) {
  return testing::ThrowsMessage<InputError>(testing::HasSubstr(text));
}

TEST(PmeGrid, RoundsUpToFftSizes) {
  EXPECT_EQ(roundUpToFftSize(17), 18);
  EXPECT_EQ(roundUpToFftSize(143), 143);
  EXPECT_EQ(roundUpToFftSize(141, 7), 144);
  EXPECT_THAT([] { roundUpToFftSize(kMaxGridSize + 1); }, throwsInputError("too large"));
}

TEST(PmeGrid, ChoosesTheGridsOfGromacs) {
  EXPECT_EQ(choosePmeGrid(makeCubicBox(21.75), 0.12, 4).size, (GridSize{192, 192, 192}));
  EXPECT_EQ(choosePmeGrid(makeCubicBox(9.32), 0.12, 4).size, (GridSize{80, 80, 80}));
  EXPECT_EQ(choosePmeGrid(makeCubicBox(6.223), 0.12, 4).size, (GridSize{52, 52, 52}));
  EXPECT_EQ(choosePmeGrid(makeCubicBox(3), 0.12, 4).size, (GridSize{25, 25, 25}));
  EXPECT_EQ(choosePmeGrid(makeCubicBox(3), 2, 6), (PmeGrid{{10, 10, 10}, 6}));
}

TEST(PmeGrid, MeasuresTheSpacingAlongTheBoxVectors) {
  const Box dodecahedron{{{6, 0, 0}, {0, 6, 0}, {3, 3, 3 * std::numbers::sqrt2}}};
  EXPECT_EQ(choosePmeGrid(dodecahedron, 0.125, 4).size, (GridSize{48, 48, 48}));
}

TEST(PmeGrid, RejectsInvalidSettingsWithTheNearestValidGrid) {
  EXPECT_THAT([] { validate(PmeGrid{{32, 32, 32}, 7}); }, throwsInputError("order must be 4 to 6, not 7"));
  EXPECT_THAT([] { validate(PmeGrid{{32, 5, 32}, 6}); }, throwsInputError("nearest valid grid is 32x7x32"));
  EXPECT_THAT([] { validate(PmeGrid{{37, 17, 32}, 4}); }, throwsInputError("nearest valid grid is 36x18x32"));
  EXPECT_THAT([] { validate(PmeGrid{{2048, 2048, 2048}, 4}); }, throwsInputError("is 1024x1024x1024"));
  EXPECT_THAT([] { choosePmeGrid(makeCubicBox(3), 0, 4); }, throwsInputError("positive"));
  EXPECT_THAT([] { choosePmeGrid(makeCubicBox(3), 1e-300, 4); }, throwsInputError("too large"));
}

TEST(PmeGrid, TheNearestGridIsAlwaysValid) {
  std::mt19937 generator(1);
  std::uniform_int_distribution<int> sizes(-10, 6000);
  for (int iteration = 0; iteration < 200; ++iteration) {
    PmeGrid grid{{sizes(generator), sizes(generator), sizes(generator)}, 4 + iteration % 3};
    const std::int64_t maxPointCount = kMaxGridPointCount >> (iteration % 16);
    grid.size = findNearestGridSize(grid, maxPointCount);
    EXPECT_NO_THROW(validate(grid));
    EXPECT_LE(countGridPoints(grid.size), maxPointCount);
  }
}

}  // namespace
}  // namespace pairbench
