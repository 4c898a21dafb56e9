// One butterfly of an FFT stage: its indices, and its arithmetic in registers. The host generates
// transformRegisters(radix, values), a forward DFT of up to MAX_RADIX values. If SPECIALIZED, no axis has
// more than MAX_STAGE_COUNT stages.

#if SPECIALIZED
#define FOR_EACH_ELEMENT(i, count) UNROLLED for (uint i = 0; i < MAX_RADIX; ++i) if (i < (count))
#define FOR_EACH_STAGE(i, count) UNROLLED for (uint i = 0; i < MAX_STAGE_COUNT; ++i) if (i < (count))
#else
#define FOR_EACH_ELEMENT(i, count) ROLLED for (uint i = 0; i < (count); ++i)
#define FOR_EACH_STAGE FOR_EACH_ELEMENT
#endif

typedef enum { Forward, Inverse } Direction;

/// An element's position is its index in a line; its slot is its index in shared memory, which has padding.
FUNCTION uint getSlot(const FftAxis* axis, uint position) {
  return position + position / axis->stages[0].stride * (axis->blockPitch - axis->stages[0].stride);
}

/// Returns the frequency, from 0 to size - 1, that a forward transform leaves at `position`.
FUNCTION uint getFrequency(const FftAxis* axis, uint position) {
  uint frequency = 0, digitWeight = 1;
  FOR_EACH_STAGE(i, axis->stageCount) {
    frequency += position / axis->stages[i].stride % axis->stages[i].radix * digitWeight;
    digitWeight *= axis->stages[i].radix;
  }
  return frequency;
}

/// Returns the slot in which a forward transform leaves `frequency`.
FUNCTION uint getFrequencySlot(const FftAxis* axis, uint frequency) {
  uint slot = 0;
  FOR_EACH_STAGE(i, axis->stageCount) {
    const uint digit = i + 1 == axis->stageCount ? frequency : frequency % axis->stages[i].radix;
    slot += digit * (i == 0 ? axis->blockPitch : axis->stages[i].stride);
    frequency /= axis->stages[i].radix;
  }
  return slot;
}

typedef struct {
  uint radix;
  uint position, stride;  // of the first element, and between elements
  uint slot, slotStride;
  uint twiddleIndex;
} Butterfly;

FUNCTION uint countButterflies(const FftAxis* axis, uint stage) {
  return axis->size / axis->stages[stage].radix;
}

/// `index` is below countButterflies().
FUNCTION Butterfly getButterfly(const FftAxis* axis, uint stage, uint index) {
  Butterfly butterfly;
  butterfly.radix = axis->stages[stage].radix;
  butterfly.stride = axis->stages[stage].stride;
  const uint offset = stage == 0 ? index : index % butterfly.stride;
  butterfly.position = (index - offset) * butterfly.radix + offset;
  butterfly.slot = stage == 0 ? index : getSlot(axis, butterfly.position);
  butterfly.slotStride = stage == 0 ? axis->blockPitch : butterfly.stride;
  butterfly.twiddleIndex = axis->stages[stage].twiddleOffset + offset;
  return butterfly;
}

FUNCTION void applyTwiddles(Butterfly butterfly, float2* values, GLOBAL const float2* RESTRICT twiddles) {
  if (butterfly.stride == 1) return;
  twiddles += butterfly.twiddleIndex;
  FOR_EACH_ELEMENT(i, butterfly.radix) {
    if (i > 0) values[i] = multiplyComplex(values[i], twiddles[i * butterfly.stride]);
  }
}

/// Exchanging real and imaginary parts before and after a forward operation gives the unnormalised inverse.
FUNCTION void transformButterfly(Butterfly butterfly, Direction direction, float2* values,
                                 GLOBAL const float2* RESTRICT twiddles) {
  if (direction == Inverse) {
    FOR_EACH_ELEMENT(i, butterfly.radix) values[i] = swapParts(values[i]);
    applyTwiddles(butterfly, values, twiddles);
  }
  transformRegisters(butterfly.radix, values);
  if (direction == Inverse) {
    FOR_EACH_ELEMENT(i, butterfly.radix) values[i] = swapParts(values[i]);
  } else {
    applyTwiddles(butterfly, values, twiddles);
  }
}

/// Loads a butterfly's elements from global memory if `usesGlobal`, or else from shared memory.
FUNCTION void loadElements(uint radix, float2* values, bool usesGlobal, LOCAL const float2* inShared,
                           uint sharedStride, GLOBAL const float2* inGlobal, uint globalStride) {
  FOR_EACH_ELEMENT(i, radix) values[i] = usesGlobal ? inGlobal[i * globalStride] : inShared[i * sharedStride];
}

FUNCTION void storeElements(uint radix, const float2* values, bool usesGlobal, LOCAL float2* inShared,
                            uint sharedStride, GLOBAL float2* inGlobal, uint globalStride) {
  FOR_EACH_ELEMENT(i, radix) {
    if (usesGlobal) {
      inGlobal[i * globalStride] = values[i];
    } else {
      inShared[i * sharedStride] = values[i];
    }
  }
}
