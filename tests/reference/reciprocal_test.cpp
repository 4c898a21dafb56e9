#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <omp.h>

#include <numbers>
#include <tuple>

#include "datasets/io/hdf5_node.h"
#include "datasets/load.h"
#include "engine/model/errors.h"
#include "engine/model/validate.h"
#include "reference/ewald.h"
#include "reference/judge.h"
#include "tests/cases/random_system.h"
#include "tests/reference/assertions.h"

namespace pairbench::reference {
namespace {

using namespace test;

/// The files in tests/data/reciprocal hold a float64 Ewald sum, and PME results on given grids.
class StoredReciprocal : public testing::TestWithParam<const char*> {
 protected:
  /// Returns the sum of the Coulomb and dispersion groups with this prefix, and of the net-charge term.
  [[nodiscard]] Forces readExpected(const std::string& prefix) const {
    Forces sum{std::vector<Vec3d>(loaded.system.atomCount()), 0, 0, Matrix3d{}};
    const auto addRows = [&](const std::string& path, std::span<Vec3d> rows) {
      const std::vector<double> values = file.getChild(path).readReals(1);
      ASSERT_EQ(values.size(), 3 * rows.size());
      for (std::size_t index = 0; index < values.size(); ++index) rows[index / 3][index % 3] += values[index];
    };
    const auto addGroup = [&](const std::string& path, double& energy) {
      addRows(path + "force", sum.force);
      addRows(path + "virial", *sum.virial);
      energy += file.getChild(path + "energy").readReals(1).at(0);
    };
    addGroup(prefix, *sum.energyCoulomb);
    if (file.findChild("dispersion")) addGroup("dispersion/" + prefix, *sum.energyVdw);
    *sum.energyCoulomb += file.getChild("energy_net_charge").readReals(1).at(0);
    addRows("virial_net_charge", *sum.virial);
    return sum;
  }

  [[nodiscard]] PmeGrid readGrid(const std::string& path, int order) const {
    PmeGrid grid{.order = order};
    if (const auto group = file.findChild(path)) {
      const std::vector<double> shape = group->readNumbersAttribute("grid_shape");
      for (int axis = 0; axis < 3; ++axis) grid.size[axis] = static_cast<int>(shape.at(axis));
    }
    return grid;
  }

