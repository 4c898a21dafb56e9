// The host's view of kernels/layout.h, and the compiled kernels.
#pragma once

#include <cstdint>

#include "engine/runtime/launch.h"

namespace pairbench::domain {

using uint = std::uint32_t;
#include "engine/domain/kernels/layout.h"

/// Returns the program with all kernels of this directory.
Program& compileKernels(Device& device);

/// Launches one thread for each item, or nothing if there is none.
template <class... Arguments>
void launchItems(Stream& stream, Kernel& kernel, std::size_t itemCount, const Arguments&... arguments) {
  if (itemCount == 0) return;
  launch(stream, kernel, makeLaunchShape(itemCount, GroupSize), static_cast<int>(itemCount), arguments...);
}

}  // namespace pairbench::domain
