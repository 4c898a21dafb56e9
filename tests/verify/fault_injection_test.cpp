// Each fault is injected into a device's real output, and must be detected at the default tolerances.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "harness/verify/frame_verifier.h"
#include "reference/geometry.h"
#include "tests/cases/direct_sum.h"
#include "tests/cases/examples.h"
#include "tests/support/support.h"
#include "tests/verify/device_check.h"

namespace pairbench::test {
namespace {

using reference::addScaled;
using reference::Quantity;
using reference::Verdict;

class InjectedFault : public testing::TestWithParam<std::size_t> {
 protected:
  void SetUp() override {
    results = computeOnDevice(system);
    ASSERT_TRUE(judgeResults().passed) << judgeResults().reason;
  }

  [[nodiscard]] std::vector<Forces> computeOnDevice(const System& deviceSystem) const {
    const Motion motion({frame});
    return collectStepOutputs(*makeDeviceStepper(getTestDevices()[GetParam()], deviceSystem, motion), 0)
        .results;
  }

  [[nodiscard]] Verdict judgeResults() const {
    return reference::judge(system, frame, referenceResult, results);
  }

  [[nodiscard]] DirectPair computePairWith(int partner) const {
    return computeDirectPair(system, frame, kAtom, partner, false);
  }

  /// Returns the atom of another molecule whose distance from kAtom is closest to `distance`.
  [[nodiscard]] int findPartnerAt(double distance) const {
    std::vector<double> deviations(system.atomCount(), 1e9);
    for (int atom = 0; atom < std::ssize(deviations); ++atom) {
      if (atom / 3 != kAtom / 3) deviations[atom] = std::abs(computePairWith(atom).distance - distance);
    }
    return static_cast<int>(std::ranges::min_element(deviations) - deviations.begin());
  }

  void addToPair(int i, int j, const Vec3d& force, int count) {
    for (Forces& result : results) {
      for (const auto& [atom, sign] : {std::pair(i, 1), std::pair(j, -1)}) {
        if (!result.force.empty()) result.force[atom] = addScaled(result.force[atom], sign, force);
        if (!result.pairCounts.empty()) result.pairCounts[atom] += count;
      }
    }
  }

  void expectDiagnosis(int i, int j, const std::string& cause) const {
    const Verdict verdict = judgeResults();
    ASSERT_FALSE(verdict.passed);
    const reference::AtomError& worst = verdict.worstAtoms.at(0);
    ASSERT_TRUE(worst.diagnosis) << verdict.reason;
    EXPECT_EQ(std::minmax(worst.atom, worst.diagnosis->partner), std::minmax(i, j)) << verdict.reason;
    EXPECT_EQ(worst.diagnosis->cause, cause);
    EXPECT_FALSE(verdict.worstAtoms.at(2).failed);
  }

