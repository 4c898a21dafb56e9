// Dynamic pruning: builds the inner list of single j-atoms from the outer list.
//
// Bins do not separate j-atoms by their LJ terms: j-clusters that stay together need fewer requests to the L2
// cache.

enum {
  BinBits = 5,
  BinMask = 31,
  NoBin = BinMask,

  MaxCandidates = MaxTaskClusters * ClusterSize,
  ClustersPerBatch = BatchSize / ClusterSize,
  BatchesInFlight = USE_PTX ? 4 : 1,
};

/// A candidate is an atom of a j-cluster, numbered entry * 8 + its index in the cluster.
typedef struct {
  float4 shifts[NoShift + 1];  // minus the position of the first i-atom
  // One byte per candidate: first a mask for its bin, which 0 forces to CloseBin; later the i-atoms that
  // exclude it.
  ulong marks[MaxTaskClusters];
  uint entries[MaxTaskClusters + BatchSize];  // without OverriddenFlag
  ushort kept[MaxCandidates + BatchSize];     // candidate << BinBits | bin; rejected ones go past the end
  uint binCounts[BatchSize], binOffsets[BatchSize];
  uint firstBatch;
  WarpScratch warp;
} PruneScratch;

FUNCTION bool isInnerBufferExceeded(GLOBAL const Geometry* geometry, GLOBAL const LocalityState* localities,
                                    uint locality) {
  return computeInnerApproach(geometry, localities, locality) > geometry->innerBuffer + geometry->margin;
}

FUNCTION LOCAL uchar* getMarks(LOCAL PruneScratch* scratch) { return (LOCAL uchar*)scratch->marks; }

FUNCTION uint makePaddingEntry(uint cluster, uint lane) {
  return (cluster * ClusterSize + lane % ClusterSize) << ShiftBits | NoShift;
}

/// Loads a task into shared memory. Returns the lane's first exclusion word.
FUNCTION uint stageTask(OuterTask task, GLOBAL const Geometry* RESTRICT geometry, float4 origin,
                        GLOBAL const uint* RESTRICT words, LOCAL PruneScratch* scratch) {
  const uint firstExclusion = (uint)LANE < task.exclusionCount ? words[task.entryCount + LANE] : 0;
  uint entries[MaxTaskClusters / BatchSize];
  UNROLLED for (int batch = 0; batch < MaxTaskClusters / BatchSize; ++batch) {
    const uint k = batch * BatchSize + LANE;
    entries[batch] = k < task.entryCount ? (words + LANE)[batch * BatchSize] : NoShift;
  }
  UNROLLED for (int k = 0; k <= NoShift; k += BatchSize) {
    const Shift shift = geometry->shifts[k + LANE];
    scratch->shifts[k + LANE] = makeFloat4(shift.x - origin.x, shift.y - origin.y, shift.z - origin.z, 0);
  }
  scratch->binCounts[LANE] = 0;
  scratch->entries[MaxTaskClusters + LANE] = NoShift;
  const uint overriddenFlag = task.ljCode == LjCodeOverridden ? OverriddenFlag : 0;
  UNROLLED for (int batch = 0; batch < MaxTaskClusters / BatchSize; ++batch) {
    const uint k = batch * BatchSize + LANE;
    scratch->entries[k] = entries[batch] & ~(uint)OverriddenFlag;
    scratch->marks[k] = entries[batch] & overriddenFlag ? 0 : 0x0101010101010101UL * BinMask;
  }
  syncWarp();
  ROLLED for (uint k = LANE; k < task.exclusionCount; k += BatchSize) {
    getMarks(scratch)[(k < BatchSize ? firstExclusion : words[task.entryCount + k]) / ClusterSize] = 0;
  }
  syncWarp();
  return firstExclusion;
}

typedef struct {
  uint entries[BatchesInFlight];
  float4 atoms[BatchesInFlight];
} Candidates;

FUNCTION void loadCandidates(GLOBAL const float4* laneAtoms, uint first, Candidates* candidates,
                             LOCAL const PruneScratch* scratch) {
  UNROLLED for (int batch = 0; batch < BatchesInFlight; ++batch) {
    candidates->entries[batch] =
        (scratch->entries + LANE / ClusterSize + first / ClusterSize)[batch * ClustersPerBatch];
    candidates->atoms[batch] = loadAtom(laneAtoms + (candidates->entries[batch] >> ShiftBits));
  }
}

