// Device measurements that need no molecular system.
#pragma once

#include <cstddef>
#include <functional>

#include "engine/device/device.h"

namespace pairbench {

/// Times `count` calls of `enqueueTransfer(index)`, each of which moves `bytes` on `stream`. Returns the
/// median in GB/s.
double measureMedianGbPerSecond(Device& device, Stream& stream, std::size_t bytes, int count,
                                const std::function<void(int)>& enqueueTransfer);

/// GB/s (10^9 bytes), between pinned memory and the device.
struct Bandwidth {
  double hostToDevice = 0;
  double deviceToHost = 0;
};

/// The median over `copyCount` copies of `bytes` in each direction. The host memory is allocated on the
/// calling thread's NUMA node.
Bandwidth measurePinnedBandwidth(Device& device, std::size_t bytes = std::size_t{64} << 20,
                                 int copyCount = 7);

}  // namespace pairbench
