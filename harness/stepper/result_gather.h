// Combines the results of all domains and ranks.
#pragma once

#include "engine/domain/domain_set.h"
#include "harness/common/ranks.h"

namespace pairbench {

/// Returns the latest step's output in the system's atom order on rank 0, and nothing on the other ranks,
/// which must also make the call. `ranks` is null for a single process.
Forces gatherForces(DomainSet& domains, std::size_t atomCount, Output output, const Ranks* ranks);

}  // namespace pairbench
