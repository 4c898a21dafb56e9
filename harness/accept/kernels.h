// Kernels of the acceptance test, in the dialect of engine/runtime/kernels/prelude.h.

// A bijection, so a word that changes always changes the result.
FUNCTION uint hashWord(uint x) {
  x = (x ^ (x >> 16)) * 0x9e3779b1u;
  x = (x ^ (x >> 15)) * 0x2c1b3c6du;
  return x ^ (x >> 16);
}

// Adds a hash of the words to sums[sumIndex]. Integer sums do not depend on their order.
KERNEL(128, 1)
checksumWords(GLOBAL const uint* words, uint first, uint count, GLOBAL uint* sums, uint sumIndex) {
  SHARED uint groupSum[1];
  if (LOCAL_ID == 0) groupSum[0] = 0;
  syncGroup();
  uint sum = 0;
  for (uint i = GLOBAL_ID; i < count; i += GROUP_COUNT * 128) sum += hashWord(words[first + i] ^ hashWord(i));
  atomicAddUint(groupSum, sum);
  syncGroup();
  if (LOCAL_ID == 0) atomicAddUint(sums + sumIndex, groupSum[0]);
}

// Odd generations invert the previous one, so that every bit holds both values.
FUNCTION uint computePatternWord(uint block, uint generation, uint i) {
  return hashWord(i + hashWord(hashWord(block) + generation / 2)) ^ (0u - generation % 2);
}

#define SWEEP_GROUP_SIZE 128
#define QUADS_PER_THREAD 32
#define OSCILLATOR_COUNT 8

// Independent harmonic oscillators, integrated by symplectic Euler. They stay bounded, an error in one step
// persists, and every operand has a random mantissa, which draws the most power.
typedef struct {
  float position[OSCILLATOR_COUNT], velocity[OSCILLATOR_COUNT], timeStep[OSCILLATOR_COUNT];
} Oscillators;

// Returns a value in [0.5, 1).
FUNCTION float hashToFloat(uint x) { return uintAsFloat(0x3f000000u | hashWord(x + 1u) >> 9); }

FUNCTION void initializeOscillators(Oscillators* state) {
  UNROLLED for (int i = 0; i < OSCILLATOR_COUNT; ++i) {
    const uint seed = 3 * (LOCAL_ID * OSCILLATOR_COUNT + i);
    state->position[i] = hashToFloat(seed);
    state->velocity[i] = hashToFloat(seed + 1);
    state->timeStep[i] = hashToFloat(seed + 2);
  }
}

// A round is 32 fused multiply-adds. Each is rounded exactly, so every kernel gets the same bits.
FUNCTION void advanceOscillators(Oscillators* state, uint roundCount) {
  ROLLED for (uint roundIndex = 0; roundIndex < roundCount; ++roundIndex) {
    UNROLLED for (int update = 0; update < 2 * OSCILLATOR_COUNT; ++update) {
      const int i = update % OSCILLATOR_COUNT;
      state->position[i] = fma(state->timeStep[i], state->velocity[i], state->position[i]);
      state->velocity[i] = fma(-state->timeStep[i], state->position[i], state->velocity[i]);
    }
  }
}

FUNCTION uint hashOscillators(const Oscillators* state) {
  uint hash = 0;
  UNROLLED for (int i = 0; i < OSCILLATOR_COUNT; ++i) hash =
      hashWord(hashWord(hash ^ floatAsUint(state->position[i])) ^ floatAsUint(state->velocity[i]));
  return hash;
}

// One group computes the results that every group of sweepPattern must reproduce.
KERNEL(SWEEP_GROUP_SIZE, 1)
computeExpectedResults(GLOBAL uint* expectedResults, uint roundCount) {
  Oscillators state;
  initializeOscillators(&state);
  advanceOscillators(&state, QUADS_PER_THREAD * roundCount);
  expectedResults[LOCAL_ID] = hashOscillators(&state);
}

// Returns word `i` of pattern `generation`, after checking `word` against the generation before.
FUNCTION uint replacePatternWord(uint word, uint block, uint generation, uint i, GLOBAL uint* errors) {
  const uint flippedBits = word ^ computePatternWord(block, generation - 1, i);
  if (flippedBits != 0 && generation != 0) {
    // The count saturates, so that it cannot wrap to zero.
    if (atomicAddUint(errors, 1u) > 0x7fffffffu) atomicAddUint(errors, 0xffffffffu);
    atomicOrUint(errors + 1, flippedBits);
    atomicMaxUint(errors + 2, block);
  }
  return computePatternWord(block, generation, i);
}

// Checks a block against pattern `generation - 1` (unless `generation` is 0), and writes pattern
// `generation`. While each load is in flight, a thread computes `roundCount` rounds. errors: see SweepErrors.
KERNEL(SWEEP_GROUP_SIZE, 8)
sweepPattern(GLOBAL uint4* quads, uint quadCount, uint block, uint generation, uint roundCount,
             GLOBAL const uint* expectedResults, GLOBAL uint* errors) {
  Oscillators state;
  initializeOscillators(&state);
  uint index = GROUP_ID * (SWEEP_GROUP_SIZE * QUADS_PER_THREAD) + LOCAL_ID;
  uint4 quad = quads[min(index, quadCount - 1)];
  ROLLED for (int i = 1; i <= QUADS_PER_THREAD; ++i, index += SWEEP_GROUP_SIZE) {
    uint4 nextQuad = quad;
    if (i < QUADS_PER_THREAD && index + SWEEP_GROUP_SIZE < quadCount)
      nextQuad = quads[index + SWEEP_GROUP_SIZE];
    advanceOscillators(&state, roundCount);
    if (index < quadCount) {
      quad.x = replacePatternWord(quad.x, block, generation, 4 * index, errors);
      quad.y = replacePatternWord(quad.y, block, generation, 4 * index + 1, errors);
      quad.z = replacePatternWord(quad.z, block, generation, 4 * index + 2, errors);
      quad.w = replacePatternWord(quad.w, block, generation, 4 * index + 3, errors);
      quads[index] = quad;
    }
    quad = nextQuad;
  }
  if (roundCount > 0 && hashOscillators(&state) != expectedResults[LOCAL_ID]) atomicAddUint(errors + 3, 1u);
}

KERNEL(32, 1) emptyKernel() {}
