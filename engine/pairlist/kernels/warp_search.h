// The outer-list search on a device. A warp serves one i-cluster: its lanes take 32 columns at once, then 32
// of their clusters at once, and finally the i-atoms' exclusions.

typedef struct {
  uint entries[MaxTaskClusters];  // of the current task
  // The candidate clusters of 32 columns are numbered consecutively. First each column's first number, then
  // what it adds to a number to get the cluster.
  uint columns[2 * BatchSize];
  uint candidateCount;
  uchar protrusions[ProtrusionCount];  // of the i-cluster
  OuterTask task;
  WarpScratch warp;
} SearchScratch;

typedef struct {
  const Grid* grid;
  GLOBAL const uint* cells;
  GLOBAL const float* bounds;
  GLOBAL const uchar* protrusions;  // null for the non-local list, whose pairs all belong to the halo
  Vector iCorners;
  GLOBAL const int* atomSlots;
  GLOBAL const int* excluded;
  // Lane k takes every fourth exclusion of i-atom k % 8, in this range of `excluded`.
  uint firstExclusion, endExclusion;
  LOCAL SearchScratch* scratch;
} SearchContext;

/// Where the search continues once a full task has been written. That keeps writeTask() out of the inner
/// loops, where PoCL 3 miscompiles its barriers.
typedef struct {
  ulong shifts;  // a bit for each shift that is not finished
  int columnOffset;
  uint firstCandidate;
  bool isTaskFull;
} SearchCursor;

/// Writes the current task with its exclusions.
FUNCTION void writeTask(const SearchContext* context, TaskWriter* writer, bool hasNextTask) {
  LOCAL SearchScratch* scratch = context->scratch;
  if (LANE == ClusterSize - 1) scratch->task = allocateTask(writer, hasNextTask);
  syncWarp();
  const uint count = scratch->task.entryCount;
  const uint next = scratch->task.next;
  GLOBAL uint* words = (GLOBAL uint*)(writer->quads + scratch->task.firstQuad);
  ROLLED for (uint k = LANE; k < count; k += BatchSize) words[k] = scratch->entries[k];

  ROLLED for (uint k = context->firstExclusion; k < context->endExclusion; k += BatchSize / ClusterSize) {
    const int slot = findPartnerSlot(context->grid, writer->shape, context->atomSlots, context->excluded[k]);
    ROLLED for (uint word = 0; word < 2 && slot >= 0; ++word) {
      ROLLED for (uint bits = scratch->task.shiftBits[word]; bits != 0; bits &= bits - 1) {
        const uint pair = findExclusionWord(scratch->entries, count, LANE % ClusterSize, slot,
                                            32 * word + findLowestBit(bits));
        if (pair != NoExclusion) words[count + atomicAddUint(&scratch->task.exclusionCount, 1U)] = pair;
      }
    }
  }
  syncWarp();
  if (LANE == ClusterSize - 1) storeTask(writer, scratch->task);
  beginNextTask(writer, next);
}

/// Searches the 32 columns whose candidates are in the scratch memory.
FUNCTION void searchColumns(const SearchContext* context, const Query* query, Shift shift, uint shiftIndex,
                            TaskWriter* writer, SearchCursor* cursor) {
  LOCAL SearchScratch* scratch = context->scratch;
  const uint candidateCount = scratch->candidateCount;
  const uint entriesBefore = writer->task.entryCount;
  uint entryCount = entriesBefore;
  ROLLED while (!cursor->isTaskFull && cursor->firstCandidate < candidateCount) {
    const uint candidate = min(cursor->firstCandidate + LANE, candidateCount - 1);
    LOCAL const uint* column = scratch->columns;
    UNROLLED for (uint step = BatchSize / 2; step > 0; step /= 2) {
      if (column[step] <= candidate) column += step;
    }
    const uint cluster = candidate + column[BatchSize];
    const Bounds jBounds = loadBounds(context->grid, 0, context->bounds, cluster);
    bool isFound = (cursor->firstCandidate + LANE < candidateCount) & isWithinRadius(query, jBounds);
    if (context->protrusions) {
      isFound &= isAssignedToICluster(context->protrusions, scratch->protrusions, writer->task.cluster,
                                      context->iCorners, cluster, addCorners(jBounds), shift, shiftIndex);
    }
    const uint found = warpBallot(isFound, &scratch->warp);
    const uint position = entryCount + countBits(found & ((1U << LANE) - 1));
    if (isFound && position < MaxTaskClusters)
      scratch->entries[position] = cluster * ClusterSize << ShiftBits | getEntryFlags(jBounds) | shiftIndex;
    entryCount += countBits(found);
    cursor->isTaskFull = entryCount > MaxTaskClusters;
    uint processed = BatchSize;
    ROLLED for (uint remaining = found; entryCount > MaxTaskClusters; --entryCount) {
      processed = findHighestBit(remaining);  // the next task starts here
      remaining ^= 1U << processed;
    }
    cursor->firstCandidate += processed;
  }
  if (entryCount > entriesBefore) countEntries(writer, entryCount - entriesBefore, shiftIndex);
}

