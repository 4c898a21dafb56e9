// Rebuilds a domain's atoms at a search. Home atoms are sorted by id. Records that arrive are in runs, one
// for each sender, and each run is sorted by id. Run r is from runStarts[r] up to runStarts[r + 1].

/// One thread per home atom. Adds to a histogram along `axis` for each cell. If `positions` is not null, it
/// first replaces the positions in `atoms`.
KERNEL(GroupSize, 4)
countBins(int atomCount, const ReciprocalBox box, int axis, int cellCount,
          GLOBAL const FractionBox* RESTRICT cells, GLOBAL const float* RESTRICT positions,
          GLOBAL AtomRecord* RESTRICT atoms, GLOBAL uint* counts) {
  const int index = GLOBAL_ID;
  if (index >= atomCount) return;
  if (positions) {
    atoms[index].x = positions[3 * index];
    atoms[index].y = positions[3 * index + 1];
    atoms[index].z = positions[3 * index + 2];
  }
  const Fractions point = computeFractions(&box, atoms[index]);
  const uint fraction = axis == 0 ? point.axis[0] : axis == 1 ? point.axis[1] : point.axis[2];
  int cell = 0;
  while (cell < cellCount - 1 && !isInRegion(cells + cell, point)) ++cell;
  atomicAddUint(counts + cell * BinCount + (fraction >> (32 - BinBits)), 1U);
}

/// Returns the first index from `first` up to `end` whose atom has at least this id, or `end`.
FUNCTION int findLowerBound(GLOBAL const AtomRecord* atoms, int first, int end, int id) {
  while (first < end) {
    const int middle = first + (end - first) / 2;
    if (atoms[middle].id < id) {
      first = middle + 1;
    } else {
      end = middle;
    }
  }
  return first;
}

/// One thread per atom. Merges the runs.
KERNEL(GroupSize, 4)
mergeRuns(int atomCount, int runCount, GLOBAL const int* RESTRICT runStarts,
          GLOBAL const AtomRecord* RESTRICT runs, GLOBAL AtomRecord* RESTRICT merged) {
  const int index = GLOBAL_ID;
  if (index >= atomCount) return;
  const AtomRecord atom = runs[index];
  int mergedIndex = 0;
  for (int run = 0; run < runCount; ++run) {
    const int first = runStarts[run];
    const int end = runStarts[run + 1];
    mergedIndex +=
        (first <= index && index < end ? index : findLowerBound(runs, first, end, atom.id)) - first;
  }
  merged[mergedIndex] = atom;
}

/// One thread per home or halo atom. Also writes the length of each atom's row of exclusions, and a final 0.
KERNEL(GroupSize, 4)
unpackRecords(int atomCount, int homeCount, GLOBAL const AtomRecord* RESTRICT home,
              GLOBAL const AtomRecord* RESTRICT halo, GLOBAL const int* RESTRICT patterns,
              GLOBAL float* RESTRICT positions, GLOBAL int* RESTRICT ids, GLOBAL float* RESTRICT charges,
              GLOBAL uint* RESTRICT types, GLOBAL uint* RESTRICT rowLengths) {
  const int index = GLOBAL_ID;
  if (index >= atomCount) return;
  const AtomRecord atom = *(index < homeCount ? home + index : halo + (index - homeCount));
  positions[3 * index] = atom.x;
  positions[3 * index + 1] = atom.y;
  positions[3 * index + 2] = atom.z;
  ids[index] = atom.id;
  charges[index] = atom.charge;
  types[index] = atom.type;
  rowLengths[index] = (uint)patterns[atom.pattern];
  if (index == 0) rowLengths[atomCount] = 0;
}

/// Returns `indexOffset` plus the index of the atom with this id, or AbsentAtom.
FUNCTION int findAtom(GLOBAL const AtomRecord* atoms, int first, int end, int id, int indexOffset) {
  const int index = findLowerBound(atoms, first, end, id);
  return index < end && atoms[index].id == id ? indexOffset + index : AbsentAtom;
}

/// One thread per home or halo atom. Writes its excluded partners as indices in the domain. Two halo atoms
/// never interact, so their exclusion may be left out.
KERNEL(GroupSize, 4)
mapExclusions(int atomCount, int homeCount, int runCount, GLOBAL const int* RESTRICT runStarts,
              GLOBAL const AtomRecord* RESTRICT home, GLOBAL const AtomRecord* RESTRICT halo,
              GLOBAL const int* RESTRICT patterns, GLOBAL const int* RESTRICT ids,
              GLOBAL const uint* RESTRICT exclusionStart, GLOBAL int* RESTRICT excluded) {
  const int index = GLOBAL_ID;
  if (index >= atomCount) return;
  const bool isHome = index < homeCount;
  GLOBAL const int* pattern = patterns + (isHome ? home + index : halo + (index - homeCount))->pattern;
  for (int entry = 0; entry < pattern[0]; ++entry) {
    const int idDifference = pattern[1 + entry];
    const int id = ids[index] + idDifference;
    // Within a molecule that one run has whole, indices differ as the ids do.
    int partner = index + idDifference;
    if (partner < 0 || partner >= atomCount || ids[partner] != id) {
      partner = findAtom(home, 0, homeCount, id, 0);
      for (int run = 0; isHome && run < runCount && partner == AbsentAtom; ++run)
        partner = findAtom(halo, runStarts[run], runStarts[run + 1], id, homeCount);
    }
    excluded[exclusionStart[index] + entry] = partner;
  }
}
