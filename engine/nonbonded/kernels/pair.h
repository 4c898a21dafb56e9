// The interaction of one j-atom with the atoms of an i-cluster. The host defines OUTPUT, SUM_COUNT,
// LENGTH_SCALE and HAS_EXCLUSION_STAGE.

enum { ForcesOutput, EnergiesOutput, PairCountsOutput };
enum {
  WithEnergies = OUTPUT == EnergiesOutput,
  // Staged LJ data, in float4: for each two i-atoms a row of their table entries by j-type, padded against
  // bank conflicts; then each i-atom's type parameters.
  StagedRowLength = STAGED_TYPES + 1,
  StagedParameters = ClusterSize / 2 * StagedRowLength,
  StagedLjSize = StagedParameters + ClusterSize,
};

#if ROLLED_LOOPS
#define FOR_I_ATOMS ROLLED
#else
#define FOR_I_ATOMS UNROLLED
#endif

typedef struct {
  GLOBAL const TypeParameters* parameters;
  GLOBAL const float2* table;
  LOCAL float4* staged;
  float excludedRange;  // Cutoffs::range, or 0 if the exclusion stage computes the Ewald corrections instead
} PairTables;

typedef struct {
  float4 atoms[ClusterSize];
  Vector forces[ClusterSize];
  float sums[SUM_COUNT];
} ICluster;

/// Stages the i-atoms' LJ data. `type` is that of i-atom LANE % 8.
FUNCTION void stageLj(const Potential* p, const PairTables* tables, uint type) {
  if (OUTPUT == PairCountsOutput) return;
  LOCAL float4* staged = tables->staged;
  if (LJ_RULE == StagedTableRule) {
    // Each lane copies a quarter of TypesPerLoad entries at a time.
    GLOBAL const float4* row =
        (GLOBAL const float4*)tables->table + (type * p->rowLength / 2 + LANE / ClusterSize * 2);
    LOCAL float2* column =
        (LOCAL float2*)(staged + LANE % ClusterSize / 2 * StagedRowLength + LANE / ClusterSize * 4) +
        LANE % 2;
    UNROLLED for (int first = 0; first < STAGED_TYPES; first += TypesPerLoad) {
      if (first > 0 && first >= p->rowLength) break;
      UNROLLED for (int k = 0; k < 2; ++k) {
        const float4 twoEntries = row[first / 2 + k];
        column[2 * (first + 2 * k)] = makeFloat2(twoEntries.x, twoEntries.y);
        column[2 * (first + 2 * k + 1)] = makeFloat2(twoEntries.z, twoEntries.w);
      }
    }
  }
  if ((LJ_RULE != StagedTableRule || VDW == EwaldVdw) && LANE < ClusterSize) {
    const TypeParameters parameters = tables->parameters[type];
    staged[StagedParameters + LANE] =
        makeFloat4(parameters.first, parameters.second, parameters.mesh, uintAsFloat(type * p->rowLength));
  }
}

/// The LJ term of i-atom `i` and a j-atom of `type`. With a combination rule, the pairs that the table
/// overrides are in the close batches.
FUNCTION Term computeLjTerm(const Potential* p, const PairTables* tables, int i, uint type, float rSquared,
                            bool close, bool excluded) {
  LOCAL const float4* staged = tables->staged;
  const float4 iValues = staged[StagedParameters + i];
  const TypeParameters iParameters = {iValues.x, iValues.y, iValues.z, 0};
  const TypeParameters jParameters = tables->parameters[type];
  LjPair c = combineParameters(iParameters, jParameters);
  if (LJ_RULE == StagedTableRule) {
    const float4 twoEntries = (staged + type)[i / 2 * StagedRowLength];
    c.repulsion = i % 2 ? twoEntries.z : twoEntries.x;
    c.dispersion = i % 2 ? twoEntries.w : twoEntries.y;
  } else if (LJ_RULE == GlobalTableRule || close) {
    const float2 entry = tables->table[floatAsUint(iValues.w) + type];
    c.repulsion = entry.x;
    c.dispersion = entry.y;
  }
  return computeVdwTerm(p, rSquared, c, iParameters.mesh * jParameters.mesh, close, excluded);
}

