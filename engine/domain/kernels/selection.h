// Selects the atoms in regions of the box. A selection has one bit mask for each region and 32 atoms, and the
// prefix sums of the masks' bit counts. Together they give each selected atom's index in its region.

typedef struct {
  uint axis[3];
} Fractions;

/// Explicit fused multiply-adds give the same bits in every kernel and on every device. An invalid position
/// counts as the origin; the engine of the domain that receives it reports it.
FUNCTION Fractions computeFractions(const ReciprocalBox* box, AtomRecord atom) {
  const bool isValid = fabs(atom.x) <= 1e6F && fabs(atom.y) <= 1e6F && fabs(atom.z) <= 1e6F;
  const double x = isValid ? atom.x : 0;
  const double y = isValid ? atom.y : 0;
  const double z = isValid ? atom.z : 0;
  const Fractions fractions = {{(uint)(long)fma(box->ax, x, fma(box->ay, y, box->az * z)),
                                (uint)(long)fma(box->by, y, box->bz * z), (uint)(long)(box->cz * z)}};
  return fractions;
}

FUNCTION bool isInRegion(GLOBAL const FractionBox* region, Fractions point) {
  return point.axis[0] - region->low[0] <= region->length[0] &&
         point.axis[1] - region->low[1] <= region->length[1] &&
         point.axis[2] - region->low[2] <= region->length[2];
}

/// Returns the atom's index among the selected atoms of all regions, or -1 if this region does not have it.
FUNCTION int findSelectedIndex(GLOBAL const uint* RESTRICT masks, GLOBAL const uint* RESTRICT offsets,
                               uint firstMask, int atom) {
  const uint word = firstMask + (uint)atom / MaskBits;
  const uint bit = 1U << (uint)atom % MaskBits;
  return masks[word] & bit ? (int)offsets[word] + countBits(masks[word] & (bit - 1)) : -1;
}

FUNCTION void addToSize(GLOBAL SelectionSize* size, uint exclusionCount) {
  atomicAddUint(&size->atoms, 1U);
  atomicAddUint(&size->exclusions, exclusionCount);
}

/// One thread per atom. `masks` and `sizes` must start as zeros. `sizes` may be null; its last element is for
/// all atoms.
KERNEL(GroupSize, 4)
markRegions(int atomCount, const ReciprocalBox box, int regionCount, uint masksPerRegion,
            GLOBAL const FractionBox* RESTRICT regions, GLOBAL const AtomRecord* RESTRICT atoms,
            GLOBAL const int* RESTRICT patterns, GLOBAL uint* masks, GLOBAL SelectionSize* sizes) {
  const int atom = GLOBAL_ID;
  if (atom >= atomCount) return;
  const Fractions point = computeFractions(&box, atoms[atom]);
  const uint exclusionCount = (uint)patterns[atoms[atom].pattern];
  if (sizes) addToSize(sizes + regionCount, exclusionCount);
  for (int region = 0; region < regionCount; ++region) {
    if (!isInRegion(regions + region, point)) continue;
    atomicOrUint(masks + region * masksPerRegion + atom / MaskBits, 1U << atom % MaskBits);
    if (sizes) addToSize(sizes + region, exclusionCount);
  }
}

/// One thread per atom. Writes the selected atoms, region after region.
KERNEL(GroupSize, 4)
packRecords(int atomCount, int regionCount, uint masksPerRegion, GLOBAL const uint* RESTRICT masks,
            GLOBAL const uint* RESTRICT offsets, GLOBAL const AtomRecord* RESTRICT atoms,
            GLOBAL AtomRecord* RESTRICT packed) {
  if (GLOBAL_ID >= atomCount) return;
  for (int region = 0; region < regionCount; ++region) {
    const int index = findSelectedIndex(masks, offsets, region * masksPerRegion, GLOBAL_ID);
    if (index >= 0) packed[index] = atoms[GLOBAL_ID];
  }
}

// An exclusive prefix sum in two kernels, with at most GroupSize work-groups. Each thread has `segmentLength`
// consecutive words. With `sumsBitCounts`, a word stands for the number of its set bits.

FUNCTION uint getSummand(uint word, int sumsBitCounts) {
  return sumsBitCounts ? (uint)countBits(word) : word;
}

FUNCTION uint sumSegment(GLOBAL const uint* words, int wordCount, int segmentLength, int sumsBitCounts) {
  uint sum = 0;
  const int end = min(wordCount, (GLOBAL_ID + 1) * segmentLength);
  for (int index = GLOBAL_ID * segmentLength; index < end; ++index)
    sum += getSummand(words[index], sumsBitCounts);
  return sum;
}

KERNEL(GroupSize, 4)
sumGroups(int wordCount, int segmentLength, int sumsBitCounts, GLOBAL const uint* RESTRICT words,
          GLOBAL uint* RESTRICT groupSums) {
  SHARED uint groupSum[1];
  if (LOCAL_ID == 0) groupSum[0] = 0;
  syncGroup();
  atomicAddUint(groupSum, sumSegment(words, wordCount, segmentLength, sumsBitCounts));
  syncGroup();
  if (LOCAL_ID == 0) groupSums[GROUP_ID] = groupSum[0];
}

/// `prefixSums` may be `words`.
KERNEL(GroupSize, 4)
scanGroups(int wordCount, int segmentLength, int sumsBitCounts, GLOBAL const uint* words,
           GLOBAL const uint* RESTRICT groupSums, GLOBAL uint* prefixSums) {
  SHARED uint segmentSums[GroupSize], earlierGroupSums[GroupSize];
  segmentSums[LOCAL_ID] = sumSegment(words, wordCount, segmentLength, sumsBitCounts);
  earlierGroupSums[LOCAL_ID] = LOCAL_ID < GROUP_ID ? groupSums[LOCAL_ID] : 0;
  syncGroup();
  const int first = GLOBAL_ID * segmentLength;
  if (first >= wordCount) return;
  uint sum = 0;
  for (int group = 0; group < GROUP_ID; ++group) sum += earlierGroupSums[group];
  for (int thread = 0; thread < LOCAL_ID; ++thread) sum += segmentSums[thread];
  for (int index = first; index < min(wordCount, first + segmentLength); ++index) {
    const uint summand = getSummand(words[index], sumsBitCounts);
    prefixSums[index] = sum;
    sum += summand;
  }
}
