// The interface of the warp-level primitives. A warp is BatchSize (32) lanes on every device, and all of them
// make each call together. One of three files follows and defines the functions:
//
//   warp_ptx.h       NVIDIA GPUs
//   warp_subgroup.h  devices with subgroups (AMD: waves) of 16, 32 or 64 lanes
//   warp_local.h     any other device, through local memory and barriers
//
// A kernel must work for any WARPS (per work-group). Its warps all reach the same syncGroup() statements, and
// otherwise never wait for each other, since two of them may share one instruction stream.
//
// The host also defines USE_PTX, USE_AMDGCN, SUBGROUP_WIDTH (0 without subgroups), USE_FLOAT_ATOMICS,
// USE_VECTOR_ATOMICS, DETERMINISTIC, GROUPS_PER_UNIT and ROLLED_LOOPS (for CPUs, where compilation takes
// longer than most runs).

#define LANE (LOCAL_ID & (BatchSize - 1))
#define WARP_COUNT ((uint)(GROUP_COUNT * WARPS))
// Whether a warp's lanes run in lockstep. If not, WARPS is 1 and syncWarp() is a work-group barrier.
#define NATIVE_WARPS (USE_PTX || SUBGROUP_WIDTH >= 32)

/// Each warp has one in shared memory.
typedef struct {
#if NATIVE_WARPS
  uint unused;
#else
  uint values[BatchSize], results[BatchSize];
#endif
#if !USE_PTX && SUBGROUP_WIDTH == 0
  float terms[4][BatchSize];
#endif
} WarpScratch;

/// Returns the warp's index in its work-group.
FUNCTION uint getWarpIndex();
/// Orders the warp's accesses to shared memory.
FUNCTION void syncWarp();
/// Returns a bit for each lane in which `condition` is true.
FUNCTION uint warpBallot(bool condition, LOCAL WarpScratch* scratch);
/// Whether this lane, or any lane that runs in lockstep with it, has work. The result can differ within a
/// warp.
FUNCTION bool warpHasWork(bool laneHasWork);
/// Returns the `value` of `sourceLane`, which is below 32.
FUNCTION uint shuffleWord(uint value, uint sourceLane, LOCAL WarpScratch* scratch);
/// Returns the `value` of lane LANE ^ laneMask. `laneMask` is the same in all lanes.
FUNCTION uint shuffleWordXor(uint value, uint laneMask, LOCAL WarpScratch* scratch);
/// Returns a bit for each lane with the same `value`, which must be below 32.
FUNCTION uint warpMatchAny(uint value, LOCAL WarpScratch* scratch);
/// Returns the sum of `value` over the lanes up to and including this one.
FUNCTION uint warpInclusiveSum(uint value, LOCAL WarpScratch* scratch);
/// Lane k of each group of four gets the sum of their k-th values. Synchronize the warp before the next call.
FUNCTION float sumOverFourLanes(float4 values, LOCAL WarpScratch* scratch);

#if !NATIVE_WARPS
FUNCTION uint shuffleWord(uint value, uint sourceLane, LOCAL WarpScratch* scratch) {
  scratch->values[LANE] = value;
  syncGroup();
  const uint other = scratch->values[sourceLane];
  syncGroup();
  return other;
}
#endif

#if USE_PTX || SUBGROUP_WIDTH > 0
/// Returns the `value` of lane LANE ^ laneMask, for a `laneMask` below 16.
FUNCTION float shuffleXor(float value, int laneMask) {
  return uintAsFloat(shuffleWordXor(floatAsUint(value), laneMask, 0));
}

FUNCTION float sumOverFourLanes(float4 values, LOCAL WarpScratch* scratch) {
  const bool upper = LANE & 2;
  const float even = (upper ? values.z : values.x) + shuffleXor(upper ? values.x : values.z, 2);
  const float odd = (upper ? values.w : values.y) + shuffleXor(upper ? values.y : values.w, 2);
  return (LANE & 1 ? odd : even) + shuffleXor(LANE & 1 ? even : odd, 1);
}
#endif
