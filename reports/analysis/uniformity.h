// Finds the nodes whose hardware or settings differ from the rest of a fleet. See docs/results.md.
#pragma once

#include <span>
#include <vector>

#include "reports/record/result.h"

namespace pairbench::reports {

/// Returns a check for each node whose GPU model, GPU count, driver, VBIOS or power limit differs from that
/// of the other nodes, and a warning for each node with a GPU that is much hotter than the others of its
/// model. A rare value has `rareOutcome`, and any other difference is a warning.
std::vector<Check> checkUniformity(std::span<const Acceptance> tests, Outcome rareOutcome);

/// The devices of the result's records, largest group first.
std::vector<DeviceGroup> groupDevices(const Result& result);

}  // namespace pairbench::reports
