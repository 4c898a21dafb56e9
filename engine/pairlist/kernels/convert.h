// Buffer operation: copies positions from the caller's atom order into the slots.

enum { ConvertGroupClusters = ConvertGroupSize / ClusterSize };

FUNCTION float computeDistance(SortedAtom a, float x, float y, float z) {
  return sqrt((a.x - x) * (a.x - x) + (a.y - y) * (a.y - y) + (a.z - z) * (a.z - z));
}

/// One thread per slot. Uses the periodic image nearest to xAtSearch, so the caller may wrap atoms at any
/// step. Also measures the displacements. `atoms` and `xAtPrune` have the charge in w.
KERNEL(ConvertGroupSize, 6)
convertPositions(const Grid grid, int locality, int isSearchStep, GLOBAL const Geometry* RESTRICT geometry,
                 GLOBAL const float* RESTRICT positions, GLOBAL const SortedAtom* RESTRICT xAtSearch,
                 GLOBAL const float* RESTRICT charges, GLOBAL const uint* RESTRICT atomTypes,
                 GLOBAL const float4* RESTRICT xAtPrune, GLOBAL LocalityState* RESTRICT localities,
                 GLOBAL float4* RESTRICT atoms, GLOBAL ushort* RESTRICT types,
                 GLOBAL float* RESTRICT displacements) {
  // Non-negative floats have the same order as their bits.
  SHARED uint groupMax[2], clusterMax[ConvertGroupClusters];
  if (LOCAL_ID < 2) groupMax[LOCAL_ID] = 0;
  if (LOCAL_ID < ConvertGroupClusters) clusterMax[LOCAL_ID] = 0;
  syncGroup();

  float sinceSearch = 0;
  float sincePrune = 0;
  if ((uint)GLOBAL_ID < localities[locality].clusterCount * ClusterSize) {
    const int slot = getFirstSlot(&grid, locality) + GLOBAL_ID;
    const float4 words = loadOnce((GLOBAL const float4*)xAtSearch + slot);
    const SortedAtom atSearch = {words.x, words.y, words.z, (int)floatAsUint(words.w)};
    float4 atPrune = makeFloat4(atSearch.x, atSearch.y, atSearch.z, 0);
    if (!isSearchStep) atPrune = loadOnce(xAtPrune + slot);
    SortedAtom record = atSearch;
    if (atSearch.atom >= 0) {
      GLOBAL const float* position = positions + 3 * atSearch.atom;
      record = wrapNear(geometry, position[0], position[1], position[2], atSearch);
      if (!isValidPosition(position[0], position[1], position[2])) {
        atomicMaxUint(&localities[locality].invalidAtom, (uint)atSearch.atom + 1);
        record = atSearch;
      }
      sinceSearch = computeDistance(record, atSearch.x, atSearch.y, atSearch.z);
      sincePrune = computeDistance(record, atPrune.x, atPrune.y, atPrune.z);
      if (isSearchStep) atPrune.w = charges[atSearch.atom];
    }
    if (isSearchStep) types[slot] = (ushort)(atSearch.atom >= 0 ? atomTypes[atSearch.atom] : 0);
    atoms[slot] = makeFloat4(record.x, record.y, record.z, atPrune.w);
  }
  atomicMaxUint(&clusterMax[LOCAL_ID / ClusterSize], floatAsUint(sincePrune));
  atomicMaxUint(&groupMax[0], floatAsUint(sinceSearch));
  atomicMaxUint(&groupMax[1], floatAsUint(sincePrune));
  syncGroup();
  const uint cluster = GROUP_ID * ConvertGroupClusters + LOCAL_ID;
  if (LOCAL_ID < ConvertGroupClusters && cluster < localities[locality].clusterCount)
    displacements[getFirstSlot(&grid, locality) / ClusterSize + cluster] = uintAsFloat(clusterMax[LOCAL_ID]);
  if (LOCAL_ID == 0 && groupMax[0] > 0) atomicMaxUint(&localities[locality].maxSinceSearch, groupMax[0]);
  if (LOCAL_ID == 1 && groupMax[1] > 0) atomicMaxUint(&localities[locality].maxSincePrune, groupMax[1]);
}
