#pragma once

#include <cstdint>
#include <string>

#include "engine/runtime/kernel_source.h"

namespace pairbench::test {

inline const std::string& getTestKernelSource() {
  static const std::string source = std::string(embedded::getKernelPrelude()) + R"(
typedef struct { uint factor, addend, count; } Affine;

KERNEL(32, 1) affine(GLOBAL const uint* in, GLOBAL uint* out, Affine map) {
  if (GLOBAL_ID < map.count) out[GLOBAL_ID] = (in ? in[GLOBAL_ID] : 1) * map.factor + map.addend;
}

KERNEL(32, 1) arithmetic(GLOBAL float* x, double tiny) {
  if (GLOBAL_ID != 0) return;
  x[0] = x[0] * 0.0f;
  x[1] = (float)((x[1] + tiny - x[1]) / tiny);
  x[2] = multiplyThenAdd(x[2], x[2], -1.0f);
}

// Spins until word[0] is non-zero, for at most maxIterations. Writes the iteration count to word[1].
KERNEL(32, 1) spinUntilSet(volatile GLOBAL uint* word, uint maxIterations) {
  if (GLOBAL_ID != 0) return;
  uint iteration = 0;
  while (iteration < maxIterations && word[0] == 0) ++iteration;
  word[1] = iteration;
}
)";
  return source;
}

/// Requires Capabilities::inlinePtx.
inline std::string getPtxTestKernelSource(bool vectorAtomics) {
  return std::string(embedded::getKernelPrelude()) + "#define VECTOR_ATOMICS " + (vectorAtomics ? "1" : "0") +
         R"(
KERNEL(32, 1) shuffleAndAdd(GLOBAL float* sums) {
  uint other;
  asm volatile("shfl.sync.bfly.b32 %0, %1, 1, 31, -1;" : "=r"(other) : "r"(LOCAL_ID));
  const float x = (float)(other * LOCAL_ID);
#if VECTOR_ATOMICS
  asm volatile("red.global.add.v4.f32 [%0], {%1, %1, %1, %1};" ::"l"(sums), "f"(x) : "memory");
#else
  for (int i = 0; i < 4; ++i) asm volatile("red.global.add.f32 [%0], %1;" ::"l"(sums + i), "f"(x) : "memory");
#endif
}

// Spins for `nanoseconds` on the GPU's clock, and writes the elapsed time.
KERNEL(32, 1) spinFor(GLOBAL uint* elapsed, uint nanoseconds) {
  ulong start, now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  do {
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  } while (now - start < nanoseconds);
  if (GLOBAL_ID == 0) *elapsed = (uint)(now - start);
}
)";
}

/// The kernel `reverse` reverses `wordCount` words through shared memory, which is dynamic on CUDA.
inline std::string getSharedMemoryKernelSource(std::size_t wordCount) {
  return std::string(embedded::getKernelPrelude()) + "#define WORD_COUNT " + std::to_string(wordCount) + R"(
KERNEL(32, 1) reverse(GLOBAL uint* words) {
#ifdef __OPENCL_VERSION__
  __local uint staged[WORD_COUNT];
#else
  extern __shared__ uint staged[];
#endif
  for (int i = LOCAL_ID; i < WORD_COUNT; i += 32) staged[i] = words[i];
  syncGroup();
  for (int i = LOCAL_ID; i < WORD_COUNT; i += 32) words[i] = staged[WORD_COUNT - 1 - i];
}
)";
}

struct Affine {
  std::uint32_t factor, addend, count;
};

}  // namespace pairbench::test
