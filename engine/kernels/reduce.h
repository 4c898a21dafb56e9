// Buffer operation: sums the stages' forces into the caller's atom order.

/// `forces` is null for an unused source, and `validFlag` for one that is always valid.
FUNCTION float4 addSource(float4 sum, int atom, GLOBAL const float* RESTRICT forces,
                          GLOBAL const uint* RESTRICT validFlag) {
  if (!forces || (validFlag && !*validFlag)) return sum;
  return makeFloat4(sum.x + forces[3 * atom], sum.y + forces[3 * atom + 1], sum.z + forces[3 * atom + 2], 0);
}

FUNCTION float4 loadSortedForce(GLOBAL const float4* RESTRICT sums, int slot, bool hasDoubleSums) {
  if (!hasDoubleSums) return sums[slot];
  GLOBAL const double* sum = (GLOBAL const double*)sums + 4 * slot;
  return makeFloat4((float)sum[0], (float)sum[1], (float)sum[2], 0);
}

/// One thread per atom, after a first work-group that only writes the report, if there is one, so that its
/// slow store to the host delays no atom. An atom with an invalid position has the slot -1.
KERNEL(GROUP_SIZE, 6)
reduceForces(int firstAtom, int atomCount, GLOBAL const int* RESTRICT atomSlots, int hasDoubleSums,
             GLOBAL const float4* RESTRICT sortedForces, GLOBAL const float* RESTRICT forces0,
             GLOBAL const uint* RESTRICT validFlag0, GLOBAL const float* RESTRICT forces1,
             GLOBAL const uint* RESTRICT validFlag1, GLOBAL const float* RESTRICT forces2,
             GLOBAL const uint* RESTRICT validFlag2, GLOBAL float* RESTRICT total, int reportIndex,
             int resetsLists, GLOBAL const Geometry* geometry, GLOBAL LocalityState* localities,
             GLOBAL ListState* lists, GLOBAL Report* reports) {
  if (GLOBAL_ID == 0 && lists) writeReport(reportIndex, resetsLists, geometry, localities, lists, reports);
  const int index = GLOBAL_ID - GROUP_SIZE;
  if (index < 0 || index >= atomCount) return;
  const int atom = firstAtom + index;
  const int slot = atomSlots[atom];
  float4 sum = slot >= 0 ? loadSortedForce(sortedForces, slot, hasDoubleSums) : makeFloat4(0, 0, 0, 0);
  sum = addSource(sum, atom, forces0, validFlag0);
  sum = addSource(sum, atom, forces1, validFlag1);
  sum = addSource(sum, atom, forces2, validFlag2);
  total[3 * atom] = sum.x;
  total[3 * atom + 1] = sum.y;
  total[3 * atom + 2] = sum.z;
}
