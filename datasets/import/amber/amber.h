// Readers of AMBER's files.
#pragma once

#include <optional>
#include <string>

#include "datasets/import/common/coordinates.h"
#include "datasets/import/common/source_file.h"
#include "datasets/import/common/summary.h"
#include "datasets/import/common/topology.h"

namespace pairbench::importing {

/// Leaves the cut-offs and the interaction kinds at their defaults, because a prmtop file has none.
Topology readPrmtop(const SourceFile& source, Summary& summary);

/// Reads a text inpcrd or rst7 file.
Coordinates readAmberRestart(const SourceFile& source, const FrameRequest& request);

/// Reads a restart or a trajectory, in the classic or the NetCDF-4 container.
Coordinates readAmberNetcdf(const SourceFile& source, const FrameRequest& request);
/// Returns the global attribute `Conventions`, or an empty string if `source` is not readable as NetCDF.
std::string readNetcdfConventions(const SourceFile& source);

}  // namespace pairbench::importing
