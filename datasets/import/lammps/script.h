// The language of LAMMPS's input scripts: comments, continuation lines, quotes, variables, if and include.
#pragma once

#include <functional>

#include "datasets/import/lammps/command.h"
#include "datasets/import/lammps/lammps.h"

namespace pairbench::importing::lammps {

/// Calls `execute` for each command before the first that runs a simulation, except for the commands of the
/// language itself and those that cannot change a nonbonded force. A fix command has its variables
/// substituted only if they all have values.
void interpretScript(const SourceFile& script, const LammpsOptions& options,
                     const std::function<void(const Command&)>& execute, Summary& summary);

}  // namespace pairbench::importing::lammps
