// Sorts one locality's atoms into columns, by z within each, and divides the columns into clusters. The
// kernels run in this order. `cells` must start as zeros, and `binned` as padding. NOLINTBEGIN(modernize-*):
// this is also OpenCL C

enum { LjClass = 1, OverriddenClass = 3 };

FUNCTION int findColumnOffset(const Grid* grid, int locality, SortedAtom record) {
  return getColumnOffset(grid, locality, getCellIndex(grid, 0, record.x), getCellIndex(grid, 1, record.y));
}

/// One item per atom. Stores the atom's offset within its cell in atomSlots.
ITEM_KERNEL countCells(ITEM_PARAMETER const Grid grid, int locality, GLOBAL const Geometry* RESTRICT geometry,
                       GLOBAL const float* RESTRICT positions, GLOBAL const uint* RESTRICT atomTypes,
                       GLOBAL SortedAtom* RESTRICT wrapped, GLOBAL uint* RESTRICT cells,
                       GLOBAL int* RESTRICT atomSlots, GLOBAL LocalityState* RESTRICT localities) {
  if (ITEM >= getAtomCount(&grid, locality)) return;
  const int atom = getFirstAtom(&grid, locality) + ITEM;
  GLOBAL const float* position = positions + 3 * atom;
  if (!isValidPosition(position[0], position[1], position[2])) {
    atomicMaxUint(&localities[locality].invalidAtom, (uint)atom + 1);
    atomSlots[atom] = -1;
    return;
  }
  const int type = (int)atomTypes[atom];
  const int ljClass = type < grid.overriddenTypeCount ? OverriddenClass
                      : type < grid.ljTypeCount       ? LjClass
                                                      : 0;
  const SortedAtom origin = {0, 0, 0, atom | ljClass << AtomBits};
  const SortedAtom record = wrapNear(geometry, position[0], position[1], position[2], origin);
  wrapped[getFirstSlot(&grid, locality) + ITEM] = record;
  atomSlots[atom] = (int)atomicAddUint(
      cells + findColumnOffset(&grid, locality, record) + getCellIndex(&grid, 2, record.z), 1U);
}

/// One item per column.
ITEM_KERNEL sumColumns(ITEM_PARAMETER const Grid grid, int locality, GLOBAL uint* cells) {
  const int x = ITEM / grid.size[1];
  if (x >= grid.size[0]) return;
  GLOBAL uint* column = cells + getColumnOffset(&grid, locality, x, ITEM % grid.size[1]);
  uint atoms = 0;
  for (int z = 0; z < grid.size[2]; ++z) {
    const uint count = column[z];
    column[z] = atoms;
    atoms += count;
  }
  column[getAtomCountOffset(&grid)] = atoms;
  if (atoms > 0) atomicAddUint(cells + getRowOffset(&grid, locality, x), countClusters(atoms));
}

/// One item per column.
ITEM_KERNEL assignColumnOffsets(ITEM_PARAMETER const Grid grid, int locality, GLOBAL uint* cells,
                                GLOBAL LocalityState* RESTRICT localities) {
  const int x = ITEM / grid.size[1];
  const int y = ITEM % grid.size[1];
  if (x >= grid.size[0]) return;
  GLOBAL uint* column = cells + getColumnOffset(&grid, locality, x, y);
  const bool isLastColumn = ITEM == grid.size[0] * grid.size[1] - 1;
  if (column[getAtomCountOffset(&grid)] == 0 && !isLastColumn) return;
  uint clustersBefore = 0;
  for (int row = 0; row < x; ++row) clustersBefore += cells[getRowOffset(&grid, locality, row)];
  for (int k = 0; k < y; ++k)
    clustersBefore +=
        countClusters(cells[getColumnOffset(&grid, locality, x, k) + getAtomCountOffset(&grid)]);
  column[getFirstClusterOffset(&grid)] = getFirstSlot(&grid, locality) / ClusterSize + clustersBefore;
  if (isLastColumn)
    localities[locality].clusterCount = clustersBefore + countClusters(column[getAtomCountOffset(&grid)]);
}

