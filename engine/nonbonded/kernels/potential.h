// The pair potential of docs/physics.md. The host defines COULOMB, VDW and LJ_RULE as one of the values
// below, the fit degrees EWALD_DEGREE, FAR_DEGREE and MESH_DEGREE, TWIN_CUTOFFS,
// STAGED_TYPES and CLAMP_SINGULARITY. The compiler removes the parts of a result that a kernel does not use.

enum { NoCoulomb, EwaldCoulomb, ReactionFieldCoulomb };
enum {
  CutoffVdw,
  ForceSwitchVdw,
  PotentialSwitchVdw,
  EwaldVdw,
  CharmmForceSwitchVdw,
  CharmmPotentialSwitchVdw,
  LammpsForceSwitchVdw
};
enum { StagedTableRule, GlobalTableRule, GeometricRule, LorentzBerthelotRule };

typedef struct {
  float force;  // |F| / r
  float energy;
} Term;

FUNCTION float evaluatePolynomial(const float* coefficients, int degree, float x) {
  float sum = coefficients[degree];
  UNROLLED for (int k = MaxFitDegree - 1; k >= 0; --k) {
    if (k < degree) sum = sum * x + coefficients[k];
  }
  return sum;
}

FUNCTION float evaluateRational(const Rational* fit, int degree, float rSquared) {
  return evaluatePolynomial(fit->numerator, degree, rSquared) *
         fastRcp(evaluatePolynomial(fit->denominator, degree, rSquared));
}

FUNCTION float evaluateLogPolynomial(const LogPolynomial* fit, int degree, float s) {
  return fastExp2(fit->slope * s + evaluatePolynomial(fit->power, degree, fastLog2(s)));
}

// The r^2 of a pair that uses the far fit includes its offset.
FUNCTION float getSquareOffset(const Potential* p, bool close) {
  return COULOMB == EwaldCoulomb && !close ? p->farForce.offset : 0;
}
FUNCTION Cutoffs getCutoffs(const Potential* p, bool close) {
  return COULOMB == EwaldCoulomb && !close ? p->farCutoffs : p->cutoffs;
}

/// Limits a power of 1/r, so that a pair with zero coefficients gives 0 at any distance, not 0 * infinity.
FUNCTION float clampSingularity(float value, float limit) {
  return CLAMP_SINGULARITY ? fmin(value, limit) : value;
}

FUNCTION float computeInverseDistance(float rSquared, bool excluded) {
  return clampSingularity(fastRsqrt(excluded ? uintAsFloat(0x7F800000U) : rSquared), 1e12F);  // 0 at infinity
}

/// For unit charges. Only a close pair may be excluded.
FUNCTION Term computeCoulombTerm(const Potential* p, float rSquared, bool close, bool excluded) {
  const float rInv = computeInverseDistance(rSquared, excluded);
  Term term = {0, 0};
  const float shift = excluded ? 0 : p->coulombShift;
  if (COULOMB == ReactionFieldCoulomb) {
    term.force = rInv * rInv * rInv - 2 * p->reactionField;
    term.energy = rInv + (p->reactionField * rSquared - p->coulombShift);
  } else if (COULOMB == EwaldCoulomb) {
    // The energy is r^2 times the force term, minus a Gaussian, so it needs no fit of its own.
    const float square = rSquared - getSquareOffset(p, close);
    if (close) {
      const float correction = evaluateRational(&p->ewaldForce, EWALD_DEGREE, rSquared);
      term.force = rInv * rInv * rInv - correction;
      term.energy = rInv - shift - correction * square;
    } else {
      term.force = evaluateLogPolynomial(&p->farForce, FAR_DEGREE, rSquared);
      term.energy = term.force * square - shift;
    }
    term.energy -= p->gaussianScale * fastExp2(p->gaussianSlope * square);
  }
  return term;
}

FUNCTION float dotLj(LjPair a, LjPair b) { return a.repulsion * b.repulsion + a.dispersion * b.dispersion; }

