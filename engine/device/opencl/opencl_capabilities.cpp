#include "engine/device/opencl/opencl_capabilities.h"

#include <algorithm>
#include <cstdlib>

#include "engine/device/gpu_architectures.h"

namespace pairbench::opencl {
namespace {

bool hasExtension(cl_device_id device, const std::string& name) {
  return (getProperty<std::string>(device, CL_DEVICE_EXTENSIONS) + ' ').find(name + ' ') != std::string::npos;
}

void addNvidiaCapabilities(cl_device_id device, Capabilities& capabilities) {
  constexpr int kFirstDriverWithVectorAtomics = 530;  // PTX 8.1
  const auto architecture =
      static_cast<int>(10 * getProperty<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
                       getProperty<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
  const long release = std::strtol(getProperty<std::string>(device, CL_DRIVER_VERSION).c_str(), nullptr, 10);
  capabilities.inlinePtx = architecture >= 70;
  capabilities.vectorAtomics = architecture >= 90 && release >= kFirstDriverWithVectorAtomics;
  capabilities.uniformRegisters = architecture >= 75;
  if (capabilities.inlinePtx) capabilities.unit = getNvidiaUnitLimits(architecture);
}

/// Only a kernel that requires its subgroup width can rely on it.
void addKhronosSubgroups(cl_device_id device, Capabilities& capabilities) {
  constexpr cl_device_info kSubgroupSizesIntel = 0x4108;
  constexpr cl_device_info kSingleFpAtomicCapabilitiesExt = 0x4231;
  constexpr cl_bitfield kGlobalFpAtomicAdd = 2;
  if (!getProperty<std::string>(device, CL_DEVICE_VERSION).starts_with("OpenCL 3.")) return;
  for (const char* name :
       {"cl_khr_subgroup_ballot", "cl_khr_subgroup_shuffle", "cl_intel_required_subgroup_size"}) {
    if (!hasExtension(device, name)) return;
  }
  const auto widths = OPENCL_QUERY_ARRAY(std::size_t, clGetDeviceInfo, device, kSubgroupSizesIntel);
  const bool isCpu = (getProperty<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
  // At 32 a warp needs no work-group barrier, and does not diverge from another warp.
  for (const int width : {32, 64, 16}) {
    if (std::ranges::find(widths, static_cast<std::size_t>(width)) == widths.end()) continue;
    capabilities.subgroupApi = SubgroupApi::Khronos;
    // A CPU's compiler takes several times longer for kernels that use subgroups.
    capabilities.subgroupWidth = isCpu ? 0 : width;
    capabilities.floatAtomics =
        hasExtension(device, "cl_ext_float_atomics") &&
        (getProperty<cl_bitfield>(device, kSingleFpAtomicCapabilitiesExt) & kGlobalFpAtomicAdd) != 0;
    // Intel's compute unit is one vector engine, with up to eight hardware threads.
    if (!isCpu) capabilities.unit.threads = 8 * width;
    return;
  }
}

}  // namespace

Capabilities queryCapabilities(const DeviceHandles& handles) {
  constexpr cl_device_info kWavefrontWidthAmd = 0x4043;
  cl_device_id device = handles.device;
  Capabilities capabilities;
  capabilities.doublePrecision = hasExtension(device, "cl_khr_fp64");
  capabilities.computeUnits = static_cast<int>(getProperty<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS));
  capabilities.memoryBytes = getProperty<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE);
  capabilities.maxBufferBytes = getProperty<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  capabilities.maxGroupSize =
      static_cast<int>(getProperty<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE));
  capabilities.maxSharedBytes = capabilities.maxStaticSharedBytes = capabilities.unit.sharedBytes =
      getProperty<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE);
  if (handles.implementation == Implementation::Nvidia) {
    addNvidiaCapabilities(device, capabilities);
  } else if (cl_uint width = 0; hasExtension(device, "cl_amd_device_attribute_query") &&
                                tryGetProperty(device, kWavefrontWidthAmd, width)) {
    addAmdCapabilities(getProperty<std::string>(device, CL_DEVICE_NAME), static_cast<int>(width),
                       capabilities);
  } else if (handles.implementation != Implementation::Pocl) {
    addKhronosSubgroups(device, capabilities);
  }
  return capabilities;
}

}  // namespace pairbench::opencl
