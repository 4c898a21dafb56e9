// The primitives of warp.h through local memory and barriers. A work-group is exactly one warp.

FUNCTION uint getWarpIndex() { return 0; }
FUNCTION void syncWarp() { syncGroup(); }

FUNCTION uint warpBallot(bool condition, LOCAL WarpScratch* scratch) {
  scratch->values[LANE] = (uint)condition << LANE;
  syncGroup();
  if (LANE == 0) {
    uint lanes = 0;
    for (int lane = 0; lane < BatchSize; ++lane) lanes |= scratch->values[lane];
    scratch->results[0] = lanes;
  }
  syncGroup();
  return scratch->results[0];
}

FUNCTION bool warpHasWork(bool laneHasWork) { return laneHasWork; }

FUNCTION uint warpInclusiveSum(uint value, LOCAL WarpScratch* scratch) {
  scratch->values[LANE] = value;
  syncGroup();
  if (LANE == 0) {
    uint sum = 0;
    for (int lane = 0; lane < BatchSize; ++lane) scratch->results[lane] = sum += scratch->values[lane];
  }
  syncGroup();
  return scratch->results[LANE];
}

FUNCTION uint shuffleWordXor(uint value, uint laneMask, LOCAL WarpScratch* scratch) {
  return shuffleWord(value, LANE ^ laneMask, scratch);
}

FUNCTION uint warpMatchAny(uint value, LOCAL WarpScratch* scratch) {
  scratch->values[LANE] = value;
  syncGroup();
  if (LANE == 0) {
    for (int k = 0; k < BatchSize; ++k) scratch->results[k] = 0;
    for (int lane = 0; lane < BatchSize; ++lane) scratch->results[scratch->values[lane]] |= 1U << lane;
  }
  syncGroup();
  return scratch->results[value];
}

FUNCTION float sumOverFourLanes(float4 values, LOCAL WarpScratch* scratch) {
  scratch->terms[0][LANE] = values.x;
  scratch->terms[1][LANE] = values.y;
  scratch->terms[2][LANE] = values.z;
  scratch->terms[3][LANE] = values.w;
  syncGroup();
  LOCAL const float* terms = &scratch->terms[LANE % 4][LANE / 4 * 4];
  return (terms[0] + terms[2]) + (terms[1] + terms[3]);
}
