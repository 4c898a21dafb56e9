// Grid coordinates of atoms, and the counting sort of atoms into tiles.

/// Coordinates along the box vectors in units of 2^-32, so that they wrap into the box. Every value, even
/// that of a non-finite position, is a point in the box.
typedef struct {
  uint along[3];
} BoxFraction;

/// `inverseBox` is the inverse of the box matrix, times 2^32.
FUNCTION BoxFraction computeBoxFraction(Vector position, DoubleTriangle inverseBox) {
  const double x = position.x, y = position.y, z = position.z;
  BoxFraction fraction;
  fraction.along[0] = (uint)saturateToInt64(fma(x, inverseBox.xx, fma(y, inverseBox.yx, z * inverseBox.zx)));
  fraction.along[1] = (uint)saturateToInt64(fma(y, inverseBox.yy, z * inverseBox.zy));
  fraction.along[2] = (uint)saturateToInt64(z * inverseBox.zz);
  return fraction;
}

/// Increments the counter of each atom's tile. With `storesAtoms`, the old value is the atom's index in
/// `binnedAtoms`.
KERNEL(BinGroupSize, 1)
binAtoms(TileLayout layoutArgument, DoubleTriangle inverseBox, uint atomCount, uint storesAtoms,
         GLOBAL const Vector* RESTRICT positions, GLOBAL const float* RESTRICT weights,
         GLOBAL uint* tileCounters, GLOBAL BinnedAtom* binnedAtoms) {
  const TileLayout layout = LAYOUT_INITIALIZER;
  const uint index = GLOBAL_ID;
  if (index >= atomCount) return;
  const BinnedAtom atom = {index, weights[index]};
  if (layout.addsForces && atom.weight == 0) return;
  const BoxFraction fraction = computeBoxFraction(positions[index], inverseBox);
  uint tile = 0;
  UNROLLED for (int axis = 0; axis < 3; ++axis) {
    const uint cell = multiplyHigh(fraction.along[axis] - layout.margin[axis], layout.gridSize[axis]);
    tile = tile * layout.tileCount[axis] + cell / layout.tileSize[axis];
  }
  const uint offset = atomicAddUint(tileCounters + tile * TileCounterPitch, 1U);
  if (storesAtoms) binnedAtoms[offset] = atom;
}

/// Replaces the counters by their exclusive prefix sums, and copies those to `tileStarts`, which has one more
/// element for the total. It runs as one work-group.
KERNEL(BinGroupSize, 1) scanTileCounts(uint tileCount, GLOBAL uint* tileCounters, GLOBAL uint* tileStarts) {
  SHARED uint chunkSums[BinGroupSize];
  const uint chunkSize = (tileCount + BinGroupSize - 1) / BinGroupSize;
  const uint begin = LOCAL_ID * chunkSize;
  const uint end = min(begin + chunkSize, tileCount);
  uint chunkSum = 0;
  for (uint tile = begin; tile < end; ++tile) chunkSum += tileCounters[tile * TileCounterPitch];
  chunkSums[LOCAL_ID] = chunkSum;
  syncGroup();
  uint sum = 0;
  for (int chunk = 0; chunk < LOCAL_ID; ++chunk) sum += chunkSums[chunk];
  for (uint tile = begin; tile < end; ++tile) {
    const uint count = tileCounters[tile * TileCounterPitch];
    tileCounters[tile * TileCounterPitch] = tileStarts[tile] = sum;
    sum += count;
  }
  if (LOCAL_ID == BinGroupSize - 1) tileStarts[tileCount] = sum;
}
