#include "harness/common/device_record.h"

#include "engine/device/discovery.h"
#include "support/strings.h"

namespace pairbench {

reports::DeviceRecord makeDeviceRecord(const DeviceInfo& device) {
  return {.id = device.id,
          .name = device.name,
          .kind = toLowercase(getName(device.kind)),
          .backend = std::string(getName(device.backend)),
          .driver = device.driver,
          .uuid = device.uuid,
          .pciAddress = device.pciAddress,
          .memoryBytes = static_cast<std::int64_t>(device.capabilities.memoryBytes)};
}

}  // namespace pairbench
