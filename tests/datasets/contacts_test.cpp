#include "datasets/model/contacts.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "engine/model/box_geometry.h"
#include "engine/model/validate.h"
#include "tests/datasets/fixtures.h"

namespace pairbench::test {
namespace {

/// Type 0 has no Lennard-Jones terms, type 1 interacts only with type 2, and type 2 also with itself.
System makeThreeTypeSystem() {
  return {.interactions = {
              .typeCount = 3, .c6 = {0, 0, 0, 0, 0, 1, 0, 1, 0}, .c12 = {0, 0, 0, 0, 0, 0, 0, 0, 1}}};
}

double computeClosestByBruteForce(const System& system, const Frame& frame) {
  const auto atomCount = static_cast<std::int32_t>(system.atomCount());
  const bool hasCoulomb = system.interactions.coulomb != CoulombKind::None;
  double minDistance = INFINITY;
  for (std::int32_t i = 0; i < atomCount; ++i) {
    for (std::int32_t j = i + 1; j < atomCount; ++j) {
      const bool interacts = system.species[i] + system.species[j] >= 3 ||
                             (hasCoulomb && system.charges[i] * system.charges[j] != 0);
      if (!interacts || std::ranges::count(system.exclusions, AtomPair{j, i}) > 0) continue;
      for (int k = 0; k < 7 * 7 * 7; ++k) {
        const auto [x, y, z] = computeSeparation(frame.box, frame.positions[i], frame.positions[j],
                                                 {k / 49 - 3, k / 7 % 7 - 3, k % 7 - 3});
        minDistance = std::min(minDistance, std::hypot(x, y, z));
      }
    }
  }
  return minDistance;
}

TEST(ClosestContact, EqualsBruteForceInSkewedBoxes) {
  for (int seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    const auto drawUniform = [&](float low, float high) {
      return std::uniform_real_distribution(low, high)(random);
    };
    Frame frame{reduceBox({{{drawUniform(3, 4), 0, 0},
                            {drawUniform(-9, 9), drawUniform(3, 4), 0},
                            {drawUniform(-9, 9), drawUniform(-9, 9), drawUniform(3, 4)}}})};
    validate(frame.box, 0);
    System system = makeThreeTypeSystem();
    if (seed % 3 == 0) system.interactions.coulomb = CoulombKind::None;
    for (int atom = 0; atom < seed % 25; ++atom) {
      frame.positions.push_back({drawUniform(-1, 4), drawUniform(-1, 4), drawUniform(-1, 4)});
      system.charges.push_back(static_cast<double>(random() % 2));
      system.species.push_back(static_cast<std::int32_t>(random() % 3));
      for (int other = 0; other <= atom; ++other) {
        if (random() % 2 == 0) system.exclusions.push_back({atom, other});
      }
    }
    const double distance =
        findClosestContact(system, frame).value_or(Contact{.distance = INFINITY}).distance;
    EXPECT_FLOAT_EQ(distance, computeClosestByBruteForce(system, frame)) << "seed " << seed;
  }
}

// A quadratic search would test 1e11 pairs here.
TEST(ClosestContact, IgnoresCoincidentAtomsThatDoNotInteract) {
  constexpr std::size_t kAtomCount = 100'000;
  System system = makeThreeTypeSystem();
  system.charges.assign(kAtomCount, 0);
  system.species.assign(kAtomCount, 1);
  Frame frame{{{{9, 0, 0}, {0, 9, 0}, {0, 0, 9}}}, std::vector<Vec3f>(kAtomCount)};
  EXPECT_FALSE(findClosestContact(system, frame));

  system.species[7] = 2;
  frame.positions[7] = {2, 0, 0};
  frame.positions[9] = {0.5, 0, 0};
  const Contact contact = findClosestContact(system, frame).value();
  EXPECT_EQ(contact.atoms, (AtomPair{7, 9}));
  EXPECT_EQ(contact.distance, 1.5);
}

}  // namespace
}  // namespace pairbench::test
