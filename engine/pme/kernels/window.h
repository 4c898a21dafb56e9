// B-spline stencils, and the window of grid points that a work-group keeps in shared memory for one tile.
// The host defines ORDER, TILE_GROUP_SIZE, TILE_GROUPS_PER_UNIT, and WINDOW_X, WINDOW_Y and WINDOW_Z, which
// are multiples of 2, 4 and 8.
//
// A window is stored in blocks of 2 x 4 x 4 points, so a point's shared memory bank is (x % 2, y % 4, z % 4).
// Each lane visits its stencil in an order that starts at its own bank, which leaves order 4 without any bank
// conflict. The order of the visits never changes a result.

#define WINDOW_POINTS (WINDOW_X * WINDOW_Y * WINDOW_Z)
#define WINDOW_SIZE(axis) ((axis) == 0 ? WINDOW_X : (axis) == 1 ? WINDOW_Y : WINDOW_Z)
#define BANK_PERIOD(axis) ((axis) == 0 ? 2U : 4U)
#define BANK_STRIDE(axis) ((axis) == 0 ? 16U : (axis) == 1 ? 4U : 1U)
#define BLOCK_STRIDE(axis) ((axis) == 0 ? 2U * WINDOW_Y * WINDOW_Z : (axis) == 1 ? 8U * WINDOW_Z : 32U)

/// A point's index in the window is the sum of this over the three axes.
FUNCTION uint getWindowOffset(int axis, uint coordinate) {
  return coordinate * BANK_STRIDE(axis) +
         coordinate / BANK_PERIOD(axis) * (BLOCK_STRIDE(axis) - BANK_PERIOD(axis) * BANK_STRIDE(axis));
}

/// A point's index in the global grid is the sum of this over the three axes. `coordinate` may exceed the
/// grid by less than the window's size.
FUNCTION uint getGridOffset(TileLayout layout, int axis, uint coordinate) {
  const uint stride = axis == 0 ? layout.gridSize[1] * layout.rowPitch : axis == 1 ? layout.rowPitch : 1;
  const uint size = layout.gridSize[axis];
  return (size >= WINDOW_SIZE(axis) ? min(coordinate, coordinate - size) : coordinate % size) * stride;
}

/// The work of one work-group.
typedef struct {
  uint origin[3];  // of the window, in grid points
  uint firstAtom, endAtom;
} Tile;

FUNCTION Tile loadTile(TileLayout layout, GLOBAL const uint* RESTRICT tileStarts) {
  uint index = (uint)GROUP_ID / layout.groupsPerTile;
  const uint part = (uint)GROUP_ID % layout.groupsPerTile;
  const uint begin = tileStarts[index], end = tileStarts[index + 1];
  const uint partSize = (end - begin + layout.groupsPerTile - 1) / layout.groupsPerTile;
  Tile tile;
  tile.firstAtom = begin + part * partSize;
  tile.endAtom = min(tile.firstAtom + partSize, end);
  UNROLLED for (int axis = 2; axis >= 0; --axis) {
    tile.origin[axis] = index % layout.tileCount[axis] * layout.tileSize[axis];
    index /= layout.tileCount[axis];
  }
  return tile;
}

/// Loads one lane's atoms ahead of their use: the positions by one iteration and the indices by two.
typedef struct {
  BinnedAtom atom, nextAtom;
  Vector position;
} AtomReader;

/// Reads past the end of a tile return its last atom.
FUNCTION BinnedAtom loadBinnedAtom(Tile tile, uint offset, GLOBAL const BinnedAtom* RESTRICT atoms) {
  const uint2 words = ((GLOBAL const uint2*)atoms)[min(offset, tile.endAtom - 1)];
  const BinnedAtom atom = {words.x, uintAsFloat(words.y)};
  return atom;
}

/// The caller loads the first position, after the work that does not have to wait for the first index.
FUNCTION AtomReader startReader(Tile tile, GLOBAL const BinnedAtom* RESTRICT atoms) {
  AtomReader reader;
  reader.atom = loadBinnedAtom(tile, tile.firstAtom + LOCAL_ID, atoms);
  reader.nextAtom = loadBinnedAtom(tile, tile.firstAtom + LOCAL_ID + TILE_GROUP_SIZE, atoms);
  return reader;
}

/// Advances `reader` from the atom at `offset`.
FUNCTION void advanceReader(AtomReader* reader, Tile tile, uint offset,
                            GLOBAL const BinnedAtom* RESTRICT atoms,
                            GLOBAL const Vector* RESTRICT positions) {
  if (offset + TILE_GROUP_SIZE >= tile.endAtom) return;
  reader->atom = reader->nextAtom;
  reader->position = positions[reader->atom.index];
  reader->nextAtom = loadBinnedAtom(tile, offset + 2 * TILE_GROUP_SIZE, atoms);
}

/// One axis of a stencil. The values are (ORDER - 1)! times the B-spline, and the derivatives are
/// (ORDER - 2)! times its derivative. The stencil starts at the atom's cell; a shift of all stencils by the
/// same number of points does not change energies or forces.
typedef struct {
  float value[ORDER], derivative[ORDER];
  uint offset[ORDER];  // in the window in bytes, or in the global grid in elements
} Spline;