/// `c` is (12 C12, -6 C6), and `mesh` the C6 of LJ-PME.
FUNCTION Term computeVdwTerm(const Potential* p, float rSquared, LjPair c, float mesh, bool close,
                             bool excluded) {
  const float rInv = computeInverseDistance(rSquared, excluded);
  const bool needsRoot =
      close || VDW == ForceSwitchVdw || VDW == PotentialSwitchVdw || VDW == CharmmForceSwitchVdw;
  const float rInv2 = clampSingularity(needsRoot ? rInv * rInv : fastRcp(rSquared), 1e9F);
  const float rInv4 = rInv2 * rInv2;
  const float rInv6 = rInv4 * rInv2;
  const float bracket = c.repulsion * rInv6 + c.dispersion;
  const float unshifted = (bracket + c.dispersion) * (rInv6 * (1.F / 12));
  Term term = {bracket * (rInv4 * rInv4), unshifted};
  if (VDW != PotentialSwitchVdw && !excluded) term.energy -= dotLj(c, p->vdwShift);

  const float pastSwitch = fmax(rSquared * rInv - p->switchStart, 0.F);
  if (VDW == ForceSwitchVdw) {
    const float square = dotLj(c, p->switchSquare);
    const float cube = dotLj(c, p->switchCube);
    term.force += (square + cube * pastSwitch) * (pastSwitch * pastSwitch * rInv);
    term.energy -=
        (square * (1.F / 3) + cube * pastSwitch * (1.F / 4)) * (pastSwitch * pastSwitch * pastSwitch);
  } else if (VDW == PotentialSwitchVdw) {
    const float z = pastSwitch * p->switchWidthInv;
    const float oneMinusZ = 1 - z;
    const float scale = oneMinusZ * oneMinusZ * oneMinusZ * (1 + z * (3 + 6 * z));
    const float slope = 30 * p->switchWidthInv * (z * oneMinusZ) * (z * oneMinusZ);
    term.force = term.force * scale + unshifted * slope * rInv;
    term.energy = unshifted * scale;
  } else if (VDW == EwaldVdw) {
    term.force += mesh * evaluateRational(&p->meshForce, MESH_DEGREE, rSquared);
    term.energy +=
        mesh * (evaluateRational(&p->meshEnergy, MESH_DEGREE, rSquared) - (excluded ? 0 : p->meshShift));
  }

  const float z = fmax(rSquared * p->squareScale + p->squareOffset, 0.F);
  if (VDW == CharmmPotentialSwitchVdw || VDW == LammpsForceSwitchVdw) {
    const float scale = (1 - z) * (1 - z) * (1 + 2 * z);
    term.force *= scale;
    if (VDW == CharmmPotentialSwitchVdw) {
      term.force += unshifted * (12 * p->squareScale) * (z * (1 - z));
      term.energy = unshifted * scale;
    }
  }
  if (VDW == CharmmForceSwitchVdw || VDW == LammpsForceSwitchVdw) {
    const float rInv3 = rInv2 * rInv;
    const float root12 = rInv6 * p->rootScale.repulsion + p->rootOffset.repulsion;
    const float root6 = rInv3 * p->rootScale.dispersion + p->rootOffset.dispersion;
    if (VDW == CharmmForceSwitchVdw) {
      // Each switched factor is less than the plain one exactly in the switching region.
      term.force =
          (c.repulsion * rInv6 * fmin(rInv6, root12) + c.dispersion * rInv3 * fmin(rInv3, root6)) * rInv2;
    }
    const float switched = c.repulsion * p->rootEnergyScale.repulsion * root12 * root12 +
                           c.dispersion * p->rootEnergyScale.dispersion * root6 * root6;
    term.energy = z > 0 && !excluded ? switched : term.energy;
  }
  return term;
}

FUNCTION LjPair combineParameters(TypeParameters a, TypeParameters b) {
  LjPair c = {a.second * b.second, -(a.first * b.first)};
  if (LJ_RULE == LorentzBerthelotRule) {
    // The parameters are half the distance of the minimum, and sqrt(12 epsilon).
    const float distance = a.first + b.first;
    const float cube = distance * distance * distance;
    c.dispersion = -(a.second * b.second) * (cube * cube);
    c.repulsion = -c.dispersion * (cube * cube);
  }
  return c;
}
