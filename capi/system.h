// The object behind a pairbench_system. It is immutable, so threads may share it.
#pragma once

#include <string>

#include "capi/pairbench.h"
#include "datasets/load.h"

struct pairbench_system {  // NOLINT(readability-identifier-naming)
  pairbench_system(std::string name, pairbench::Dataset dataset, pairbench::LoadOptions loadOptions,
                   std::string summary = {});

  /// Returns the system with `terms` (null for the default) and their PME grids, and only frame 0. Sets the
  /// thread's message if "all" lacks a term.
  [[nodiscard]] pairbench::LoadedSystem selectTerms(const char* terms) const;

  pairbench::LoadOptions options;
  pairbench::Dataset cell;         // before the options, with only frame 0
  pairbench::LoadedSystem loaded;  // with all frames, and the default terms
  std::string physics, importSummary;
};
