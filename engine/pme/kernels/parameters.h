// The constants and kernel arguments that the host and the PME kernels share. It is valid C and C++.
// NOLINTBEGIN(modernize-use-using)

enum {
  MaxFftStages = 5,  // 3125 = 5^5 has the most
  BinGroupSize = 256,
  ClearGroupSize = 128,
  /// Words between the counters of tiles. Atomics on one cache line run one after the other.
  TileCounterPitch = 32,
  MaxListedOutliers = 30,
  /// The energy, then the virial's xx, yy, zz, xy, xz and yz elements.
  EnergySumCount = 7,
  EnergyPartCount = 16,  // a work-group adds its lanes' energy sums in this many parts
  /// A fixed-point grid value of 2^GridUnitBits counts as 1 in the convolution, to avoid float overflow.
  GridUnitBits = 28,
  /// Sums in a window are valid within +-2^WindowRangeBits.
  WindowRangeBits = 30,
  /// A carry is worth 2^CarryBits.
  CarryBits = 30,
  /// The limit on the sum of the magnitudes that windows add to a grid word without a check.
  MaxUncheckedTotal = 3 << 29,
};

/// An atom's weight is its charge or its sqrt(C6) in fixed-point units, divided by ((order - 1)!)^3.
typedef struct {
  uint index;
  float weight;
} BinnedAtom;

/// Follows the window in the shared memory of the spread. An outlier is an atom that the window cannot take.
typedef struct {
  uint hasOverflowed, outlierCount;
  uint outlierOffsets[MaxListedOutliers];  // among the binned atoms
} SpreadStatus;

/// The division of a grid into tiles. Each array has one element for each box vector.
typedef struct {
  uint gridSize[3];
  uint rowPitch;  // 4-byte elements between successive rows along z
  uint tileSize[3];
  uint tileCount[3];
  uint margin[3];  // between a window's origin and its tile's, in units of 2^-32 box vectors
  uint groupsPerTile;
  uint maxUncheckedSum;  // MaxUncheckedTotal over the most windows that cover one point
  uint addsForces;       // whether the gather adds to the forces of an earlier mesh
} TileLayout;

/// The lower triangles of matrices: xx, yx, yy, zx, zy, zz.
typedef struct {
  double xx, yx, yy, zx, zy, zz;
} DoubleTriangle;
typedef struct {
  float xx, yx, yy, zx, zy, zz;
} FloatTriangle;

/// One pass of butterflies over a line, each on `radix` elements that are `stride` apart.
typedef struct {
  uint radix, stride;
  uint twiddleOffset;  // of a table of radix x stride factors
} FftStage;

/// A forward transform decimates in frequency, in place, so it leaves the modes in digit-reversed order. The
/// inverse runs the same stages backwards.
typedef struct {
  uint size, stageCount;
  uint blockPitch;     // in shared memory, of the blocks of stages[0].stride elements
  uint modulusOffset;  // of the table of inverse B-spline moduli
  FftStage stages[MaxFftStages];
} FftAxis;

/// The real grid is [x][y][2 * modePitch] words, and the half spectrum is [x][y][modePitch] complex numbers.
typedef struct {
  FftAxis x, y, z;
  uint modePitch;
  uint linePitch;      // in shared memory, of the complex lines along z
  uint linesPerGroup;  // each line holds two real rows
  uint yColumnsPerGroup, xColumnsPerGroup;
  uint clearsGrid;  // whether the real grid is apart from the spectrum, and is cleared after its use
  uint isDispersion;
} FftLayout;

// NOLINTEND(modernize-use-using)
