#include "tests/cases/direct_sum.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

namespace pairbench::test {
namespace {

using Real = long double;
constexpr Real kInverseRootPi = std::numbers::inv_sqrtpi_v<Real>;

Real raiseToPower(Real base, int exponent) {
  return exponent == 0 ? 1 : base * raiseToPower(base, exponent - 1);
}

struct EnergyAndForce {
  Real energy = 0, force = 0;
};

Real computeReactionFieldK(const Interactions& interactions) {
  const Real cube = raiseToPower(Real{interactions.coulombCutoff}, 3);
  return interactions.epsilonRf == 0 ? 1 / (2 * cube)
                                     : (interactions.epsilonRf - interactions.epsilonR) /
                                           ((2 * interactions.epsilonRf + interactions.epsilonR) * cube);
}

/// For Q = 1.
EnergyAndForce evaluateCoulomb(const Interactions& interactions, Real r, bool excluded) {
  const Real rc = interactions.coulombCutoff;
  if (interactions.coulomb == CoulombKind::None || r >= rc) return {};
  if (interactions.coulomb == CoulombKind::ReactionField) {
    const Real k = computeReactionFieldK(interactions);
    const Real c = 1 / rc + k * rc * rc;
    if (excluded) return {k * r * r - c, -2 * k * r};
    return {1 / r + k * r * r - c, 1 / (r * r) - 2 * k * r};
  }
  const Real beta = interactions.ewaldBeta;
  const Real gaussianTerm = 2 * beta * kInverseRootPi * std::exp(-beta * beta * r * r);
  if (excluded && r == 0) return {-gaussianTerm, 0};
  if (excluded) return {-std::erf(beta * r) / r, -std::erf(beta * r) / (r * r) + gaussianTerm / r};
  const Real shift = interactions.potentialShift ? std::erfc(beta * rc) / rc : 0;
  return {std::erfc(beta * r) / r - shift, std::erfc(beta * r) / (r * r) + gaussianTerm / r};
}

/// For M = 1.
EnergyAndForce evaluateMeshCorrection(Real b, Real r) {
  if (r == 0) return {raiseToPower(b, 6) / 6, 0};
  const Real y = b * b * r * r;
  Real h = 1 - std::exp(-y) * (1 + y + y * y / 2);
  if (y < 0.1) {  // the remainder of the exponential series, which does not cancel
    h = 0;
    Real term = std::exp(-y) * y * y / 2;
    for (int n = 3; n < 20; ++n) h += term *= y / n;
  }
  return {h / raiseToPower(r, 6), 6 * h / raiseToPower(r, 7) - raiseToPower(b, 6) * std::exp(-y) / r};
}

EnergyAndForce evaluateForceSwitch(const Interactions& interactions, int n, Real r) {
  const Real rv = interactions.vdwCutoff;
  const Real rs = interactions.vdwSwitch;
  const Real w = rv - rs;
  const Real t = std::max<Real>(r - rs, 0);
  const Real a = -n * ((n + 4) * rv - (n + 1) * rs) / (raiseToPower(rv, n + 2) * w * w);
  const Real b = n * ((n + 3) * rv - (n + 1) * rs) / (raiseToPower(rv, n + 2) * w * w * w);
  const Real k = 1 / raiseToPower(rv, n) - a * raiseToPower(w, 3) / 3 - b * raiseToPower(w, 4) / 4;
  return {1 / raiseToPower(r, n) - a * raiseToPower(t, 3) / 3 - b * raiseToPower(t, 4) / 4 - k,
          n / raiseToPower(r, n + 1) + a * t * t + b * t * t * t};
}

EnergyAndForce evaluateCharmmForceSwitch(const Interactions& interactions, int n, Real r) {
  const Real on = raiseToPower(interactions.vdwSwitch, n / 2);
  const Real off = raiseToPower(interactions.vdwCutoff, n / 2);
  if (r <= interactions.vdwSwitch)
    return {1 / raiseToPower(r, n) - 1 / (on * off), n / raiseToPower(r, n + 1)};
  const Real difference = 1 / raiseToPower(r, n / 2) - 1 / off;
  return {off / (off - on) * difference * difference,
          n * off / (off - on) * difference / raiseToPower(r, n / 2 + 1)};
}

/// Returns S as the energy, and -dS/dr as the force.
EnergyAndForce evaluateCharmmSwitch(const Interactions& interactions, Real r) {
  if (r <= interactions.vdwSwitch) return {1, 0};
  const Real on = raiseToPower(interactions.vdwSwitch, 2);
  const Real off = raiseToPower(interactions.vdwCutoff, 2);
  const Real denominator = raiseToPower(off - on, 3);
  return {raiseToPower(off - r * r, 2) * (off + 2 * r * r - 3 * on) / denominator,
          12 * r * (off - r * r) * (r * r - on) / denominator};
}

EnergyAndForce evaluateVdw(const Interactions& interactions, int typeI, int typeJ, Real r, bool excluded) {
  const Real rv = interactions.vdwCutoff;
  if (r >= rv || (excluded && interactions.vdw != VdwKind::Ewald)) return {};
  const Real c6 = interactions.c6[typeI * interactions.typeCount + typeJ];
  const Real c12 = interactions.c12[typeI * interactions.typeCount + typeJ];
  const Real s = interactions.potentialShift ? 1 : 0;
  const auto evaluatePlainLj = [&](Real x) { return c12 / raiseToPower(x, 12) - c6 / raiseToPower(x, 6); };
  const Real u = 12 * c12 / raiseToPower(r, 13) - 6 * c6 / raiseToPower(r, 7);
  if (interactions.vdw == VdwKind::Cutoff) return {evaluatePlainLj(r) - s * evaluatePlainLj(rv), u};
  const auto combinePowers = [&](auto evaluatePower) -> EnergyAndForce {
    const EnergyAndForce repulsion = evaluatePower(interactions, 12, r);
    const EnergyAndForce dispersion = evaluatePower(interactions, 6, r);
    return {c12 * repulsion.energy - c6 * dispersion.energy, c12 * repulsion.force - c6 * dispersion.force};
  };
  if (interactions.vdw == VdwKind::ForceSwitch) return combinePowers(evaluateForceSwitch);
  if (interactions.vdw == VdwKind::CharmmForceSwitch) return combinePowers(evaluateCharmmForceSwitch);
  if (interactions.vdw == VdwKind::LammpsForceSwitch) {
    return {combinePowers(evaluateCharmmForceSwitch).energy,
            u * evaluateCharmmSwitch(interactions, r).energy};
  }
  if (interactions.vdw == VdwKind::CharmmPotentialSwitch) {
    const EnergyAndForce scale = evaluateCharmmSwitch(interactions, r);
    return {evaluatePlainLj(r) * scale.energy, u * scale.energy + evaluatePlainLj(r) * scale.force};
  }
  if (interactions.vdw == VdwKind::PotentialSwitch) {
    const Real w = rv - interactions.vdwSwitch;
    const Real z = std::max<Real>(r - interactions.vdwSwitch, 0) / w;
    const Real value = 1 - 10 * raiseToPower(z, 3) + 15 * raiseToPower(z, 4) - 6 * raiseToPower(z, 5);
    return {evaluatePlainLj(r) * value, u * value + evaluatePlainLj(r) * 30 * z * z * (1 - z) * (1 - z) / w};
  }
  const Real m = std::sqrt(Real{interactions.c6[typeI * (interactions.typeCount + 1)]} *
                           interactions.c6[typeJ * (interactions.typeCount + 1)]);
  const EnergyAndForce mesh = evaluateMeshCorrection(interactions.vdwEwaldBeta, r);
  if (excluded) return {m * mesh.energy, m * mesh.force};
  return {evaluatePlainLj(r) + m * mesh.energy -
              s * (evaluatePlainLj(rv) + m * evaluateMeshCorrection(interactions.vdwEwaldBeta, rv).energy),
          u + m * mesh.force};
}

/// Reduces along c, b and a, then searches the 75 images around the result.
Vec3d findShortestSeparation(const Box& box, const Vec3f& to, const Vec3f& from) {
  Vec3d start{};
  for (int axis = 0; axis < 3; ++axis) start[axis] = double{to[axis]} - from[axis];
  for (int row = 2; row >= 0; --row) {
    const double shiftCount = std::round(start[row] / box[row][row]);
    for (int axis = 0; axis < 3; ++axis) start[axis] -= shiftCount * box[row][axis];
  }
  const auto computeSquaredNorm = [](const Vec3d& v) { return v[0] * v[0] + v[1] * v[1] + v[2] * v[2]; };
  Vec3d best = start;
  for (int c = -1; c <= 1; ++c) {
    for (int b = -2; b <= 2; ++b) {
      for (int a = -2; a <= 2; ++a) {
        const Vec3d image{start[0] + a * box[0][0] + b * box[1][0] + c * box[2][0],
                          start[1] + b * box[1][1] + c * box[2][1], start[2] + c * box[2][2]};
        if (computeSquaredNorm(image) < computeSquaredNorm(best)) best = image;
      }
    }
  }
  return best;
}

void addSelfTerms(const System& system, Forces& sum) {
  const Interactions& interactions = system.interactions;
  for (std::size_t atom = 0; atom < system.atomCount(); ++atom) {
    // A self term is half of an excluded pair of the atom with itself.
    const double q = kCoulombConstant / interactions.epsilonR * system.charges[atom] * system.charges[atom];
    *sum.energyCoulomb += static_cast<double>(q * evaluateCoulomb(interactions, 0, true).energy / 2);
    *sum.energyVdw += static_cast<double>(
        evaluateVdw(interactions, system.species[atom], system.species[atom], 0, true).energy / 2);
  }
}

}  // namespace

DirectPair computeDirectPair(const System& system, const Frame& frame, int i, int j, bool excluded) {
  const Interactions& interactions = system.interactions;
  DirectPair pair{findShortestSeparation(frame.box, frame.positions[i], frame.positions[j])};
  const double r = pair.distance = std::hypot(pair.separation[0], pair.separation[1], pair.separation[2]);
  const double q = kCoulombConstant / interactions.epsilonR * system.charges[i] * system.charges[j];
  const EnergyAndForce coulomb = evaluateCoulomb(interactions, r, excluded);
  const EnergyAndForce vdw = evaluateVdw(interactions, system.species[i], system.species[j], r, excluded);
  pair.energyCoulomb = static_cast<double>(q * coulomb.energy);
  pair.energyVdw = static_cast<double>(vdw.energy);
  for (int axis = 0; axis < 3 && r > 0; ++axis) {
    pair.force[axis] = static_cast<double>((q * coulomb.force + vdw.force) * pair.separation[axis] / r);
  }
  return pair;
}

Forces computeDirectSum(const System& system, const Frame& frame) {
  const auto atomCount = static_cast<int>(system.atomCount());
  std::set<AtomPair> excluded;
  for (const auto& [i, j] : system.exclusions) excluded.insert({std::min(i, j), std::max(i, j)});
  Forces sum{std::vector<Vec3d>(atomCount), 0, 0, Matrix3d{}, std::vector<std::int32_t>(atomCount)};
  addSelfTerms(system, sum);
  for (int i = 0; i < atomCount; ++i) {
    for (int j = i + 1; j < atomCount; ++j) {
      const DirectPair pair = computeDirectPair(system, frame, i, j, excluded.contains({i, j}));
      if (pair.distance >= system.interactions.range()) continue;
      ++sum.pairCounts[i];
      ++sum.pairCounts[j];
      *sum.energyCoulomb += pair.energyCoulomb;
      *sum.energyVdw += pair.energyVdw;
      for (int a = 0; a < 3; ++a) {
        sum.force[i][a] += pair.force[a];
        sum.force[j][a] -= pair.force[a];
        for (int b = 0; b < 3; ++b) (*sum.virial)[a][b] -= pair.separation[a] * pair.force[b] / 2;
      }
    }
  }
  return sum;
}

}  // namespace pairbench::test
