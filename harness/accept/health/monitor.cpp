#include "harness/accept/health/monitor.h"

#include "engine/device/shared_library.h"
#include "harness/accept/health/sysfs.h"

namespace pairbench::accept {
namespace {

bool usesNvml(const DeviceInfo& device) {
  return device.kind == DeviceKind::Gpu && device.vendor == DeviceVendor::Nvidia;
}

bool usesAmdgpu(const DeviceInfo& device) {
  return device.vendor == DeviceVendor::Amd && !device.pciAddress.empty();
}

NvmlSymbolFinder loadNvml() {
  return
      [library = SharedLibrary("libnvidia-ml.so.1")](const char* name) { return library.find<void*>(name); };
}

}  // namespace

HealthMonitor createHealthMonitor(const DeviceInfo& device) {
  if (usesNvml(device)) return createNvmlMonitor(device, loadNvml(), getPciDirectory(device));
  if (usesAmdgpu(device)) return createAmdgpuMonitor(getPciDirectory(device));
  return [](SampleScope) { return HealthSample{}; };
}

PowerMonitor createPowerMonitor(const DeviceInfo& device) {
  if (usesNvml(device)) return createNvmlPowerMonitor(device, loadNvml());
  if (usesAmdgpu(device)) return createAmdgpuPowerMonitor(getPciDirectory(device));
  return [] { return PowerSample{}; };
}

}  // namespace pairbench::accept
