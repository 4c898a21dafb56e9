// Scaled 1-4 pairs: plain Coulomb and Lennard-Jones at the minimum image.

typedef struct ALIGNED {
  int partner;
  float chargeProduct;  // times the Coulomb constant over epsilon_r
  float c6, c12;        // for lengths multiplied by `lengthScale`
} OneFourEntry;

KERNEL(GROUP_SIZE, 4)
computeListedForces(const ListedBox box, int atomCount, GLOBAL const float* RESTRICT positions,
                    GLOBAL float* RESTRICT forces, GLOBAL double* RESTRICT partialSums, float lengthScale,
                    GLOBAL const uint* RESTRICT start, GLOBAL const OneFourEntry* RESTRICT entries) {
  SHARED double scratch[ScratchSize];
  Accumulator total = {{0}, {0}};
  for (int atom = GLOBAL_ID; atom < atomCount; atom += GROUP_COUNT * GROUP_SIZE) {
    const uint end = start[atom + 1];
    for (uint k = start[atom]; k < end; ++k) {
      const OneFourEntry entry = entries[k];
      const Separation d = findMinimumImage(&box, positions, atom, entry.partner);
      const float rInv = rsqrt((float)computeSquaredLength(d));
      const float scaledInv2 = rInv * rInv / (lengthScale * lengthScale);
      const float scaledInv6 = scaledInv2 * scaledInv2 * scaledInv2;
      // A zero coefficient gives 0 at any distance.
      const float coulomb = entry.chargeProduct != 0 ? entry.chargeProduct * rInv : 0;
      const float dispersion = entry.c6 != 0 ? entry.c6 * scaledInv6 : 0;
      const float repulsion = entry.c12 != 0 ? entry.c12 * scaledInv6 * scaledInv6 : 0;
      addPair(&total, d, (coulomb + 12 * repulsion - 6 * dispersion) * rInv * rInv, coulomb,
              repulsion - dispersion);
    }
    storeForce(&total, forces + 3 * atom);
  }
  storePartialSum(&total, scratch, partialSums);
}