FUNCTION void searchShift(const SearchContext* context, const Query* query, Shift shift, uint shiftIndex,
                          TaskWriter* writer, SearchCursor* cursor) {
  LOCAL SearchScratch* scratch = context->scratch;
  const ColumnRange columns = findColumnRange(context->grid, query);
  const int rowLength = columns.highY - columns.lowY + 1;
  const int end = max(columns.highX - columns.lowX + 1, 0) * rowLength;
  ROLLED while (!cursor->isTaskFull && cursor->columnOffset < end) {
    const uint column = cursor->columnOffset + LANE;
    ClusterRange range = {0, 0};
    if (column < (uint)end) {
      range = findCandidateRange(context->grid, context->cells, query, columns.lowX + column / rowLength,
                                 columns.lowY + column % rowLength);
    }
    const uint clusterCount = range.first < range.end ? range.end - range.first : 0;
    const uint candidateEnd = warpInclusiveSum(clusterCount, &scratch->warp);
    syncWarp();
    scratch->columns[LANE] = candidateEnd - clusterCount;
    scratch->columns[BatchSize + LANE] = range.end - candidateEnd;
    if (LANE == BatchSize - 1) scratch->candidateCount = candidateEnd;
    syncWarp();
    searchColumns(context, query, shift, shiftIndex, writer, cursor);
    if (!cursor->isTaskFull) {
      cursor->columnOffset += BatchSize;
      cursor->firstCandidate = 0;
    }
  }
}

KERNEL(WARPS* BatchSize, GROUPS_PER_UNIT)
buildOuterList(const Grid grid, const ListShape shape, GLOBAL const Geometry* RESTRICT geometry,
               GLOBAL const LocalityState* RESTRICT localities, GLOBAL const uint* RESTRICT cells,
               GLOBAL const float* RESTRICT bounds, GLOBAL const uchar* RESTRICT protrusions,
               GLOBAL const SortedAtom* RESTRICT xAtSearch, GLOBAL const int* RESTRICT atomSlots,
               GLOBAL const uint* RESTRICT exclusionStart, GLOBAL const int* RESTRICT excluded,
               GLOBAL ListState* RESTRICT lists, GLOBAL OuterTask* RESTRICT tasks,
               GLOBAL Quad* RESTRICT quads) {
  SHARED SearchScratch scratches[WARPS];
  const uint warp = getWarpIndex();
  LOCAL SearchScratch* scratch = &scratches[warp];
  const uint index = GROUP_ID * WARPS + warp;
  const uint firstTasks = localities[shape.locality].clusterCount;
  if (index >= firstTasks) return;
  if (GLOBAL_ID == 0) lists[shape.locality].firstTasks = firstTasks;
  const IClusterSearch search = loadICluster(&grid, shape, bounds, index);

  UNROLLED for (int k = LANE; k < ProtrusionCount && protrusions; k += BatchSize) scratch->protrusions[k] =
      protrusions[getProtrusionOffset(search.cluster, k)];

  const int atom = xAtSearch[search.cluster * ClusterSize + LANE % ClusterSize].atom;
  const uint rowStart = atom >= 0 ? exclusionStart[atom] : 0;
  const uint rowEnd = atom >= 0 ? exclusionStart[atom + 1] : 0;
  const SearchContext context = {&grid,
                                 cells,
                                 bounds,
                                 protrusions,
                                 addCorners(search.bounds),
                                 atomSlots,
                                 excluded,
                                 rowStart + LANE / ClusterSize,
                                 rowEnd,
                                 scratch};
  // The sum covers all i-atoms in lane 7, which allocates the tasks.
  const uint exclusionCount = warpInclusiveSum(rowEnd - rowStart, &scratch->warp);
  TaskWriter writer = {lists + shape.locality,
                       tasks,
                       quads,
                       shape,
                       firstTasks,
                       findTaskIndex(&grid, shape.locality, cells, search),
                       exclusionCount,
                       makeEmptyTask(search.cluster, search.bounds.ljCode)};

  SearchCursor cursor = {0, 0, 0, false};
  ROLLED for (int firstShift = 0; firstShift < geometry->shiftCount; firstShift += BatchSize) {
    const int laneShift = firstShift + LANE;
    const bool isInRange =
        laneShift < geometry->shiftCount && isShiftInRange(&grid, geometry, search.bounds, laneShift);
    cursor.shifts |= (ulong)warpBallot(isInRange, &scratch->warp) << firstShift;
  }
  do {
    cursor.isTaskFull = false;
    ROLLED while (!cursor.isTaskFull && cursor.shifts != 0) {
      const uint lowShifts = (uint)cursor.shifts;
      const uint shiftIndex =
          lowShifts != 0 ? findLowestBit(lowShifts) : 32 + findLowestBit((uint)(cursor.shifts >> 32));
      const Query query = makeQuery(geometry, search.bounds, shiftIndex);
      searchShift(&context, &query, geometry->shifts[shiftIndex], shiftIndex, &writer, &cursor);
      if (!cursor.isTaskFull) {
        cursor.shifts &= cursor.shifts - 1;
        cursor.columnOffset = 0;
      }
    }
    writeTask(&context, &writer, cursor.isTaskFull);
  } while (cursor.isTaskFull);
}
