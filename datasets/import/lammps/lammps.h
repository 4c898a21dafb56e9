// Reads a LAMMPS input script with its data file. docs/importing.md has the rules.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "datasets/import/common/source_file.h"
#include "datasets/import/common/summary.h"
#include "datasets/import/common/topology.h"

namespace pairbench::importing {

struct LammpsOptions {
  std::vector<std::string> variables;  // NAME=VALUE, as LAMMPS's -var
  std::optional<SourceFile> dataFile;  // replaces the file that read_data names
  /// Opens the file of an include or read_data command. Throws InputError if there is none.
  std::function<SourceFile(std::string_view name)> openFile;
};

/// Returns the system as it is at the script's first run, with its atoms in the order of their IDs.
Topology readLammpsInput(const SourceFile& script, const LammpsOptions& options, Summary& summary);

}  // namespace pairbench::importing
