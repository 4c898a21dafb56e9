// Spreading of weights onto the grid, in fixed point. Every contribution is rounded to an integer once and
// all sums are exact, so the grid does not depend on the order of the additions or on the path that an atom
// takes.
// A grid point's value is its signed 32-bit word plus 2^CarryBits times its word in `carries`. No sum can
// overflow: a checked addition leaves the word within +-2^(CarryBits - 1) and moves the rest to the carry,
// and all unchecked additions together are below MaxUncheckedTotal.

/// A window's words start at this value, so a word's sign bit is set when its sum is out of range.
#define WINDOW_BIAS (1U << WindowRangeBits)
#define SPLINE_PEAK (ORDER == 4 ? 4.F : ORDER == 5 ? 14.375F : 66.F)
/// A contribution of a smaller weight is below WINDOW_BIAS, so it cannot wrap a word that is in range.
#define MAX_WINDOW_WEIGHT (0.99F * WINDOW_BIAS / (SPLINE_PEAK * SPLINE_PEAK * SPLINE_PEAK))

#define FLUSH_COLUMNS (WINDOW_Y * WINDOW_Z)
#define FLUSH_SLABS (TILE_GROUP_SIZE > FLUSH_COLUMNS ? TILE_GROUP_SIZE / FLUSH_COLUMNS : 1)
#define FLUSH_PLANES ((WINDOW_X / 2 + FLUSH_SLABS - 1) / FLUSH_SLABS * 2)

typedef struct {
  GLOBAL uint* words;
  GLOBAL uint* carries;
  GLOBAL uint* hasCarries;
} FixedPointGrid;

FUNCTION void addChecked(FixedPointGrid grid, uint index, Int64 addend) {
  uint expected, observed = *(volatile GLOBAL uint*)(grid.words + index);
  uint carry;
  do {
    expected = observed;
    const Int64 sum = (int)expected + addend;
    carry = (uint)((sum + (1 << (CarryBits - 1))) >> CarryBits);
    observed = compareAndSwap(grid.words + index, expected, (uint)sum - (carry << CarryBits));
  } while (observed != expected);
  if (carry == 0) return;
  atomicAddUint(grid.carries + index, carry);
  *grid.hasCarries = 1;
}

FUNCTION bool canSpreadInWindow(TileLayout layout, Tile tile, BoxFraction fraction, float weight) {
  return isInWindow(layout, tile, fraction) && fabs(weight) < MAX_WINDOW_WEIGHT;
}

/// Returns the bitwise OR of the words before the additions.
FUNCTION uint spreadInWindow(TileLayout layout, Tile tile, BoxFraction fraction, float weight,
                             LOCAL uint* window) {
  const Spline x = computeWindowSpline(layout, tile, fraction, 0);
  const Spline y = computeWindowSpline(layout, tile, fraction, 1);
  const Spline z = computeWindowSpline(layout, tile, fraction, 2);
  uint oldWords = 0;
  STATIC_LOOP for (int k = 0; k < ORDER; ++k) {
    STATIC_LOOP for (int j = 0; j < ORDER; ++j) {
      const float factor = weight * z.value[k] * y.value[j];
      UNROLLED for (int i = 0; i < ORDER; ++i) {
        LOCAL uint* word =
            (LOCAL uint*)getWindowAddress((LOCAL char*)window, &x, i, y.offset[j] + z.offset[k]);
        oldWords |= atomicAddUint(word, (uint)roundToInt(factor * x.value[i]));
      }
    }
  }
  return oldWords;
}

/// Returns spline.value[point]. A variable index would move the array out of registers.
FUNCTION float selectValue(Spline spline, uint point) {
  float value = 0;
  UNROLLED for (uint i = 0; i < ORDER; ++i) value = fma(spline.value[i], (float)(i == point), value);
  return value;
}

/// Adds the same integer as spreadInWindow() directly to the grid, for one of a stencil's ORDER^3 points. It
/// takes any weight.
FUNCTION void spreadPointInGrid(TileLayout layout, BoxFraction fraction, float weight, uint point,
                                FixedPointGrid grid) {
  uint index = 0;
  UNROLLED for (int axis = 2; axis >= 0; --axis) {
    weight *= selectValue(computeGridSpline(layout, fraction, axis), point % ORDER);
    index += getGridOffset(layout, axis, getCell(layout, fraction, axis) + point % ORDER);
    point /= ORDER;
  }
  addChecked(grid, index, roundToInt64(weight));
}

