// The macros with which one kernel source compiles as CUDA C++ and as OpenCL C. Every program starts with it.
#ifdef __OPENCL_VERSION__

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#ifdef REGISTERS_ARE_LIMITED  // a required group size would make NVIDIA's assembler ignore the limit
#define KERNEL(groupSize, groupsPerUnit) __kernel void
#else
#define KERNEL(groupSize, groupsPerUnit) __kernel __attribute__((reqd_work_group_size(groupSize, 1, 1))) void
#endif
#define FUNCTION static inline __attribute__((always_inline))
#define GLOBAL __global
#define LOCAL __local   // qualifies a pointer
#define SHARED __local  // declares a work-group's array
#define RESTRICT restrict
#define ALIGNED __attribute__((aligned(16)))
#define LOCAL_ID ((int)get_local_id(0))
#define GROUP_ID ((int)get_group_id(0))
#define GROUP_COUNT ((int)get_num_groups(0))
#define GLOBAL_ID ((int)get_global_id(0))
#define sharedOffset(p) ((uint)(size_t)(p))  // for PTX
#define syncGroup() barrier(CLK_LOCAL_MEM_FENCE)
#define makeFloat2(x, y) ((float2)(x, y))
#define makeFloat4(x, y, z, w) ((float4)(x, y, z, w))
#define floatAsUint(x) as_uint(x)
#define uintAsFloat(x) as_float(x)
#define doubleAsUlong(x) as_ulong(x)
#define ulongAsDouble(x) as_double(x)
#define countBits(x) ((int)popcount(x))
#define findHighestBit(x) (31 - clz(x))
#define findLowestBit(x) findHighestBit((x) & (0U - (x)))
#define truncateToUint(x) convert_uint_sat(x)  // 0 if negative
#define atomicAddUint(p, x) atomic_add(p, x)
#define atomicIncrementUint(p) atomic_inc(p)
#define atomicOrUint(p, x) atomic_or(p, x)
#define atomicMaxUint(p, x) atomic_max(p, x)
#define compareAndSwap(p, expected, x) atomic_cmpxchg(p, expected, x)
#define compareAndSwapUlong(p, expected, x) atom_cmpxchg(p, expected, x)  // needs cl_khr_int64_base_atomics
// Rounds the product and the sum separately, as the host does.
FUNCTION float multiplyThenAdd(float a, float b, float c) {
#pragma OPENCL FP_CONTRACT OFF
  const float product = a * b;
  return product + c;
}

#else

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long long ulong;
#define KERNEL(groupSize, groupsPerUnit) \
  extern "C" __global__ __launch_bounds__(groupSize, groupsPerUnit) void
#define FUNCTION static __device__ __forceinline__
#define GLOBAL
#define LOCAL
#define SHARED __shared__
#define RESTRICT __restrict__
#define ALIGNED __align__(16)
#define LOCAL_ID ((int)threadIdx.x)
#define GROUP_ID ((int)blockIdx.x)
#define GROUP_COUNT ((int)gridDim.x)
#define GLOBAL_ID ((int)(blockIdx.x * blockDim.x + threadIdx.x))
#define sharedOffset(p) ((uint)__cvta_generic_to_shared(p))
#define syncGroup() __syncthreads()
#define makeFloat2(x, y) make_float2(x, y)
#define makeFloat4(x, y, z, w) make_float4(x, y, z, w)
#define floatAsUint(x) __float_as_uint(x)
#define uintAsFloat(x) __uint_as_float(x)
#define doubleAsUlong(x) ((ulong)__double_as_longlong(x))
#define ulongAsDouble(x) __longlong_as_double(x)
#define countBits(x) __popc(x)
#define findHighestBit(x) (31U - __clz(x))
#define findLowestBit(x) ((uint)__ffs(x) - 1)
#define truncateToUint(x) __float2uint_rz(x)
#define atomicAddUint(p, x) atomicAdd(p, x)
#define atomicIncrementUint(p) \
  atomicInc(p, 0xFFFFFFFE)  // the limit keeps the compiler from adding warp aggregation
#define atomicOrUint(p, x) atomicOr(p, x)
#define atomicMaxUint(p, x) atomicMax(p, x)
#define compareAndSwap(p, expected, x) atomicCAS((uint*)(p), expected, x)
#define compareAndSwapUlong(p, expected, x) atomicCAS((ulong*)(p), expected, x)
#define multiplyThenAdd(a, b, c) __fadd_rn(__fmul_rn(a, b), c)

#endif

// An item kernel's work-items are independent, so it also runs on the host (pairlist/host_kernels.h).
#define ITEM_KERNEL KERNEL(ItemGroupSize, 16)
#define allocateEntries(used, count) atomicAddUint(used, count)
#define ITEM_PARAMETER
#define ITEM GLOBAL_ID
// Adding this rounds a float to an integer, which is then in the low bits of the sum.
#define INTEGER_ROUNDER 0x1.8p23F
#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
