// Atomic addition of forces in global memory. Each slot has four sums, of which the last is unused.

#if DETERMINISTIC  // see roundForSum() in the force kernel
#ifdef __OPENCL_VERSION__
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif
typedef double ForceSum;
typedef ulong ForceBits;
#define sumAsBits(x) doubleAsUlong(x)
#define bitsAsSum(x) ulongAsDouble(x)
#define compareAndSwapSum compareAndSwapUlong
#define AMDGCN_ATOMIC_ADD __builtin_amdgcn_global_atomic_fadd_f64
#else
typedef float ForceSum;
typedef uint ForceBits;
#define sumAsBits(x) floatAsUint(x)
#define bitsAsSum(x) uintAsFloat(x)
#define compareAndSwapSum compareAndSwap
#define AMDGCN_ATOMIC_ADD __builtin_amdgcn_global_atomic_fadd_f32
#endif

#if USE_AMDGCN  // older compilers offer the builtins for fewer GPUs
#if DETERMINISTIC ? !__has_builtin(__builtin_amdgcn_global_atomic_fadd_f64) \
                  : !__has_builtin(__builtin_amdgcn_global_atomic_fadd_f32)
#undef USE_FLOAT_ATOMICS
#define USE_FLOAT_ATOMICS 0
#endif
#elif DETERMINISTIC && !USE_PTX  // the host checks cl_ext_float_atomics only for single precision
#undef USE_FLOAT_ATOMICS
#define USE_FLOAT_ATOMICS 0
#endif
#define TRANSPOSES_FORCES (NATIVE_WARPS && USE_FLOAT_ATOMICS && !USE_VECTOR_ATOMICS)

FUNCTION void addAtomically(GLOBAL ForceSum* sum, ForceSum value) {
#if USE_PTX && DETERMINISTIC
  asm volatile("red.global.add.f64 [%0], %1;" ::"l"(sum), "d"(value));
#elif USE_PTX
  asm volatile("red.global.add.f32 [%0], %1;" ::"l"(sum), "f"(value));
#elif USE_FLOAT_ATOMICS && USE_AMDGCN
  AMDGCN_ATOMIC_ADD(sum, value);
#elif USE_FLOAT_ATOMICS
  atomic_fetch_add_explicit((volatile GLOBAL atomic_float*)sum, value, memory_order_relaxed,
                            memory_scope_device);
#else
  volatile GLOBAL ForceBits* bits = (volatile GLOBAL ForceBits*)sum;
  ForceBits seen = *bits;
  ForceBits expected;
  do {
    expected = seen;
    seen = compareAndSwapSum(bits, expected, sumAsBits(bitsAsSum(expected) + value));
  } while (seen != expected);
#endif
}

/// Shared memory for scatterForces().
typedef struct {
#if TRANSPOSES_FORCES
  float values[3 * BatchSize];
  uint slots[BatchSize];
#endif
  uint unused;
} ScatterScratch;

/// Adds each lane's force to its slot. `skipZeros` saves memory traffic at the cost of a branch.
FUNCTION void scatterForces(GLOBAL ForceSum* forces, uint slot, Vector force, bool skipZeros,
                            LOCAL ScatterScratch* scratch) {
#if USE_VECTOR_ATOMICS
  asm volatile("{.reg .pred p; setp.ne.u32 p, %5, 0; @p red.global.add.v4.f32 [%0], {%1, %2, %3, %4};}" ::"l"(
                   (GLOBAL float4*)forces + slot),
               "f"(force.x), "f"(force.y), "f"(force.z), "f"(0.F),
               "r"(skipZeros ? floatAsUint(force.x) | floatAsUint(force.y) | floatAsUint(force.z) : 1));
#elif TRANSPOSES_FORCES
  // Transposed, so that the three components of a force share one memory transaction.
  syncWarp();
  scratch->values[3 * LANE] = force.x;
  scratch->values[3 * LANE + 1] = force.y;
  scratch->values[3 * LANE + 2] = force.z;
  scratch->slots[LANE] = slot;
  syncWarp();
  UNROLLED for (int round = 0; round < 3; ++round) {
    const uint k = round * BatchSize + LANE;
    GLOBAL ForceSum* sum = forces + (scratch->slots[k / 3] * 4 + k % 3);
    if (!skipZeros || scratch->values[k] != 0) addAtomically(sum, scratch->values[k]);
  }
#elif !USE_FLOAT_ATOMICS
  // The three loops run together, so that without contention they take two memory round trips, not six.
  volatile GLOBAL ForceBits* bits = (volatile GLOBAL ForceBits*)(forces + 4 * slot);
  const float addends[3] = {force.x, force.y, force.z};
  ForceBits seen[3];
  bool isPending[3];
  UNROLLED for (int k = 0; k < 3; ++k) {
    seen[k] = sumAsBits(forces[4 * slot + k]);
    isPending[k] = addends[k] != 0;
  }
  while (isPending[0] | isPending[1] | isPending[2]) {
    const ForceBits expected[3] = {seen[0], seen[1], seen[2]};
    UNROLLED for (int k = 0; k < 3; ++k) {
      if (isPending[k])
        seen[k] = compareAndSwapSum(bits + k, expected[k], sumAsBits(bitsAsSum(expected[k]) + addends[k]));
    }
    UNROLLED for (int k = 0; k < 3; ++k) isPending[k] = seen[k] != expected[k];
  }
#else
  GLOBAL ForceSum* sum = forces + 4 * slot;
  if (force.x != 0) addAtomically(sum, force.x);
  if (force.y != 0) addAtomically(sum + 1, force.y);
  if (force.z != 0) addAtomically(sum + 2, force.z);
#endif
}
