// What the kernels over listed pairs share. Each thread sums the forces on its own atoms, over a table that
// lists every pair under both atoms, so the results need no atomics and repeat bit for bit. The host defines
// GROUP_SIZE, SUM_COUNT and WITH_ENERGIES.

/// The box vectors a = (ax, 0, 0), b = (bx, by, 0) and c = (cx, cy, cz), in nm.
typedef struct {
  double ax, bx, by, cx, cy, cz;
  double axInv, byInv, czInv;
  double uniqueSquared;  // an image within this squared distance is the nearest one
} ListedBox;

typedef struct {
  double x, y, z;
} Separation;

FUNCTION double computeSquaredLength(Separation d) { return d.x * d.x + d.y * d.y + d.z * d.z; }

FUNCTION Separation subtractShift(const ListedBox* box, Separation d, double a, double b, double c) {
  const Separation shifted = {d.x - (a * box->ax + b * box->bx + c * box->cx),
                              d.y - (b * box->by + c * box->cy), d.z - c * box->cz};
  return shifted;
}

/// Returns the vector from the nearest image of atom j to atom i.
FUNCTION Separation findMinimumImage(const ListedBox* box, GLOBAL const float* positions, int i, int j) {
  GLOBAL const float* from = positions + 3 * j;
  GLOBAL const float* to = positions + 3 * i;
  const Separation direct = {(double)to[0] - from[0], (double)to[1] - from[1], (double)to[2] - from[2]};
  if (computeSquaredLength(direct) <= box->uniqueSquared) return direct;

  const double c = rint(direct.z * box->czInv);
  const double b = rint((direct.y - c * box->cy) * box->byInv);
  const double a = rint((direct.x - c * box->cx - b * box->bx) * box->axInv);
  const Separation wrapped = subtractShift(box, direct, a, b, c);
  Separation nearest = wrapped;
  ROLLED for (int k = computeSquaredLength(wrapped) > box->uniqueSquared ? 0 : 27; k < 27; ++k) {
    const Separation other = subtractShift(box, wrapped, k / 9 - 1, k / 3 % 3 - 1, k % 3 - 1);
    if (computeSquaredLength(other) < computeSquaredLength(nearest)) nearest = other;
  }
  return nearest;
}

typedef struct {
  double force[3];         // on the current atom
  double sums[SUM_COUNT];  // over all of the thread's atoms
} Accumulator;

/// `scale` is |F| / r. Energies and the virial are halved, since each pair is visited twice.
FUNCTION void addPair(Accumulator* total, Separation d, double scale, double coulombEnergy,
                      double vdwEnergy) {
  total->force[0] += scale * d.x;
  total->force[1] += scale * d.y;
  total->force[2] += scale * d.z;
  if (!WITH_ENERGIES) return;
  const double terms[SUM_COUNT] = {coulombEnergy,     vdwEnergy,         scale * d.x * d.x,
                                   scale * d.y * d.y, scale * d.z * d.z, scale * d.x * d.y,
                                   scale * d.x * d.z, scale * d.y * d.z};
  UNROLLED for (int k = 0; k < SUM_COUNT; ++k) total->sums[k] += terms[k] / 2;
}

/// Also resets the force for the next atom.
FUNCTION void storeForce(Accumulator* total, GLOBAL float* force) {
  UNROLLED for (int axis = 0; axis < 3; ++axis) {
    force[axis] = (float)total->force[axis];
    total->force[axis] = 0;
  }
}

/// Writes the work-group's partial sum. All of its threads must call this.
FUNCTION void storePartialSum(const Accumulator* total, LOCAL double* scratch, GLOBAL double* partialSums) {
#if WITH_ENERGIES
  UNROLLED for (int k = 0; k < SUM_COUNT; ++k) scratch[LOCAL_ID * SUM_COUNT + k] = total->sums[k];
  syncGroup();
  if (LOCAL_ID >= SUM_COUNT) return;
  double sum = 0;
  for (int thread = 0; thread < GROUP_SIZE; ++thread) sum += scratch[thread * SUM_COUNT + LOCAL_ID];
  partialSums[GROUP_ID * SUM_COUNT + LOCAL_ID] = sum;
#endif
}

enum { ScratchSize = WITH_ENERGIES ? GROUP_SIZE * SUM_COUNT : 1 };
