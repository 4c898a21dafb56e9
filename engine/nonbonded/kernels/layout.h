// The constants of the pair potential, which the host and the force kernel share.
// NOLINTBEGIN(modernize-*, readability-enum-initial-value): this is also OpenCL C

enum {
  MaxStagedTypes = 64,
  TypesPerLoad = 16,  // the LJ table's rows are padded to a multiple of this
  MaxFitDegree = 8,
  SumGroupSize = 256,
  RunLength = 4,  // see WorkSplit
};

/// Work item w is part w % 2^partBits of task w >> partBits. In one sweep, each warp of the first `runGroups`
/// work-groups takes RunLength items, and each other warp one. A work-group's items are consecutive, so they
/// share j-atoms in the cache; the single ones shorten the kernel's tail.
typedef struct {
  uint partBits, runGroups;
} WorkSplit;

typedef struct {
  uint first, count;
} QuadRange;

/// A ratio of polynomials in r^2, lowest power first.
typedef struct {
  float numerator[MaxFitDegree + 1], denominator[MaxFitDegree + 1];
} Rational;

/// exp2(slope s + polynomial(log2 s)), with s = r^2 + offset. The offset saves one degree at no cost: it is
/// the initial value of the sum of squares.
typedef struct {
  float offset, slope, power[MaxFitDegree + 1];
} LogPolynomial;

/// Squared cut-offs. `range` is the larger of the other two.
typedef struct {
  float range, coulomb, vdw;
} Cutoffs;

/// A term in r^-12 and one in r^-6, to be multiplied by 12 C12 and -6 C6.
typedef struct {
  float repulsion, dispersion;
} LjPair;

typedef struct ALIGNED {
  float first, second;  // for the combination rule
  float mesh;           // LJ-PME: the square root of the type's diagonal C6
  float unused;
} TypeParameters;

/// Force terms are |F| / r.
typedef struct {
  Cutoffs cutoffs, farCutoffs;  // farCutoffs include the far fit's offset
  float reactionField, coulombShift;
  Rational ewaldForce;                 // of erf(beta r) / r
  LogPolynomial farForce;              // of erfc(beta r) / r
  float gaussianScale, gaussianSlope;  // 2 beta / sqrt(pi) exp(-beta^2 r^2), in base 2
  float switchStart, switchWidthInv;
  LjPair switchSquare, switchCube, vdwShift;
  // CHARMM's switches. z = r^2 squareScale + squareOffset runs from 0 to 1 over the switching region. There,
  // the force switch replaces one factor x = r^(-n/2) of the force by x rootScale + rootOffset.
  float squareScale, squareOffset;
  LjPair rootScale, rootOffset, rootEnergyScale;
  Rational meshForce, meshEnergy;
  float meshShift;
  float sumRounder;  // see roundForSum()
  int rowLength;
} Potential;

// NOLINTEND(modernize-*, readability-enum-initial-value)
