// Properties of GPU architectures that OpenCL cannot query.
#pragma once

#include <string_view>

#include "engine/device/device.h"

namespace pairbench {

/// `architecture` is a compute capability, 90 for 9.0. An unknown one gets the smallest limits since Ampere.
UnitLimits getNvidiaUnitLimits(int architecture);

/// `isa` is a target name such as "gfx90a" or "gfx90a:sramecc+:xnack-". Leaves `capabilities` unchanged
/// unless it is gfx9 or later.
void addAmdCapabilities(std::string_view isa, int wavefrontWidth, Capabilities& capabilities);

}  // namespace pairbench
