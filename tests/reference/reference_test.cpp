#include "reference/reference.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <tuple>

#include "datasets/load.h"
#include "engine/model/errors.h"
#include "engine/model/validate.h"
#include "reference/geometry.h"
#include "reference/judge.h"
#include "tests/cases/direct_sum.h"
#include "tests/cases/examples.h"
#include "tests/cases/random_system.h"
#include "tests/reference/assertions.h"

namespace pairbench::reference {
namespace {

using namespace test;

void expectStoredForces(const std::vector<std::string>& files) {
  for (const std::string& file : files) {
    SCOPED_TRACE(file);
    const LoadedSystem loaded = loadSystem(file);
    expectAgreement(compute(loaded.system, loaded.frame(0)).forces, loaded.stored.value().forces, 1e-8);
  }
}

TEST(Reference, MatchesGoldenFiles) {
  ASSERT_GE(listGoldenFiles().size(), 24U);
  expectStoredForces(listGoldenFiles());
}

TEST(Reference, MatchesPublicGoldenFiles) {
  if (listSystemFiles(kPublicSystemDirectory).empty()) GTEST_SKIP() << kPublicSystemsSkipReason;
  expectStoredForces(listSystemFiles(kPublicSystemDirectory));
}

TEST(Reference, MatchesNistValues) {
  if (listSystemFiles(kPublicSystemDirectory).empty()) GTEST_SKIP() << kPublicSystemsSkipReason;
  const auto computeNistForces = [](const std::string& name) {
    const LoadedSystem loaded = loadSystem((kPublicSystemDirectory / ("nist-" + name + ".h5")).string());
    return compute(loaded.system, loaded.frame(0)).forces;
  };
  struct PublishedValues {
    const char* name;
    double first, second;
  };
  // Energy and pair virial, to five digits.
  for (const auto& [name, energy, pairVirial] : {PublishedValues{"lj-1", -4351.5, -568.67},
                                                 {"lj-2", -690.00, -568.46},
                                                 {"lj-3", -1146.7, -1164.9},
                                                 {"lj-4", -16.790, -46.249}}) {
    const Forces forces = computeNistForces(name);
    const Matrix3d& virial = *forces.virial;
    expectRelativelyNear(*forces.energyVdw, energy, 5e-5);
    expectRelativelyNear(-2 * (virial[0][0] + virial[1][1] + virial[2][2]), pairVirial, 5e-5);
  }
  expectRelativelyNear(*computeNistForces("lj-triclinic").energyVdw, -505.78568, 1e-6);
  // Dispersion and Coulomb energies in kelvin. The latter are sums of larger terms that have six digits.
  constexpr double kBoltzmann = 0.0083144621;
  for (const auto& [name, dispersion, coulomb] : {PublishedValues{"spce-1", 9.98560e4, -5.93604e5},
                                                  {"spce-2", 1.94941e5, -1.26248e6},
                                                  {"spce-3", 3.57106e5, -2.06729e6},
                                                  {"spce-4", 4.48593e5, -3.6475e6},
                                                  {"spce-triclinic", 111992.15, -873814.51}}) {
    const Forces forces = computeNistForces(name);
    expectRelativelyNear(*forces.energyVdw / kBoltzmann, dispersion, 5e-6);
    expectRelativelyNear(*forces.energyCoulomb / kBoltzmann, coulomb, 5e-5);
  }
}

TEST(Reference, GivesTheLennardJonesMinimumAndZero) {
  System system = makeIonSystem(2);
  // epsilon = 1 kJ/mol, with the minimum at 0.5 nm
  system.interactions = {.coulomb = CoulombKind::None,
                         .potentialShift = false,
                         .typeCount = 1,
                         .c6 = {0x1p-5},
                         .c12 = {0x1p-12}};
  const Forces atMinimum = compute(system, makePairFrame(0.5)).forces;
  EXPECT_NEAR(*atMinimum.energyVdw, -1, 1e-14);
  EXPECT_NEAR(atMinimum.force[0][0], 0, 1e-13);
  EXPECT_EQ(atMinimum.energyCoulomb, 0);

  system.interactions.c6 = {0x1p-4};  // now sigma = 0.5 nm
  system.interactions.c12 = {0x1p-10};
  const Forces atSigma = compute(system, makePairFrame(0.5)).forces;
  EXPECT_NEAR(*atSigma.energyVdw, 0, 1e-14);
  EXPECT_NEAR(atSigma.force[1][0], 24 / 0.5, 1e-12);
  EXPECT_NEAR((*atSigma.virial)[0][0], -12, 1e-12);
}

// The expected values are from LAMMPS 22 Jul 2025, for epsilon = 0.2 and sigma = 3.5 switched from 8 to 12.
TEST(Reference, GivesTheCharmmSwitchesOfLammps) {
  struct PairValues {
    VdwKind kind;
    double distance, energy, force;
  };
  for (const auto& [kind, distance, energy, force] :
       {PairValues{VdwKind::LammpsForceSwitch, 7.5, -0.00651877038894956, -0.00647374235017551},
        {VdwKind::LammpsForceSwitch, 10.5, -0.000169403600737694, -0.000239992674345973},
        {VdwKind::CharmmPotentialSwitch, 10.5, -0.000420564879115226, -0.000660963896339572}}) {
    System system = makeIonSystem(2);
    system.interactions = {.coulomb = CoulombKind::None,
                           .vdw = kind,
                           .vdwCutoff = 12,
                           .vdwSwitch = 8,
                           .typeCount = 1,
                           .c6 = {0.8 * std::pow(3.5, 6)},
                           .c12 = {0.8 * std::pow(3.5, 12)}};
    const Forces forces =
        compute(system, {makeCubicBox(40), {{0, 0, 0}, {static_cast<float>(distance), 0, 0}}}).forces;
    expectRelativelyNear(*forces.energyVdw, energy, 1e-12);
    expectRelativelyNear(forces.force[1][0], force, 1e-12);
  }
}

TEST(Reference, GivesCoulombsLawAcrossThePeriodicBoundary) {
  System system = makeIonSystem(2);
  system.interactions.c6 = system.interactions.c12 = {0};
  const Forces forces = compute(system, makePairFrame(3.5)).forces;
  EXPECT_NEAR(forces.force[0][0], -4 * kCoulombConstant, 1e-11);
  // The pair gives -(1/r - 1/rc), and each atom -1/(2 rc).
  EXPECT_NEAR(*forces.energyCoulomb, -2 * kCoulombConstant, 1e-11);
  EXPECT_EQ(forces.pairCounts, std::vector({1, 1}));
}

TEST(Reference, GivesEwaldPairsToTwelveDigitsAtAnyScreening) {
  System system = makeIonSystem(2);
  system.interactions = {.potentialShift = false, .typeCount = 1, .c6 = {0}, .c12 = {0}};
  for (int step = 0; step < 200; ++step) {
    const double x = 0.001 + step * 0.03;  // beta r
    system.interactions.ewaldBeta = 2 * x;
    const double exact = std::erfc(x) + 2 * x * std::numbers::inv_sqrtpi * std::exp(-x * x);
    expectRelativelyNear(compute(system, makePairFrame(0.5)).forces.force[0][0], 4 * kCoulombConstant * exact,
                         2e-12);
  }
}

TEST(Reference, IsAccurateForExcludedPairsNearZeroDistance) {
  System system = makeIonSystem(2);
  system.exclusions = {{0, 1}};
  const double beta = 3;
  for (const bool isLjPme : {false, true}) {
    system.interactions = {.coulomb = isLjPme ? CoulombKind::None : CoulombKind::Ewald,
                           .ewaldBeta = beta,
                           .vdw = isLjPme ? VdwKind::Ewald : VdwKind::Cutoff,
                           .vdwEwaldBeta = beta,
                           .typeCount = 1,
                           .c6 = {1},
                           .c12 = {1}};
    // As r goes to 0, both corrections become repulsive forces proportional to r.
    const double stiffness = isLjPme
                                 ? std::pow(beta, 8) / 4
                                 : kCoulombConstant * 4 / 3 * std::pow(beta, 3) * std::numbers::inv_sqrtpi;
    for (const float distance : {0.0F, 1e-20F, 1e-9F, 1e-6F}) {
      const Forces forces = compute(system, makePairFrame(distance)).forces;
      expectRelativelyNear(forces.force[1][0], stiffness * distance, 1e-10);
      // Opposite charges at one position cancel their self terms.
      EXPECT_NEAR(*forces.energyCoulomb + *forces.energyVdw, isLjPme ? std::pow(beta, 6) / 3 : 0, 1e-8);
    }
  }
}

TEST(Reference, EqualsBruteForceOverImages) {
  constexpr int kFirstCharmmSeed = 20 * kInteractionKindCount;
  for (int seed = 0; seed < kFirstCharmmSeed + 60; ++seed) {
    const RandomSystem generated = seed < kFirstCharmmSeed
                                       ? makeRandomSystem(seed, seed < kInteractionKindCount ? 700 : 120)
                                       : makeRandomCharmmSystem(seed, 120);
    SCOPED_TRACE(generated.description);
    const Frame& frame = generated.frames.back();
    const Forces direct = computeDirectSum(generated.system, frame);
    // A millionth of the tolerance for single precision, atom by atom.
    const Verdict verdict = judge(generated.system, frame, direct, {.toleranceFactor = 1e-6});
    EXPECT_TRUE(verdict.passed) << verdict.reason;
  }
}

TEST(Reference, ForceAndVirialMatchFiniteDifferencesOfTheEnergy) {
  constexpr float kStep = 0x1p-18F;
  for (int kind = 0; kind < kInteractionKindCount + 6; ++kind) {
    System system = makeIonSystem(4);
    system.interactions =
        (kind < kInteractionKindCount ? makeRandomSystem(kind, 0) : makeRandomCharmmSystem(kind, 0))
            .system.interactions;
    if (system.interactions.vdw == VdwKind::LammpsForceSwitch) continue;  // its force is not the gradient
    SCOPED_TRACE(describe(system.interactions));
    system.interactions.typeCount = 1;
    system.interactions.c6 = {2.6e-1};
    system.interactions.c12 = {2.6e-4};
    system.exclusions = {{0, 1}};
    const auto unit = static_cast<float>(std::round(system.interactions.vdwCutoff * 64) / 512);
    const Frame frame{
        makeCubicBox(16),
        {{0, 0, 0}, {3 * unit, unit, 0}, {-7 * unit, 0, 3 * unit}, {unit, -4 * unit, 4 * unit}}};
    const Forces forces = compute(system, frame).forces;
    const auto differentiateEnergy = [&](const auto& displace) {
      const auto computeEnergy = [&](float step) {
        Frame displaced = frame;
        displace(displaced.positions, step);
        const Forces result = compute(system, displaced).forces;
        return *result.energyCoulomb + *result.energyVdw;
      };
      return (computeEnergy(kStep) - computeEnergy(-kStep)) / (2 * kStep);
    };
    const double differenceRounding = 1e-15 * std::abs(*forces.energyCoulomb) / kStep;
    for (int k = 0; k < 12; ++k) {
      EXPECT_NEAR(-differentiateEnergy([k](auto& positions, float step) { positions[k / 3][k % 3] += step; }),
                  forces.force[k / 3][k % 3], 1e-6 * norm(forces.force[k / 3]) + differenceRounding);
    }
    for (int k = 0; k < 9; ++k) {
      const auto applyStrain = [k, unit](auto& positions, float step) {
        for (Vec3f& position : positions) position[k / 3] += position[k % 3] / unit * step;
      };
      EXPECT_NEAR(differentiateEnergy(applyStrain) * unit / 2, (*forces.virial)[k / 3][k % 3],
                  1e-5 * norm((*forces.virial)[k / 3]));
    }
  }
}

TEST(Reference, GivesEightTimesTheEnergyForEightTiles) {
  for (const char* name : {"unwrapped", "water-moving", "octahedron"}) {
    const LoadedSystem tiled = loadSystem(getGoldenFilePath(name), {{{2, 2, 2}}});
    const Forces forces = compute(tiled.system, tiled.frame(0)).forces;
    const Forces cell = loadSystem(getGoldenFilePath(name)).stored.value().forces;
    expectRelativelyNear(*forces.energyCoulomb, 8 * *cell.energyCoulomb,
                         5e-6);  // tiling rounds the positions
    expectRelativelyNear(*forces.energyVdw, 8 * *cell.energyVdw, 1e-5);
  }
}

TEST(Reference, HandlesAClusterAcrossTheCornerOfTheLargestBox) {
  const LoadedSystem loaded = loadSystem(getGoldenFilePath("tight-box"));
  Frame frame = loaded.frame(0);
  for (Vec3f& position : frame.positions) position = {position[0] - 1, position[1] - 1, position[2] - 1};
  frame.box = makeCubicBox(kMaxBoxEdge);
  const Forces forces = compute(loaded.system, frame).forces;
  const Forces direct = computeDirectSum(loaded.system, frame);
  expectAgreement(forces, direct, 1e-8);
  EXPECT_EQ(forces.pairCounts, direct.pairCounts);
}

TEST(Reference, HandlesManyIsolatedPairsInALargeBox) {
  constexpr int kPairs = 50'000;
  Frame frame{makeCubicBox(4096)};
  for (int pair = 0; pair < kPairs; ++pair) {
    const Vec3f site = convertToCartesian(makeCubicBox(100),
                                          {pair % 40 * 1.0, pair / 40 % 40 * 1.0, std::floor(pair / 1600.0)});
    frame.positions.insert(frame.positions.end(), {site, {site[0] - 0.5F, site[1], site[2]}});
  }
  const Forces forces = compute(makeIonSystem(2 * kPairs), frame).forces;
  EXPECT_EQ(forces.pairCounts, std::vector(2 * kPairs, 1));
  expectRelativelyNear(*forces.energyVdw,
                       kPairs * *computeDirectSum(makeIonSystem(2), makePairFrame(0.5)).energyVdw, 1e-10);
}

TEST(Reference, IsReproducibleOnOneThread) {
  const LoadedSystem loaded = loadSystem(getGoldenFilePath("peptide"));
  const Forces first = compute(loaded.system, loaded.frame(0), Threads::One).forces;
  const Forces second = compute(loaded.system, loaded.frame(0), Threads::One).forces;
  EXPECT_EQ(first.force, second.force);
  EXPECT_EQ(first.virial, second.virial);
}

TEST(Reference, RejectsInvalidInput) {
  EXPECT_THROW(std::ignore = compute(makeIonSystem(2), makePairFrame(NAN)), InputError);
  EXPECT_THROW(std::ignore = compute(makeIonSystem(3), makePairFrame(1)), InputError);
  EXPECT_THROW(std::ignore = compute(makeIonSystem(0), {makeCubicBox(1.9)}), InputError);
}

TEST(Reference, IgnoresANonInteractingAtomAtAnyDistance) {
  for (const char* name : {"nbfix", "rf-finite", "lj-pme", "force-switch"}) {
    const LoadedSystem loaded = loadSystem(getGoldenFilePath(name));
    for (const float distance : {0.0F, 1e-6F, 1.2e-5F}) {
      SCOPED_TRACE(testing::Message() << name << " " << distance);
      System system = loaded.system;
      Frame frame = loaded.frame(0);
      addNonInteractingAtom(distance, system, frame);
      const ReferenceResult result = compute(system, frame);
      ASSERT_FALSE(result.coincident);
      Forces expected = loaded.stored.value().forces;
      expected.force.emplace_back();
      expectAgreement(result.forces, expected, 1e-8);
      EXPECT_EQ(result.forces.force.back(), Vec3d{});
      EXPECT_EQ(result.forces.pairCounts.back(), result.forces.pairCounts.front());
    }
  }
}

TEST(Reference, ReportsCoincidenceOnlyForAPairWithADirectInteraction) {
  System system = makeIonSystem(2);
  system.species = {0, 1};
  system.interactions = {.coulomb = CoulombKind::None,
                         .vdw = VdwKind::Ewald,
                         .vdwEwaldBeta = 3,
                         .typeCount = 2,
                         .c6 = {1, 0, 0, 1},
                         .c12 = {1, 0, 0, 1}};
  // The table overrides the pair to zero, so only the correction of the LJ-PME mesh remains.
  const ReferenceResult result = compute(system, makePairFrame(0));
  ASSERT_FALSE(result.coincident);
  expectRelativelyNear(*result.forces.energyVdw, *computeDirectSum(system, makePairFrame(1e-7F)).energyVdw,
                       1e-9);

  System charged = system;
  charged.interactions.coulomb = CoulombKind::ReactionField;
  EXPECT_TRUE(compute(charged, makePairFrame(0)).coincident);
  system.interactions.c12 = {1, 1, 1, 1};
  EXPECT_TRUE(compute(system, makePairFrame(0)).coincident);
}

}  // namespace
}  // namespace pairbench::reference
