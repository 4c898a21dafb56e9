// Builds a ReferenceResult as a sum of terms.
#pragma once

#include <span>

#include "reference/pair_sums.h"
#include "reference/reference.h"

namespace pairbench::reference {

// Relative errors of a single-precision code. docs/physics.md derives them.
inline constexpr double kIndependentRounding = 3e-6;  // differs from pair to pair
inline constexpr double kSystematicRounding = 1e-6;   // is the same for every pair, as that of a constant

/// Returns the factor on a sum in quadrature over `atomCount` atoms that covers the tenth of each atom's
/// error that may be the same on every atom, as in a crystal.
inline double computeCorrelationFactor(std::int64_t atomCount) {
  return 1 + 0.1 * std::sqrt(static_cast<double>(atomCount));
}

struct SelfEnergies {
  double coulomb = 0, vdw = 0;
};

/// Returns a result with no term and no pair counts. Throws InputError if the system or the frame is invalid.
ReferenceResult validateAndMakeZeroResult(const System& system, const Frame& frame);

/// Adds the forces, energies and virial of a sum over pairs to `result`, with their tolerances. `atomSums` is
/// in the system's atom order. The allowances of single atoms are the caller's to add.
void addPairSums(std::span<const AtomSums> atomSums, const PairTotals& totals,
                 const SelfEnergies& selfEnergies, ReferenceResult& result);

}  // namespace pairbench::reference
