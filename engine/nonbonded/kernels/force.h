// The force kernel. A warp holds the 8 atoms of an i-cluster in uniform registers, and each lane computes one
// j-atom at a time against all of them. The host defines SPLITS_TASKS; see WorkSplit.

enum {
  ForceValues = 3 * ClusterSize,
  ReducedQuads = (ForceValues + (WithEnergies ? SUM_COUNT : 0)) / 4,
  ReductionStride = BatchSize + 4,  // in float4, padded against bank conflicts
  ReductionSize = ReducedQuads * ReductionStride,
  StagedSize = StagedLjSize > ReductionSize ? StagedLjSize : ReductionSize,
};

typedef struct {
  float4 staged[StagedSize];  // first PairTables::staged, then the values being reduced
  ScatterScratch scatter;
  WarpScratch warp;
} ForceScratch;

typedef struct {
  GLOBAL const uint* laneWords;  // the inner list, offset by the lane index
  GLOBAL const float4* atoms;
  GLOBAL const ushort* types;
  GLOBAL ForceSum* forces;
  ShiftTable shifts;
  PairTables tables;
  LOCAL ForceScratch* scratch;
  uint stride;  // each task is split into this many parts, which take batches alternately
  uint lastSlot;
} Context;

/// A lane's position in a task. Its j-atom is loaded one batch ahead of its use, and its entry two. Past the
/// task's end they load arbitrary values, which are not used.
typedef struct {
  uint batch;  // from the task's first
  uint slot, shiftIndex, type;
  float4 atom;
  GLOBAL const uint* nextWord;
  uint nextEntry;
} Cursor;

FUNCTION void loadNextAtom(const Context* context, Cursor* cursor) {
  cursor->slot = min(cursor->nextEntry >> ShiftBits, context->lastSlot);
  cursor->shiftIndex = cursor->nextEntry & ShiftMask;
  cursor->atom = loadAtom(context->atoms + cursor->slot);
  cursor->type = loadType(context->types + cursor->slot);
  cursor->nextWord += context->stride * BatchSize;
  cursor->nextEntry = loadWord(cursor->nextWord);
}

FUNCTION GLOBAL const uint* getBatchWord(const Context* context, uint batch) {
  return context->laneWords + (ulong)batch * BatchSize;
}

FUNCTION void loadICluster(const Context* context, uint cluster, ICluster* iCluster) {
  float4 atoms[ClusterSize];
  UNROLLED for (int i = 0; i < ClusterSize; ++i) atoms[i] =
      loadAtom(context->atoms + cluster * ClusterSize + i);
  UNROLLED for (int i = 0; i < ClusterSize; ++i) {
    iCluster->atoms[i] = makeFloat4(makeUniform(atoms[i].x), makeUniform(atoms[i].y), makeUniform(atoms[i].z),
                                    makeUniform(atoms[i].w));
    iCluster->forces[i].x = iCluster->forces[i].y = iCluster->forces[i].z = iCluster->sums[i] = 0;
  }
}

/// Rounds a force to a multiple of sumRounder / 2^24. Such terms have exact sums in double precision, so the
/// order of the atomics does not matter.
FUNCTION float roundForSum(const Potential* p, float force) {
  return DETERMINISTIC ? (force + p->sumRounder) - p->sumRounder : force;
}

/// The parts of a task, in order. Each has its own loop, with only the code that it needs.
enum { ClosePart, CorePart, ShellPart };

/// Processes the batches before `end`. Only the first `ljAtomCount` i-atoms can have LJ terms.
FUNCTION void processJBatches(const Potential* p, const Context* context, InnerTask task, ICluster* iCluster,
                              Cursor* cursor, uint end, int part, int ljAtomCount) {
  const bool close = part == ClosePart;
  ROLLED for (; cursor->batch < end; cursor->batch += context->stride) {
    const uint slot = cursor->slot;
    const float4 shift = loadShift(context->shifts, cursor->shiftIndex);
    const float4 atom = cursor->atom;
    JAtom j = {makeFloat4(atom.x + shift.x, atom.y + shift.y, atom.z + shift.z, atom.w),
               cursor->type,
               close && cursor->batch < getMaskEnd(task)
                   ? loadWord(getBatchWord(context, task.firstBatch - 1 - cursor->batch))
                   : 0,
               {0, 0, 0}};
    loadNextAtom(context, cursor);
    issueLoads();
    FOR_I_ATOMS for (int i = 0; i < ClusterSize; ++i) {
      // Shells are processed up to the largest displacement, so most of their pairs are out of range.
      const float rSquared = computeSquaredDistance(p, iCluster->atoms[i], j.atom, false);
      if (part != ShellPart || warpHasWork(rSquared < getCutoffs(p, false).range))
        addPair(p, &context->tables, iCluster, i, &j, i < ljAtomCount, close);
    }
    if (isInICluster(&j, close)) j.force.x = j.force.y = j.force.z = 0;
    if (WithEnergies) addToVirial(iCluster, j.atom, j.force);
    const Vector force = {roundForSum(p, j.force.x), roundForSum(p, j.force.y), roundForSum(p, j.force.z)};
    scatterForces(context->forces, slot, force, part == ShellPart, &context->scratch->scatter);
  }
}

