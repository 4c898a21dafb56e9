// Synthetic motion of a single frame, compiled for the host and for devices. It uses only integers, so both
// agree bit for bit. Phases are fractions of a period, in 32 bits.

// NOLINTBEGIN(modernize-avoid-c-style-cast): OpenCL C has no other cast

// nm per unit of computeJitter(). A power of two, so that scaling is exact.
#define JITTER_UNIT 0x1p-24F

FUNCTION uint hashBits(uint bits) {
  bits = (bits ^ (bits >> 16)) * 0x9E3779B1U;
  bits = (bits ^ (bits >> 15)) * 0x85EBCA77U;
  return bits ^ (bits >> 16);
}

// A triangle wave from -16384 to 16384.
FUNCTION int evaluateTriangleWave(uint phase) {
  const int ramp = (int)(phase >> 16) - 32768;
  return (ramp < 0 ? -ramp : ramp) - 16384;
}

// Returns one component of an atom's displacement. As in a liquid, its statistics do not depend on the
// starting step. Each atom vibrates independently with a small amplitude, a few as fast as water's hydrogens.
// Larger displacements come from slow shear waves, which move neighbours together and so cause no contacts.
FUNCTION int computeJitter(uint atom, uint axis, uint wavePhase, uint step) {
  const uint amplitudeSeed = hashBits(4 * atom + 3) >> 24;
  const int vibrationAmplitude =
      6 + (int)((amplitudeSeed * amplitudeSeed * amplitudeSeed * 30) >> 24);  // 0.006 to 0.034 nm
  const uint vibrationPhase = hashBits(4 * atom + axis);
  const uint vibrationRate = 0x04000000U + (hashBits(vibrationPhase + 1) >> 6);  // a period of 32 to 64 steps
  const int waveAmplitude = 88;                                                  // 0.086 nm
  const uint waveRate = 0x01A00000U;                                             // a period of 158 steps
  return vibrationAmplitude * evaluateTriangleWave(vibrationPhase + vibrationRate * step) +
         waveAmplitude * evaluateTriangleWave(wavePhase + waveRate * step);
}

// NOLINTEND(modernize-avoid-c-style-cast)
