// The influence function, evaluated for each mode on each step, so that a change of the box costs nothing.
// `waveMatrix` maps a mode's integer indices to the vector v = pi * m / beta. The host applies the constant
// factors to the forces and to the energy sums.

/// The influence function as a function of s = |v|^2, and its derivative with respect to s.
typedef struct {
  float value, slope;
} Influence;

FUNCTION Influence evaluateInfluence(bool isDispersion, float s) {
  const float gaussian = fastExp(-s);
  Influence influence;
  if (isDispersion) {
    const float x = sqrt(s);
    const float difference = gaussian - 1.7724538509F * x * erfc(x);
    influence.value = gaussian - 2 * s * difference;
    influence.slope = -3 * difference;
  } else {
    const float inverse = fastReciprocal(s);
    influence.value = gaussian * inverse;
    influence.slope = -influence.value * (1 + inverse);
  }
  return influence;
}

/// Maps a frequency to -size/2 <= n < size/2, or for `isMirror` to -size/2 < n <= size/2.
FUNCTION float getSignedFrequency(uint frequency, uint size, uint isMirror) {
  return (int)(2 * frequency >= size + isMirror ? frequency - size : frequency);
}

/// The modes of one butterfly of the last stage along x: the frequencies firstX + i * strideX, y and z.
typedef struct {
  uint radix, firstX, strideX, y, z;
  bool hasZeroMode;  // at i = 0. It exerts no force, and the host adds its energy
  bool hasNyquist;
  float columnFactor;
  GLOBAL const float* inverseModuliX;  // from firstX on
} Modes;

FUNCTION Modes getModes(const FftLayout* layout, Butterfly butterfly, uint column,
                        GLOBAL const float* RESTRICT inverseModuli) {
  Modes modes;
  modes.radix = butterfly.radix;
  modes.firstX = getFrequency(&layout->x, butterfly.position);
  modes.strideX = layout->x.size / butterfly.radix;
  modes.y = getFrequency(&layout->y, column / layout->modePitch);
  modes.z = column % layout->modePitch;
  modes.hasZeroMode = modes.firstX == 0 && column == 0;
  modes.hasNyquist = 2 * modes.z == layout->z.size || 2 * modes.y == layout->y.size ||
                     (layout->x.size % 2 == 0 && modes.firstX == layout->x.size / 2 % modes.strideX);
  // The transform along z has doubled the values.
  modes.columnFactor = 0.5F * inverseModuli[layout->y.modulusOffset + modes.y] *
                       inverseModuli[layout->z.modulusOffset + modes.z];
  modes.inverseModuliX = inverseModuli + layout->x.modulusOffset + modes.firstX;
  return modes;
}

#define GRID_UNIT (1.F / (1 << GridUnitBits))

FUNCTION Vector getWaveVector(FloatTriangle waveMatrix, float nX, float nY, float nZ) {
  const Vector v = {waveMatrix.xx * nX, fma(waveMatrix.yx, nX, waveMatrix.yy * nY),
                    fma(waveMatrix.zx, nX, fma(waveMatrix.zy, nY, waveMatrix.zz * nZ))};
  return v;
}

FUNCTION float getSquaredNorm(Vector v) { return fma(v.x, v.x, fma(v.y, v.y, v.z * v.z)); }

/// A stored mode also stands for its mirror image. In a triclinic box the two have different influences if an
/// index is at the Nyquist frequency, whose sign does not change with the others.
FUNCTION bool hasDistinctMirror(FloatTriangle waveMatrix, Modes modes) {
  return modes.hasNyquist && (waveMatrix.yx != 0 || waveMatrix.zx != 0 || waveMatrix.zy != 0);
}

/// Multiplies values in registers by the Coulomb influence function, if !hasDistinctMirror().
FUNCTION void applyCoulombInfluence(const FftLayout* layout, FloatTriangle waveMatrix, Modes modes,
                                    float2* values) {
  const float nY = getSignedFrequency(modes.y, layout->y.size, 0),
              nZ = getSignedFrequency(modes.z, layout->z.size, 0);
  const float columnFactor = modes.columnFactor * (GRID_UNIT * GRID_UNIT);
  FOR_EACH_ELEMENT(i, modes.radix) {
    // Only the middle element of an odd radix can have either sign.
    const float nX =
        2 * i + 1 == modes.radix
            ? getSignedFrequency(modes.firstX + i * modes.strideX, layout->x.size, 0)
            : (float)modes.firstX + (int)((2 * i < modes.radix ? i : i - modes.radix) * modes.strideX);
    const float influence =
        evaluateInfluence(false, getSquaredNorm(getWaveVector(waveMatrix, nX, nY, nZ))).value;
    const float factor = influence * columnFactor * modes.inverseModuliX[i * modes.strideX];
    values[i] = scaleComplex(values[i], i == 0 && modes.hasZeroMode ? 0.F : factor);
  }
}

FUNCTION void addEnergyTerms(Influence influence, Vector v, float power, float* sums) {
  const float slope = power * influence.slope;
  sums[0] += power * influence.value;
  sums[1] += slope * v.x * v.x;
  sums[2] += slope * v.y * v.y;
  sums[3] += slope * v.z * v.z;
  sums[4] += slope * v.x * v.y;
  sums[5] += slope * v.x * v.z;
  sums[6] += slope * v.y * v.z;
}

/// Multiplies values in shared memory by either influence function, averaged over each mode and its mirror
/// image. `sums` is null, or else has EnergySumCount elements to add to.
FUNCTION void applyInfluence(const FftLayout* layout, FloatTriangle waveMatrix, Modes modes,
                             LOCAL float2* values, uint stride, float* sums) {
  const uint imageCount = modes.hasNyquist ? 2 : 1;
  const float columnFactor = modes.columnFactor * (GRID_UNIT * GRID_UNIT) / imageCount;
  const float planeWeight = isOwnMirrorMode(layout, modes.z) ? 0.5F : 1.F;
  const float nY = getSignedFrequency(modes.y, layout->y.size, 0),
              nZ = getSignedFrequency(modes.z, layout->z.size, 0);
  const float mirrorY = getSignedFrequency(modes.y, layout->y.size, 1), mirrorZ = modes.z;
  if (modes.hasZeroMode) values[0] = makeFloat2(0.F, 0.F);
  ROLLED for (uint i = modes.hasZeroMode; i < modes.radix; ++i) {
    const float2 value = values[i * stride];
    const float inverseModulus = modes.inverseModuliX[i * modes.strideX];
    const float2 scaled = scaleComplex(value, columnFactor * inverseModulus * planeWeight);
    const float power = scaled.x * value.x + scaled.y * value.y;
    float influenceSum = 0;
    UNROLLED for (uint image = 0; image < 2; ++image) {
      if (image == imageCount) break;
      const float nX = getSignedFrequency(modes.firstX + i * modes.strideX, layout->x.size, image);
      const Vector v = getWaveVector(waveMatrix, nX, image ? mirrorY : nY, image ? mirrorZ : nZ);
      const Influence influence = evaluateInfluence(layout->isDispersion, getSquaredNorm(v));
      influenceSum = image ? influenceSum + influence.value : influence.value;
      if (sums) addEnergyTerms(influence, v, power, sums);
    }
    values[i * stride] = scaleComplex(value, influenceSum * columnFactor * inverseModulus);
  }
}