/// Adds `sums`, which must be within +-TileLayout::maxUncheckedSum, to successive planes from `firstX` on.
FUNCTION void addColumnUnchecked(TileLayout layout, GLOBAL uint* column, uint firstX, bool wrapsAround,
                                 const uint* sums) {
  const uint planePitch = layout.gridSize[1] * layout.rowPitch;
  STATIC_LOOP for (uint x = 0; x < FLUSH_PLANES; ++x) {
    // Away from the window's faces few sums are zero, and the test would cost more than it saves.
    if (sums[x] != 0 || (SPECIALIZED && FLUSH_SLABS == 1 && x >= 2 && x + 2 < WINDOW_X)) {
      atomicAddUint(wrapsAround ? column + getGridOffset(layout, 0, firstX + x)
                                : column + firstX * planePitch + x * planePitch,
                    sums[x]);
    }
  }
}

/// Adds one slab of a window's column along x to the grid. A warp takes 4 x 8 columns, whose rows are whole
/// 32-byte sectors of the grid.
FUNCTION void flushColumn(TileLayout layout, Tile tile, uint task, LOCAL const uint* window,
                          FixedPointGrid grid) {
  const uint z = task / 32 % (WINDOW_Z / 8) * 8 + task % 8;
  const uint y = task % FLUSH_COLUMNS / (4 * WINDOW_Z) * 4 + task / 8 % 4;
  const uint firstX = task / FLUSH_COLUMNS * FLUSH_PLANES;
  const uint columnIndex =
      getGridOffset(layout, 1, tile.origin[1] + y) + getGridOffset(layout, 2, tile.origin[2] + z);
  window += getWindowOffset(0, firstX) + getWindowOffset(1, y) + getWindowOffset(2, z);
  // The two halves of a row share their banks, so they read each pair of planes in opposite orders.
  const uint parity = z / 4 % 2;
  const uint limit = layout.maxUncheckedSum;
  uint sums[FLUSH_PLANES], maxShiftedSum = 0, nonzeroBits = 0;
  STATIC_LOOP for (uint x = 0; x < FLUSH_PLANES; x += 2) {
    const bool exists = FLUSH_PLANES * FLUSH_SLABS == WINDOW_X || firstX + x < WINDOW_X;
    const uint first = exists ? window[getWindowOffset(0, x) + getWindowOffset(0, parity)] : WINDOW_BIAS;
    const uint second = exists ? window[getWindowOffset(0, x) + getWindowOffset(0, 1 - parity)] : WINDOW_BIAS;
    sums[x] = (parity ? second : first) - WINDOW_BIAS;
    sums[x + 1] = (parity ? first : second) - WINDOW_BIAS;
    maxShiftedSum = max(max(maxShiftedSum, sums[x] + limit), sums[x + 1] + limit);
    nonzeroBits |= sums[x] | sums[x + 1];
  }
  if (nonzeroBits == 0) return;
  if (maxShiftedSum <= 2 * limit) {
    // Without wrapping, the addresses are constant offsets.
    if (tile.origin[0] + WINDOW_X <= layout.gridSize[0]) {
      addColumnUnchecked(layout, grid.words + columnIndex, tile.origin[0] + firstX, false, sums);
    } else {
      addColumnUnchecked(layout, grid.words + columnIndex, tile.origin[0] + firstX, true, sums);
    }
    return;
  }
  ROLLED for (uint x = 0; x < FLUSH_PLANES && firstX + x < WINDOW_X; ++x) {
    const uint sum = window[getWindowOffset(0, x)] - WINDOW_BIAS;
    const uint index = columnIndex + getGridOffset(layout, 0, tile.origin[0] + firstX + x);
    if (sum + limit <= 2 * limit) {
      atomicAddUint(grid.words + index, sum);
    } else {
      addChecked(grid, index, (int)sum);
    }
  }
}

/// Sets `vectorCount` float4 to zero. It takes few work-items, so that the spread can start beside it.
KERNEL(ClearGroupSize, 1) clearGrid(uint vectorCount, GLOBAL float4* vectors) {
  waitForPreviousKernel();
  for (uint i = GLOBAL_ID; i < vectorCount; i += GROUP_COUNT * ClearGroupSize)
    vectors[i] = makeFloat4(0.F, 0.F, 0.F, 0.F);
}

