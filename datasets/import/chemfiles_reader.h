#pragma once

#include <string>

#include "datasets/import/common/coordinates.h"

namespace pairbench::importing {

/// Whether this build reads XTC, TRR and DCD trajectories.
bool hasChemfiles();

/// `format` is "XTC", "TRR" or "DCD".
Coordinates readWithChemfiles(const std::string& path, const char* format, const FrameRequest& request);

}  // namespace pairbench::importing
