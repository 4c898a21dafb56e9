#include "datasets/load.h"

#include <cmath>
#include <random>

#include "reference/reference.h"
#include "tests/datasets/fixtures.h"

namespace pairbench::test {
namespace {

using testing::HasSubstr;

void expectEnergyPerCopy(const Dataset& cell, const std::string& tile, std::size_t frame) {
  const LoadedSystem tiled = loadSystem("tiled", cell, {.tiling = parseTiling(tile)});
  const Forces cellForces = reference::compute(cell.system, cell.trajectory.frames.at(frame)).forces;
  const Forces tiledForces = reference::compute(tiled.system, tiled.frame(frame)).forces;
  const auto copyCount = static_cast<double>(tiled.tiling.copyCount());
  // One lost exclusion would change the Coulomb energy by hundreds of kJ/mol.
  EXPECT_NEAR(*tiledForces.energyCoulomb / copyCount, *cellForces.energyCoulomb,
              2e-6 * std::abs(*cellForces.energyCoulomb));
  EXPECT_NEAR(*tiledForces.energyVdw / copyCount, *cellForces.energyVdw,
              2e-5 * std::abs(*cellForces.energyVdw));
}

TEST(Tiling, MultipliesTheEnergy) {
  for (const char* name : {"unwrapped", "water-moving", "octahedron", "tight-dodecahedron", "exclusions"}) {
    for (const char* tile : {"2", "1x3x2"}) {
      SCOPED_TRACE(std::string(name) + " " + tile);
      expectEnergyPerCopy(readGoldenFile(name), tile, 0);
    }
  }
}

TEST(Tiling, KeepsExclusionsWhenAtomsJumpAcrossTheBoundary) {
  Dataset cell = readGoldenFile("water-moving");
  std::mt19937 random(1);
  for (auto& [box, positions] : cell.trajectory.frames) {
    for (Vec3f& position : positions) {
      const std::size_t axis = random() % 3;
      position[axis] += static_cast<float>(box[axis][axis] * (static_cast<double>(random() % 3) - 1));
    }
  }
  expectEnergyPerCopy(cell, "2", 20);
}

TEST(Tiling, IsTheFloatSumOfCellAndOffset) {
  const LoadedSystem loaded = loadSystem("water", {.tiling = parseTiling("7X3x2")});
  const Frame& cell = loaded.cell.frames.at(100);
  const Frame frame = loaded.frame(100);
  const auto offsets = computeTileOffsets(cell.box, loaded.tiling);
  ASSERT_EQ(frame.positions.size(), 42 * 3000U);
  for (int axis = 0; axis < 3; ++axis) {
    EXPECT_EQ(frame.positions[41 * 3000 + 5][axis], cell.positions[5][axis] + offsets[41][axis]);
    EXPECT_EQ(frame.box[axis][axis], static_cast<float>(loaded.tiling.counts[axis] * cell.box[axis][axis]));
  }
  EXPECT_EQ(loaded.checksum, loadSystem("water").checksum);
  EXPECT_FALSE(loaded.stored);
  EXPECT_THAT(loaded.missingStoredReason, HasSubstr("tiled"));
}

TEST(Tiling, RejectsInvalidCountsAndSizesPastTheLimits) {
  for (const char* text : {"", "0", "-1", "2x2", "2x2x", "2x2x2x2", "1.5", "two", "1001", "99999999999"}) {
    EXPECT_THAT(getInputError([&] { parseTiling(text); }), HasSubstr("--tile takes")) << text;
  }
  EXPECT_THAT(getInputError([] { loadSystem("argon", {.tiling = parseTiling("1000")}); }),
              HasSubstr("1000000000000 atoms: the limit is 50000000"));
}

TEST(Tiling, AllowsALongerCutoff) {
  LoadOptions options{.physics = {.cutoff = 2}};
  EXPECT_THAT(getInputError([&] { loadSystem("peptide", options); }), HasSubstr("too long for this box"));
  options.tiling = parseTiling("2");
  EXPECT_EQ(loadSystem("peptide", options).system.interactions.range(), 2);
}

std::string describeOverridden(const std::string& name, const PhysicsOverrides& overrides) {
  return describe(loadSystem(name, readGoldenFile(name), {.physics = overrides}).system.interactions);
}

TEST(Overrides, KeepTolerancesAndTheSwitchWidth) {
  EXPECT_EQ(describeOverridden("water", {.cutoff = 0.5}),
            "Coulomb ewald 0.5 nm (beta 6.24683/nm), Lennard-Jones cutoff 0.5 nm");
  EXPECT_THAT(describeOverridden("water", {.ewaldRtol = 1e-4}), HasSubstr("beta 2.75106/nm"));
  EXPECT_THAT(describeOverridden("rf-infinite", {.coulomb = "Ewald"}),
              HasSubstr("ewald 1 nm (beta 3.12341/nm)"));
  EXPECT_THAT(describeOverridden("water", {.coulomb = "reaction-field"}), HasSubstr("epsilon_rf infinite"));
  EXPECT_THAT(describeOverridden("rf-finite", {.coulomb = "cutoff"}), HasSubstr("epsilon_rf 2, epsilon_r 2"));
  EXPECT_THAT(describeOverridden("force-switch", {.cutoff = 0.9}),
              HasSubstr("force-switch 0.9 nm (from 0.7 nm)"));
  EXPECT_THAT(describeOverridden("water", {.vdw = "potential-switch", .cutoff = 1.2, .vdwCutoff = 1.1}),
              HasSubstr("potential-switch 1.1 nm (from 0.9 nm)"));
  EXPECT_EQ(describeOverridden("lj-pme", {.vdw = "cutoff"}), describeOverridden("water", {}));
  EXPECT_EQ(describeOverridden("water", {.vdw = "ewald", .cutoff = 0.9}),
            describeOverridden("lj-pme", {.cutoff = 0.9}));
}

TEST(Overrides, TakePmeForEwald) {
  EXPECT_EQ(describeOverridden("rf-infinite", {.coulomb = " PME", .vdw = "pme"}),
            describeOverridden("rf-infinite", {.coulomb = "ewald", .vdw = "ewald"}));
}

TEST(Overrides, DropTheStoredForcesOnlyIfThePhysicsChanges) {
  EXPECT_TRUE(
      loadSystem("peptide", {.physics = {.coulomb = "ewald", .cutoff = 1, .ewaldRtol = 1e-5}}).stored);
  const LoadedSystem changed = loadSystem("peptide", {.physics = {.vdwCutoff = 0.9}});
  EXPECT_FALSE(changed.stored);
  EXPECT_THAT(changed.missingStoredReason, HasSubstr("change the physics"));
}

TEST(Overrides, RejectInvalidValuesAndCombinations) {
  const std::vector<std::pair<PhysicsOverrides, std::string>> cases{
      {{.coulomb = "p3m"}, "none, ewald, reaction-field"},
      {{.cutoff = -1}, "--cutoff"},
      {{.cutoff = NAN}, "--cutoff"},
      {{.vdwSwitch = 0.8}, "--vdw-switch needs"},
      {{.ewaldRtol = 1e-6}, "--ewald-rtol needs"},
      {{.coulomb = "ewald", .ewaldRtol = 2}, "between 0 and 1"},
      {{.vdw = "force-switch", .vdwSwitch = 1}, "less than vdw_cutoff"},
  };
  for (const auto& testCase : cases) {
    EXPECT_THAT(getInputError([&] { describeOverridden("argon", testCase.first); }),
                HasSubstr(testCase.second));
  }
}

}  // namespace
}  // namespace pairbench::test
