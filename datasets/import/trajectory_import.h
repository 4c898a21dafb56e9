#pragma once

#include "datasets/import/common/summary.h"
#include "datasets/import/common/topology.h"
#include "datasets/import/input_files.h"

namespace pairbench::importing {

/// Returns the frames of the trajectory, or else of the coordinate file, or else of the topology. They are
/// validated against the topology's cut-offs. A topology without labels gets those of a .gro file.
Trajectory importTrajectory(const InputFiles& files, std::size_t maxFrames, Topology& topology,
                            Summary& summary);

}  // namespace pairbench::importing
