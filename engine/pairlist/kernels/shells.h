// How far atoms have approached since a prune, and how much of the inner list a step must therefore process.
//
// Shells divide the inner buffer evenly in r^2. The far shells lie beyond the cut-off, and a step computes
// only those from which a j-atom can have come into range. The close shells lie beyond closeRadius, and as
// many of them get the exact form of the potential.

/// Returns an upper bound (nm) on j-atom displacement plus box shift since the last prune. The caller adds
/// the i-cluster displacement.
FUNCTION float computeOtherDisplacement(GLOBAL const Geometry* geometry,
                                        GLOBAL const LocalityState* localities, uint locality) {
  const float localDisplacement = uintAsFloat(localities[0].maxSincePrune) + geometry->boxShiftPath -
                                  localities[locality].boxShiftPathAtPrune;
  return locality ? localDisplacement + localities[1].localDisplacementAtPrune : localDisplacement;
}

/// Returns an upper bound (nm) on how far two atoms of a list have approached since its last prune.
FUNCTION float computeInnerApproach(GLOBAL const Geometry* geometry, GLOBAL const LocalityState* localities,
                                    uint locality) {
  return computeOtherDisplacement(geometry, localities, locality) +
         uintAsFloat(localities[locality].maxSincePrune);
}

/// An i-cluster that has moved by d needs scale * (radius + d)^2 + offset shells, rounded down.
typedef struct ALIGNED {
  float radius, scale, offset;
} ShellRule;

FUNCTION ShellRule makeShellRule(GLOBAL const Geometry* geometry, GLOBAL const LocalityState* localities,
                                 uint locality, bool isPruned) {
  const float core = geometry->coreRadius;
  const float scale = geometry->farShellsPerSquare;
  const ShellRule rule = {core - geometry->margin + computeOtherDisplacement(geometry, localities, locality),
                          isPruned ? 0 : scale, isPruned ? 0 : 1 - scale * core * core};
  return rule;
}

FUNCTION uint countShells(ShellRule rule, float displacement) {
  const float radius = rule.radius + displacement;
  return min(truncateToUint(rule.scale * radius * radius + rule.offset), (uint)ShellCount);
}
