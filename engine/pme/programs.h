// The source text of the PME programs.
#pragma once

#include <string>

#include "engine/pme/launch_plan.h"

namespace pairbench::pme {

/// Has the kernels binAtoms, scanTileCounts, clearGrid, spreadAtoms and gatherForces.
std::string generateTileSource(const TilePlan& plan);
/// Has the kernels of kernels/rows.h and kernels/columns.h.
std::string generateFftSource(const FftPlan& plan);

}  // namespace pairbench::pme
