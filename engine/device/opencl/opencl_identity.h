// The properties that identify an OpenCL GPU. Most come from extensions, which differ between vendors.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <span>
#include <string_view>

#include "engine/device/device.h"

namespace pairbench::opencl {

/// Calls clGetDeviceInfo. Returns false if the driver lacks the property `name`.
using PropertyReader = std::function<bool(unsigned name, std::span<std::byte> value)>;

/// Sets `uuid`, `pciAddress` and `integrated`, and replaces the ISA in an AMD GPU's `name` with the product.
/// `info.vendor` must be set. Call resolvePciDomains() afterwards.
void readIdentity(DeviceInfo& info, const PropertyReader& readProperty);

/// ROCm omits the PCI domain, so this looks it up in `pciDirectory`. GPUs that differ only by domain are
/// matched in PCI order. Their addresses become unknown if only some are listed, or if `visibleDevices` (the
/// value of ROCR_VISIBLE_DEVICES) reorders them.
void resolvePciDomains(std::span<DeviceInfo> devices, const std::filesystem::path& pciDirectory,
                       std::string_view visibleDevices);

}  // namespace pairbench::opencl
