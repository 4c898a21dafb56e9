// The forms of the warp primitives that a test device can run.
#pragma once

#include <optional>

#include "engine/device/device.h"

namespace pairbench::test {

/// Describes `device` as having neither PTX nor, for a `subgroupWidth` of 0, subgroups. Returns no
/// value if it cannot run that width. Only Intel's CPU runtime runs all of them.
inline std::optional<DeviceInfo> describeWithSubgroupWidth(DeviceInfo device, int subgroupWidth) {
  Capabilities& capabilities = device.capabilities;
  const bool hasEveryWidth =
      device.kind == DeviceKind::Cpu && capabilities.subgroupApi == SubgroupApi::Khronos;
  if (subgroupWidth != 0 && subgroupWidth != capabilities.subgroupWidth && !hasEveryWidth) return {};
  capabilities.inlinePtx = capabilities.vectorAtomics = false;
  capabilities.subgroupWidth = subgroupWidth;
  return device;
}

}  // namespace pairbench::test
