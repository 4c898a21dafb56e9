// Compiles the search kernels as host functions of the item index, so that both searches share their code.
#pragma once

#include <atomic>
#include <bit>
#include <cmath>

#include "engine/pairlist/layout.h"

namespace pairbench::kernels {

using ulong = std::uint64_t;

using std::fabs;
using std::rint;
using std::sqrt;
// These get no NaN, and the library versions are not inlined.
inline float fmin(float a, float b) { return a < b ? a : b; }
inline float fmax(float a, float b) { return a > b ? a : b; }
inline uint findLowestBit(uint bits) { return std::countr_zero(bits); }
inline uint floatAsUint(float value) { return std::bit_cast<uint>(value); }
inline float uintAsFloat(uint bits) { return std::bit_cast<float>(bits); }
inline int countBits(uint bits) { return std::popcount(bits); }

// NOLINTBEGIN(readability-non-const-parameter): written through atomic_ref
inline uint atomicAddUint(uint* sum, uint value) {
  return std::atomic_ref(*sum).fetch_add(value, std::memory_order_relaxed);
}

/// A thread allocates list entries in blocks, to avoid contention on the shared counter.
struct BlockAllocation {
  uint blockSize = 0;
  uint next = 0, end = 0;
};
inline thread_local BlockAllocation threadAllocation;

inline uint allocateEntries(uint* used, uint count) {
  BlockAllocation& allocation = threadAllocation;
  if (allocation.end - allocation.next < count) {
    const uint size = count > allocation.blockSize ? count : allocation.blockSize;
    allocation.next = atomicAddUint(used, size);
    allocation.end = allocation.next + size;
  }
  allocation.next += count;
  return allocation.next - count;
}

inline void atomicMaxUint(uint* largest, uint value) {
  const std::atomic_ref shared(*largest);
  for (uint seen = shared; seen < value && !shared.compare_exchange_weak(seen, value);) {
  }
}
// NOLINTEND(readability-non-const-parameter)

#define ON_HOST
#define FUNCTION [[gnu::always_inline]] inline
#define ITEM_KERNEL FUNCTION void
#define ITEM_PARAMETER int item,
#define ITEM item
#define GLOBAL
#define LOCAL
#define RESTRICT __restrict
#define UNROLLED
#define ROLLED

// Each header depends on the preceding ones.
// clang-format off
#include "engine/pairlist/kernels/geometry.h"
#include "engine/pairlist/kernels/sort.h"
#include "engine/pairlist/kernels/task_writer.h"
#include "engine/pairlist/kernels/outer_list.h"
#include "engine/pairlist/kernels/exclusions.h"
// clang-format on

#undef ON_HOST
#undef FUNCTION
#undef ITEM_KERNEL
#undef ITEM_PARAMETER
#undef ITEM
#undef GLOBAL
#undef LOCAL
#undef RESTRICT
#undef UNROLLED
#undef ROLLED

}  // namespace pairbench::kernels