/// A linear function of the squared distance, limited to the range from 0 to 1.
typedef struct {
  float slope, intercept;
} Ramp;

/// The ramp spans `shellCount` shells, and is at `shellsAtRadius` where the squared distance, which includes
/// `offset`, is that of `radius`.
FUNCTION Ramp makeRamp(float radius, float offset, float shellsPerSquare, float shellsAtRadius,
                       int shellCount) {
  const float slope = shellsPerSquare * (1.F / shellCount);
  const Ramp ramp = {slope, shellsAtRadius / shellCount - (radius * radius + offset) * slope};
  return ramp;
}

/// Returns the bin in the low bits. Where the ramps overlap the bin is too low, which is safe.
FUNCTION uint computeBin(Ramp close, Ramp far, float squared) {
  const float farBin = multiplyAddSaturated(squared, far.slope, far.intercept) * ShellCount + CoreBin;
  return floatAsUint(multiplyAddSaturated(squared, close.slope, close.intercept) * farBin + INTEGER_ROUNDER);
}

/// Keeps the candidates within the inner radius of any i-atom, with their bins. Returns their count.
FUNCTION uint keepCandidates(OuterTask task, GLOBAL const Geometry* RESTRICT geometry,
                             GLOBAL const float4* RESTRICT atoms, LOCAL PruneScratch* scratch) {
  // Relative to the first i-atom, |j - i|^2 = |j|^2 + (|i|^2 - 2 i.j). A bias keeps the bracket positive for
  // any j in range, so it can be compared as an integer, which is faster and ignores the padding's NaN.
  GLOBAL const float4* cluster = atoms + task.cluster * ClusterSize;
  float4 iAtoms[ClusterSize];
  float widthSquared = 0;
  UNROLLED for (int i = 1; i < ClusterSize; ++i) {
    const Vector d = {cluster[i].x - cluster[0].x, cluster[i].y - cluster[0].y, cluster[i].z - cluster[0].z};
    iAtoms[i] = makeFloat4(-2 * d.x, -2 * d.y, -2 * d.z, computeDot(d, d));
    widthSquared = fmax(widthSquared, iAtoms[i].w);
  }
  const float innerRadius = geometry->coreRadius + geometry->innerBuffer + geometry->margin;
  const float bias = 2.01F * (widthSquared + innerRadius * innerRadius);
  UNROLLED for (int i = 1; i < ClusterSize; ++i) iAtoms[i].w += bias;
  // The sum loses precision in a cluster much wider than the radius, so distances are shortened slightly.
  const float offset = bias + 4e-6F * widthSquared;
  const float innerSquared = innerRadius * innerRadius + offset;
  const Ramp close = makeRamp(geometry->closeRadius, offset, geometry->closeShellsPerSquare, 0, CoreBin);
  const Ramp far = makeRamp(geometry->coreRadius, offset, geometry->farShellsPerSquare, 0.5F, ShellCount);

  GLOBAL const float4* laneAtoms = (GLOBAL const float4*)pinPointerInRegisters(atoms + LANE % ClusterSize);
  const uint lanesBelow = (1U << LANE) - 1;
  uint keptCount = 0;
  Candidates candidates;
  loadCandidates(laneAtoms, 0, &candidates, scratch);
  ROLLED for (uint processed = 0; processed < task.entryCount * ClusterSize;
              processed += BatchesInFlight * BatchSize) {
    const uint first = processed + LANE;
    uint bins[BatchesInFlight];
    bool keep[BatchesInFlight];
    UNROLLED for (int batch = 0; batch < BatchesInFlight; ++batch) {
      const float4 shift = scratch->shifts[candidates.entries[batch] & ShiftMask];
      const float4 atom = candidates.atoms[batch];
      const Vector d = {atom.x + shift.x, atom.y + shift.y, atom.z + shift.z};
      uint nearest = floatAsUint(bias);
      UNROLLED for (int i = 1; i < ClusterSize; ++i) {
        nearest = min(nearest,
                      floatAsUint(iAtoms[i].w + iAtoms[i].x * d.x + iAtoms[i].y * d.y + iAtoms[i].z * d.z));
      }
      // The term in w is 0. If w were unused, its register would be reused, which stalls on its load.
      const float squared = uintAsFloat(nearest) + atom.w * shift.w + d.x * d.x + d.y * d.y + d.z * d.z;
      bins[batch] = computeBin(close, far, squared) & (getMarks(scratch) + first)[batch * BatchSize];
      keep[batch] = squared < innerSquared;
    }
    loadCandidates(laneAtoms, processed + BatchesInFlight * BatchSize, &candidates, scratch);
    issueLoads();
    UNROLLED for (int batch = 0; batch < BatchesInFlight; ++batch) {
      const uint keepMask = warpBallot(keep[batch], &scratch->warp);
      const uint position = keptCount + countBits(keepMask & lanesBelow);
      keptCount += countBits(keepMask);
      scratch->kept[keep[batch] ? position : MaxCandidates + LANE] =
          (ushort)((first + batch * BatchSize) << BinBits | bins[batch]);
    }
  }
  syncWarp();
  ROLLED for (uint processed = 0; processed < keptCount; processed += BatchesInFlight * BatchSize) {
    uint bins[BatchesInFlight];
    UNROLLED for (int batch = 0; batch < BatchesInFlight; ++batch) {
      bins[batch] = (scratch->kept + processed + LANE)[batch * BatchSize] & BinMask;
    }
    UNROLLED for (int batch = 0; batch < BatchesInFlight; ++batch) {
      const bool isValid = processed + batch * BatchSize + LANE < keptCount;
      atomicAddUint(&scratch->binCounts[isValid ? bins[batch] : NoBin], 1U);
    }
  }
  syncWarp();
  return keptCount;
}

