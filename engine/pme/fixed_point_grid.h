#pragma once

#include <cstdint>

#include "engine/runtime/array.h"

namespace pairbench::pme {

/// The grid onto which weights are spread. kernels/spread.h describes its number format.
struct FixedPointGrid {
  Slice<std::uint32_t> words, carries;
  Slice<std::uint32_t> hasCarries;  // one flag
  bool isCleared = false;           // whether `words` is zero already; the other two always are
};

}  // namespace pairbench::pme
