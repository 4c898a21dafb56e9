// Opens the inputs of an import, and assigns each its role.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "datasets/import/file_format.h"
#include "datasets/import/options.h"

namespace pairbench::importing {

struct InputFile {
  SourceFile source;
  Format format{};

  /// Such as "conf.gro (GROMACS coordinates)".
  [[nodiscard]] std::string formatLabel() const;
};

struct InputFiles {
  InputFile topology;
  std::optional<InputFile> settings, coordinates, frames;
};

/// A directory supplies the roles that no named file has. Appends every opened file to `inputPaths`.
InputFiles openInputFiles(const Options& options, std::vector<std::string>& inputPaths);

}  // namespace pairbench::importing
