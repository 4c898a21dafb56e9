// Subtracts what the PME meshes add for excluded pairs. exclusion_stage.h says when it runs.

/// A term applies if its beta (1/nm) is not 0, and the pair's squared distance is at least its minimum.
typedef struct {
  double coulombBeta, coulombMinSquared;
  double vdwBeta, vdwMinSquared;
} CorrectionParameters;

/// Returns the lower incomplete gamma function over y^s. `gamma` is the complete function of s.
FUNCTION double computeScaledGamma(double s, double gamma, double y) {
  if (!(y < 45)) return gamma * exp(-s * log(y));  // the upper function is negligible; NaN also ends here
  double term = 1 / s;
  double sum = term;
  ROLLED for (int k = 1; term > 1e-12 * sum; ++k) {
    term *= y / (s + k);
    sum += term;
  }
  return exp(-y) * sum;
}

/// One thread per atom. Sets the flag if an excluded pair is farther apart than the limit.
KERNEL(GROUP_SIZE, 4)
findDistantExclusions(const ListedBox box, int atomCount, double limitSquared,
                      GLOBAL const float* RESTRICT positions, GLOBAL const uint* RESTRICT start,
                      GLOBAL const int* RESTRICT excluded, GLOBAL uint* flag) {
  const int atom = GLOBAL_ID;
  if (atom >= atomCount) return;
  bool isDistant = false;
  const uint end = start[atom + 1];
  for (uint k = start[atom]; k < end; ++k) {
    if (excluded[k] > atom)
      isDistant |= computeSquaredLength(findMinimumImage(&box, positions, atom, excluded[k])) >= limitSquared;
  }
  if (isDistant) atomicOrUint(flag, 1U);
}

KERNEL(GROUP_SIZE, 4)
computeListedForces(const ListedBox box, int atomCount, GLOBAL const float* RESTRICT positions,
                    GLOBAL float* RESTRICT forces, GLOBAL double* RESTRICT partialSums,
                    const CorrectionParameters p, GLOBAL const uint* RESTRICT flag,
                    GLOBAL const uint* RESTRICT start, GLOBAL const int* RESTRICT excluded,
                    GLOBAL const float* RESTRICT charges, GLOBAL const uint* RESTRICT types,
                    GLOBAL const double* RESTRICT dispersionWeights) {
  SHARED double scratch[ScratchSize];
  const double sqrtPi = 1.7724538509055160;
  Accumulator total = {{0}, {0}};
  for (int atom = *flag ? GLOBAL_ID : atomCount; atom < atomCount; atom += GROUP_COUNT * GROUP_SIZE) {
    ROLLED for (uint k = start[atom]; k < start[atom + 1]; ++k) {
      const int partner = excluded[k];
      const Separation d = findMinimumImage(&box, positions, atom, partner);
      const double rSquared = computeSquaredLength(d);
      if (p.coulombBeta != 0 && rSquared >= p.coulombMinSquared) {
        const double betaSquared = p.coulombBeta * p.coulombBeta;
        const double factor = -p.coulombBeta / sqrtPi * charges[atom] * charges[partner];
        addPair(&total, d,
                2 * betaSquared * factor * computeScaledGamma(1.5, sqrtPi / 2, betaSquared * rSquared),
                factor * computeScaledGamma(0.5, sqrtPi, betaSquared * rSquared), 0);
      }
      if (p.vdwBeta != 0 && rSquared >= p.vdwMinSquared) {
        const double betaSquared = p.vdwBeta * p.vdwBeta;
        const double factor = betaSquared * betaSquared * betaSquared / 2 * dispersionWeights[types[atom]] *
                              dispersionWeights[types[partner]];
        addPair(&total, d, 2 * betaSquared * factor * computeScaledGamma(4, 6, betaSquared * rSquared), 0,
                factor * computeScaledGamma(3, 2, betaSquared * rSquared));
      }
    }
    storeForce(&total, forces + 3 * atom);
  }
  storePartialSum(&total, scratch, partialSums);
}
