// Buffer operations: copies between a caller's strided array of REAL and the engine's arrays of three floats.
// `offset` and the strides count elements.

typedef struct {
  double row[3][3];
} BoxVectors;

/// One thread per atom. Double-precision positions are wrapped first, so that distant atoms lose no
/// precision. A position beyond MAX_COORDINATE is copied as it is, and the engine reports it.
KERNEL(GROUP_SIZE, 4)
loadPositions(int atomCount, GLOBAL const REAL* RESTRICT source, ulong offset, ulong atomStride,
              ulong componentStride, const BoxVectors box, GLOBAL float* RESTRICT positions) {
  const int atom = GLOBAL_ID;
  if (atom >= atomCount) return;
  REAL x[3];
  UNROLLED for (int axis = 0; axis < 3; ++axis) x[axis] =
      source[offset + atom * atomStride + axis * componentStride];
#if IS_DOUBLE
  if (fabs(x[0]) <= MAX_COORDINATE && fabs(x[1]) <= MAX_COORDINATE && fabs(x[2]) <= MAX_COORDINATE) {
    UNROLLED for (int row = 2; row >= 0; --row) {
      const double shiftCount = rint(x[row] / box.row[row][row]);
      UNROLLED for (int axis = 0; axis < 3; ++axis) x[axis] -= shiftCount * box.row[row][axis];
    }
  }
#endif
  UNROLLED for (int axis = 0; axis < 3; ++axis) positions[3 * atom + axis] = (float)x[axis];
}

/// One thread per component, so that the stores of a packed array coalesce. If a force is not finite, sets
/// `nonFiniteAtom` to 1 + its atom's index. With a null `destination` it does only that.
KERNEL(GROUP_SIZE, 4)
storeForces(int atomCount, GLOBAL const float* RESTRICT forces, GLOBAL REAL* RESTRICT destination,
            ulong offset, ulong atomStride, ulong componentStride, int accumulates,
            GLOBAL uint* RESTRICT nonFiniteAtom) {
  const int index = GLOBAL_ID;
  if (index >= 3 * atomCount) return;
  if (!isfinite(forces[index])) *nonFiniteAtom = 1 + index / 3;
  if (!destination) return;
  GLOBAL REAL* element = destination + offset + (index / 3) * atomStride + (index % 3) * componentStride;
  *element = accumulates ? *element + forces[index] : (REAL)forces[index];
}
