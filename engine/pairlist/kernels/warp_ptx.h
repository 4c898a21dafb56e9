// The primitives of warp.h for NVIDIA GPUs, under CUDA or OpenCL.

FUNCTION uint shuffleWord(uint value, uint sourceLane, LOCAL WarpScratch* scratch) {
  asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(value) : "r"(sourceLane));
  return value;
}

FUNCTION uint shuffleWordXor(uint value, uint laneMask, LOCAL WarpScratch* scratch) {
  uint other;
  asm volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, -1;" : "=r"(other) : "r"(value), "r"(laneMask));
  return other;
}

// The shuffle shows the compiler that the value is uniform, so it uses uniform registers for what follows.
FUNCTION uint getWarpIndex() { return WARPS == 1 ? 0 : shuffleWord(LOCAL_ID / BatchSize, 0, 0); }

FUNCTION void syncWarp() { asm volatile("bar.warp.sync -1;" ::: "memory"); }

FUNCTION uint warpBallot(bool condition, LOCAL WarpScratch* scratch) {
  uint lanes;
  asm volatile("{.reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1;}"
               : "=r"(lanes)
               : "r"((uint)condition));
  return lanes;
}

FUNCTION bool warpHasWork(bool laneHasWork) {
  uint any;
  asm volatile("{.reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.any.pred p, p, -1; selp.u32 %0, 1, 0, p;}"
               : "=r"(any)
               : "r"((uint)laneHasWork));
  return any;
}

FUNCTION uint warpMatchAny(uint value, LOCAL WarpScratch* scratch) {
  uint lanes;
  asm volatile("match.any.sync.b32 %0, %1, -1;" : "=r"(lanes) : "r"(value));
  return lanes;
}

FUNCTION uint warpInclusiveSum(uint value, LOCAL WarpScratch* scratch) {
  UNROLLED for (int distance = 1; distance < BatchSize; distance *= 2) {
    asm volatile("{.reg .pred p; .reg .u32 t; shfl.sync.up.b32 t|p, %0, %1, 0, -1; @p add.u32 %0, %0, t;}"
                 : "+r"(value)
                 : "r"(distance));
  }
  return value;
}
