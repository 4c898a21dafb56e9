#include "engine/device/gpu_architectures.h"

namespace pairbench {

UnitLimits getNvidiaUnitLimits(int architecture) {
  const auto makeLimits = [architecture](int threads, int groups, std::size_t sharedKib) {
    return UnitLimits{threads, groups, 65536, sharedKib << 10, architecture >= 80 ? 1024U : 0U};
  };
  switch (architecture) {
    case 70:
    case 72:
      return makeLimits(2048, 32, 96);
    case 75:
      return makeLimits(1024, 16, 64);
    case 80:
      return makeLimits(2048, 32, 164);
    case 87:
      return makeLimits(1536, 16, 164);
    case 89:
    case 120:
    case 121:
      return makeLimits(1536, 24, 100);
    case 90:
    case 100:
    case 103:
      return makeLimits(2048, 32, 228);
    default:
      return makeLimits(1536, 16, 100);
  }
}

void addAmdCapabilities(std::string_view isa, int wavefrontWidth, Capabilities& capabilities) {
  const bool isRdna = isa.starts_with("gfx1");
  if (!(isRdna || isa.starts_with("gfx9")) || (wavefrontWidth != 32 && wavefrontWidth != 64)) return;
  const bool isCdna2OrLater =
      isa.starts_with("gfx90a") || isa.starts_with("gfx94") || isa.starts_with("gfx95");
  capabilities.subgroupApi = SubgroupApi::AmdGcn;
  capabilities.subgroupWidth = wavefrontWidth;
  capabilities.floatAtomics = isCdna2OrLater || (isRdna && !isa.starts_with("gfx10"));
  // On RDNA, OpenCL's compute unit is a work-group processor, with twice a work-group's local memory.
  capabilities.unit.registers = isRdna || isCdna2OrLater ? 131072 : 65536;
  capabilities.unit.sharedBytes = capabilities.maxSharedBytes * (isRdna ? 2 : 1);
}

}  // namespace pairbench
