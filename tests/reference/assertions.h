// Comparisons and small inputs that the reference's tests share.
#pragma once

#include <gtest/gtest.h>

#include "reference/geometry.h"
#include "tests/cases/examples.h"

namespace pairbench::test {

inline Frame makePairFrame(float distance) { return {makeCubicBox(4), {{0, 0, 0}, {distance, 0, 0}}}; }

inline std::vector<Vec3d> scaleForces(std::vector<Vec3d> forces, double factor) {
  for (Vec3d& force : forces) force = reference::addScaled({}, factor, force);
  return forces;
}

inline void expectRelativelyNear(double value, double expected, double relativeTolerance) {
  EXPECT_NEAR(value, expected, relativeTolerance * std::abs(expected));
}

/// Compares the worst atom relative to the RMS force, each energy, and the worst element of the virial
/// relative to the largest.
inline void expectAgreement(const Forces& forces, const Forces& expected, double relativeTolerance) {
  ASSERT_EQ(forces.force.size(), expected.force.size());
  double maxError = 0;
  double meanSquare = 0;
  for (std::size_t atom = 0; atom < forces.force.size(); ++atom) {
    const double error = reference::norm(reference::subtract(forces.force[atom], expected.force[atom]));
    ASSERT_TRUE(std::isfinite(error)) << "atom " << atom;
    maxError = std::max(maxError, error);
    meanSquare +=
        reference::dot(expected.force[atom], expected.force[atom]) / static_cast<double>(forces.force.size());
  }
  EXPECT_LE(maxError, relativeTolerance * std::sqrt(meanSquare));
  expectRelativelyNear(*forces.energyCoulomb, *expected.energyCoulomb, relativeTolerance);
  expectRelativelyNear(*forces.energyVdw, *expected.energyVdw, relativeTolerance);
  double maxElement = 0;
  for (int k = 0; k < 9; ++k) maxElement = std::max(maxElement, std::abs((*expected.virial)[k / 3][k % 3]));
  for (int k = 0; k < 9; ++k) {
    EXPECT_NEAR((*forces.virial)[k / 3][k % 3], (*expected.virial)[k / 3][k % 3],
                relativeTolerance * maxElement);
  }
}

}  // namespace pairbench::test
