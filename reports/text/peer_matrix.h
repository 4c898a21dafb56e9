#pragma once

#include <span>
#include <vector>

#include "reports/record/result.h"
#include "reports/text/section.h"

namespace pairbench::reports {

/// The peer-to-peer rates of one node's devices: one section, or none if no device has peer access.
std::vector<Section> makePeerMatrixSections(std::span<const Acceptance> acceptances);

}  // namespace pairbench::reports
