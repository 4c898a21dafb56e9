#pragma once

#include <string>

#include "datasets/model/dataset.h"

namespace pairbench {

/// Returns 16 hex digits that identify the pair potential, atoms, exclusions and frames of `dataset`, and its
/// 1-4 pairs if `terms` includes them. Grid settings, the time step and labels do not affect it.
std::string computeChecksum(const Dataset& dataset, const Terms& terms);

}  // namespace pairbench