/// Explicit fused operations make every inlined copy round alike.
FUNCTION void evaluateSpline(Spline* spline, uint cellFraction) {
  const float t = (float)cellFraction * 0x1p-32F;
  float* value = spline->value;
  value[0] = 1 - t;
  value[1] = t;
  UNROLLED for (int order = 3; order <= ORDER; ++order) {
    if (order == ORDER) {
      spline->derivative[0] = -value[0];
      UNROLLED for (int i = 1; i < ORDER - 1; ++i) spline->derivative[i] = fma(value[i], -1.F, value[i - 1]);
      spline->derivative[ORDER - 1] = value[ORDER - 2];
    }
    value[order - 1] = t * value[order - 2];
    UNROLLED for (int i = ORDER - 2; i > 0; --i) {
      if (i < order - 1) value[i] = fma(t + (order - 1 - i), value[i - 1], ((i + 1) - t) * value[i]);
    }
    value[0] *= 1 - t;
  }
}

FUNCTION uint getCell(TileLayout layout, BoxFraction fraction, int axis) {
  return multiplyHigh(fraction.along[axis], layout.gridSize[axis]);
}

/// Returns the coordinate in the window of the first point of an atom's stencil.
FUNCTION uint getWindowCoordinate(TileLayout layout, Tile tile, BoxFraction fraction, int axis) {
  const uint coordinate = getCell(layout, fraction, axis) - tile.origin[axis];
  return min(coordinate, coordinate + layout.gridSize[axis]);
}

FUNCTION bool isInWindow(TileLayout layout, Tile tile, BoxFraction fraction) {
  return getWindowCoordinate(layout, tile, fraction, 0) <= WINDOW_X - ORDER &&
         getWindowCoordinate(layout, tile, fraction, 1) <= WINDOW_Y - ORDER &&
         getWindowCoordinate(layout, tile, fraction, 2) <= WINDOW_Z - ORDER;
}

/// Rotates `count` points, starting at `first`, by `distance` if `condition` holds.
FUNCTION void rotatePoints(Spline* spline, bool condition, int first, int count, int distance) {
  const Spline old = *spline;
  UNROLLED for (int i = 0; i < ORDER; ++i) {
    const int source = i >= first && i < first + count ? first + (i - first + distance) % count : i;
    spline->value[i] = condition ? old.value[source] : old.value[i];
    spline->derivative[i] = condition ? old.derivative[source] : old.derivative[i];
  }
}

/// Returns a spline for the window, with its points in this lane's order. Along y and z the first four points
/// are rotated. Along x, and for the last two points of order 6, pairs of points are exchanged.
FUNCTION Spline computeWindowSpline(TileLayout layout, Tile tile, BoxFraction fraction, int axis) {
  Spline spline;
  evaluateSpline(&spline, fraction.along[axis] * layout.gridSize[axis]);
  const uint first = getWindowCoordinate(layout, tile, fraction, axis);
  const uint rotation = ((uint)LOCAL_ID / BANK_STRIDE(axis) - first) % BANK_PERIOD(axis);
  if (axis == 0) {
    rotatePoints(&spline, rotation & 1, 0, 2, 1);
    rotatePoints(&spline, rotation & 1, 2, 2, 1);
  } else {
    rotatePoints(&spline, rotation & 1, 0, 4, 1);
    rotatePoints(&spline, rotation & 2, 0, 4, 2);
  }
  if (ORDER == 6) rotatePoints(&spline, rotation & 1, 4, 2, 1);
  UNROLLED for (int i = 0; i < ORDER; ++i) {
    const uint point = i < BANK_PERIOD(axis) ? (i + rotation) % BANK_PERIOD(axis)
                       : ORDER == 6          ? i ^ (rotation & 1)
                                             : i;
    spline.offset[i] = sizeof(float) * getWindowOffset(axis, first + point);
  }
  return spline;
}

/// Returns the address of a stencil's point. Along x, points two apart are a constant distance apart, so the
/// offsets of all but the first two are not used.
FUNCTION LOCAL char* getWindowAddress(LOCAL char* window, const Spline* x, int i, uint offsetYZ) {
  const bool isPaired = i < ORDER / 2 * 2;
  return window + x->offset[isPaired ? i % 2 : i] + offsetYZ +
         (isPaired ? i / 2 * sizeof(float) * BLOCK_STRIDE(0) : 0);
}

/// Returns a spline for the global grid, for an atom that has left its window.
FUNCTION Spline computeGridSpline(TileLayout layout, BoxFraction fraction, int axis) {
  Spline spline;
  evaluateSpline(&spline, fraction.along[axis] * layout.gridSize[axis]);
  const uint first = getCell(layout, fraction, axis);
  UNROLLED for (int i = 0; i < ORDER; ++i) spline.offset[i] = getGridOffset(layout, axis, first + i);
  return spline;
}
