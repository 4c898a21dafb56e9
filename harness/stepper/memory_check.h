#pragma once

#include <span>
#include <string>

#include "datasets/load.h"
#include "engine/device/device.h"
#include "harness/stepper/configuration.h"

namespace pairbench {

/// Throws, with the memory required, if the untiled `cell` would not fit on the devices once loaded with
/// `options`. It is fast at any size, so call it before loadSystem(). With several ranks, `devices` hold one
/// domain.
void checkDeviceMemory(const std::string& name, const Dataset& cell, const LoadOptions& options,
                       std::span<Device* const> devices, const Configuration& configuration,
                       int rankCount = 1);

}  // namespace pairbench
