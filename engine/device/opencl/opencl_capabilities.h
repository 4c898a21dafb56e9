#pragma once

#include "engine/device/opencl/opencl_platforms.h"

namespace pairbench::opencl {

Capabilities queryCapabilities(const DeviceHandles& handles);

}  // namespace pairbench::opencl
