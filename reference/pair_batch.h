// The inner loops: one i-atom against a batch of j-atoms, in passes that vectorise.
#pragma once

#include <array>
#include <cstdint>

#include "reference/cell_list.h"
#include "reference/pair_sums.h"

namespace pairbench::reference {

/// The squared distances (nm^2) at which a pair takes the scalar path: near zero, and around each cut-off.
struct BoundaryDistances {
  double coincidenceLimit = 0;
  std::array<double, 2> lower{}, upper{};

  [[gnu::always_inline]] [[nodiscard]] bool contains(double r2) const {
    // Branches would prevent vectorisation.
    return (r2 <= coincidenceLimit) | ((r2 >= lower[0]) & (r2 <= upper[0])) |
           ((r2 >= lower[1]) & (r2 <= upper[1]));
  }
};

struct PairBatch {
  static constexpr int kLaneCount = 8;
  /// At this capacity all columns fit in a level-1 cache, and do not map to the same cache sets.
  static constexpr int kCapacity = 31 * kLaneCount;
  using Column = std::array<double, kCapacity>;

  // The j-atoms, padded to whole vectors with atoms that are out of range.
  alignas(64) Column x, y, z, charge;
  // The j-atoms' running sums, as in AtomSums.
  Column fx, fy, fz, squaredMagnitudes, squaredCoordinateErrors, pairCount;
  // The pairs with the current i-atom. `r` holds squared distances until setCoulombTerms().
  Column r, rInv, distanceError, forceOverR, slope, forceMagnitude, c6, c12, meshC6;
  int vectorCount = 0;

  /// Returns the number of distances that `boundaries` contains.
  int computeSquaredDistances(const Vec3d& position, const BoundaryDistances& boundaries);
  /// `q` is the i-atom's charge times CoulombPotential::factor.
  void setCoulombTerms(const CoulombPotential& coulomb, double q, EnergySums& sums);
  void addVdwTerms(const VdwPotential& vdw, EnergySums& sums);
  /// Adds the pairs to the j-atoms' sums and to `virial`, and returns the i-atom's sums.
  AtomSums accumulatePairs(const Vec3d& position, double range, VirialSums& virial);
};

/// Fills `entries` with the entries of `neighbourhood`, from `first` on, that are within `radius` of
/// `bounds`.
void selectWithinRadius(const Neighbourhood& neighbourhood, int first, const BoundingBox& bounds,
                        double radius, std::vector<std::int32_t>& entries);

}  // namespace pairbench::reference
