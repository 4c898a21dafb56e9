// Finds the excluded pairs among the entries of an outer-list task. An exclusion applies under every shift.
// NOLINTBEGIN(modernize-*): this is also OpenCL C

enum { NoExclusion = MaxTaskClusters * ClusterSize * ClusterSize };

/// A task's entries are sorted by this key.
FUNCTION uint getSortKey(uint entry) {
  return entry << (32 - ShiftBits) | (entry >> ShiftBits) / ClusterSize;
}

/// Binary search. Returns the index of the entry with `key`, if there is one.
FUNCTION uint findEntry(LOCAL const uint* entries, uint count, uint key) {
  // Most partners are in the i-cluster or in an earlier cluster.
  if (key <= getSortKey(entries[0])) return 0;
  uint first = 0;
  while (count > 1) {
    const uint lower = count / 2;
    first += getSortKey(entries[first + lower]) <= key ? lower : 0;
    count -= lower;
  }
  return first;
}

/// Returns the slot of an excluded partner, or -1 if it cannot be in this locality's list.
FUNCTION int findPartnerSlot(const Grid* grid, ListShape shape, GLOBAL const int* atomSlots, int partner) {
  return partner < grid->atomCount[0] + (shape.locality ? grid->atomCount[1] : 0) ? atomSlots[partner] : -1;
}

/// Returns the exclusion word (see OuterTask) of i-atom `i` and the atom in `slot` under one shift, or
/// NoExclusion if the task's entries do not contain that atom.
FUNCTION uint findExclusionWord(LOCAL const uint* entries, uint count, uint i, uint slot, uint shiftIndex) {
  const uint key = getSortKey(slot << ShiftBits | shiftIndex);
  const uint entry = findEntry(entries, count, key);
  return getSortKey(entries[entry]) == key ? (entry * ClusterSize + slot % ClusterSize) * ClusterSize + i
                                           : (uint)NoExclusion;
}

// NOLINTEND(modernize-*)