FUNCTION uint countBatches(uint entries) { return (entries + BatchSize - 1) / BatchSize; }

/// Writes the kept atoms by bin, and within a bin in outer-list order. Leaves those of CloseBin at the start
/// of `kept`.
FUNCTION void writeEntries(uint cluster, uint keptCount, GLOBAL uint* RESTRICT entries,
                           LOCAL PruneScratch* scratch) {
  const uint lanesBelow = (1U << LANE) - 1;
  uint next = scratch->kept[LANE];
  ROLLED for (uint processed = 0; processed < keptCount; processed += BatchSize) {
    const uint k = processed + LANE;
    const uint kept = k < keptCount ? next : NoBin;
    next = scratch->kept[k + BatchSize];
    const uint bin = kept & BinMask;
    const uint entry = scratch->entries[kept >> BinBits >> 3] |
                       (kept << (ShiftBits - BinBits) & (ClusterSize - 1) << ShiftBits);
    const uint start = scratch->binOffsets[bin];
    const uint peers = warpMatchAny(bin, &scratch->warp);
    const uint position = start + countBits(peers & lanesBelow);
    syncWarp();
    if (peers >> LANE == 1) scratch->binOffsets[bin] = position + 1;
    if (bin == CloseBin) scratch->kept[position] = (ushort)kept;
    entries[position] = k < keptCount ? entry : makePaddingEntry(cluster, LANE);
    syncWarp();
  }
}

FUNCTION void writeMasks(OuterTask task, uint closeCount, GLOBAL const uint* RESTRICT words,
                         uint firstExclusion, GLOBAL uint* RESTRICT entries, LOCAL PruneScratch* scratch) {
  ROLLED for (uint k = LANE; k < closeCount; k += BatchSize) getMarks(scratch)[scratch->kept[k] >> BinBits] =
      0;
  syncWarp();
  ROLLED for (uint k = LANE; k < task.exclusionCount; k += BatchSize) {
    const uint bit = k < BatchSize ? firstExclusion : words[task.entryCount + k];
    atomicOrUint((LOCAL uint*)scratch->marks + bit / 32, 1U << bit % 32);
  }
  syncWarp();
  ROLLED for (uint k = LANE; k < countBatches(closeCount) * BatchSize; k += BatchSize) {
    uint masks = 0;
    if (k < closeCount) {
      const uint candidate = scratch->kept[k] >> BinBits;
      const bool isInICluster = scratch->entries[candidate / ClusterSize] == task.cluster * ClusterSize
                                                                                 << ShiftBits;
      masks = getMarks(scratch)[candidate] |
              (isInICluster ? (1U << ClusterSize | 1U) << candidate % ClusterSize : 0);
    }
    entries[2 * LANE - (int)k - BatchSize] = masks;
  }
}

