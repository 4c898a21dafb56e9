// Double-precision forces on the CPU, with bounds on the rounding error of a single-precision code.
// docs/physics.md has the formulas and derives the tolerances.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/model/system.h"

namespace pairbench::reference {

struct Tolerance {
  double rounding = 0;
  /// The discontinuities of pairs that rounding may put on either side of a cut-off, or in another image.
  double allowance = 0;

  /// Returns the largest error that passes. `factor` is JudgeOptions::toleranceFactor.
  [[nodiscard]] double computeLimit(double factor) const { return factor * rounding + allowance; }
  Tolerance& operator+=(const Tolerance& other) {
    rounding += other.rounding;
    allowance += other.allowance;
    return *this;
  }
};

/// An atom's pair counts at Interactions::range() minus and plus the rounding error of a distance.
struct PairCountRange {
  std::int32_t min = 0;
  std::int32_t max = 0;
};

struct ReferenceResult {
  /// The sum of Interactions::terms. Without Terms::shortRange, `pairCounts` and `pairCountRange` are empty.
  Forces forces;
  std::vector<PairCountRange> pairCountRange;
  std::vector<Tolerance> forceTolerance;  // for the norm of each atom's error
  /// For each atom, the magnitude of the terms in its force before they cancel.
  std::vector<double> forceScale;
  Tolerance coulombTolerance, vdwTolerance;
  Tolerance virialTolerance;  // for each element
  Vec3d netForce{};           // zero, except with PME, which does not conserve momentum
  Tolerance netForceTolerance;
  /// Two atoms that interact directly and coincide to within single precision. If it is set, the forces are
  /// undefined and all other members are empty.
  std::optional<AtomPair> coincident;
};

/// With several threads, the order of summation changes the last bits. One thread is reproducible.
enum class Threads { All, One };

/// Time and memory are linear in the atom, pair and grid point counts. PME orders 3 to 16 are supported.
/// `positionRounding` (nm) bounds an error of each coordinate, and widens the tolerances. Throws InputError
/// if the input is invalid.
[[nodiscard]] ReferenceResult compute(const System& system, const Frame& frame,
                                      Threads threads = Threads::All, double positionRounding = 0);

}  // namespace pairbench::reference
