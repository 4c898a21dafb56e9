#pragma once

#include <string>
#include <string_view>

#include "engine/device/device.h"
#include "engine/runtime/kernel_source.h"

namespace pairbench::embedded {
std::string_view acceptKernels();
}

namespace pairbench::accept {

/// Returns a kernel of kernels.h. The first call for a device compiles the program.
inline Kernel& getAcceptKernel(Device& device, const std::string& name) {
  return device.compile("accept", std::string(embedded::getKernelPrelude()).append(embedded::acceptKernels()))
      .getKernel(name);
}

/// Returns the launch shape of the kernels with a grid-stride loop.
inline LaunchShape getGridStrideShape(const Device& device) {
  return {16 * static_cast<std::size_t>(device.info().capabilities.computeUnits), 128};
}

}  // namespace pairbench::accept
