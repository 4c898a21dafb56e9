// The geometry of the outer list: for each i-cluster, the j-clusters whose bounding boxes are within
// rlistOuter. The device and the host search share it.
// NOLINTBEGIN(modernize-*): this is also OpenCL C

FUNCTION float computeGap(float low, float high, float otherLow, float otherHigh) {
  const float gap = fmax(low - otherHigh, otherLow - high);
  return (gap + fabs(gap)) / 2;  // a host compiler would branch on a comparison with 0
}

FUNCTION float computeSquaredGap(Bounds a, Bounds b) {
  const float x = computeGap(a.low.x, a.high.x, b.low.x, b.high.x);
  const float y = computeGap(a.low.y, a.high.y, b.low.y, b.high.y);
  const float z = computeGap(a.low.z, a.high.z, b.low.z, b.high.z);
  return x * x + y * y + z * z;
}

FUNCTION float computeGapToColumn(const Grid* grid, int axis, int index, float low, float high) {
  const float edge = grid->low[axis] + (float)index * grid->width[axis];
  return computeGap(low, high, edge, edge + grid->width[axis]);
}

/// The search of the home clusters for one i-cluster under one shift.
typedef struct {
  Bounds iBounds;  // minus the shift
  float radius;
} Query;

typedef struct {
  uint first, end;
} ClusterRange;

FUNCTION ClusterRange findCandidateRange(const Grid* grid, GLOBAL const uint* RESTRICT cells,
                                         const Query* query, int x, int y) {
  const float gapX = computeGapToColumn(grid, 0, x, query->iBounds.low.x, query->iBounds.high.x);
  const float gapY = computeGapToColumn(grid, 1, y, query->iBounds.low.y, query->iBounds.high.y);
  const float remainingSquared = query->radius * query->radius - gapX * gapX - gapY * gapY;
  ClusterRange range = {0, 0};
  if (remainingSquared <= 0) return range;
  const float radiusZ = sqrt(remainingSquared);
  GLOBAL const uint* column = cells + getColumnOffset(grid, 0, x, y);
  const uint firstCluster = column[getFirstClusterOffset(grid)];
  range.first = firstCluster + column[getCellIndex(grid, 2, query->iBounds.low.z - radiusZ)] / ClusterSize;
  range.end =
      firstCluster + countClusters(column[getCellIndex(grid, 2, query->iBounds.high.z + radiusZ) + 1]);
  return range;
}

FUNCTION Bounds subtractShift(Bounds box, Shift shift) {
  const Bounds shifted = {{box.low.x - shift.x, box.low.y - shift.y, box.low.z - shift.z},
                          {box.high.x - shift.x, box.high.y - shift.y, box.high.z - shift.z},
                          0};
  return shifted;
}

typedef struct {
  uint cluster;
  Bounds bounds;
} IClusterSearch;

/// The local list's i-clusters are the home clusters, and the non-local list's those of the halo.
FUNCTION IClusterSearch loadICluster(const Grid* grid, ListShape shape, GLOBAL const float* bounds,
                                     uint index) {
  const uint cluster = getFirstSlot(grid, shape.locality) / ClusterSize + index;
  const IClusterSearch search = {cluster, loadBounds(grid, shape.locality, bounds, cluster)};
  return search;
}

/// Returns the index of an i-cluster's first task. The clusters of a few adjacent columns are ordered
/// together by z, so that consecutive tasks share more j-atoms in the cache than those of one column would.
FUNCTION uint findTaskIndex(const Grid* grid, int locality, GLOBAL const uint* RESTRICT cells,
                            IClusterSearch search) {
  enum { MergedColumns = 4 };
  const int x = getCellIndex(grid, 0, search.bounds.low.x);
  const int y = getCellIndex(grid, 1, search.bounds.low.y);
  const int z = getCellIndex(grid, 2, search.bounds.low.z);
  uint index = search.cluster - getFirstSlot(grid, locality) / ClusterSize;
  UNROLLED for (int k = 0; k < MergedColumns; ++k) {
    const int otherY = y - y % MergedColumns + k;
    if (otherY == y || otherY >= grid->size[1]) continue;
    // Clusters that start in the same cell are ordered by column.
    GLOBAL const uint* column = cells + getColumnOffset(grid, locality, x, otherY);
    index += otherY < y ? countClusters(column[z + 1]) - countClusters(column[getAtomCountOffset(grid)])
                        : countClusters(column[z]);
  }
  return index;
}

/// Whether the unit cell is within rlistOuter under this shift.
FUNCTION bool isShiftInRange(const Grid* grid, GLOBAL const Geometry* geometry, Bounds iBounds,
                             int shiftIndex) {
  const Bounds unitCell = {
      {grid->low[0], grid->low[1], grid->low[2]}, {-grid->low[0], -grid->low[1], -grid->low[2]}, 0};
  return computeSquaredGap(subtractShift(iBounds, geometry->shifts[shiftIndex]), unitCell) <
         geometry->rlistOuter * geometry->rlistOuter;
}

FUNCTION Query makeQuery(GLOBAL const Geometry* geometry, Bounds iBounds, int shiftIndex) {
  const Query query = {subtractShift(iBounds, geometry->shifts[shiftIndex]), geometry->rlistOuter};
  return query;
}

/// The columns to search, bounds included.
typedef struct {
  int lowX, highX, lowY, highY;
} ColumnRange;

FUNCTION ColumnRange findColumnRange(const Grid* grid, const Query* query) {
  const ColumnRange range = {getCellIndex(grid, 0, query->iBounds.low.x - query->radius),
                             getCellIndex(grid, 0, query->iBounds.high.x + query->radius),
                             getCellIndex(grid, 1, query->iBounds.low.y - query->radius),
                             getCellIndex(grid, 1, query->iBounds.high.y + query->radius)};
  return range;
}

FUNCTION uint getEntryFlags(Bounds jBounds) {
  return jBounds.ljCode == LjCodeOverridden ? OverriddenFlag : 0;
}

FUNCTION bool isWithinRadius(const Query* query, Bounds jBounds) {
  return computeSquaredGap(query->iBounds, jBounds) < query->radius * query->radius;
}

// NOLINTEND(modernize-*)
