#include <fmt/format.h>

#include <algorithm>

#include "harness/accept/accept.h"

namespace pairbench::accept {
namespace {

bool isSameGpu(const DeviceInfo& a, const DeviceInfo& b) {
  if (a.id == b.id || (!a.uuid.empty() && a.uuid == b.uuid)) return true;
  // Two devices of one driver at one PCI address are partitions of a GPU, such as MIG instances.
  if (a.driver == b.driver) return false;
  if (!a.pciAddress.empty() && !b.pciAddress.empty()) return a.pciAddress == b.pciAddress;
  return (a.uuid.empty() || b.uuid.empty()) && a.backend != b.backend && a.name == b.name;
}

void addDistinctGpu(std::vector<DeviceInfo>& devices, const DeviceInfo& device) {
  if (std::ranges::none_of(devices, [&](const DeviceInfo& other) { return isSameGpu(device, other); }))
    devices.push_back(device);
}

/// Adds the GPUs of `backend`, or of both back ends.
void addAllGpus(SelectedDevices& selected, const DeviceList& available, std::optional<Backend> backend) {
  std::vector<DeviceInfo> gpus;
  for (const DeviceInfo& device : available.devices) {
    if (device.kind == DeviceKind::Gpu && backend.value_or(device.backend) == device.backend)
      addDistinctGpu(gpus, device);
  }
  const bool anyDiscrete = std::ranges::any_of(
      gpus, [](const DeviceInfo& gpu) { return !gpu.integrated && gpu.capabilities.doublePrecision; });
  for (const DeviceInfo& gpu : gpus) {
    if (!gpu.capabilities.doublePrecision) {
      selected.omissions.push_back(fmt::format("{} ({}) has no double precision", gpu.id, gpu.name));
    } else if (gpu.integrated && anyDiscrete) {
      selected.omissions.push_back(
          fmt::format("{} ({}) is integrated, and is tested only if --device names it", gpu.id, gpu.name));
    } else {
      addDistinctGpu(selected.devices, gpu);
    }
  }
}

}  // namespace

SelectedDevices selectDevices(const DeviceList& available, const std::vector<std::string>& names) {
  SelectedDevices selected;
  for (const std::string& name : names.empty() ? std::vector<std::string>{"auto"} : names) {
    if (name.find(':') != std::string::npos) {
      addDistinctGpu(selected.devices, chooseDevice(name, available));
    } else {
      addAllGpus(selected, available, parseBackend(name));
    }
  }
  return selected;
}

}  // namespace pairbench::accept
