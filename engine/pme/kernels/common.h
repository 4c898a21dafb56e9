// Additions to the prelude for the PME kernels. The host defines OVERLAPS_LAUNCHES, SPECIALIZED and
// LAYOUT_INITIALIZER.
//
// For a GPU, SPECIALIZED is 1: LAYOUT_INITIALIZER lists the layout's values and loops are unrolled, so that
// all index arithmetic folds. For a CPU, where compiling takes longer than most runs, it is 0:
// LAYOUT_INITIALIZER is the kernel's `layoutArgument`, and one program serves every grid.

#if SPECIALIZED
#define STATIC_LOOP UNROLLED
#else
#define STATIC_LOOP ROLLED
#endif

// Barriers for the kernels whose group size the plan sets. On a CPU that is 1, which needs none; PoCL 5 and 7
// crash on some.
#if !SPECIALIZED
#define syncSharedMemory() (void)0
#define syncAllMemory() (void)0
#elif defined(__OPENCL_VERSION__)
#define syncSharedMemory() syncGroup()
#define syncAllMemory() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#else
#define syncSharedMemory() syncGroup()
#define syncAllMemory() syncGroup()
#endif

#ifdef __OPENCL_VERSION__
typedef long Int64;
#define DECLARE_SHARED_ARRAY(type, name, bytes) __local type name[(bytes) / sizeof(type)] ALIGNED
#define multiplyHigh(a, b) mul_hi(a, b)
#define roundToInt(x) convert_int_rte(x)
#define roundToInt64(x) convert_long_rte(x)
#define saturateToInt64(x) convert_long_sat_rte(x)
#define fastExp(x) exp(x)  // the native_ functions are too inaccurate on some devices
#define fastReciprocal(x) (1.F / (x))
#else
typedef long long Int64;
// The launch gives the size, since a static array is limited to 48 kB.
#define DECLARE_SHARED_ARRAY(type, name, bytes)   \
  extern __shared__ float4 dynamicSharedMemory[]; \
  type* const name = (type*)dynamicSharedMemory
#define multiplyHigh(a, b) __umulhi(a, b)
#define roundToInt(x) __float2int_rn(x)
#define roundToInt64(x) __float2ll_rn(x)
#define saturateToInt64(x) __double2ll_rn(x)
#define fastExp(x) __expf(x)
#define fastReciprocal(x) __fdividef(1.F, x)
#endif

typedef struct {
  float x, y, z;
} Vector;

/// With LaunchShape::overlapsPrevious a kernel may start early, and must call this before it accesses
/// anything that the previous kernel does, and before it ends. It then lets the next kernel start, so all
/// kernels before the previous one have always ended.
FUNCTION void waitForPreviousKernel() {
#if OVERLAPS_LAUNCHES
  asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

/// Runs the next statement for each `task` below `taskCount`, distributed over a work-group.
// clang-format off
#define FOR_EACH_TASK(task, taskCount, groupSize)                                         \
  STATIC_LOOP for (uint firstTask = 0; firstTask < (taskCount); firstTask += (groupSize)) \
    for (uint task = firstTask + LOCAL_ID, isPending = 1; isPending && task < (taskCount); isPending = 0)
// clang-format on