/// Adds each tile's atoms to the grid, which must start at zero.
KERNEL(TILE_GROUP_SIZE, TILE_GROUPS_PER_UNIT)
spreadAtoms(TileLayout layoutArgument, DoubleTriangle inverseBox, GLOBAL const uint* RESTRICT tileStarts,
            GLOBAL const BinnedAtom* RESTRICT atoms, GLOBAL const Vector* RESTRICT positions,
            GLOBAL uint* words, GLOBAL uint* carries, GLOBAL uint* hasCarries) {
  DECLARE_SHARED_ARRAY(uint, window, TILE_SHARED_BYTES);
  LOCAL SpreadStatus* status = (LOCAL SpreadStatus*)(window + WINDOW_POINTS);
  const TileLayout layout = LAYOUT_INITIALIZER;
  const FixedPointGrid grid = {words, carries, hasCarries};
  const Tile tile = loadTile(layout, tileStarts);
  if (tile.firstAtom >= tile.endAtom) {
    waitForPreviousKernel();
    return;
  }

  AtomReader reader = startReader(tile, atoms);
  const float bias = uintAsFloat(WINDOW_BIAS);
  FOR_EACH_TASK(vector, WINDOW_POINTS / 4, TILE_GROUP_SIZE) {
    ((LOCAL float4*)window)[vector] = makeFloat4(bias, bias, bias, bias);
  }
  if (LOCAL_ID == 0) status->hasOverflowed = status->outlierCount = 0;
  reader.position = positions[reader.atom.index];
  syncSharedMemory();

  uint oldWords = 0;
  ROLLED for (uint offset = tile.firstAtom + LOCAL_ID; offset < tile.endAtom; offset += TILE_GROUP_SIZE) {
    const BoxFraction fraction = computeBoxFraction(reader.position, inverseBox);
    const float weight = reader.atom.weight;
    advanceReader(&reader, tile, offset, atoms, positions);
    if (canSpreadInWindow(layout, tile, fraction, weight)) {
      oldWords |= spreadInWindow(layout, tile, fraction, weight, window);
    } else {
      const uint index = atomicIncrementUint(&status->outlierCount);
      if (index < MaxListedOutliers) status->outlierOffsets[index] = offset;
    }
  }
  if ((int)oldWords < 0) atomicOrUint(&status->hasOverflowed, 1U);
  syncSharedMemory();

  waitForPreviousKernel();  // which clears the grid

  // A window in which a sum left its range is discarded, and all its atoms go directly to the grid.
  const bool isWindowValid = !status->hasOverflowed;
  if (isWindowValid) {
    ROLLED for (uint task = LOCAL_ID; task < FLUSH_COLUMNS * FLUSH_SLABS; task += TILE_GROUP_SIZE) {
      flushColumn(layout, tile, task, window, grid);
    }
  }
  // The lanes share the points of each remaining atom, which keeps a few such atoms from delaying the kernel.
  const bool usesList = isWindowValid && status->outlierCount <= MaxListedOutliers;
  const uint candidateCount = usesList ? status->outlierCount : tile.endAtom - tile.firstAtom;
  enum {
    PointCount = ORDER * ORDER * ORDER,
    LanesPerAtom = TILE_GROUP_SIZE < PointCount ? TILE_GROUP_SIZE : PointCount
  };
  if (LOCAL_ID >= TILE_GROUP_SIZE / LanesPerAtom * LanesPerAtom) return;
  ROLLED for (uint i = LOCAL_ID / LanesPerAtom; i < candidateCount; i += TILE_GROUP_SIZE / LanesPerAtom) {
    const BinnedAtom atom = atoms[usesList ? status->outlierOffsets[i] : tile.firstAtom + i];
    const BoxFraction fraction = computeBoxFraction(positions[atom.index], inverseBox);
    if (isWindowValid && canSpreadInWindow(layout, tile, fraction, atom.weight)) continue;
    ROLLED for (uint point = LOCAL_ID % LanesPerAtom; point < PointCount; point += LanesPerAtom) {
      spreadPointInGrid(layout, fraction, atom.weight, point, grid);
    }
  }
}
