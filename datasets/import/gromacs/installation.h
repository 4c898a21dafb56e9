// Uses the user's GROMACS installation. `gmx` is a path, or a name to find on PATH.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "datasets/import/common/source_file.h"

namespace pairbench::importing {

/// Runs `gmx dump -s` and returns its output up to the velocities.
SourceFile dumpRunInput(const std::string& gmx, const std::filesystem::path& runInput);

/// Returns the directories that GROMACS searches for force fields: GMXLIB, then those of its installation.
std::vector<std::filesystem::path> findLibraryDirectories(const std::string& gmx);

}  // namespace pairbench::importing