/// Adds x (x) force, with x relative to the first i-atom for precision. Padding adds nothing.
FUNCTION void addToVirial(ICluster* iCluster, float4 atom, Vector force) {
  const Vector x = {fmax(atom.x - iCluster->atoms[0].x, -1e30F), fmax(atom.y - iCluster->atoms[0].y, -1e30F),
                    fmax(atom.z - iCluster->atoms[0].z, -1e30F)};
  iCluster->sums[2] += x.x * force.x;
  iCluster->sums[3] += x.y * force.y;
  iCluster->sums[4] += x.z * force.z;
  iCluster->sums[5] += x.x * force.y;
  iCluster->sums[6] += x.x * force.z;
  iCluster->sums[7] += x.y * force.z;
}

FUNCTION Vector computeSeparation(float4 a, float4 b) {
  const Vector d = {a.x - b.x, a.y - b.y, a.z - b.z};
  return d;
}

/// In the potential's unit of length, plus the far fit's offset.
FUNCTION float computeSquaredDistance(const Potential* p, float4 a, float4 b, bool close) {
  const Vector nm = computeSeparation(a, b);
  const Vector d = {nm.x * LENGTH_SCALE, nm.y * LENGTH_SCALE, nm.z * LENGTH_SCALE};
  return getSquareOffset(p, close) + d.x * d.x + d.y * d.y + d.z * d.z;
}

/// A j-atom under its shift, and the sum of the forces on it.
typedef struct {
  float4 atom;
  uint type, masks;
  Vector force;
} JAtom;

/// Pairs within the i-cluster are visited twice, so they give no j-force and half the energy.
FUNCTION bool isInICluster(const JAtom* j, bool close) { return close && j->masks >> ClusterSize != 0; }

/// Adds the pair of i-atom `i` and `j`. An atom paired with itself gives its self term.
FUNCTION void addPair(const Potential* p, const PairTables* tables, ICluster* iCluster, int i, JAtom* j,
                      bool hasLj, bool close) {
  const Cutoffs cutoffs = getCutoffs(p, close);
  const float rSquared = computeSquaredDistance(p, iCluster->atoms[i], j->atom, close);
  // Bit 16 + i is never set. It keeps the compiler from testing a single bit with three instructions.
  const bool excluded = close && (j->masks & 0x10001U << i);
  const bool isSelf = close && (j->masks >> (ClusterSize + i) & 1);
  // A pair that the exclusion stage computes is out of range, unless it still needs its reaction-field term.
  const bool mayBeDelegated = HAS_EXCLUSION_STAGE && excluded && !(WithEnergies && isSelf);
  const float range =
      mayBeDelegated && COULOMB != ReactionFieldCoulomb ? tables->excludedRange : cutoffs.range;
  const bool isInRange = rSquared < range;
  if (OUTPUT == PairCountsOutput) {
    const bool counted = isInRange && !isSelf;
    iCluster->forces[i].x += counted;
    j->force.x += counted;
    return;
  }

  const float weight = isInICluster(j, close) ? 0.5F : 1;
  float scale = 0;
  if (hasLj) {
    const Term vdw =
        computeLjTerm(p, tables, i, j->type, rSquared - getSquareOffset(p, close), close, excluded);
    const bool isSkipped =
        (mayBeDelegated && COULOMB == ReactionFieldCoulomb && tables->excludedRange == 0) ||
        (TWIN_CUTOFFS && rSquared >= cutoffs.vdw);
    scale = isSkipped ? 0 : vdw.force;
    if (WithEnergies && !isSkipped && isInRange) iCluster->sums[1] += weight * vdw.energy;
  }
  if (COULOMB != NoCoulomb && (!TWIN_CUTOFFS || rSquared < cutoffs.coulomb)) {
    const float charges = iCluster->atoms[i].w * j->atom.w * LENGTH_SCALE;
    const Term coulomb = computeCoulombTerm(p, rSquared, close, excluded);
    if (WithEnergies && isInRange) iCluster->sums[0] += weight * charges * coulomb.energy;
    scale = hasLj ? charges * coulomb.force + scale : charges * coulomb.force;
  }
  addPairForce(rSquared, range, scale * (LENGTH_SCALE * LENGTH_SCALE),
               computeSeparation(iCluster->atoms[i], j->atom), &iCluster->forces[i], &j->force);
}