/// Selects the loop for the i-cluster's number of LJ atoms. More loops would overflow the instruction cache.
FUNCTION void processPart(const Potential* p, const Context* context, InnerTask task, ICluster* iCluster,
                          Cursor* cursor, uint end, int part) {
  if (ROLLED_LOOPS || task.ljCode > 4 || part == ShellPart) {
    processJBatches(p, context, task, iCluster, cursor, end, part, ClusterSize);
  } else if (part != CorePart || task.ljCode == 4) {
    processJBatches(p, context, task, iCluster, cursor, end, part, 4);
  } else if (task.ljCode == 3 || WithEnergies) {
    processJBatches(p, context, task, iCluster, cursor, end, part, 3);
  } else {
    processJBatches(p, context, task, iCluster, cursor, end, part, 2);
  }
}

/// Lane k gets component k / 8 of the force on i-atom k % 8. The last 8 lanes get the energy and virial sums.
FUNCTION float reduceOverWarp(const ICluster* iCluster, LOCAL ForceScratch* scratch) {
  LOCAL float4* laneValues = scratch->staged + LANE;
  syncWarp();
  UNROLLED for (int quad = 0; quad < 2; ++quad) {
    const Vector* f = iCluster->forces + 4 * quad;
    const float* sums = iCluster->sums + 4 * quad;
    laneValues[quad * ReductionStride] = makeFloat4(f[0].x, f[1].x, f[2].x, f[3].x);
    laneValues[(2 + quad) * ReductionStride] = makeFloat4(f[0].y, f[1].y, f[2].y, f[3].y);
    laneValues[(4 + quad) * ReductionStride] = makeFloat4(f[0].z, f[1].z, f[2].z, f[3].z);
    if (WithEnergies)
      laneValues[(6 + quad) * ReductionStride] = makeFloat4(sums[0], sums[1], sums[2], sums[3]);
  }
  syncWarp();
  LOCAL const float4* terms = scratch->staged + min(LANE / 4, ReducedQuads - 1) * ReductionStride + LANE % 4;
  float4 sum = terms[0];
  UNROLLED for (int k = 4; k < BatchSize; k += 4) {
    sum = makeFloat4(sum.x + terms[k].x, sum.y + terms[k].y, sum.z + terms[k].z, sum.w + terms[k].w);
  }
  syncWarp();
  return sumOverFourLanes(sum, &scratch->warp);
}

/// Adds the forces of the batches from `partIndex` at the context's stride. Returns what reduceOverWarp()
/// does.
FUNCTION float processTask(const Potential* p, const Context* context, InnerTask task, uint partIndex,
                           LOCAL const ShellRule* shellRule, GLOBAL const float* displacements,
                           GLOBAL const BinEnds* binEnds) {
  Cursor cursor;
  cursor.batch = partIndex;
  cursor.nextWord = getBatchWord(context, task.firstBatch + partIndex);
  cursor.nextEntry = loadWord(cursor.nextWord);
  // The masks, the batches within the cut-off, and two more.
  if ((uint)LANE < getMaskEnd(task) + getCoreEnd(task) + 2)
    prefetch(getBatchWord(context, task.firstBatch - getMaskEnd(task) + LANE));
  const uint iSlot = task.cluster * ClusterSize + LANE % ClusterSize;
  const uint iType = loadType(context->types + iSlot);
  const float displacement = displacements[task.cluster];
  ICluster iCluster;
  loadICluster(context, task.cluster, &iCluster);
  const uint shellCount = countShells(*shellRule, displacement);
  const uint closeEnd = binEnds->end[CloseBin + shellCount];
  const uint coreEnd = binEnds->end[CoreBin];
  const uint shellEnd = binEnds->end[CoreBin + shellCount];
  loadNextAtom(context, &cursor);
  stageLj(p, &context->tables, iType);
  syncWarp();

  processPart(p, context, task, &iCluster, &cursor, closeEnd, ClosePart);
  processPart(p, context, task, &iCluster, &cursor, coreEnd, CorePart);
  processPart(p, context, task, &iCluster, &cursor, shellEnd, ShellPart);
  if (WithEnergies) {
    UNROLLED for (int i = 1; i < ClusterSize; ++i)
        addToVirial(&iCluster, iCluster.atoms[i], iCluster.forces[i]);
  }
  const float value = reduceOverWarp(&iCluster, context->scratch);
  if (LANE < ForceValues)
    addAtomically(context->forces + (4 * iSlot + LANE / ClusterSize), roundForSum(p, value));
  return value;
}

