#include "engine/device/discovery.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <optional>
#include <tuple>

#include "engine/device/backends.h"
#include "support/errors.h"
#include "support/strings.h"

namespace pairbench {
namespace {

struct DeviceName {
  std::optional<Backend> backend;
  std::optional<int> index;
};

DeviceName parseDeviceName(std::string_view name) {
  const std::string text = toLowercase(name);
  if (text == "auto") return {};
  for (const Backend backend : {Backend::Cuda, Backend::OpenCl}) {
    if (text == getName(backend)) return {backend, {}};
    const std::string prefix = fmt::format("{}:", getName(backend));
    if (!text.starts_with(prefix)) continue;
    int index = 0;
    const char* end = text.data() + text.size();
    const auto parsed = std::from_chars(text.data() + prefix.size(), end, index);
    if (parsed.ec == std::errc{} && parsed.ptr == end && index >= 0) return {backend, index};
  }
  throw InputError(fmt::format("unknown device '{}': use auto, cuda, opencl, cuda:N or opencl:N", name));
}

DeviceList listDevicesOrError(Backend backend, DeviceList (*list)()) {
  try {
    return list();
  } catch (const DeviceError& error) {
    return {{}, {{backend, error.what()}}};
  }
}

std::unique_ptr<Device> openInContext(const DeviceInfo& info, const DeviceOptions& options,
                                      NativeHandle context) {
  const int index = parseDeviceName(info.id).index.value_or(0);
  return info.backend == Backend::Cuda ? openCudaDevice(info, index, options, context)
                                       : openOpenClDevice(info, index, options, context);
}

}  // namespace

std::string_view getName(Backend backend) { return backend == Backend::Cuda ? "cuda" : "opencl"; }

std::string_view getName(DeviceVendor vendor) {
  switch (vendor) {
    case DeviceVendor::Nvidia:
      return "NVIDIA";
    case DeviceVendor::Amd:
      return "AMD";
    case DeviceVendor::Intel:
      return "Intel";
    default:
      return "other";
  }
}

std::string_view getName(DeviceKind kind) {
  if (kind == DeviceKind::Other) return "other";
  return kind == DeviceKind::Gpu ? "GPU" : "CPU";
}

std::string formatUuid(std::span<const unsigned char, 16> bytes, DeviceVendor vendor) {
  if (std::ranges::all_of(bytes, [](unsigned char byte) { return byte == 0; })) return {};
  std::string text = vendor == DeviceVendor::Nvidia ? "GPU-" : "";
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    text += fmt::format("{}{:02x}", i == 4 || i == 6 || i == 8 || i == 10 ? "-" : "", bytes[i]);
  }
  return text;
}

std::string formatPciAddress(unsigned domain, unsigned bus, unsigned device, unsigned function) {
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, device, function);
}

DeviceList listDevices(Backend backend) {
  if (backend == Backend::Cuda) {
    static const DeviceList cuda = listDevicesOrError(backend, listCudaDevices);
    return cuda;
  }
  static const DeviceList openCl = listDevicesOrError(backend, listOpenClDevices);
  return openCl;
}

DeviceList listDevices() {
  DeviceList all = listDevices(Backend::Cuda);
  const DeviceList openCl = listDevices(Backend::OpenCl);
  all.devices.insert(all.devices.end(), openCl.devices.begin(), openCl.devices.end());
  all.unavailable.insert(all.unavailable.end(), openCl.unavailable.begin(), openCl.unavailable.end());
  return all;
}

DeviceInfo chooseDevice(std::string_view name, const DeviceList& candidates) {
  const DeviceName requested = parseDeviceName(name);
  const auto computeRank = [](const DeviceInfo& device) {
    return std::tuple(device.kind == DeviceKind::Gpu, device.backend == Backend::Cuda,
                      device.capabilities.computeUnits);
  };
  const DeviceInfo* best = nullptr;
  std::string reasons;
  for (const DeviceInfo& device : candidates.devices) {
    if (requested.backend && device.backend != *requested.backend) continue;
    if (requested.index && device.id != fmt::format("{}:{}", getName(device.backend), *requested.index)) {
      reasons += fmt::format("; {} is {}", device.id, device.name);
    } else if (!device.capabilities.doublePrecision) {
      reasons += fmt::format("; {} ({}) has no double precision", device.id, device.name);
    } else if (best == nullptr || computeRank(device) > computeRank(*best)) {
      best = &device;
    }
  }
  if (best != nullptr) return *best;
  for (const auto& [backend, reason] : candidates.unavailable) {
    if (!requested.backend || backend == *requested.backend) reasons += "; " + reason;
  }
  throw DeviceError(fmt::format("no usable device for '{}'{}", name, reasons));
}

std::optional<Backend> parseBackend(std::string_view name) { return parseDeviceName(name).backend; }

DeviceInfo chooseDevice(std::string_view name) {
  if (const auto backend = parseBackend(name)) return chooseDevice(name, listDevices(*backend));
  const DeviceList cuda = listDevices(Backend::Cuda);
  return chooseDevice(name, cuda.devices.empty() ? listDevices() : cuda);
}

std::filesystem::path getDefaultKernelCacheDirectory() {
  if (const char* directory = std::getenv("PAIRBENCH_CACHE_DIR")) return directory;
  for (const auto& [variable, subdirectory] :
       {std::pair{"XDG_CACHE_HOME", "pairbench"}, {"HOME", ".cache/pairbench"}}) {
    const char* directory = std::getenv(variable);
    if (directory != nullptr && *directory == '/') return std::filesystem::path(directory) / subdirectory;
  }
  return {};
}

std::unique_ptr<Device> openDevice(std::string_view name, const DeviceOptions& options) {
  return openInContext(chooseDevice(name), options, nullptr);
}

std::unique_ptr<Device> openDevice(const NativeContext& context, const DeviceOptions& options) {
  if (context.context == nullptr) throw InputError("NativeContext::context is null");
  const int index =
      context.backend == Backend::Cuda ? findCudaDeviceIndex(context) : findOpenClDeviceIndex(context);
  return openInContext(chooseDevice(fmt::format("{}:{}", getName(context.backend), index)), options,
                       context.context);
}

std::unique_ptr<Resource> makeContextCurrent(const NativeContext& context) {
  return context.backend == Backend::Cuda ? makeCudaContextCurrent(context.context) : nullptr;
}

NativeContext getStreamContext(Backend backend, NativeHandle stream) {
  return backend == Backend::Cuda ? getCudaStreamContext(stream) : getOpenClStreamContext(stream);
}

}  // namespace pairbench
