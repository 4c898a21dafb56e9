#include <gmock/gmock.h>

#include <algorithm>
#include <limits>

#include "engine/model/errors.h"
#include "tests/cases/examples.h"
#include "tests/cases/random_system.h"
#include "tests/device/doubles/faulty_device.h"
#include "tests/pme/stage_runner.h"
#include "tests/support/support.h"

namespace pairbench::test {
namespace {

constexpr Box kTriclinicBox{{{3.1, 0, 0}, {1.2, 2.9, 0}, {-1.4, 0.9, 3.4}}};
// A GPU compiles its kernels for each grid, so most tests share one.
constexpr PmeGrid kSharedGrid{{28, 24, 32}, 4};

void expectCorrectOnAllDevices(const MeshCase& meshCase) {
  for (Device* device : getTestDevices()) {
    SCOPED_TRACE(device->info().id + " " +
                 formatGridSize(meshCase.system.interactions.pmeGrids.coulomb.size));
    expectMatchesReference(meshCase, StageRunner(*device, meshCase.system).computeForces(meshCase.frame));
  }
}

void displaceAtoms(Frame& frame, double maxDistance) {
  Random random(7);
  for (Vec3f& position : frame.positions) {
    for (float& coordinate : position)
      coordinate += static_cast<float>(random.drawUniform(-maxDistance, maxDistance));
  }
}

TEST(PmeStage, MatchesTheReferenceOnMolecularSystems) {
  expectCorrectOnAllDevices(loadMeshCase("water", kSharedGrid));
  expectCorrectOnAllDevices(loadMeshCase("lj-pme", kSharedGrid));
  expectCorrectOnAllDevices(loadMeshCase("dodecahedron", {{20, 20, 20}, 5}));
  expectCorrectOnAllDevices(loadMeshCase("octahedron", {{25, 27, 21}, 6}));
}

// Many atoms round onto each grid point, while the charges of their molecules cancel there.
TEST(PmeStage, StaysAccurateOnCoarseGrids) {
  expectCorrectOnAllDevices(loadMeshCase("water", {{6, 6, 6}, 4}));
  expectCorrectOnAllDevices(loadMeshCase("water", {{10, 10, 10}, 6}));
}

using PmeStageOnGrid = testing::TestWithParam<PmeGrid>;

TEST_P(PmeStageOnGrid, MatchesTheReference) {
  expectCorrectOnAllDevices(makeRandomMeshCase(GetParam().size[0], 200, kTriclinicBox, GetParam()));
}

// The sizes cover the radices, one to three stages, odd sizes, and coarse grids whose Nyquist modes matter.
INSTANTIATE_TEST_SUITE_P(, PmeStageOnGrid,
                         testing::Values(PmeGrid{{5, 7, 6}, 4}, PmeGrid{{8, 10, 12}, 5},
                                         PmeGrid{{13, 11, 9}, 6}, PmeGrid{{22, 39, 210}, 4},
                                         PmeGrid{{16, 286, 15}, 4}, PmeGrid{{18, 20, 14}, 5}),
                         [](const auto& test) { return formatGridSize(test.param.size); });

// Rounding errors in the longest waves are amplified most, and must not leak into short ones.
TEST(PmeStage, StaysAccurateInALongBox) {
  constexpr Box kLongBox{{{300, 0, 0}, {0, 1.2, 0}, {0, 0, 1.5}}};
  MeshCase dipoles = makeRandomMeshCase(1, 2000, kLongBox, {{3125, 6, 14}, 4});
  for (std::size_t atom = 0; atom < dipoles.system.atomCount(); atom += 2) {
    dipoles.system.charges[atom + 1] = -dipoles.system.charges[atom];
    dipoles.frame.positions[atom + 1][0] = dipoles.frame.positions[atom][0] + 0.1F * (atom % 4 == 0 ? 1 : -1);
  }
  expectCorrectOnAllDevices(dipoles);
}

TEST(PmeStage, ComputesTheDispersionMeshAlone) {
  MeshCase meshCase = makeRandomMeshCase(1, 300, kTriclinicBox, kSharedGrid);
  meshCase.system.interactions.coulomb = CoulombKind::ReactionField;
  expectCorrectOnAllDevices(meshCase);
}

// Work-groups of many items, with barriers, whole planes and unrolled code, also on a CPU.
TEST(PmeStage, RunsTheKernelsOfAGpuOnEveryDevice) {
  constexpr pme::DeviceLimits kLimits{.computeUnitCount = 24, .maxGroupSize = 128, .maxSharedBytes = 32768};
  for (const PmeGrid& grid : {PmeGrid{{18, 24, 22}, 4}, {{24, 21, 20}, 4}}) {
    MeshCase meshCase = makeRandomMeshCase(2, 500, kTriclinicBox, grid);
    meshCase.system.interactions.vdw = VdwKind::Cutoff;
    for (Device* device : getTestDevices()) {
      expectMatchesReference(meshCase,
                             StageRunner(*device, meshCase.system, kLimits).computeForces(meshCase.frame));
    }
  }
}

TEST(PmeStage, ForcesDependOnNeitherBinningNorAtomOrder) {
  for (int order = kMinPmeOrder; order <= kMaxPmeOrder; ++order) {
    MeshCase meshCase = makeRandomMeshCase(3, 600, kTriclinicBox, {kSharedGrid.size, order});
    const Frame initial = meshCase.frame;
    displaceAtoms(meshCase.frame, 0.8);
    MeshCase reversed = meshCase;
    std::ranges::reverse(reversed.system.charges);
    std::ranges::reverse(reversed.system.species);
    std::ranges::reverse(reversed.frame.positions);
    for (Device* device : getTestDevices()) {
      StageRunner runner(*device, meshCase.system);
      runner.computeForces(initial);
      const Forces stale = runner.computeForces(meshCase.frame, false);
      expectMatchesReference(meshCase, stale);
      const Forces rebinned = runner.computeForces(meshCase.frame);
      EXPECT_EQ(stale.force, rebinned.force);
      EXPECT_EQ(stale.virial, rebinned.virial);

      runner.setAtoms(reversed.system);
      Forces permuted = runner.computeForces(reversed.frame, false);
      std::ranges::reverse(permuted.force);
      EXPECT_EQ(permuted.force, rebinned.force);
    }
  }
}

TEST(PmeStage, FollowsAChangingBoxAndDistantImages) {
  for (Device* device : getTestDevices()) {
    MeshCase meshCase = makeRandomMeshCase(4, 300, kTriclinicBox, kSharedGrid);
    StageRunner runner(*device, meshCase.system);
    runner.computeForces(meshCase.frame);
    meshCase.frame.box = makeCubicBox(2.7);
    expectMatchesReference(meshCase, runner.computeForces(meshCase.frame, false, false));
    meshCase.frame.box = kTriclinicBox;
    displaceAtoms(meshCase.frame, 9e5);
    expectMatchesReference(meshCase, runner.computeForces(meshCase.frame, false));
  }
}

// The sums at the clump's grid points are far beyond 32 bits, with both signs. The next step must not see
// them.
TEST(PmeStage, SumsDoNotOverflowInAClump) {
  const MeshCase uniform = makeRandomMeshCase(5, 4000, kTriclinicBox, kSharedGrid);
  MeshCase clumped = uniform;
  for (std::size_t atom = 0; atom < uniform.system.atomCount(); ++atom) {
    clumped.frame.positions[atom].fill(uniform.system.charges[atom] > 0 ? 1.F : 1.5F);
  }
  displaceAtoms(clumped.frame, 0.1);
  for (Device* device : getTestDevices()) {
    StageRunner runner(*device, uniform.system);
    const Forces binned = runner.computeForces(clumped.frame);
    expectMatchesReference(clumped, binned);
    expectMatchesReference(uniform, runner.computeForces(uniform.frame));
    EXPECT_EQ(runner.computeForces(clumped.frame, false).force, binned.force);
  }
}

TEST(PmeStage, TheFixedPointScaleFollowsTheCharges) {
  MeshCase meshCase = makeRandomMeshCase(6, 20000, kTriclinicBox, kSharedGrid);
  meshCase.system.interactions.vdw = VdwKind::Cutoff;
  meshCase.system.charges[0] = -100;
  expectCorrectOnAllDevices(meshCase);
  meshCase.system.charges[0] = 1;
  for (double& charge : meshCase.system.charges) charge *= 1e-8;
  expectCorrectOnAllDevices(meshCase);
}

TEST(PmeStage, MatchesTheReferenceInVapourAndInASlab) {
  expectCorrectOnAllDevices(makeRandomMeshCase(7, 6, kTriclinicBox, kSharedGrid));
  MeshCase slab = makeRandomMeshCase(8, 1000, makeCubicBox(2.5), {{20, 20, 96}, 4});
  slab.frame.box[2][2] = 11;
  expectCorrectOnAllDevices(slab);
}

TEST(PmeStage, RecoversFromNonFinitePositions) {
  const MeshCase meshCase = makeRandomMeshCase(9, 100, kTriclinicBox, kSharedGrid);
  using Limits = std::numeric_limits<float>;
  Frame invalid = meshCase.frame;
  invalid.positions[3] = {Limits::quiet_NaN(), 0, 0};
  invalid.positions[50] = {Limits::infinity(), -Limits::infinity(), Limits::max()};
  for (Device* device : getTestDevices()) {
    StageRunner runner(*device, meshCase.system);
    const Forces expected = runner.computeForces(meshCase.frame);
    runner.computeForces(invalid, false);
    runner.computeForces(invalid);
    EXPECT_EQ(runner.computeForces(meshCase.frame, false).force, expected.force);
  }
}

TEST(PmeStage, GivesZeroIfAllWeightsAreZero) {
  MeshCase meshCase = makeRandomMeshCase(10, 5, kTriclinicBox, kSharedGrid);
  std::ranges::fill(meshCase.system.charges, 0);
  std::ranges::fill(meshCase.system.species, 0);
  for (Device* device : getTestDevices()) {
    const Forces forces = StageRunner(*device, meshCase.system).computeForces(meshCase.frame);
    EXPECT_EQ(forces.force, std::vector<Vec3d>(5));
    EXPECT_EQ(forces.energyCoulomb, 0);
    EXPECT_EQ(forces.virial, Matrix3d{});
  }
}

TEST(PmeStage, TimesItsPhasesAndAllocatesNoMoreThanItsEstimate) {
  const MeshCase meshCase = loadMeshCase("water", kSharedGrid);
  const std::size_t atomCount = meshCase.system.atomCount();
  for (Device* device : getTestDevices()) {
    const std::size_t initialBytes = device->allocatedBytes() + atomCount * sizeof(Vec3f);
    StageRunner runner(*device, meshCase.system);
    const std::size_t allocatedBytes = device->allocatedBytes();
    const std::size_t estimate = PmeStage::estimateDeviceBytes(meshCase.system.interactions, atomCount);
    EXPECT_THAT(allocatedBytes - initialBytes,
                testing::AllOf(testing::Le(estimate), testing::Ge(0.9 * estimate)));

    runner.timeline().setEnabled(true);
    runner.computeForces(meshCase.frame);
    std::vector<Phase> phases;
    for (const PhaseRecord& record : runner.timeline().take()) phases.push_back(record.phase);
    EXPECT_THAT(phases,
                testing::ElementsAre(Phase::PmeSpread, Phase::PmeFft, Phase::PmeGather, Phase::EnergyD2h));
    EXPECT_EQ(device->allocatedBytes(), allocatedBytes);
  }
}

TEST(PmeStage, ClearsALargeGridThatItTransformsInPlace) {
  constexpr PmeGrid kGrid{{144, 144, 144}, 4};
  ASSERT_TRUE(pme::isTransformInPlace(kGrid.size));
  MeshCase meshCase = makeRandomMeshCase(11, 2000, makeCubicBox(17), kGrid);
  meshCase.system.interactions.vdw = VdwKind::Cutoff;
  for (Device* device : getTestDevices()) {
    StageRunner runner(*device, meshCase.system);
    runner.computeForces(meshCase.frame, true, false);
    expectMatchesReference(meshCase, runner.computeForces(meshCase.frame, false));
  }
}

TEST(PmeStage, RejectsAGridThatIsTooLargeForTheDevice) {
  Device& real = *getTestDevices().front();
  DeviceInfo info = real.info();
  info.capabilities.memoryBytes = std::size_t{1} << 30;
  info.capabilities.maxBufferBytes = info.capabilities.memoryBytes / 4;
  const auto device = createFaultyDevice(real, std::make_shared<Faults>(), info);
  Interactions interactions;
  interactions.ewaldBeta = 3;
  interactions.terms.reciprocal = true;
  interactions.pmeGrids.coulomb.size = {512, 512, 512};
  EXPECT_THAT(
      [&] { PmeStage(*device, interactions); },
      testing::ThrowsMessage<InputError>(testing::HasSubstr("the nearest grid that fits is 405x405x405")));
  interactions.pmeGrids.coulomb.size = {405, 405, 405};
  EXPECT_NO_THROW(PmeStage(*device, interactions));
}

TEST(PmeStage, TenMillionAtomsTakeAtMost85BytesEach) {
  Interactions interactions;
  interactions.terms.reciprocal = true;
  interactions.pmeGrids.coulomb = choosePmeGrid(makeCubicBox(46.6), kDefaultPmeSpacing, 4);
  EXPECT_LE(PmeStage::estimateDeviceBytes(interactions, 10'000'000), 850'000'000);
}

}  // namespace
}  // namespace pairbench::test
