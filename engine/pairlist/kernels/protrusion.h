// Assigns each cluster pair of a half list to one of its clusters. A j-atom is listed if any i-atom is in
// range, so the cluster that protrudes less towards the other makes the better i-cluster: it lists 6.5 %
// fewer j-atoms than a fixed choice does in water.
//
// A direction is an integer vector with components from -2 to 2, and has the code 25 x + 5 y + z. A cluster's
// table has its protrusion along the direction with code c at index 2 c, and along the opposite at 2 c + 1.
// The tables of 32 consecutive clusters are interleaved, since a search reads similar directions of such
// clusters.

enum { ProtrusionScale = 192 };  // table units per column width, so that a typical cluster fits in a byte

FUNCTION uint getProtrusionOffset(uint cluster, uint index) {
  return (cluster / BatchSize * ProtrusionCount + index) * BatchSize + cluster % BatchSize;
}

/// Eight items for each cluster of the home atoms, rounded up to 32 clusters. Each computes an eighth of a
/// table.
ITEM_KERNEL measureProtrusions(const Grid grid, GLOBAL const LocalityState* RESTRICT localities,
                               GLOBAL const SortedAtom* RESTRICT xAtSearch, GLOBAL uchar* RESTRICT tables) {
  const uint clusterIndex = ITEM / (BatchSize * ClusterSize) * BatchSize + ITEM % BatchSize;
  if (clusterIndex >= localities[0].clusterCount) return;
  GLOBAL const SortedAtom* cluster = xAtSearch + clusterIndex * ClusterSize;
  Vector atoms[ClusterSize];  // in column widths from the first; padding repeats the first
  Vector center = {0, 0, 0};
  float sumOfSquares = 0;
  float atomCount = 0;
  UNROLLED for (int k = 0; k < ClusterSize; ++k) {
    const SortedAtom atom = cluster[k].atom >= 0 ? cluster[k] : cluster[0];
    const Vector d = {(atom.x - cluster[0].x) * grid.cellsPerNm[0],
                      (atom.y - cluster[0].y) * grid.cellsPerNm[0],
                      (atom.z - cluster[0].z) * grid.cellsPerNm[0]};
    atoms[k] = d;
    center.x += d.x;
    center.y += d.y;
    center.z += d.z;
    sumOfSquares += computeDot(d, d);
    atomCount += cluster[k].atom >= 0;
  }
  // Subtracting the spread keeps lists similar in length. Padding costs work in an i-cluster, and none in a
  // j-cluster. The constant keeps protrusions positive.
  const float variance = (sumOfSquares - computeDot(center, center) / atomCount) / (3 * atomCount);
  const float offset = 0.4F - sqrt(fmax(variance, 0.F)) + 0.06F * (ClusterSize - atomCount);

  ROLLED for (uint code = ITEM / BatchSize % ClusterSize; code < ProtrusionCount / 2; code += ClusterSize) {
    const uint digits = code + 62;  // adds 2 to each digit in base 5
    const Vector direction = {(float)(digits / 25) - 2, (float)(digits / 5 % 5) - 2, (float)(digits % 5) - 2};
    float low = 0;
    float high = 0;
    UNROLLED for (int atom = 1; atom < ClusterSize; ++atom) {
      low = fmin(low, computeDot(atoms[atom], direction));
      high = fmax(high, computeDot(atoms[atom], direction));
    }
    const float mean = computeDot(center, direction) / atomCount;
    const float scale = rsqrt(fmax(computeDot(direction, direction), 1.F));
    GLOBAL uchar* forward = tables + getProtrusionOffset(clusterIndex, 2 * code);
    forward[0] = (uchar)min(truncateToUint(ProtrusionScale * ((high - mean) * scale + offset)), 255U);
    forward[BatchSize] = (uchar)min(truncateToUint(ProtrusionScale * ((mean - low) * scale + offset)), 255U);
  }
}

/// Twice the centre of the box.
FUNCTION Vector addCorners(Bounds box) {
  const Vector sum = {box.low.x + box.high.x, box.low.y + box.high.y, box.low.z + box.high.z};
  return sum;
}

/// Whether the i-cluster lists the pair. With the clusters swapped and the shift negated, every step is
/// negated exactly, so exactly one of the two lists it. `iCorners` and `jCorners` are from addCorners().
FUNCTION bool isAssignedToICluster(GLOBAL const uchar* RESTRICT tables, LOCAL const uchar* iTable,
                                   uint iCluster, Vector iCorners, uint jCluster, Vector jCorners,
                                   Shift shift, uint shiftIndex) {
  const Vector d = {fma(2.F, shift.x, jCorners.x - iCorners.x), fma(2.F, shift.y, jCorners.y - iCorners.y),
                    fma(2.F, shift.z, jCorners.z - iCorners.z)};
  // The largest component becomes 2.3, which rounds to 2 whatever the error of the reciprocal.
  const float scale = 2.3F * fastRcp(fmax(fmax(fabs(d.x), fabs(d.y)), fmax(fabs(d.z), 1e-30F)));
  const float rounder = INTEGER_ROUNDER;
  const int code =
      (int)(25 * floatAsUint(fma(d.x, scale, rounder)) + 5 * floatAsUint(fma(d.y, scale, rounder)) +
            floatAsUint(fma(d.z, scale, rounder)) - 31 * floatAsUint(rounder));
  const uint index = code < 0 ? 1 - 2 * code : 2 * code;
  const bool winsTie = shiftIndex == 0 ? iCluster <= jCluster : shiftIndex % 2 == 1;
  return iTable[index] < tables[getProtrusionOffset(jCluster, index ^ 1)] + winsTie;
}
