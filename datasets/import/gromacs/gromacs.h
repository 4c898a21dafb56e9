// Readers of GROMACS's topologies and coordinates.
#pragma once

#include <string_view>

#include "datasets/import/common/coordinates.h"
#include "datasets/import/common/summary.h"
#include "datasets/import/gromacs/molecular_system.h"
#include "datasets/import/gromacs/preprocessor.h"

namespace pairbench::importing {

/// Sets only the tables of MolecularSystem::topology's interactions: see applySettings() for the rest.
MolecularSystem readTop(const SourceFile& source, const PreprocessorOptions& options, Summary& summary);

/// Reads the output of `gmx dump -s` in long format, settings included. `runInput` is the contents of the
/// .tpr file, which has the charges at full precision, or is empty.
MolecularSystem readDump(const SourceFile& source, std::string_view runInput, Summary& summary);

Coordinates readGro(const SourceFile& source, const FrameRequest& request);

}  // namespace pairbench::importing