/// One item per atom.
ITEM_KERNEL binAtoms(ITEM_PARAMETER const Grid grid, int locality, GLOBAL const SortedAtom* RESTRICT wrapped,
                     GLOBAL const uint* RESTRICT cells, GLOBAL const int* RESTRICT atomSlots,
                     GLOBAL SortedAtom* RESTRICT binned) {
  if (ITEM >= getAtomCount(&grid, locality)) return;
  const int offset = atomSlots[getFirstAtom(&grid, locality) + ITEM];
  if (offset < 0) return;
  const SortedAtom record = wrapped[getFirstSlot(&grid, locality) + ITEM];
  GLOBAL const uint* column = cells + findColumnOffset(&grid, locality, record);
  binned[column[getFirstClusterOffset(&grid)] * ClusterSize + column[getCellIndex(&grid, 2, record.z)] +
         offset] = record;
}

/// One item per slot. Ties are broken by atom index, so the result does not depend on the order of the
/// atomics.
ITEM_KERNEL sortCells(ITEM_PARAMETER const Grid grid, int locality,
                      GLOBAL const LocalityState* RESTRICT localities, GLOBAL const uint* RESTRICT cells,
                      GLOBAL const SortedAtom* RESTRICT binned, GLOBAL SortedAtom* RESTRICT sorted) {
  if ((uint)ITEM >= localities[locality].clusterCount * ClusterSize) return;
  uint slot = getFirstSlot(&grid, locality) + ITEM;
  const SortedAtom record = binned[slot];
  if (record.atom >= 0) {
    GLOBAL const uint* column = cells + findColumnOffset(&grid, locality, record);
    const int cell = getCellIndex(&grid, 2, record.z);
    const uint first = column[getFirstClusterOffset(&grid)] * ClusterSize;
    const uint end = first + column[cell + 1];
    slot = first + column[cell];
    for (uint k = slot; k < end; ++k) {
      const SortedAtom other = binned[k];
      slot += (int)(other.z < record.z) | ((int)(other.z == record.z) & (int)(other.atom < record.atom));
    }
  }
  sorted[slot] = record;
}

/// One item per slot. Moves each cluster's LJ atoms to its front, and computes its bounding box.
ITEM_KERNEL formClusters(ITEM_PARAMETER const Grid grid, int locality,
                         GLOBAL const LocalityState* RESTRICT localities,
                         GLOBAL const SortedAtom* RESTRICT sorted, GLOBAL SortedAtom* RESTRICT xAtSearch,
                         GLOBAL int* RESTRICT atomSlots, GLOBAL float* RESTRICT bounds) {
  if ((uint)ITEM >= localities[locality].clusterCount * ClusterSize) return;
  const int offset = ITEM % ClusterSize;
  const int first = getFirstSlot(&grid, locality) + ITEM - offset;
  uint hasLj = 0;
  int classes = 0;
  UNROLLED for (int k = 0; k < ClusterSize; ++k) {
    const int ljClass = sorted[first + k].atom < 0 ? 0 : sorted[first + k].atom >> AtomBits;
    hasLj |= (uint)(ljClass & LjClass) << k;
    classes |= ljClass;
  }
  const int ljCount = countBits(hasLj);
  const int ljBefore = countBits(hasLj & ((1U << offset) - 1));
  const int slot = first + (hasLj >> offset & 1 ? ljBefore : ljCount + offset - ljBefore);
  SortedAtom record = sorted[first + offset];
  if (record.atom >= 0) {
    record.atom &= (1 << AtomBits) - 1;
    atomSlots[record.atom] = slot;
  }
  xAtSearch[slot] = record;
  if (offset > 0) return;

  const uint ljCode = classes == OverriddenClass ? LjCodeOverridden
                      : ljCount < LjCodeAll      ? ljCount
                                                 : LjCodeAll;
  Bounds box = {{record.x, record.y, record.z}, {record.x, record.y, record.z}, ljCode};
  UNROLLED for (int k = 1; k < ClusterSize; ++k) {
    const SortedAtom other = sorted[first + k];
    if (other.atom < 0) continue;
    box.low.x = fmin(box.low.x, other.x);
    box.low.y = fmin(box.low.y, other.y);
    box.high.x = fmax(box.high.x, other.x);
    box.high.y = fmax(box.high.y, other.y);
    box.high.z = other.z;
  }
  storeBounds(&grid, locality, bounds, first / ClusterSize, box);
}

// NOLINTEND(modernize-*)