  const LoadedSystem loaded = loadSystem(getGoldenFilePath(GetParam()));
  const hdf5::Node file = hdf5::Node::openFile(fmt::format("tests/data/reciprocal/{}.h5", GetParam()));
};

TEST_P(StoredReciprocal, MatchesPmeOnTheSameGrid) {
  for (const int order : {4, 5}) {
    SCOPED_TRACE(order);
    const std::string group = fmt::format("pme_order_{}", order);
    System system = loaded.system;
    system.interactions.terms = kReciprocalOnly;
    system.interactions.pmeGrids = {readGrid(group, order), readGrid("dispersion/" + group, order)};
    expectAgreement(compute(system, loaded.frame(0)).forces, readExpected(group + "/"), 1e-8);
  }
}

TEST_P(StoredReciprocal, MatchesTheConvergedSum) {
  const Forces expected = readExpected("");
  expectAgreement(computeEwaldSum(loaded.system, loaded.frame(0), EwaldMethod::Direct), expected, 1e-8);
  expectAgreement(computeEwaldSum(loaded.system, loaded.frame(0), EwaldMethod::FineMesh), expected, 1e-9);
}

INSTANTIATE_TEST_SUITE_P(EachFile, StoredReciprocal,
                         testing::Values("dodecahedron", "lj-pme", "octahedron", "peptide", "twin-cutoff",
                                         "water"));

TEST(Ewald, GivesTheMadelungConstantOfRockSalt) {
  constexpr double kMadelungConstant = 1.747564594633182;
  constexpr int kSitesPerEdge = 8;
  constexpr double kSpacing = 0.28125;  // nm, exact in single precision
  System system = makeRockSaltSystem(kSitesPerEdge, 1);
  const auto atomCount = static_cast<int>(system.atomCount());
  const Frame frame = makeLatticeFrame(makeCubicBox(kSitesPerEdge * kSpacing), kSitesPerEdge, atomCount);
  const double expected = -kMadelungConstant * kCoulombConstant / kSpacing * atomCount / 2;
  const Forces converged = computeConvergedForces(system, frame);
  expectRelativelyNear(*converged.energyCoulomb, expected, 1e-8);

  system.interactions.potentialShift = false;
  selectTerms(kShortRangeAndReciprocal, frame.box, system, 0.06, 6);
  expectRelativelyNear(*compute(system, frame).forces.energyCoulomb, expected, 1e-4);
}

TEST(Ewald, GivesTheEnergyOfOneChargeInANeutralisingBackground) {
  constexpr double kWignerConstant = 2.837297479480620;  // of the simple cubic lattice
  constexpr double kEdge = 2.5;
  System system = makeRockSaltSystem(1, 2);
  system.interactions.epsilonR = 3;
  const Forces forces = computeConvergedForces(system, {makeCubicBox(kEdge), {{0.3F, -7, 1}}});
  const double expected = -kWignerConstant * kCoulombConstant / 3 * 4 / (2 * kEdge);
  expectRelativelyNear(*forces.energyCoulomb, expected, 1e-8);
  // A Coulomb energy scales as 1 / length, so the trace of the virial is minus half of it.
  for (int axis = 0; axis < 3; ++axis)
    expectRelativelyNear((*forces.virial)[axis][axis], -expected / 6, 1e-7);
}

TEST(Ewald, TotalDoesNotDependOnBetaWithDistantExclusionsAndANetCharge) {
  LoadedSystem loaded = loadSystem(getGoldenFilePath("exclusions"));
  System& system = loaded.system;
  const Frame frame = loaded.frame(0);
  system.charges[5] += 3;
  system.interactions.vdw = VdwKind::Ewald;
  system.interactions.terms = kShortRangeAndReciprocal;
  system.interactions.pmeGrids.coulomb = system.interactions.pmeGrids.dispersion = {{64, 64, 64}, 10};
  const auto computeAtTolerance = [&](double tolerance) {
    system.interactions.ewaldBeta = computeEwaldBeta(system.interactions.coulombCutoff, tolerance);
    system.interactions.vdwEwaldBeta = computeVdwEwaldBeta(system.interactions.vdwCutoff, tolerance);
    return compute(system, frame).forces;
  };
  const Forces expected = computeAtTolerance(1e-11);
  expectAgreement(computeAtTolerance(1e-9), expected, 1e-7);
  expectAgreement(computeConvergedForces(system, frame), expected, 1e-7);
}

TEST(Ewald, CorrectsAnExcludedPairAtTheCutoffExactlyOnce) {
  System system = makeIonSystem(2);
  system.interactions = {.ewaldBeta = 3, .typeCount = 1, .c6 = {0}, .c12 = {0}};
  system.exclusions = {{0, 1}, {1, 0}, {1, 1}};
  const Frame frame{makeCubicBox(3.3), {{-0.25F, 0, 0}, {0.75F, 0, 0}}};
  selectTerms(kShortRangeAndReciprocal, frame.box, system);
  const double expected = compute(system, frame).forces.force[0][0];
  for (const double cutoff : {0.9, std::nextafter(1.0, 0.0), 1.0, std::nextafter(1.0, 2.0), 1.1}) {
    system.interactions.coulombCutoff = cutoff;
    system.interactions.terms = kShortRangeAndReciprocal;
    const ReferenceResult total = compute(system, frame);
    expectRelativelyNear(total.forces.force[0][0], expected, 1e-10);
    EXPECT_EQ(total.forceTolerance[0].allowance, 0);
    system.interactions.terms = kReciprocalOnly;
    EXPECT_EQ(compute(system, frame).forceTolerance[0].allowance > 0, std::abs(cutoff - 1) < 0.01);
  }
}

TEST(Ewald, FineMeshMatchesTheDirectSumOnRandomSystems) {
  // These seeds have Ewald electrostatics, LJ-PME, or both.
  for (const int seed : {1, 3, 7, 19, 31}) {
    RandomSystem generated = makeRandomSystem(seed, 40);
    SCOPED_TRACE(generated.description);
    const Frame& frame = generated.frames[0];
    Interactions& interactions = generated.system.interactions;
    interactions.ewaldBeta = interactions.vdwEwaldBeta = 8 / std::cbrt(computeCellVolume(frame.box));
    expectAgreement(computeEwaldSum(generated.system, frame, EwaldMethod::FineMesh),
                    computeEwaldSum(generated.system, frame, EwaldMethod::Direct), 1e-8);
  }
}

TEST(Pme, ForceAndVirialMatchFiniteDifferencesOnACoarseTriclinicGrid) {
  constexpr float kStep = 0x1p-12F;
  System system = makeIonSystem(3);
  system.interactions = {
      .ewaldBeta = 3, .vdw = VdwKind::Ewald, .vdwEwaldBeta = 3, .typeCount = 1, .c6 = {0.5}, .c12 = {0}};
  system.interactions.terms = {.shortRange = false, .reciprocal = true, .oneFour = true};
  system.exclusions = {{0, 2}};
  system.oneFourPairs = {{{1, 2}, 0.3, 0.2, 0.01}};
  const Frame frame{{{{3, 0, 0}, {1, 2.75, 0}, {-0.75, 1, 2.5}}},
                    {{0.25, 0.5, 0}, {0.75, 0.25, 0.5}, {1.25, 1, 0.75}}};
  for (const int order : {4, 5, 6}) {
    // At these sizes the Nyquist planes carry much of the energy.
    system.interactions.pmeGrids = {{{8, 10, 8}, order}, {{10, 8, 9}, order}};
    const Forces forces = compute(system, frame).forces;
    const auto differentiateEnergy = [&](const auto& displace) {
      const auto computeEnergy = [&](float step) {
        Frame displaced = frame;
        displace(displaced, step);
        const Forces result = compute(system, displaced).forces;
        return *result.energyCoulomb + *result.energyVdw;
      };
      return (computeEnergy(kStep) - computeEnergy(-kStep)) / (2 * kStep);
    };
    for (int k = 0; k < 9; ++k) {
      const int row = k / 3;
      const int column = k % 3;
      const auto moveAtom = [=](Frame& displaced, float step) { displaced.positions[row][column] += step; };
      EXPECT_NEAR(-differentiateEnergy(moveAtom), forces.force[row][column], 1e-5 * norm(forces.force[row]));
      if (row > column) continue;  // that strain would leave the box not lower triangular
      const auto applyStrain = [=](Frame& displaced, float step) {
        for (Vec3f& position : displaced.positions) position[row] += step * position[column];
        for (Vec3d& vector : displaced.box) vector[row] += step * vector[column];
      };
      EXPECT_NEAR(differentiateEnergy(applyStrain) / 2, (*forces.virial)[row][column],
                  1e-5 * norm((*forces.virial)[row]));
    }
  }
}

TEST(Pme, GivesTheSameForcesForAnyThreadCount) {
  LoadedSystem loaded = loadSystem(getGoldenFilePath("peptide"));
  const Frame frame = loaded.frame(0);
  loaded.system.interactions.terms = kReciprocalOnly;
  loaded.system.interactions.pmeGrids.coulomb = {{7, 180, 180}, 6};
  const Forces expected = compute(loaded.system, frame, Threads::One).forces;
  const int defaultThreadCount = omp_get_max_threads();
  for (const int threadCount : {2, 9}) {  // with 9, some threads have no plane
    omp_set_num_threads(threadCount);
    expectAgreement(compute(loaded.system, frame).forces, expected, 1e-11);
  }
  omp_set_num_threads(defaultThreadCount);
}

TEST(Pme, NetForceCheckSubtractsTheMomentumErrorOfTheGrid) {
  LoadedSystem water = loadSystem(getGoldenFilePath("water"));
  const Frame frame = water.frame(0);
  selectTerms(kReciprocalOnly, frame.box, water.system);
  const ReferenceResult result = compute(water.system, frame);
  ASSERT_GT(norm(result.netForce), 10 * result.netForceTolerance.rounding);
  const Verdict verdict = judge(water.system, frame, result, std::array{result.forces});
  EXPECT_TRUE(verdict.passed) << verdict.reason;
  EXPECT_EQ(verdict[Quantity::PairCount].outcome, Outcome::NotChecked);

  Forces balanced{result.forces.force};
  for (Vec3d& force : balanced.force) force = addScaled(force, -1.0 / 3000, result.netForce);
  EXPECT_EQ(judge(water.system, frame, result, std::array{balanced})[Quantity::NetForce].outcome,
            Outcome::Failed);
  EXPECT_FALSE(
      judge(water.system, frame, result, std::array{Forces{scaleForces(result.forces.force, 1.0002)}})
          .passed);
}

TEST(Pme, AddsNothingWithoutAnEwaldInteraction) {
  System system = makeIonSystem(2);
  system.interactions.terms = kShortRangeAndReciprocal;
  EXPECT_EQ(compute(system, makePairFrame(0.5)).forces.force,
            compute(makeIonSystem(2), makePairFrame(0.5)).forces.force);
}

TEST(Pme, RejectsInvalidGrids) {
  System system = makeRockSaltSystem(1, 1);
  const Frame frame{makeCubicBox(10'000), {{0, 0, 0}}};
  EXPECT_THROW(std::ignore = computeEwaldSum(system, frame), InputError);
  EXPECT_THROW(std::ignore = computeEwaldSum(system, frame, EwaldMethod::Direct), InputError);
  system.interactions.terms = kReciprocalOnly;
  for (const PmeGrid& grid :
       {PmeGrid{}, {{20, 3, 20}, 4}, {{20, 20, 20}, 2}, {{20, 20, 20}, 17}, {{4096, 4096, 4096}, 4}}) {
    system.interactions.pmeGrids.coulomb = grid;
    EXPECT_THROW(std::ignore = compute(system, frame), InputError);
  }
}

TEST(ForceError, SeparatesTheErrorsOfTheGridAndOfTheCutoff) {
  LoadedSystem loaded = loadSystem(getGoldenFilePath("tight-box"));
  System& system = loaded.system;
  const Frame frame = loaded.frame(0);
  const Forces converged = computeConvergedForces(system, frame);
  const auto computeErrors = [&](double spacing, int order) {
    selectTerms({}, frame.box, system, spacing, order);
    return std::pair(computeDiscretizationError(system, frame),
                     computeTotalForceError(system, frame, converged.force));
  };
  const auto [defaultGrid, defaultTotal] = computeErrors(0.12, 4);
  EXPECT_THAT(defaultGrid.getRelativeError(), testing::AllOf(testing::Gt(1e-4), testing::Lt(5e-4)));
  EXPECT_GT(defaultGrid.maxError, 2 * defaultGrid.rmsError);
  expectRelativelyNear(defaultTotal.getRelativeError(), defaultGrid.getRelativeError(), 0.05);

  // On a fine grid only the real-space truncation remains, which is of the order of erfc(beta r_c) = 1e-5.
  const auto [fineGrid, fineTotal] = computeErrors(0.04, 6);
  EXPECT_LT(fineGrid.getRelativeError(), 1e-7);
  EXPECT_THAT(fineTotal.getRelativeError(), testing::AllOf(testing::Gt(3e-6), testing::Lt(5e-5)));
  EXPECT_THROW(std::ignore = computeTotalForceError(system, frame, {}), InputError);
}

TEST(ForceError, OfATiledSystemCanUseTheUnitCellsEwaldSum) {
  const LoadedSystem cell = loadSystem(getGoldenFilePath("unwrapped"));
  LoadedSystem tiled = loadSystem(getGoldenFilePath("unwrapped"), {{{2, 1, 2}}});
  const Frame frame = tiled.frame(0);
  selectTerms({}, frame.box, tiled.system);
  const std::vector<Vec3d> cellForces = computeEwaldSum(cell.system, cell.frame(0)).force;
  expectRelativelyNear(computeDiscretizationError(tiled.system, frame, cellForces).getRelativeError(),
                       computeDiscretizationError(tiled.system, frame).getRelativeError(), 1e-3);
  EXPECT_THROW(std::ignore = computeDiscretizationError(tiled.system, frame, std::span(cellForces).first(5)),
               InputError);
}

}  // namespace
}  // namespace pairbench::reference
