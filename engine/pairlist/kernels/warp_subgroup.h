// The primitives of warp.h on subgroups, through AMD's builtins or the Khronos extensions.
//
//   64 lanes  hold two warps, each with its own work. They diverge, so only non-uniform operations are used.
//   32 lanes  are one warp.
//   16 lanes  are half of a warp, which is the whole work-group. The halves communicate through local memory.

#if USE_AMDGCN

// These four are right for either wave size.
FUNCTION uint getSubgroupLane() { return __builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0)); }
FUNCTION ulong subgroupBallot(bool condition) {
  enum { NotEqual = 33 };
  return __builtin_amdgcn_uicmp(condition, 0, NotEqual);
}
FUNCTION uint subgroupShuffle(uint value, uint lane) { return __builtin_amdgcn_ds_bpermute(4 * lane, value); }
FUNCTION void syncSubgroup() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

#else

#define REQUIRES_OPENCL_C_3
#undef KERNEL
#define KERNEL(groupSize, groupsPerUnit) \
  __kernel                               \
      __attribute__((reqd_work_group_size(groupSize, 1, 1), intel_reqd_sub_group_size(SUBGROUP_WIDTH))) void

FUNCTION uint getSubgroupLane() { return get_sub_group_local_id(); }
FUNCTION ulong subgroupBallot(bool condition) { return as_ulong(sub_group_ballot(condition).xy); }
FUNCTION uint subgroupShuffle(uint value, uint lane) { return sub_group_shuffle(value, lane); }
FUNCTION void syncSubgroup() {
#if SUBGROUP_WIDTH == 64  // a barrier would need the subgroup's other warp
  atomic_work_item_fence(CLK_LOCAL_MEM_FENCE, memory_order_acq_rel, memory_scope_sub_group);
#else
  sub_group_barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

#endif

#if NATIVE_WARPS

/// Returns the subgroup lane of this warp's lane 0.
FUNCTION uint getWarpOffset() { return getSubgroupLane() & BatchSize; }
FUNCTION void syncWarp() { syncSubgroup(); }
FUNCTION uint warpBallot(bool condition, LOCAL WarpScratch* scratch) {
  return (uint)(subgroupBallot(condition) >> getWarpOffset());
}
FUNCTION bool warpHasWork(bool laneHasWork) { return warpBallot(laneHasWork, 0) != 0; }
FUNCTION uint shuffleWord(uint value, uint sourceLane, LOCAL WarpScratch* scratch) {
  return subgroupShuffle(value, getWarpOffset() + sourceLane);
}

#else

FUNCTION void syncWarp() { syncGroup(); }
FUNCTION uint warpBallot(bool condition, LOCAL WarpScratch* scratch) {
  const uint halfMask = (uint)subgroupBallot(condition);
  if (getSubgroupLane() == 0) scratch->results[LANE / 16] = halfMask;
  syncGroup();
  const uint lanes = scratch->results[0] | scratch->results[1] << 16;
  syncGroup();
  return lanes;
}
FUNCTION bool warpHasWork(bool laneHasWork) { return subgroupBallot(laneHasWork) != 0; }

#endif

FUNCTION uint getWarpIndex() { return WARPS == 1 ? 0 : LOCAL_ID / BatchSize; }

FUNCTION uint shuffleWordXor(uint value, uint laneMask, LOCAL WarpScratch* scratch) {
  if (laneMask >= SUBGROUP_WIDTH) return shuffleWord(value, LANE ^ laneMask, scratch);
  return subgroupShuffle(value, getSubgroupLane() ^ laneMask);
}

FUNCTION uint warpMatchAny(uint value, LOCAL WarpScratch* scratch) {
  uint lanes = ~0U;
  UNROLLED for (uint bit = 1; bit < BatchSize; bit *= 2) {
    const uint lanesWithBit = warpBallot(value & bit, scratch);
    lanes &= value & bit ? lanesWithBit : ~lanesWithBit;
  }
  return lanes;
}

// Each round doubles the aligned blocks of lanes whose sums are known.
FUNCTION uint warpInclusiveSum(uint value, LOCAL WarpScratch* scratch) {
  uint blockSum = value;
  UNROLLED for (uint laneMask = 1; laneMask < BatchSize; laneMask *= 2) {
    const uint otherBlockSum = shuffleWordXor(blockSum, laneMask, scratch);
    value += LANE & laneMask ? otherBlockSum : 0;
    blockSum += otherBlockSum;
  }
  return value;
}
