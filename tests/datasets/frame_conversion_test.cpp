#include "datasets/model/frame_conversion.h"

#include <cmath>
#include <random>

#include "engine/model/box_geometry.h"
#include "tests/datasets/fixtures.h"

namespace pairbench::test {
namespace {

using testing::HasSubstr;

constexpr Box kTriclinicBox{{{3.1, 0, 0}, {1.1, 2.9, 0}, {-0.7, 1.3, 2.7}}};

TEST(FrameConversion, WrapsDistantPositionsBeforeRounding) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> coordinate(-1.3, 1.3);
  std::uniform_int_distribution<int> shift(-10'000, 10'000);
  for (int sample = 0; sample < 1000; ++sample) {
    const Vec3d expected{coordinate(random), coordinate(random), coordinate(random)};
    Vec3d distant = computeLatticeVector(kTriclinicBox, {shift(random), shift(random), shift(random)});
    for (int axis = 0; axis < 3; ++axis) distant[axis] += expected[axis];
    const Vec3f actual = makeFrame(kTriclinicBox, {&distant, 1}).positions.at(0);
    // Half an ulp of a float below 2. Rounding first would give errors of 1e-3 nm.
    for (int axis = 0; axis < 3; ++axis) EXPECT_NEAR(actual[axis], expected[axis], 6e-8) << sample;
  }
}

TEST(FrameConversion, KeepsSmallCoordinatesOfAWrappedPosition) {
  const Box box{{{999.9, 0, 0}, {0, 999.9, 0}, {0, 0, 999.9}}};
  EXPECT_EQ(wrapAndRoundPosition(box, {1999.7, -0.3, 0.3}), (Vec3f{-0.1F, -0.3F, 0.3F}));
}

TEST(FrameConversion, DoesNotWrapNearbyExactOrInvalidPositions) {
  for (const Vec3d& position : {Vec3d{-1.3, 3.3, 2.9}, Vec3d{1000.1F, -70.3F, 9}, Vec3d{1e7 + 0.1, 0, 0}}) {
    EXPECT_EQ(wrapAndRoundPosition(kTriclinicBox, position), roundToFloat(position));
  }
  EXPECT_TRUE(std::isnan(wrapAndRoundPosition(kTriclinicBox, {100.1, NAN, 0})[1]));
}

TEST(FrameConversion, RejectsImpossibleBoxes) {
  const std::vector<std::pair<Box, std::string>> cases{
      {{}, "box edge a"},
      {{{{3, 0, 0}, {0, -3, 0}, {0, 0, 3}}}, "box edge b"},
      {{{{3, 0, 0}, {0, 3, 0}, {0, NAN, 3}}}, "box vector c"},
      {{{{3, 0, 0}, {1e30, 3, 0}, {0, 0, 3}}}, "box vector b"},
      {{{{3, 1, 0}, {0, 3, 0}, {0, 0, 3}}}, "lower triangular"},
  };
  for (const auto& testCase : cases) {
    EXPECT_THAT(getInputError([&] { makeFrame(testCase.first, {}); }), HasSubstr(testCase.second));
  }
}

}  // namespace
}  // namespace pairbench::test
