// Converts the input files of other MD codes to a Dataset. docs/importing.md has the rules and the limits.
#pragma once

#include <string>
#include <vector>

#include "datasets/import/chemfiles_reader.h"
#include "datasets/import/common/summary.h"
#include "datasets/import/input_files.h"
#include "datasets/import/options.h"
#include "datasets/model/dataset.h"

namespace pairbench::importing {

struct ImportResult {
  Dataset dataset;
  Summary summary;
  /// Every file that was opened, including a topology's includes and a directory's unused candidates.
  std::vector<std::string> inputPaths;
};

/// Returns a dataset that is valid in every frame. Throws InputError for a bad file, and for any term that
/// would change the short-range forces and that a system file cannot represent.
ImportResult importSystem(const Options& options);
/// The same for inputs that are already in memory. Options::inputs and ::frames are not used.
ImportResult importSystem(const InputFiles& files, const Options& options);

/// Formats the system's size and physics, followed by the summary.
std::string formatImportSummary(const ImportResult& result);

}  // namespace pairbench::importing
