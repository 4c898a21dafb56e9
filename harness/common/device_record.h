#pragma once

#include "engine/device/device.h"
#include "reports/record/result.h"

namespace pairbench {

reports::DeviceRecord makeDeviceRecord(const DeviceInfo& device);

}  // namespace pairbench
