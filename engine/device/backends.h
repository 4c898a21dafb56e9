// The entry points of the back ends. The list functions throw DeviceError if the driver is unusable.
// The open functions use the caller's `context` unless it is null.
#pragma once

#include "engine/device/discovery.h"

namespace pairbench {

DeviceList listCudaDevices();
std::unique_ptr<Device> openCudaDevice(const DeviceInfo& info, int index, const DeviceOptions& options,
                                       NativeHandle context);
int findCudaDeviceIndex(const NativeContext& context);
NativeContext getCudaStreamContext(NativeHandle stream);
std::unique_ptr<Resource> makeCudaContextCurrent(NativeHandle context);

DeviceList listOpenClDevices();
std::unique_ptr<Device> openOpenClDevice(const DeviceInfo& info, int index, const DeviceOptions& options,
                                         NativeHandle context);
int findOpenClDeviceIndex(const NativeContext& context);
NativeContext getOpenClStreamContext(NativeHandle stream);

/// Both back ends format identifiers as NVML and sysfs do.
std::string formatUuid(std::span<const unsigned char, 16> bytes, DeviceVendor vendor);
std::string formatPciAddress(unsigned domain, unsigned bus, unsigned device, unsigned function);

}  // namespace pairbench
