// The terms over explicit lists of pairs, which are evaluated at the minimum image with no cut-off.
#pragma once

#include "reference/coordinate_rounding.h"
#include "reference/reference.h"

namespace pairbench::reference {

/// Adds System::oneFourPairs to `result`, or sets `result.coincident`.
void addOneFourPairs(const System& system, const Frame& frame, const CoordinateRounding& rounding,
                     ReferenceResult& result);

/// Adds the Ewald corrections of the excluded pairs at or beyond each term's cut-off.
void addDistantExclusions(const System& system, const Frame& frame, const CoordinateRounding& rounding,
                          ReferenceResult& result);

}  // namespace pairbench::reference