  static constexpr int kAtom = 1500;  // an oxygen, followed by its hydrogens
  const LoadedSystem loaded = loadSystem("water");
  const System& system = loaded.system;
  const Frame frame = loaded.frame(0);
  const reference::ReferenceResult referenceResult = reference::compute(system, frame);
  std::vector<Forces> results;
};

TEST_P(InjectedFault, PairDroppedNearTheCutoff) {
  const int partner = findPartnerAt(0.99);
  ASSERT_NEAR(computePairWith(partner).distance, 0.99, 0.002);
  addToPair(kAtom, partner, addScaled({}, -1, computePairWith(partner).force), -1);
  expectDiagnosis(kAtom, partner, "missing");
}

TEST_P(InjectedFault, PairCountedTwiceNearTheCutoff) {
  const int partner = findPartnerAt(0.99);
  addToPair(kAtom, partner, computePairWith(partner).force, 1);
  expectDiagnosis(kAtom, partner, "counted twice");
}

TEST_P(InjectedFault, PairCountedTwiceInTheForcesAlone) {
  const int partner = findPartnerAt(0.6);
  addToPair(kAtom, partner, computePairWith(partner).force, 0);
  expectDiagnosis(kAtom, partner, "counted twice");
}

TEST_P(InjectedFault, PairBeyondTheCutoff) {
  const int partner = findPartnerAt(1.05);
  addToPair(kAtom, partner, {}, 1);
  expectDiagnosis(kAtom, partner, "counted beyond the cut-off");
}

TEST_P(InjectedFault, ExclusionIgnoredWithinAWater) {
  System corrupted = system;
  ASSERT_GT(std::erase_if(corrupted.exclusions,
                          [](const AtomPair& pair) { return std::min(pair[0], pair[1]) == kAtom + 1; }),
            0U);
  results = computeOnDevice(corrupted);
  expectDiagnosis(kAtom + 1, kAtom + 2, "not excluded as it should be");
}

TEST_P(InjectedFault, PairWronglyExcluded) {
  System corrupted = system;
  const int partner = findPartnerAt(0.9);
  corrupted.exclusions.push_back({kAtom, partner});
  results = computeOnDevice(corrupted);
  expectDiagnosis(kAtom, partner, "wrongly excluded");
}

TEST_P(InjectedFault, WrongPeriodicImage) {
  // The image on the other side of the atom, as from a shift of the wrong sign in a box twice the distance.
  const int partner = findPartnerAt(0.5);
  const Vec3d correctForce = computePairWith(partner).force;
  addToPair(kAtom, partner, addScaled({}, -2, correctForce), 0);
  expectDiagnosis(kAtom, partner, "given a wrong force");
  // An image one box vector away, which is out of range.
  addToPair(kAtom, partner, correctForce, -1);
  expectDiagnosis(kAtom, partner, "missing");
}

TEST_P(InjectedFault, LennardJonesEntryWrongByOnePercent) {
  for (const auto table : {&Interactions::c6, &Interactions::c12}) {
    System corrupted = system;
    (corrupted.interactions.*table)[system.species[kAtom] * (system.interactions.typeCount + 1)] *= 1.01;
    results = computeOnDevice(corrupted);
    const Verdict verdict = judgeResults();
    EXPECT_FALSE(verdict.passed);
    EXPECT_GT(verdict[Quantity::Force].failedAtomCount, 900);  // of the 1,000 oxygens
    EXPECT_EQ(verdict[Quantity::VdwEnergy].outcome, reference::Outcome::Failed);
    EXPECT_EQ(verdict[Quantity::CoulombEnergy].outcome, reference::Outcome::Passed);
  }
}

TEST_P(InjectedFault, MedianForceWrongByOnePerMille) {
  std::vector<int> order(system.atomCount());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int atom) { return reference::norm(referenceResult.forces.force[atom]); });
  const int median = order[order.size() / 2];
  for (double& component : results.front().force[median]) component *= 1.001;
  EXPECT_FALSE(judgeResults().passed);
  EXPECT_EQ(judgeResults().worstAtoms.at(0).atom, median);

  for (Vec3d& force : results.front().force) force = addScaled(force, 0.001, force);
  EXPECT_GT(judgeResults()[Quantity::Force].failedAtomCount, 0.99 * system.atomCount());
}

TEST_P(InjectedFault, NanForce) {
  results.front().force[kAtom][2] = NAN;
  EXPECT_FALSE(judgeResults().passed);
  EXPECT_NE(judgeResults().reason.find("atom 1500 "), std::string::npos) << judgeResults().reason;
}

TEST_P(InjectedFault, StaleHaloForces) {
  // One atom receives the previous step's halo force from a neighbouring domain.
  const Frame previous = loaded.frame(1);
  Vec3d stale{};
  for (int atom = 0; atom < std::ssize(frame.positions); ++atom) {
    const DirectPair current = computePairWith(atom);
    if (atom / 3 == kAtom / 3 || current.separation[0] < 0.5) continue;
    stale = addScaled(addScaled(stale, -1, current.force), 1,
                      computeDirectPair(system, previous, kAtom, atom, false).force);
  }
  results.front().force[kAtom] = addScaled(results.front().force[kAtom], 1, stale);
  EXPECT_FALSE(judgeResults().passed);
  EXPECT_EQ(judgeResults().worstAtoms.at(0).atom, kAtom);
}

INSTANTIATE_TEST_SUITE_P(EachDevice, InjectedFault, testing::Range<std::size_t>(0, getDeviceIds().size()));

}  // namespace
}  // namespace pairbench::test
