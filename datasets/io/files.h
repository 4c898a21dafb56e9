// Reads and writes HDF5 files. An invalid file throws InputError, naming the file and the cause.
// These functions are not thread-safe.
#pragma once

#include <filesystem>
#include <string_view>

#include "datasets/model/dataset.h"

namespace pairbench {

enum class Hdf5FileKind {
  NotHdf5,  // also a missing file, or one that is not regular
  System,   // has /parameters/nonbonded
  Forces,   // has /reference and no /particles
  Other,    // any other file with the HDF5 signature, including a damaged one
};

/// Reads no datasets, and does not throw for an invalid file.
Hdf5FileKind identifyHdf5File(const std::filesystem::path& path);

/// Validates everything except the box size against the cut-off, which loadSystem() checks after tiling.
Dataset readSystemFile(const std::filesystem::path& path);
/// The same for an in-memory file image. `name` is for messages.
Dataset readSystemImage(std::string_view bytes, std::string_view name);
/// Reads the `/reference` group of a forces file or a system file. Non-finite forces are kept.
StoredForces readForcesFile(const std::filesystem::path& path);

struct TrajectoryPrefix {
  Trajectory trajectory;
  bool hasMoreFrames = false;
};

/// Reads the first `maxFrames` frames of any periodic H5MD file: in nm, with reduced boxes, and with the
/// atoms sorted by H5MD's `id`. The size limits apply to those frames only. `system` is the valid topology of
/// the frames, and is used to detect Angstrom values with no unit. The caller compares the atom counts.
TrajectoryPrefix readTrajectoryFile(const std::filesystem::path& path, const System& system,
                                    std::size_t maxFrames);

/// The writers replace the file atomically. writeSystemFile() validates `dataset` first.
void writeSystemFile(const std::filesystem::path& path, const Dataset& dataset);
void writeForcesFile(const std::filesystem::path& path, const StoredForces& stored);

}  // namespace pairbench
