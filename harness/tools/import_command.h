#pragma once

#include <string>

#include "datasets/import/import.h"

namespace pairbench {

/// Runs `pairbench import` and returns the exit status.
int runImportCommand(const importing::Options& options, const std::string& outputPath);

}  // namespace pairbench
