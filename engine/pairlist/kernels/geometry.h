// Periodic wrapping, and the index arithmetic of the grid and the lists.
// NOLINTBEGIN(modernize-*): this is also OpenCL C

FUNCTION bool isValidPosition(float x, float y, float z) {
  return fabs(x) <= 1e6F && fabs(y) <= 1e6F && fabs(z) <= 1e6F;  // kMaxCoordinate; false for NaN
}

FUNCTION float computeDot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

/// Wraps a position, relative to the origin, into the unit cell centred on `center`. Double precision rounds
/// an atom that is many boxes away only once.
FUNCTION SortedAtom wrapNear(GLOBAL const Geometry* box, double x, double y, double z, SortedAtom center) {
  x -= box->origin[0];
  y -= box->origin[1];
  z -= box->origin[2];
  const double c = rint((z - center.z) * box->czInv);
  y -= c * box->cy;
  const double b = rint((y - center.y) * box->byInv);
  x -= c * box->cx + b * box->bx;
  const double a = rint((x - center.x) * box->axInv);
  const SortedAtom wrapped = {(float)(x - a * box->ax), (float)(y - b * box->by), (float)(z - c * box->cz),
                              center.atom};
  return wrapped;
}

/// Monotonic in `coordinate`, so a coordinate range maps to the range of cells that contains it.
FUNCTION int getCellIndex(const Grid* grid, int axis, float coordinate) {
  const float cell = (coordinate - grid->low[axis]) * grid->cellsPerNm[axis];
  return (int)fmin(fmax(cell, 0.F), (float)(grid->size[axis] - 1));
}

FUNCTION int getColumnOffset(const Grid* grid, int locality, int x, int y) {
  return locality * grid->cellWords + (x * grid->size[1] + y) * (grid->size[2] + 2);
}
FUNCTION int getAtomCountOffset(const Grid* grid) { return grid->size[2]; }
FUNCTION int getFirstClusterOffset(const Grid* grid) { return grid->size[2] + 1; }
FUNCTION int getRowOffset(const Grid* grid, int locality, int x) {
  return getColumnOffset(grid, locality, grid->size[0], 0) + x;
}

FUNCTION int getAtomCount(const Grid* grid, int locality) {
  return locality ? grid->atomCount[1] : grid->atomCount[0];
}
FUNCTION int getFirstAtom(const Grid* grid, int locality) { return locality ? grid->atomCount[0] : 0; }
FUNCTION int getFirstSlot(const Grid* grid, int locality) { return locality ? grid->slotCapacity[0] : 0; }
FUNCTION int getSlotCapacity(const Grid* grid, int locality) {
  return locality ? grid->slotCapacity[1] : grid->slotCapacity[0];
}
FUNCTION uint countClusters(uint atoms) { return (atoms + ClusterSize - 1) / ClusterSize; }

// The bounding boxes take one word per slot. The host stores each locality's as a structure of arrays, for
// its vector instructions.
#ifdef ON_HOST

FUNCTION long getBoundsOffset(const Grid* grid, int locality, uint cluster, int field) {
  return long{getFirstSlot(grid, locality) - getFirstSlot(grid, locality) / ClusterSize} + cluster +
         long{field} * (getSlotCapacity(grid, locality) / ClusterSize);
}

FUNCTION void storeBounds(const Grid* grid, int locality, float* words, uint cluster, Bounds box) {
  const float fields[] = {
      box.low.x, box.low.y, box.low.z, box.high.x, box.high.y, box.high.z, uintAsFloat(box.ljCode)};
  for (int field = 0; field < 7; ++field)
    words[getBoundsOffset(grid, locality, cluster, field)] = fields[field];
}

FUNCTION Bounds loadBounds(const Grid* grid, int locality, const float* words, uint cluster) {
  const auto load = [&](int field) { return words[getBoundsOffset(grid, locality, cluster, field)]; };
  return {{load(0), load(1), load(2)}, {load(3), load(4), load(5)}, floatAsUint(load(6))};
}

#else

FUNCTION void storeBounds(const Grid* grid, int locality, GLOBAL float* words, uint cluster, Bounds box) {
  ((GLOBAL Bounds*)words)[cluster] = box;
}

FUNCTION Bounds loadBounds(const Grid* grid, int locality, GLOBAL const float* words, uint cluster) {
  const float4 first = ((GLOBAL const float4*)words)[2 * cluster];
  const float4 second = ((GLOBAL const float4*)words)[2 * cluster + 1];
  const Bounds box = {{first.x, first.y, first.z}, {first.w, second.x, second.y}, floatAsUint(second.z)};
  return box;
}

#endif

FUNCTION uint getTaskCount(GLOBAL const ListState* list, ListShape shape) {
  const uint count = list->firstTasks + list->extraTasks;
  return count < shape.taskCapacity ? count : shape.taskCapacity;
}

FUNCTION uint getMaskEnd(InnerTask task) { return task.ends & 0xFF; }
FUNCTION uint getCoreEnd(InnerTask task) { return task.ends >> 8; }

// NOLINTEND(modernize-*)
