// Sums over pairs, of the results and of the inputs to their tolerances. The symbols are those of
// docs/physics.md: g is a pair's radial force, t its magnitude before cancellation, k the force gradient, and
// delta the rounding error of its distance.
#pragma once

#include <array>

#include "reference/geometry.h"
#include "reference/potential.h"

namespace pairbench::reference {

/// Over the pairs of one atom.
struct AtomSums {
  Vec3d force{};
  double squaredMagnitudes = 0;        // of t
  double squaredCoordinateErrors = 0;  // of delta k
  double pairCount = 0;

  void add(const AtomSums& other) {
    force = addScaled(force, 1, other.force);
    squaredMagnitudes += other.squaredMagnitudes;
    squaredCoordinateErrors += other.squaredCoordinateErrors;
    pairCount += other.pairCount;
  }
};

/// Over all pairs, for the Coulomb or the Lennard-Jones term.
struct EnergySums {
  double energy = 0;
  double magnitudes = 0;  // of PairTerm::energyMagnitude
  double squaredMagnitudes = 0;
  double squaredCoordinateErrors = 0;  // of delta g
  double virialMagnitudes = 0;         // of r t

  [[gnu::always_inline]] void add(const PairTerm& term, double r, double distanceError) {
    const double coordinateError = term.forceOverR * r * distanceError;
    energy += term.energy;
    magnitudes += term.energyMagnitude;
    squaredMagnitudes += term.energyMagnitude * term.energyMagnitude;
    squaredCoordinateErrors += coordinateError * coordinateError;
    virialMagnitudes += term.forceMagnitude * r;
  }
  void add(const EnergySums& other) {
    energy += other.energy;
    magnitudes += other.magnitudes;
    squaredMagnitudes += other.squaredMagnitudes;
    squaredCoordinateErrors += other.squaredCoordinateErrors;
    virialMagnitudes += other.virialMagnitudes;
  }
};

/// Over all pairs.
struct VirialSums {
  std::array<double, 6> moments{};     // of r (x) F: xx, xy, xz, yy, yz, zz
  double squaredMagnitudes = 0;        // of r t
  double squaredCoordinateErrors = 0;  // of r delta k

  void add(const VirialSums& other) {
    for (std::size_t index = 0; index < moments.size(); ++index) moments[index] += other.moments[index];
    squaredMagnitudes += other.squaredMagnitudes;
    squaredCoordinateErrors += other.squaredCoordinateErrors;
  }
};

/// Adds the pair with the separation (dx, dy, dz) to `virial`, and returns its contribution to the i-atom.
/// `term` is the sum of the Coulomb and Lennard-Jones terms.
[[gnu::always_inline]] inline AtomSums accumulatePair(const Vec3d& separation, double r, const PairTerm& term,
                                                      double distanceError, VirialSums& virial) {
  const auto [dx, dy, dz] = separation;
  const double fx = term.forceOverR * dx;
  const double fy = term.forceOverR * dy;
  const double fz = term.forceOverR * dz;
  const double squaredMagnitude = term.forceMagnitude * term.forceMagnitude;
  const double squaredError =
      std::max(term.slope * term.slope, term.forceOverR * term.forceOverR) * (distanceError * distanceError);
  virial.add({{dx * fx, dx * fy, dx * fz, dy * fy, dy * fz, dz * fz},
              squaredMagnitude * (r * r),
              squaredError * (r * r)});
  return {{fx, fy, fz}, squaredMagnitude, squaredError};
}

/// Over all pairs.
struct PairTotals {
  EnergySums coulomb, vdw;
  VirialSums virial;
  // Of the discontinuities of pairs that rounding may put on either side of a cut-off, or in another image.
  double coulombAllowance = 0, vdwAllowance = 0, forceAllowance = 0, virialAllowance = 0;
  bool hasWrappingError = false;  // CoordinateRounding::isWrappingError() holds for some pair

  void add(const PairTotals& other) {
    coulomb.add(other.coulomb);
    vdw.add(other.vdw);
    virial.add(other.virial);
    coulombAllowance += other.coulombAllowance;
    vdwAllowance += other.vdwAllowance;
    forceAllowance += other.forceAllowance;
    virialAllowance += other.virialAllowance;
    hasWrappingError = hasWrappingError || other.hasWrappingError;
  }
};

}  // namespace pairbench::reference
