// Each fault is injected into a device's real reciprocal term, and must be detected at the default
// tolerances.
#include <gtest/gtest.h>

#include <numbers>

#include "harness/verify/frame_verifier.h"
#include "reference/b_spline.h"
#include "reference/geometry.h"
#include "tests/cases/examples.h"
#include "tests/support/support.h"
#include "tests/verify/device_check.h"

namespace pairbench::test {
namespace {

using reference::addScaled;
using reference::Outcome;
using reference::Quantity;

class InjectedPmeFault : public testing::TestWithParam<std::size_t> {
 protected:
  void SetUp() override {
    system.charges[kAtom] += 1;  // a net charge
    selectTerms(kReciprocalOnly, frame.box, system);
    result = computeOnDevice(system, frame);
    ASSERT_TRUE(judgeResult().passed) << judgeResult().reason;
  }

  static Forces computeOnDevice(const System& deviceSystem, const Frame& deviceFrame) {
    const Motion motion({deviceFrame});
    return makeDeviceStepper(getTestDevices()[GetParam()], deviceSystem, motion)
        ->compute(0, Output::ForcesAndEnergies);
  }

  /// Returns the device's forces on the atoms of `frame`, gathered from the grid of the atoms in `source`.
  [[nodiscard]] std::vector<Vec3d> gatherFromGrid(Frame source) const {
    constexpr double kProbeScale = 0x1p-24;  // probe charges this small do not change the grid
    System probed = system;
    for (std::size_t atom = 0; atom < system.atomCount(); ++atom) {
      probed.charges.push_back(kProbeScale * system.charges[atom]);
      probed.species.push_back(system.species[atom]);
      source.positions.push_back(frame.positions[atom]);
    }
    std::vector<Vec3d> forces = computeOnDevice(probed, source).force;
    forces.erase(forces.begin(), forces.begin() + std::ssize(system.charges));
    for (Vec3d& force : forces) force = addScaled({}, 1 / kProbeScale, force);
    return forces;
  }

  [[nodiscard]] reference::Verdict judgeResult() const { return reference::judge(system, frame, result); }

  static constexpr int kAtom = 1501;  // a hydrogen
  const LoadedSystem loaded = loadSystem("water");
  System system = loaded.system;
  const Frame frame = loaded.frame(0);
  Forces result;
};

TEST_P(InjectedPmeFault, WrongPotentialAtOneGridPoint) {
  constexpr double kPotentialError = 0.1;  // kJ/mol/e
  const PmeGrid& grid = system.interactions.pmeGrids.coulomb;
  const Matrix3d reciprocalVectors = reference::computeReciprocalVectors(frame.box);
  for (std::size_t atom = 0; atom < system.atomCount(); ++atom) {
    // The atom's spline factors at the grid point (10, 10, 10), and their derivatives in 1/nm.
    Vec3d values{};
    Vec3d derivatives{};
    for (int axis = 0; axis < 3; ++axis) {
      const double fraction =
          reference::computeFractionalCoordinate(reciprocalVectors[axis], frame.positions[atom]);
      const reference::Stencil stencil(fraction * grid.size[axis], grid.size[axis], grid.order);
      for (int j = 0; j < grid.order; ++j) {
        if (stencil.indices[j] != 10) continue;
        values[axis] = stencil.values[j];
        derivatives[axis] = stencil.derivatives[j] * grid.size[axis] / frame.box[axis][axis];
      }
    }
    for (int axis = 0; axis < 3; ++axis) {
      result.force[atom][axis] -= system.charges[atom] * kPotentialError * derivatives[axis] *
                                  values[(axis + 1) % 3] * values[(axis + 2) % 3];
    }
  }
  EXPECT_EQ(judgeResult()[Quantity::Force].outcome, Outcome::Failed);
}

TEST_P(InjectedPmeFault, OneAtomSpreadToTheWrongGridPoints) {
  Frame source = frame;
  source.positions[kAtom + 1][0] +=
      static_cast<float>(frame.box[0][0] / system.interactions.pmeGrids.coulomb.size[0]);
  result.force = gatherFromGrid(source);
  EXPECT_GT(judgeResult()[Quantity::Force].failedAtomCount, 100);
}

TEST_P(InjectedPmeFault, StaleGrid) {
  result.force = gatherFromGrid(frame);
  ASSERT_TRUE(judgeResult().passed) << judgeResult().reason;
  result.force = gatherFromGrid(loaded.frame(1));  // 2 fs away
  EXPECT_GT(judgeResult()[Quantity::Force].failedAtomCount, 0.99 * system.atomCount());
}

TEST_P(InjectedPmeFault, MissingNetChargeTerm) {
  const double energy =
      -std::numbers::pi * kCoulombConstant /
      (2 * reference::computeCellVolume(frame.box) * reference::square(system.interactions.ewaldBeta));
  *result.energyCoulomb -= energy;
  for (int axis = 0; axis < 3; ++axis) (*result.virial)[axis][axis] += energy / 2;
  const reference::Verdict verdict = judgeResult();
  EXPECT_EQ(verdict[Quantity::Force].outcome, Outcome::Passed);
  EXPECT_EQ(verdict[Quantity::CoulombEnergy].outcome, Outcome::Failed);
  EXPECT_EQ(verdict[Quantity::Virial].outcome, Outcome::Failed);
}

INSTANTIATE_TEST_SUITE_P(EachDevice, InjectedPmeFault, testing::Range<std::size_t>(0, getDeviceIds().size()));

}  // namespace
}  // namespace pairbench::test
