// The host's view of the pair-list data that it shares with the kernels.
#pragma once

#include <cstdint>

namespace pairbench::kernels {

using uchar = std::uint8_t;
using uint = std::uint32_t;

#define ALIGNED alignas(16)
#include "engine/pairlist/kernels/layout.h"
#undef ALIGNED

/// The kernels' float4.
struct alignas(16) Float4 {
  float x, y, z, w;
};

}  // namespace pairbench::kernels
