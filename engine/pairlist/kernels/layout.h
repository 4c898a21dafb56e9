// The pair-list data that the host and the kernels share. Lengths are in nm.
//
// A search sorts atoms into slots, eight to a cluster. Local slots come first, then non-local ones.
// `locality` is 0 for the home atoms and the local list, and 1 for the halo and the non-local list.
// NOLINTBEGIN(modernize-*, readability-enum-initial-value): this is also OpenCL C

enum {
  ClusterSize = 8,
  BatchSize = 32,         // j-atoms that a warp processes at once
  SpanClusters = 8,       // consecutive j-clusters that a host search tests at once
  ProtrusionCount = 128,  // bytes per cluster; see protrusion.h
  ItemGroupSize = 64,
  ConvertGroupSize = 256,

  // An inner-list entry is slot << ShiftBits | shift index. An outer-list entry is that of the j-cluster's
  // first slot, with OverriddenFlag if the cluster has LjCodeOverridden.
  ShiftBits = 6,
  AtomBits = 28,
  ShiftMask = 63,
  OverriddenFlag = 1 << ShiftBits,
  NoShift = 63,  // its shift vector is NaN, so that padding is never in range
  // A cluster's atoms with LJ terms come first. Its LJ code is their count, or one of these:
  LjCodeAll = 6,
  LjCodeOverridden = 7,  // an atom's table entries do not all follow the combination rule

  MaxTaskClusters = 256,  // a task with a successor has exactly this many
  MaxTaskParts = 8,       // warps that can share a task

  // A prune sorts a task's j-atoms by distance into these bins; see shells.h.
  ShellCount = 14,
  CloseBin = 0,                         // followed by the close shells
  CoreBin = CloseBin + 1 + ShellCount,  // followed by the far shells
  BinCount = CoreBin + 1 + ShellCount,
};

/// An atom's position in the rectangular unit cell centred on the origin. Padding has NaN coordinates and
/// atom = -1.
typedef struct ALIGNED {
  float x, y, z;
  int atom;  // during a sort, with its LJ class above AtomBits
} SortedAtom;

typedef struct {
  float x, y, z;
} Vector;

typedef struct ALIGNED {
  Vector low, high;
  uint ljCode;
} Bounds;

typedef struct ALIGNED {
  float x, y, z, unused;
} Shift;

/// The box, and the radii that are constant during a list's lifetime.
typedef struct {
  Shift shifts[NoShift + 1];  // index 0 is zero; each odd index is followed by its negative
  double ax, bx, by, cx, cy, cz;
  double axInv, byInv, czInv;
  double origin[3];  // subtracted from every position
  int shiftCount;
  float boxShiftPath;  // bound on the path length of any shift vector since the search
  float rlistOuter;    // all radii include a margin for rounding
  float closeRadius;   // closer j-atoms use the exact form of the potential
  float coreRadius;    // the cut-off
  float closeShellsPerSquare, farShellsPerSquare;  // per nm^2 of r^2
  float innerBuffer;
  float margin;
  float unused[3];
} Geometry;

/// Columns along z, divided into cells. For each column of a locality, `cells` holds each cell's first atom
/// offset, the column's atom count and its first cluster. The cluster count of each row of columns follows.
typedef struct {
  int size[3];
  float low[3], cellsPerNm[3], width[2];
  int cellWords;  // per locality
  int atomCount[2], slotCapacity[2];
  int overriddenTypeCount, ljTypeCount;  // types are sorted: overridden, other LJ, no LJ
} Grid;

typedef struct {
  uint clusterCount;
  uint invalidAtom;  // 1 + the index of an atom with an invalid position, or 0
  // Largest displacements in this step, as float bits.
  uint maxSinceSearch, maxSincePrune;
  float boxShiftPathAtPrune;
  float localDisplacementAtPrune;  // non-local only: the home atoms' maxSincePrune at the last prune
} LocalityState;

/// The counters continue past a list's capacity, so they give the capacity that it needs.
typedef struct {
  uint firstTasks, extraTasks;  // each i-cluster has a first task; the others follow those
  uint outerQuads, clusterPairs;
  uint innerBatches, pairBatches;  // of this step's prune
  uint peakInnerBatches, latestPairBatches;
  uint pruned;
  float innerApproach;  // in a report: the result of computeInnerApproach() before any prune of this step
} ListState;

typedef struct {
  LocalityState localities[2];
  ListState lists[2];
} Report;

typedef struct {
  uint locality;
  uint taskCapacity, quadCapacity, batchCapacity;
} ListShape;

typedef struct ALIGNED {
  uint word[4];
} Quad;

/// An i-cluster and its j-clusters. The entries are followed by one word for each excluded pair: (entry * 8 +
/// j) * 8 + i.
typedef struct {
  uint cluster, ljCode;
  uint firstQuad, entryCount, exclusionCount;
  uint next;          // the i-cluster's next task, or 0
  uint shiftBits[2];  // a bit for each shift index in the entries, which are sorted by shift, then cluster
} OuterTask;

/// An i-cluster and its j-atoms, by bin. The masks of batch b are in batch firstBatch - 1 - b: bit i excludes
/// i-atom i, and bit 8 + i marks the j-atom as i-atom i itself.
typedef struct ALIGNED {
  uint cluster, firstBatch;
  uint ends;  // bytes, from the lowest: the batches that have masks, and those within the cut-off
  uint ljCode;
} InnerTask;

typedef struct ALIGNED {
  uchar end[BatchSize];  // for each bin, the batches that hold it and all lower bins
} BinEnds;

// NOLINTEND(modernize-*, readability-enum-initial-value)
