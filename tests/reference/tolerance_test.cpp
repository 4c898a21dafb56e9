#include <fmt/format.h>
#include <gtest/gtest.h>

#include "datasets/load.h"
#include "reference/judge.h"
#include "reference/potential.h"
#include "tests/cases/direct_sum.h"
#include "tests/cases/examples.h"
#include "tests/cases/random_system.h"
#include "tests/reference/assertions.h"

namespace pairbench::reference {
namespace {

using namespace test;

TEST(Tolerance, MatchesTheDocumentedFormulaForOnePair) {
  const double r = 0.5;
  const double repulsion = 12 * 2.6e-6 / std::pow(r, 13);
  const double dispersion = 6 * 2.6e-3 / std::pow(r, 7);
  const double coulomb = kCoulombConstant / (r * r);
  const double slope = (2 * coulomb - 13 * repulsion + 7 * dispersion) / r;
  const Tolerance tolerance = compute(makeIonSystem(2), makePairFrame(r)).forceTolerance[1];
  expectRelativelyNear(tolerance.rounding,
                       3e-6 * (coulomb + repulsion + dispersion) + 3 * 0x1p-24 * 4 * slope, 1e-12);
  EXPECT_EQ(tolerance.allowance, 0);
}

TEST(Tolerance, AllowsAPairAtTheCutoffOnEitherSideAndNoOther) {
  const System system = makeIonSystem(2);
  const double discontinuity = norm(computeDirectSum(system, makePairFrame(0.9999999F)).force[0]);
  for (const float distance : {0.9999998F, 1.0F, 1.0000002F}) {
    const ReferenceResult referenceResult = compute(system, makePairFrame(distance));
    expectRelativelyNear(referenceResult.forceTolerance[0].allowance, discontinuity, 1e-5);
    EXPECT_EQ(referenceResult.forces.pairCounts[1], distance < 1 ? 1 : 0);
    EXPECT_EQ(referenceResult.pairCountRange[1].min, 0);
    EXPECT_EQ(referenceResult.pairCountRange[1].max, 1);
  }
  for (const float distance : {0.999998F, 1.000002F}) {
    const ReferenceResult referenceResult = compute(system, makePairFrame(distance));
    EXPECT_EQ(referenceResult.forceTolerance[0].allowance, 0);
    EXPECT_EQ(referenceResult.pairCountRange[1].min, referenceResult.pairCountRange[1].max);
  }
}

TEST(Tolerance, AllowsOnlyTheTermThatEndsAtTheShorterCutoff) {
  System system = makeIonSystem(2);
  system.interactions.vdwCutoff = 0.5;
  const ReferenceResult referenceResult = compute(system, makePairFrame(0.5));
  expectRelativelyNear(referenceResult.forceTolerance[0].allowance, 6 * 2.6e-3 * 0x1p7 - 12 * 2.6e-6 * 0x1p13,
                       1e-12);
  EXPECT_EQ(referenceResult.pairCountRange[0].min, 1);
  EXPECT_EQ(referenceResult.pairCountRange[0].max, 1);
}

TEST(Tolerance, UsesTheForceDerivativeOfEveryPotential) {
  constexpr float kStep = 0x1p-17F;
  constexpr int kVdwKindCount = static_cast<int>(VdwKind::LammpsForceSwitch) + 1;
  for (int kind = 0; kind < 2 * 3 * kVdwKindCount; ++kind) {
    System system = makeIonSystem(2);
    system.interactions = {.coulomb = static_cast<CoulombKind>(kind % 3),
                           .ewaldBeta = 3,
                           .vdw = static_cast<VdwKind>(kind % kVdwKindCount),
                           .vdwSwitch = 0.6,
                           .vdwEwaldBeta = 3,
                           .typeCount = 1,
                           .c6 = {3},
                           .c12 = {0.1}};
    const bool isExcluded = kind >= 3 * kVdwKindCount;
    const Potential potential(system.interactions);
    const auto computeForce = [&](float r) {
      return computeDirectPair(system, makePairFrame(r), 1, 0, isExcluded).force[0];
    };
    for (const float r : {0.015625F, 0.25F, 0.75F, 0.9375F}) {
      const double slope = potential.coulomb.evaluatePair(-potential.coulomb.factor, r, isExcluded).slope +
                           potential.vdw.evaluatePair(potential.table.at(0, 0), r, isExcluded).slope;
      expectRelativelyNear(slope, (computeForce(r + kStep) - computeForce(r - kStep)) / (2 * kStep), 1e-4);
    }
  }
}

/// Expects the exact forces to pass, and to fail when they are scaled by 1.001 or lose their pairs beyond
/// `truncationRadius` (nm).
void expectSensitiveCheck(const System& system, const Frame& frame, double truncationRadius) {
  const ReferenceResult result = compute(system, frame);
  const auto judgeForces = [&](const std::vector<Vec3d>& force) {
    return judge(system, frame, result, std::array{Forces{force}});
  };
  const Verdict exact = judgeForces(result.forces.force);
  EXPECT_TRUE(exact.passed) << exact.reason;
  EXPECT_GT(judgeForces(scaleForces(result.forces.force, 1.001))[Quantity::Force].failedAtomCount, 0);
  System truncated = system;
  truncated.interactions.coulombCutoff = truncated.interactions.vdwCutoff = truncationRadius;
  EXPECT_GT(judgeForces(compute(truncated, frame).forces.force)[Quantity::Force].failedAtomCount, 0);
}

TEST(Tolerance, DetectsSmallErrorsAtAnyPositionInAnyBox) {
  const LoadedSystem droplet = loadSystem(getGoldenFilePath("tight-box"));
  for (const double edge : {10.0, 100.0, 999.9, 1000.0, 8192.0, 9999.9, 10'000.0}) {
    for (const double fraction : {0.0, 0.3, 0.5, 0.7, 1.0}) {
      SCOPED_TRACE(fmt::format("edge {}, fraction {}", edge, fraction));
      const double offset = fraction * edge - 1;
      expectSensitiveCheck(droplet.system, moveToCubicBox(droplet.frame(0), edge, {offset, offset, offset}),
                           0.9);
    }
  }
}

TEST(Tolerance, DetectsSmallErrorsInADropletSurroundedByVapour) {
  const LoadedSystem droplet = loadSystem(getGoldenFilePath("tight-box"));
  System system = droplet.system;
  Frame frame = moveToCubicBox(droplet.frame(0), 1000, {499, 499, 499});
  Random random(1);
  while (system.atomCount() < 10'000) {
    system.charges.push_back(system.charges[0]);
    system.species.push_back(system.species[0]);
    frame.positions.push_back(convertToCartesian(
        frame.box, {random.drawUniform(0, 1), random.drawUniform(0, 1), random.drawUniform(0, 1)}));
  }
  expectSensitiveCheck(system, frame, 0.9);
}

TEST(Tolerance, DetectsSmallErrorsWithACutoffOfAThirdOfALargeBox) {
  LoadedSystem droplet = loadSystem(getGoldenFilePath("plain-cutoff"));
  droplet.system.interactions.coulombCutoff = droplet.system.interactions.vdwCutoff = 333.3;
  for (const double offset : {0.0, 499.0}) {
    expectSensitiveCheck(droplet.system, moveToCubicBox(droplet.frame(0), 999.9, {offset, offset, offset}),
                         2.5);
  }
}

TEST(Tolerance, DoesNotDependOnEmptySpaceOrNonInteractingAtoms) {
  const LoadedSystem droplet = loadSystem(getGoldenFilePath("tight-box"));
  const ReferenceResult expected =
      compute(droplet.system, moveToCubicBox(droplet.frame(0), 16, {-1, -1, -1}));
  System system = droplet.system;
  Frame frame = moveToCubicBox(droplet.frame(0), 10'000, {-1, -1, -1});
  for (int count = 0; count < 50; ++count) addNonInteractingAtom(0, system, frame);
  const ReferenceResult result = compute(system, frame);
  for (std::size_t atom = 0; atom < droplet.system.atomCount(); ++atom) {
    expectRelativelyNear(result.forceTolerance[atom].rounding, expected.forceTolerance[atom].rounding, 1e-4);
  }
  expectRelativelyNear(result.coulombTolerance.rounding, expected.coulombTolerance.rounding, 1e-4);
  expectRelativelyNear(result.virialTolerance.rounding, expected.virialTolerance.rounding, 1e-4);
}

TEST(Tolerance, IncludesTheRoundingOfAShiftOnlyWhereItIsInexact) {
  const auto computeRounding = [](double edge) {
    const auto face = static_cast<float>(std::round(edge / 2));
    const Frame frame{makeCubicBox(edge), {{face - 0.5F + 0x1p-15F, 0, 0}, {face + 0.375F, 0, 0}}};
    return compute(makeIonSystem(2), frame).forceTolerance[0].rounding;
  };
  expectRelativelyNear(computeRounding(1000), computeRounding(600), 1e-6);
  EXPECT_GT(computeRounding(999.9), 5 * computeRounding(1000));  // the edge has no exact float value
  EXPECT_GT(computeRounding(1024), 5 * computeRounding(1000));   // the shifted coordinate loses a bit
}

}  // namespace
}  // namespace pairbench::reference