/// Batch 0 of `innerWords` is unused: a firstBatch of 0 marks an empty task.
KERNEL(WARPS* BatchSize, GROUPS_PER_UNIT)
pruneLists(const ListShape shape, int isSearchStep, int isRequested, GLOBAL const Geometry* RESTRICT geometry,
           GLOBAL const LocalityState* RESTRICT localities, GLOBAL const float4* RESTRICT atoms,
           GLOBAL const OuterTask* RESTRICT outerTasks, GLOBAL const uint* RESTRICT outerWords,
           GLOBAL ListState* lists, GLOBAL float4* RESTRICT xAtPrune, GLOBAL InnerTask* RESTRICT tasks,
           GLOBAL BinEnds* RESTRICT binEnds, GLOBAL uint* RESTRICT innerWords) {
  SHARED PruneScratch scratches[WARPS];
  GLOBAL ListState* list = lists + shape.locality;
  // The non-local list measures home atoms from the local list's xAtPrune, so it prunes whenever that list
  // does.
  const bool prune = isRequested | isInnerBufferExceeded(geometry, localities, 0) |
                     isInnerBufferExceeded(geometry, localities, shape.locality);
  if (!prune) return;
  if (GLOBAL_ID == 0) list->pruned = 1;

  const uint warp = getWarpIndex();
  LOCAL PruneScratch* scratch = &scratches[warp];
  const uint taskCount = getTaskCount(list, shape);
  uint pairBatches = 0;
  uint clusterPairs = 0;
  for (uint index = GROUP_ID * WARPS + warp; index < taskCount; index += WARP_COUNT) {
    const OuterTask task = outerTasks[index];

    GLOBAL const uint* words = outerWords + 4 * (ulong)task.firstQuad;
    const uint firstExclusion = stageTask(task, geometry, atoms[task.cluster * ClusterSize], words, scratch);
    const uint keptCount = keepCandidates(task, geometry, atoms, scratch);

    GLOBAL const OuterTask* next = outerTasks + min(index + WARP_COUNT, taskCount - 1);
    const uint nextQuad = loadWord(&next->firstQuad);
    const uint maskBatches = countBatches(scratch->binCounts[CloseBin]);
    const uint batches = maskBatches + countBatches(keptCount);
    uint batchesBefore = 0;
    if (LANE == 0) batchesBefore = atomicAddUint(&list->innerBatches, batches);
    const uint binSize = scratch->binCounts[LANE];
    const uint binEnd = warpInclusiveSum(binSize, &scratch->warp);
    scratch->binOffsets[LANE] = binEnd - binSize;
    if (LANE == 0)
      scratch->firstBatch =
          batchesBefore < shape.batchCapacity && batches < shape.batchCapacity - batchesBefore
              ? 1 + batchesBefore + maskBatches
              : 0;
    syncWarp();
    const uint firstBatch = keptCount ? scratch->firstBatch : 0;

    const uint end = firstBatch ? countBatches(binEnd) : 0;
    binEnds[index].end[LANE] = (uchar)end;
    if (LANE == CoreBin) {
      const InnerTask inner = {task.cluster, firstBatch, firstBatch ? maskBatches | end << 8 : 0,
                               task.ljCode};
      tasks[index] = inner;
    }
    if (LANE < ClusterSize && index < localities[shape.locality].clusterCount)
      xAtPrune[task.cluster * ClusterSize + LANE] = atoms[task.cluster * ClusterSize + LANE];
    syncWarp();
    if (LANE < MaxTaskClusters / BatchSize) prefetch(outerWords + 4 * (ulong)nextQuad + LANE * BatchSize);
    GLOBAL uint* entries = innerWords + (ulong)firstBatch * BatchSize;
    writeEntries(task.cluster, firstBatch ? keptCount : 0, entries, scratch);
    writeMasks(task, firstBatch ? scratch->binCounts[CloseBin] : 0, words, firstExclusion, entries, scratch);
    pairBatches += countBatches(keptCount);
    clusterPairs += task.entryCount;

    syncWarp();
  }
  if (LANE == 0 && pairBatches > 0) atomicAddUint(&list->pairBatches, pairBatches);
  if (LANE == 0 && isSearchStep) atomicAddUint(&list->clusterPairs, clusterPairs);
}
