// The short-range term: all pairs within the cut-offs, and the self energies.
#pragma once

#include "reference/coordinate_rounding.h"
#include "reference/reference.h"

namespace pairbench::reference {

/// Adds the term and the pair counts to `result`, or sets `result.coincident`.
void addShortRangePairs(const System& system, const Frame& frame, const CoordinateRounding& rounding,
                        Threads threads, ReferenceResult& result);

}  // namespace pairbench::reference
