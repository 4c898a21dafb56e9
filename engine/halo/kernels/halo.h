// Packs and unpacks the home atoms that are in other domains' halos. One thread per component.

KERNEL(GROUP_SIZE, 16)
packSharedPositions(int count, GLOBAL const int* RESTRICT sharedAtoms, GLOBAL const float* RESTRICT positions,
                    GLOBAL float* RESTRICT packed) {
  if (GLOBAL_ID < count) packed[GLOBAL_ID] = positions[3 * sharedAtoms[GLOBAL_ID / 3] + GLOBAL_ID % 3];
}

KERNEL(GROUP_SIZE, 16)
addSharedForces(int count, GLOBAL const int* RESTRICT sharedAtoms, GLOBAL const float* RESTRICT packed,
                GLOBAL float* RESTRICT forces) {
  if (GLOBAL_ID < count) forces[3 * sharedAtoms[GLOBAL_ID / 3] + GLOBAL_ID % 3] += packed[GLOBAL_ID];
}
