#pragma once

#include <optional>
#include <vector>

#include "engine/model/system.h"

namespace pairbench {

/// Returns each excluded pair once, as (i, j) with i < j, sorted. `system` must be valid.
std::vector<AtomPair> getUniqueExclusions(const System& system);

struct Contact {
  AtomPair atoms{};
  double distance = 0;  // nm
};

/// Returns the closest pair that interacts: one that is not excluded and has a non-zero charge product, c6 or
/// c12. Charges count only if the system has a Coulomb interaction.
std::optional<Contact> findClosestContact(const System& system, const Frame& frame);

}  // namespace pairbench
