#include "engine/pme/launch_plan.h"

#include <algorithm>

#include "engine/pme/plan_arithmetic.h"

namespace pairbench::pme {

DeviceLimits getDeviceLimits(const DeviceInfo& info) {
  const Capabilities& capabilities = info.capabilities;
  const bool isGpu = info.kind != DeviceKind::Cpu;
  constexpr std::size_t kCpuSharedBytes = 64 << 10;
  return {isGpu,
          capabilities.computeUnits,
          capabilities.maxGroupSize,
          isGpu ? capabilities.maxSharedBytes : std::min(capabilities.maxSharedBytes, kCpuSharedBytes),
          capabilities.overlappedLaunch,
          capabilities.unit.sharedBytes};
}

std::size_t countGridWords(const GridSize& size) {
  return std::size_t{2} * size[0] * size[1] * getModePitch(size);
}

bool isTransformInPlace(const GridSize& size) { return countGridWords(size) > std::size_t{3} << 20; }

}  // namespace pairbench::pme
