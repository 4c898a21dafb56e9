// Systems that stress the pair search and the reuse of pair lists.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "harness/verify/frame_verifier.h"
#include "tests/cases/direct_sum.h"
#include "tests/cases/examples.h"
#include "tests/cases/random_system.h"
#include "tests/support/support.h"
#include "tests/verify/device_check.h"

namespace pairbench::test {
namespace {

TEST(PairList, SparseAtomsInSkewedBoxesMatchBruteForcePairCounts) {
  for (int seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const auto drawSkew = [&] { return random.drawUniform(0.4, 0.5) * (random.drawBernoulli(0.5) ? 1 : -1); };
    const double by = random.drawLogUniform(0.3, 1.5);
    const Box shape{
        {{1, 0, 0}, {drawSkew(), by, 0}, {drawSkew(), drawSkew() * by, random.drawLogUniform(0.2, 1.5)}}};
    const Box box = fitBoxToRange(shape, 1, seed % 2 == 0 ? 1 : 1.3);
    const System system = makeIonSystem(random.drawInteger(2, 60));
    Frame frame{box};
    const auto drawFraction = [&] {
      return random.drawUniform(0, 1) + (seed % 3 == 0 ? 0 : random.drawInteger(-9, 9));
    };
    while (frame.positions.size() < system.atomCount()) {
      frame.positions.push_back(convertToCartesian(box, {drawFraction(), drawFraction(), drawFraction()}));
    }
    ASSERT_EQ(reference::compute(system, frame).forces.pairCounts,
              computeDirectSum(system, frame).pairCounts);
    expectMatchesReferenceOnAllDevices(system, frame, {.domains = 1 + seed % 4});
  }
}

TEST(PairList, CrystalOnBoxAndDomainBoundariesHasEachPairOnce) {
  const Frame frame = makeLatticeFrame({{{3, 0, 0}, {1.5, 3, 0}, {-1.5, 1.5, 3}}}, 8, 512);
  const System system = makeIonSystem(512);
  const reference::ReferenceResult referenceResult = reference::compute(system, frame);
  for (const reference::PairCountRange& counts : referenceResult.pairCountRange) {
    ASSERT_EQ(counts.min, referenceResult.pairCountRange[0].max);
  }
  for (const int domains : {1, 2, 4, 8}) expectMatchesReferenceOnAllDevices(system, frame, {domains});
}

TEST(PairList, AtomCountsAroundClusterAndWarpSizes) {
  for (const int atoms : {0, 1, 7, 8, 9, 31, 33, 63, 64, 65}) {
    SCOPED_TRACE(atoms);
    Frame frame = makeLatticeFrame(makeCubicBox(1.5), 5, atoms, 0.1);
    frame.box = makeCubicBox(2.5);
    for (const int domains : {1, 3})
      expectMatchesReferenceOnAllDevices(makeIonSystem(atoms), frame, {domains});
  }
}

TEST(PairList, AtomsWithNoPairs) {
  for (const int domains : {1, 2})
    expectMatchesReferenceOnAllDevices(makeIonSystem(27), makeLatticeFrame(makeCubicBox(12), 3, 27),
                                       {domains});
}

/// Steps through the frames with each search and data mode. Some steps must run on old lists.
void expectReusedListsMatchReference(const std::vector<Frame>& frames) {
  const System system = makeIonSystem(frames[0].positions.size());
  const Motion motion(frames);
  for (Device* device : getTestDevices()) {
    for (int mode = 0; mode < 4; ++mode) {
      const Configuration configuration{
          1 + (mode == 1 || mode == 2 ? 1 : 0),
          {.search = kSearchModes[mode % 2], .data = static_cast<DataMode>(mode / 2)}};
      EXPECT_GE(expectStepsMatchReference(*device, system, motion, std::ssize(frames), configuration).listAge,
                3);
    }
  }
}

TEST(PairList, AtomsThatEnterTheCutoffLateInTheListLifetime) {
  // Two blocks at rest. The last atoms of each then accelerate towards the other block, from beyond any
  // buffer.
  Frame frame = makeLatticeFrame(makeCubicBox(1.2), 4, 64, 0.05);
  for (int atom = 0; atom < 64; ++atom) {
    const Vec3f position = frame.positions[atom];
    frame.positions.push_back({position[0] + 0.15F, position[1] + 0.15F, 3.7F - position[2]});
  }
  frame.box = makeCubicBox(6);
  std::vector<Frame> frames;
  for (int time = 0; time < 32; ++time) {
    frames.push_back(frame);
    const float speed = 0.002F * static_cast<float>(std::max(time - 3, 0));
    frame.positions[63][2] += speed;
    frame.positions[127][2] -= speed;
  }
  ASSERT_LT(computeDirectPair(makeIonSystem(128), frames.back(), 63, 127, false).distance, 0.8);
  expectReusedListsMatchReference(frames);
}

TEST(PairList, AtomsThatComeIntoContactWithoutAPruneGetTheExactPotential) {
  // A lattice so dense that the j-atoms at 0.6 nm are several batches past the closest ones.
  constexpr int kSitesPerEdge = 15;
  constexpr int kStepCount = 10;
  System system = makeRockSaltSystem(kSitesPerEdge, 0.5);
  system.interactions.terms = {};
  std::ranges::fill(system.interactions.c6, 0);
  std::ranges::fill(system.interactions.c12, 0);
  Frame frame = makeLatticeFrame(makeCubicBox(3), kSitesPerEdge, static_cast<int>(system.atomCount()), 0.1);
  std::vector<Frame> frames;
  for (int time = 0; time < kStepCount; ++time) {
    frames.push_back(frame);
    // Pairs of atoms that are three sites apart approach to about 0.17 nm.
    for (std::size_t atom = 0; atom + 3 < frame.positions.size(); atom += 7UL * kSitesPerEdge) {
      const Vec3f first = frames.front().positions[atom];
      const Vec3f second = frames.front().positions[atom + 3];
      for (int axis = 0; axis < 3; ++axis) {
        frame.positions[atom][axis] += (second[axis] - first[axis]) / 25;
        frame.positions[atom + 3][axis] -= (second[axis] - first[axis]) / 25;
      }
    }
  }
  for (Device* device : getTestDevices()) {
    EXPECT_EQ(
        expectStepsMatchReference(*device, system, Motion(frames), kStepCount, {1, {}, {.innerBuffer = 0.5}})
            .listAge,
        kStepCount - 1);
  }
}

TEST(PairList, ShrinkingBox) {
  for (const bool scalesPositions : {true, false}) {
    std::vector<Frame> frames;
    for (int time = 0; time < 24; ++time) {
      const double scale =
          1 - 0.0002 * time * time;  // accelerates, so that every linear prediction is too small
      const auto scaleToFloat = [scale](double edge) { return double{static_cast<float>(edge * scale)}; };
      const Box box{{{scaleToFloat(3.6), 0, 0},
                     {scaleToFloat(1), scaleToFloat(3.6), 0},
                     {scaleToFloat(-1), scaleToFloat(1), scaleToFloat(3.6)}}};
      // Fixed atoms approach each other only across the periodic boundary.
      frames.push_back(scalesPositions ? makeLatticeFrame(box, 6, 216, 0.2)
                                       : makeLatticeFrame(makeCubicBox(2.9), 6, 216, 0.2));
      frames.back().box = box;
    }
    expectReusedListsMatchReference(frames);
  }
}

TEST(PairList, DenseDropletInALargeBoxGrowsItsListsAndStaysCompact) {
  const LoadedSystem loaded = loadSystem(getGoldenFilePath("water"));
  for (const float offset : {0.0F, 498.5F}) {  // around the origin, and across the faces opposite to it
    const Frame frame = moveToCubicBox(loaded.frame(0), 1000, {offset, offset, -1});
    for (const int domains : {1, 2})
      expectMatchesReferenceOnAllDevices(loaded.system, frame, {domains, {.initialListCapacityScale = 1e-3}});

    const std::int64_t pairCount = FrameVerifier(loaded.system, frame).pairsInRange();
    const Motion motion({frame});
    for (Device* device : getTestDevices()) {
      for (const SearchMode search : kSearchModes) {
        const auto stepper =
            makeDeviceStepper(device, loaded.system, motion, {1, {.search = search}, {.innerBuffer = 0.05}});
        std::ignore = stepper->compute(0, Output::Forces);
        // Compact clusters evaluate about twice the pairs in range; all pairs would be 10 times as many.
        EXPECT_LT(stepper->getEngine(0)->getListStatistics(Locality::Local).pairsEvaluated, 4 * pairCount)
            << getName(search);
      }
    }
  }
}

TEST(PairList, EachTileOfTwoMillionAtomsMatchesTheUnitCell) {
  if (std::ranges::none_of(getTestDevices(), [](Device* device) { return isGpu(*device); })) {
    GTEST_SKIP() << "two million atoms need a GPU";
  }
  const LoadedSystem loaded = loadSystem(getGoldenFilePath("water"));
  Frame cell = loaded.frame(0);
  // On this grid, tiling is exact.
  const auto quantize = [](auto& value) { value = std::ldexp(std::round(std::ldexp(value, 18)), -18); };
  for (Vec3f& position : cell.positions) std::ranges::for_each(position, quantize);
  for (Vec3d& row : cell.box) std::ranges::for_each(row, quantize);
  const reference::ReferenceResult referenceResult = reference::compute(loaded.system, cell);
  const Tiling tiling{{9, 9, 9}};
  const System system = tileSystem(loaded.system, cell, tiling);
  const Motion motion({cell}, tiling);
  ASSERT_GT(system.atomCount(), 1U << 21);
  for (Device* device : getTestDevices()) {
    for (const SearchMode search :
         isGpu(*device) ? std::span(kSearchModes) : std::span(kSearchModes).first(0)) {
      const auto stepper = makeDeviceStepper(device, system, motion, {1, {.search = search}});
      const Forces forces = stepper->compute(0, Output::Forces);
      const Forces counts = stepper->compute(0, Output::PairCounts);
      const auto atoms = std::ssize(cell.positions);
      for (std::ptrdiff_t first = 0; first < std::ssize(forces.force); first += atoms) {
        const Forces tile{
            .force = {forces.force.begin() + first, forces.force.begin() + first + atoms},
            .pairCounts = {counts.pairCounts.begin() + first, counts.pairCounts.begin() + first + atoms}};
        const reference::Verdict verdict =
            reference::judge(loaded.system, cell, referenceResult, std::span(&tile, 1));
        ASSERT_TRUE(verdict.passed) << device->info().id << ", tile " << first / atoms << ": "
                                    << verdict.reason;
        ASSERT_LE(verdict.relativeRmsError, 2.5e-6);
      }
    }
  }
}

TEST(PairList, EightTilesHaveEightTimesTheEnergy) {
  for (const char* name : {"unwrapped", "water-moving", "dodecahedron"}) {
    SCOPED_TRACE(name);
    const Forces cell = loadSystem(getGoldenFilePath(name)).stored.value().forces;
    const LoadedSystem tiled = loadSystem(getGoldenFilePath(name), {{{2, 2, 2}}});
    const Motion motion(tiled.cell.frames, tiled.tiling);
    for (Device* device : getTestDevices()) {
      const Forces forces =
          makeDeviceStepper(device, tiled.system, motion)->compute(0, Output::ForcesAndEnergies);
      EXPECT_NEAR(*forces.energyCoulomb / *cell.energyCoulomb, 8, 8e-5);
      EXPECT_NEAR(*forces.energyVdw / *cell.energyVdw, 8, 8e-5);
    }
  }
}

}  // namespace
}  // namespace pairbench::test
