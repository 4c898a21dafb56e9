#include "engine/device/opencl/opencl_platforms.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "engine/device/backends.h"
#include "engine/device/opencl/opencl_capabilities.h"
#include "engine/device/opencl/opencl_identity.h"
#include "engine/device/opencl/pocl_cache.h"
#include "support/errors.h"

namespace pairbench {
namespace opencl {
namespace {

bool containsText(std::string_view text, std::string_view substring) {
  return text.find(substring) != std::string_view::npos;
}

struct Enumeration {
  std::vector<DeviceHandles> devices;
  std::vector<Unavailable> unavailable;
};

Implementation queryImplementation(cl_platform_id platform) {
  // A driver without hardware may fail this query too, which must not hide the other platforms.
  std::array<char, 1024> buffer{};
  clGetPlatformInfo(platform, CL_PLATFORM_NAME, buffer.size() - 1, buffer.data(), nullptr);
  const std::string_view name = buffer.data();
  if (containsText(name, "NVIDIA")) return Implementation::Nvidia;
  return containsText(name, "Portable Computing Language") ? Implementation::Pocl : Implementation::Other;
}

Enumeration enumerateDevices() {
  constexpr cl_uint kMaxCount = 256;
  std::array<cl_platform_id, kMaxCount> platforms{};
  cl_uint platformCount = 0;
  const cl_int status = clGetPlatformIDs(kMaxCount, platforms.data(), &platformCount);
  if (status != CL_PLATFORM_NOT_FOUND_KHR) check(status, "clGetPlatformIDs");

  Enumeration result;
  for (cl_platform_id platform : std::span(platforms).first(std::min(platformCount, kMaxCount))) {
    std::array<cl_device_id, kMaxCount> devices{};
    cl_uint count = 0;
    // A driver that is installed without its hardware fails here, with a vendor-specific status.
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, kMaxCount, devices.data(), &count) != CL_SUCCESS)
      count = 0;
    const Implementation implementation = queryImplementation(platform);
    for (cl_device_id device : std::span(devices).first(std::min(count, kMaxCount))) {
      result.devices.push_back({platform, device, implementation});
    }
    if (count == 0 && implementation == Implementation::Pocl) {
      result.unavailable.push_back(
          {Backend::OpenCl, fmt::format("PoCL lists no device, which happens if it cannot create the PoCL "
                                        "cache {}: set POCL_CACHE_DIR to a writable directory",
                                        getPoclCacheDirectory().string())});
    }
  }
  return result;
}

const Enumeration& getEnumeration() {
  static const Enumeration enumeration = enumerateDevices();
  return enumeration;
}

// Uses the name, because PoCL reports Intel's vendor ID for every x86 processor.
DeviceVendor parseVendor(std::string_view name) {
  if (containsText(name, "NVIDIA")) return DeviceVendor::Nvidia;
  if (containsText(name, "AMD") || containsText(name, "Advanced Micro Devices")) return DeviceVendor::Amd;
  return containsText(name, "Intel") ? DeviceVendor::Intel : DeviceVendor::Other;
}

DeviceInfo queryDeviceInfo(const DeviceHandles& handles, std::size_t index) {
  cl_device_id device = handles.device;
  if (getProperty<cl_bool>(device, CL_DEVICE_AVAILABLE) == CL_FALSE)
    throw DeviceError("CL_DEVICE_AVAILABLE is false");
  if (getProperty<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE)
    throw DeviceError("CL_DEVICE_COMPILER_AVAILABLE is false");

  DeviceInfo info;
  info.id = fmt::format("opencl:{}", index);
  info.name = getProperty<std::string>(device, CL_DEVICE_NAME);
  info.vendor = parseVendor(getProperty<std::string>(device, CL_DEVICE_VENDOR));
  const auto type = getProperty<cl_device_type>(device, CL_DEVICE_TYPE);
  if ((type & CL_DEVICE_TYPE_GPU) != 0) info.kind = DeviceKind::Gpu;
  if ((type & CL_DEVICE_TYPE_CPU) != 0) info.kind = DeviceKind::Cpu;
  const auto release = getProperty<std::string>(device, CL_DRIVER_VERSION);
  info.driver =
      fmt::format("{} ({})", release,
                  OPENCL_QUERY(std::string, clGetPlatformInfo, handles.platform, CL_PLATFORM_VERSION));
  if (info.kind != DeviceKind::Cpu) {
    readIdentity(info, [device](unsigned name, std::span<std::byte> value) {
      return clGetDeviceInfo(device, name, value.size(), value.data(), nullptr) == CL_SUCCESS;
    });
  }

  info.capabilities = queryCapabilities(handles);
  return info;
}

}  // namespace

DeviceHandles getDeviceHandles(int index) { return getEnumeration().devices.at(index); }

}  // namespace opencl

int findOpenClDeviceIndex(const NativeContext& context) {
  const auto members = OPENCL_QUERY_ARRAY(cl_device_id, clGetContextInfo,
                                          static_cast<cl_context>(context.context), CL_CONTEXT_DEVICES);
  if (std::ranges::find(members, context.device) == members.end())
    throw InputError(fmt::format("cl_device_id {} is not a device of the cl_context", context.device));
  const auto& devices = opencl::getEnumeration().devices;
  const auto found = std::ranges::find(devices, context.device, &opencl::DeviceHandles::device);
  if (found == devices.end()) throw InputError("the cl_device_id is a sub-device, which is not supported");
  return static_cast<int>(found - devices.begin());
}

NativeContext getOpenClStreamContext(NativeHandle stream) {
  if (stream == nullptr) throw InputError("the cl_command_queue is null");
  auto* queue = static_cast<cl_command_queue>(stream);
  return {Backend::OpenCl, OPENCL_QUERY(cl_context, clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT),
          OPENCL_QUERY(cl_device_id, clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE)};
}

DeviceList listOpenClDevices() {
  const auto& [devices, unavailable] = opencl::getEnumeration();
  if (devices.empty() && unavailable.empty()) {
    throw DeviceError(
        "no OpenCL driver with a device was found in /etc/OpenCL/vendors: install the GPU vendor's, or PoCL "
        "(pocl-opencl-icd) to run on the CPU");
  }
  DeviceList list{{}, unavailable};
  for (std::size_t index = 0; index < devices.size(); ++index) {
    try {
      list.devices.push_back(opencl::queryDeviceInfo(devices[index], index));
    } catch (const DeviceError& error) {
      list.unavailable.push_back({Backend::OpenCl, fmt::format("opencl:{}: {}", index, error.what())});
    }
  }
  const char* visibleDevices = std::getenv("ROCR_VISIBLE_DEVICES");
  opencl::resolvePciDomains(list.devices, "/sys/bus/pci/devices", visibleDevices ? visibleDevices : "");
  return list;
}

}  // namespace pairbench
