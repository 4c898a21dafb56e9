// The data that the host and the kernels of the domain decomposition share.
// NOLINTBEGIN(modernize-*): this is also OpenCL C

enum {
  GroupSize = 256,
  BinBits = 10,  // domain boundaries are multiples of 1/1024 of a box vector
  BinCount = 1024,
  MaskBits = 32,
  LinksPerLaunch = 8,
  AbsentAtom = 0x7FFFFFFF,  // the index of an excluded partner that is not in the domain
};

/// Everything that moves with an atom from one domain to another.
typedef struct {
  float x, y, z;
  int id;  // the index in the system
  float charge;
  uint type;
  uint pattern;  // offset in ExclusionPatterns::words
} AtomRecord;

/// The upper triangle of the matrix that converts a position to fractional coordinates, in units of 2^-32.
typedef struct {
  double ax, ay, az, by, bz, cz;
} ReciprocalBox;

/// The fractional coordinates from `low` to `low + length` inclusive. Unsigned overflow is periodic wrapping.
typedef struct {
  uint low[3], length[3];
} FractionBox;

typedef struct {
  uint atoms, exclusions;
} SelectionSize;

/// The halo links that one launch serves.
typedef struct {
  int count;
  uint firstMask[LinksPerLaunch];   // of the link's atoms in the selection
  uint firstFloat[LinksPerLaunch];  // of the link's vectors in its buffer
} LinkTable;

// NOLINTEND(modernize-*)
