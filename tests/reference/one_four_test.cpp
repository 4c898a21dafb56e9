#include <gtest/gtest.h>

#include "reference/judge.h"
#include "tests/cases/direct_sum.h"
#include "tests/cases/random_system.h"
#include "tests/reference/assertions.h"

namespace pairbench::reference {
namespace {

using namespace test;

System makeOneFourSystem() {
  System system = makeIonSystem(2);
  system.interactions.terms = kOneFourOnly;
  system.interactions.epsilonR = 2;
  system.oneFourPairs = {{{1, 0}, 0.25, 3, 5}};
  return system;
}

TEST(OneFour, IsPlainCoulombAndLennardJonesAtTheMinimumImageBeyondTheCutoff) {
  constexpr double kDistance = 1.5;
  System system = makeOneFourSystem();
  const Forces forces = compute(system, makePairFrame(4 - kDistance)).forces;
  const double coulomb = kCoulombConstant / 2 * 0.25 / kDistance;
  const double repulsion = 5 * std::pow(kDistance, -12);
  const double dispersion = 3 * std::pow(kDistance, -6);
  const double force = (coulomb + 12 * repulsion - 6 * dispersion) / kDistance;
  const Matrix3d virial{{{-force * kDistance / 2, 0, 0}}};
  expectAgreement(forces, {{{force, 0, 0}, {-force, 0, 0}}, coulomb, repulsion - dispersion, virial}, 1e-14);
  EXPECT_TRUE(forces.pairCounts.empty());

  system.interactions.coulomb = CoulombKind::None;
  EXPECT_EQ(compute(system, makePairFrame(kDistance)).forces.energyCoulomb, 0);
}

TEST(OneFour, AllowsEitherOfTwoEquidistantImages) {
  const System system = makeOneFourSystem();
  Forces forces = compute(system, makePairFrame(2)).forces;
  forces.force = scaleForces(forces.force, -1);
  EXPECT_TRUE(judge(system, makePairFrame(2), forces).passed);
  EXPECT_FALSE(judge(system, makePairFrame(2.001F),
                     Forces{scaleForces(compute(system, makePairFrame(2.001F)).forces.force, -1)})
                   .passed);
}

TEST(OneFour, ReportsCoincidenceUnlessThePairHasNoInteraction) {
  System system = makeOneFourSystem();
  EXPECT_EQ(compute(system, makePairFrame(0)).coincident, (AtomPair{0, 1}));
  system.oneFourPairs = {{{1, 0}}};
  EXPECT_EQ(compute(system, makePairFrame(0)).forces.force, std::vector<Vec3d>(2));
}

TEST(OneFour, UsesTheMinimumImageInRandomBoxes) {
  std::size_t pairCount = 0;
  for (int seed = 0; seed < 40; ++seed) {
    const RandomSystem generated = makeRandomSystem(seed, 60, kOneFourOnly);
    SCOPED_TRACE(generated.description);
    const Frame& frame = generated.frames.back();
    double expected = 0;
    for (const auto& [atoms, chargeProduct, c6, c12] : generated.system.oneFourPairs.value()) {
      const double r = computeDirectPair(generated.system, frame, atoms[0], atoms[1], true).distance;
      expected += c12 * std::pow(r, -12) - c6 * std::pow(r, -6);
      ++pairCount;
    }
    expectRelativelyNear(*compute(generated.system, frame).forces.energyVdw, expected, 1e-10);
  }
  EXPECT_GT(pairCount, 500U);
}

TEST(Terms, SumToTheTotal) {
  RandomSystem generated = makeRandomSystem(7, 200, kEveryTerm);  // Ewald electrostatics and LJ-PME
  const Frame& frame = generated.frames[0];
  const Forces total = compute(generated.system, frame).forces;
  std::vector<Vec3d> sum(total.force.size());
  for (const Terms& terms : {Terms{}, kReciprocalOnly, kOneFourOnly}) {
    generated.system.interactions.terms = terms;
    const Forces term = compute(generated.system, frame).forces;
    ASSERT_NE(term.energyCoulomb, 0);
    for (std::size_t atom = 0; atom < sum.size(); ++atom)
      sum[atom] = addScaled(sum[atom], 1, term.force[atom]);
  }
  expectAgreement({sum, total.energyCoulomb, total.energyVdw, total.virial}, total, 1e-12);
}

}  // namespace
}  // namespace pairbench::reference