/// With DETERMINISTIC a work item covers all tasks of an i-cluster, since a search numbers the later ones in
/// any order, and the energies are summed by warp.
KERNEL(WARPS* BatchSize, GROUPS_PER_UNIT)
computeForces(const Potential potential, const ListShape shape, const WorkSplit split, uint lastSlot,
              uint firstWarp, GLOBAL const Geometry* RESTRICT geometry,
              GLOBAL const LocalityState* RESTRICT localities, GLOBAL const ListState* RESTRICT lists,
              GLOBAL const OuterTask* RESTRICT outerTasks, GLOBAL const InnerTask* RESTRICT tasks,
              GLOBAL const BinEnds* RESTRICT binEnds, GLOBAL const uint* RESTRICT words,
              GLOBAL const float4* RESTRICT atoms, GLOBAL const ushort* RESTRICT types,
              GLOBAL const float* RESTRICT displacements, GLOBAL const TypeParameters* RESTRICT parameters,
              GLOBAL const float2* RESTRICT table, GLOBAL ForceSum* RESTRICT forces,
              GLOBAL float4* RESTRICT nextForces, const QuadRange cleared, GLOBAL double* RESTRICT warpSums,
              GLOBAL const uint* RESTRICT delegationFlag) {
  SHARED ForceScratch scratches[WARPS];
  SHARED float4 shifts[NoShift + 1];
  SHARED ShellRule shellRule;
  const uint warp = getWarpIndex();
  const uint partBits = SPLITS_TASKS ? split.partBits : 0;
  const float excludedRange = HAS_EXCLUSION_STAGE && *delegationFlag ? 0 : potential.cutoffs.range;
  const Context context = {(GLOBAL const uint*)pinPointerInRegisters(words + LANE),
                           (GLOBAL const float4*)pinPointerInRegisters(atoms),
                           (GLOBAL const ushort*)pinPointerInRegisters(types),
                           (GLOBAL ForceSum*)pinPointerInRegisters(forces),
                           makeShiftTable(shifts),
                           {parameters, table, scratches[warp].staged, excludedRange},
                           &scratches[warp],
                           1U << partBits,
                           lastSlot};
  // An instruction takes only one constant, so the polynomial's first step needs this one in a register.
  Potential constants = potential;
  constants.farForce.power[FAR_DEGREE] =
      uintAsFloat(pinWordInRegister(floatAsUint(potential.farForce.power[FAR_DEGREE])));

  GLOBAL const ListState* list = lists + shape.locality;
  const uint itemCount = (DETERMINISTIC ? list->firstTasks : getTaskCount(list, shape)) << partBits;
  uint item = (GROUP_ID + min((uint)GROUP_ID, split.runGroups) * (RunLength - 1)) * WARPS + warp;
  uint taskIndex = min(item >> partBits, shape.taskCapacity - 1);
  InnerTask task = tasks[taskIndex];
  ROLLED for (int shiftIndex = LOCAL_ID; shiftIndex <= NoShift; shiftIndex += WARPS * BatchSize) {
    const Shift shift = geometry->shifts[shiftIndex];
    shifts[shiftIndex] = makeFloat4(shift.x, shift.y, shift.z, 0);
  }
  if (LOCAL_ID == WARPS * BatchSize - 1)
    shellRule = makeShellRule(geometry, localities, shape.locality, list->pruned);
  ROLLED for (uint k = GLOBAL_ID; k < cleared.count; k += WARP_COUNT * BatchSize)
      nextForces[cleared.first + k] = makeFloat4(0, 0, 0, 0);
  syncGroup();

  double total = 0;
  ROLLED for (uint round = 0; item < itemCount;) {
    // Many halo clusters have no j-atom. PoCL 3 miscompiles barriers under a condition in a loop.
    if (!NATIVE_WARPS || task.firstBatch != 0)
      total += processTask(&constants, &context, task, item & (context.stride - 1), &shellRule, displacements,
                           binEnds + taskIndex);
    taskIndex = DETERMINISTIC ? outerTasks[taskIndex].next : 0;
    if (taskIndex == 0) {
      const uint rounds = (uint)GROUP_ID < split.runGroups ? RunLength : 1;
      const uint roundsInSweep = GROUP_COUNT + split.runGroups * (RunLength - 1);
      item += (++round & (rounds - 1) ? 1 : roundsInSweep - rounds + 1) * WARPS;
      taskIndex = min(item, itemCount - 1) >> partBits;
    }
    task = tasks[taskIndex];
  }
  if (WithEnergies && LANE >= ForceValues) {
    warpSums[(firstWarp + GROUP_ID * WARPS + warp) * SUM_COUNT + LANE - ForceValues] = total;
  }
}

#if OUTPUT == 1  // EnergiesOutput
/// Work-group g adds a part of the warps' sums, in a fixed order, and writes partial sum g.
KERNEL(SumGroupSize, 1)
addWarpSums(int count, GLOBAL const double* RESTRICT warpSums, GLOBAL double* RESTRICT partialSums) {
  SHARED double sums[SumGroupSize];
  double sum = 0;
  for (int k = GLOBAL_ID; k < count; k += GROUP_COUNT * SumGroupSize) sum += warpSums[k];
  sums[LOCAL_ID] = sum;
  syncGroup();
  if (LOCAL_ID >= SUM_COUNT) return;
  for (int k = LOCAL_ID + SUM_COUNT; k < SumGroupSize; k += SUM_COUNT) sum += sums[k];
  partialSums[GROUP_ID * SUM_COUNT + LOCAL_ID] = sum;
}
#endif
