#pragma once

#include <string>
#include <vector>

#include "engine/device/discovery.h"
#include "engine/device/opencl/opencl_api.h"

namespace pairbench::opencl {

enum class Implementation { Nvidia, Pocl, Other };

struct DeviceHandles {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  Implementation implementation = Implementation::Other;
};

/// The device that listOpenClDevices() calls opencl:index.
DeviceHandles getDeviceHandles(int index);

}  // namespace pairbench::opencl
