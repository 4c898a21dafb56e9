#pragma once

#include <cstdint>
#include <vector>

#include "engine/model/system.h"

namespace pairbench {

/// The atoms of one domain: its home atoms, then its halo. The engine computes every home-home and
/// home-halo pair, at all periodic images, and no halo-halo pair.
struct AtomSet {
  std::size_t homeCount = 0;
  std::vector<double> charges;
  std::vector<std::int32_t> species;
  /// CSR form: atom i excludes excluded[exclusionStart[i]] up to excluded[exclusionStart[i + 1]]. Each pair
  /// is listed under both of its atoms, and no atom under itself.
  std::vector<std::uint32_t> exclusionStart{0};
  std::vector<std::int32_t> excluded;
  /// The home atoms that are in another domain's halo, each once.
  std::vector<std::int32_t> shared;
  std::vector<OneFourPair> oneFourPairs;  // used with Terms::oneFour

  [[nodiscard]] std::size_t size() const { return charges.size(); }
};

/// Returns a whole system as one domain. Throws InputError if the system is not valid.
AtomSet allAtoms(const System& system);

/// Throws InputError if `atoms` breaks a rule stated above, or has a species outside [0, typeCount).
void validate(const AtomSet& atoms, int typeCount);

}  // namespace pairbench
