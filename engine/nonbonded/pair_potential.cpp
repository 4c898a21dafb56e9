#include "engine/nonbonded/pair_potential.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "engine/model/errors.h"
#include "engine/model/validate.h"
#include "engine/nonbonded/curve_fit.h"

namespace pairbench {
namespace {

/// Fit degrees are rounded up to these or to the maximum, so that few kernel variants are compiled.
struct Degrees {
  int ewald = 5;
  int far = 4;
  int mesh = 7;
};

template <class Form>
Form useFit(const Fit<Form>& fit, int& kernelDegree) {
  if (fit.degree > kernelDegree) kernelDegree = kernels::MaxFitDegree;
  return fit.form;
}

/// Returns the lower incomplete gamma function over y^s, by a series of positive terms. Both Ewald
/// corrections have this form, which has no cancellation at short distances.
double computeScaledGamma(double s, double y) {
  double term = 1 / s;
  double sum = term;
  for (int k = 1; term > 1e-17 * sum; ++k) {
    term *= y / (s + k);
    sum += term;
  }
  return std::exp(-y) * sum;
}

/// Fits scale * scaledGamma(s, (beta r)^2) up to the cut-off.
kernels::Rational fitCorrection(double scale, double s, double beta, double cutoff, int& kernelDegree) {
  constexpr double kMaxBetaTimesCutoff = 20;  // beyond this the series overflows, and no fit is accurate
  if (beta * cutoff <= kMaxBetaTimesCutoff) {
    const auto fit =
        fitRational([&](double x) { return scale * computeScaledGamma(s, beta * beta * x); }, cutoff);
    if (fit) return useFit(*fit, kernelDegree);
  }
  throw InputError(
      fmt::format("the Ewald beta is too large for the cut-off (their product is {:g}): the kernels support "
                  "tolerances down to 1e-15 for Coulomb and 1e-10 for Lennard-Jones",
                  beta * cutoff));
}

void addEwald(const Interactions& in, PairPotential& out, Degrees& degrees) {
  const double beta = in.ewaldBeta;
  const double cutoff = in.coulombCutoff;
  const double scale = beta * std::numbers::inv_sqrtpi;
  auto& constants = out.constants;
  constants.gaussianScale = 2 * scale;
  constants.gaussianSlope = -beta * beta * std::numbers::log2e;
  constants.ewaldForce = fitCorrection(2 * beta * beta * scale, 1.5, beta, cutoff, degrees.ewald);
  constants.coulombShift = in.potentialShift ? std::erfc(beta * cutoff) / cutoff : 0;

  const auto energy = [&](double x) { return std::erfc(beta * std::sqrt(x)) / std::sqrt(x); };
  const auto force = [&](double x) { return (energy(x) + 2 * scale * std::exp(-beta * beta * x)) / x; };
  const double start = 0.31 * cutoff;
  const auto farForce = fitLogPolynomial(force, 3, start, cutoff);
  out.closeRange = cutoff;
  if (farForce) {
    degrees.far = std::min(degrees.far, farForce->degree);
    constants.farForce = useFit(*farForce, degrees.far);
    out.closeRange = start;
  }
}

void addReactionField(const Interactions& in, PairPotential& out) {
  const double cutoff = in.coulombCutoff;
  const double strength =
      in.epsilonRf == 0 ? 0.5 : (in.epsilonRf - in.epsilonR) / (2 * in.epsilonRf + in.epsilonR);
  out.constants.reactionField = strength / (cutoff * cutoff * cutoff);
  out.constants.coulombShift = (1 + strength) / cutoff;
}

/// Returns function(n) / n for n = 12 and 6, since the table holds n C_n.
template <class Function>
kernels::LjPair makeLjPair(Function function) {
  return {static_cast<float>(function(12) / 12), static_cast<float>(function(6) / 6)};
}

void addCharmmSwitch(const Interactions& in, kernels::Potential& constants) {
  const double start = in.vdwSwitch;
  const double cutoff = in.vdwCutoff;
  constants.squareScale = 1 / (cutoff * cutoff - start * start);
  constants.squareOffset = -start * start * constants.squareScale;
  if (in.vdw == VdwKind::CharmmPotentialSwitch) return;

  const auto computeScale = [&](int n) { return 1 / (1 - std::pow(start / cutoff, n / 2)); };
  constants.rootScale = {static_cast<float>(computeScale(12)), static_cast<float>(computeScale(6))};
  constants.rootOffset = {static_cast<float>(-constants.rootScale.repulsion * std::pow(cutoff, -6)),
                          static_cast<float>(-constants.rootScale.dispersion * std::pow(cutoff, -3))};
  constants.rootEnergyScale = makeLjPair([&](int n) { return 1 / computeScale(n); });
  constexpr double kMinProduct =
      1e-6;  // nm^2; keeps the shift finite for vdwSwitch = 0, where no pair uses it
  constants.vdwShift =
      makeLjPair([&](int n) { return std::pow(std::max(start * cutoff, kMinProduct), -n / 2); });
}

void addVdw(const Interactions& in, PairPotential& out, Degrees& degrees) {
  const double cutoff = in.vdwCutoff;
  const double width = cutoff - in.vdwSwitch;
  const bool forceSwitch = in.vdw == VdwKind::ForceSwitch;
  const auto square = [&](int n) {
    return -n * ((n + 4) * cutoff - (n + 1) * in.vdwSwitch) / (std::pow(cutoff, n + 2) * width * width);
  };
  const auto cube = [&](int n) {
    return n * ((n + 3) * cutoff - (n + 1) * in.vdwSwitch) / (std::pow(cutoff, n + 2) * std::pow(width, 3));
  };

  auto& constants = out.constants;
  if (forceSwitch || in.vdw == VdwKind::PotentialSwitch) {
    constants.switchStart = in.vdwSwitch;
    constants.switchWidthInv = 1 / width;
  }
  if (forceSwitch) {
    constants.switchSquare = makeLjPair(square);
    constants.switchCube = makeLjPair(cube);
    constants.vdwShift = makeLjPair([&](int n) {
      return std::pow(cutoff, -n) - square(n) * std::pow(width, 3) / 3 - cube(n) * std::pow(width, 4) / 4;
    });
  } else if (isSwitched(in.vdw)) {
    if (in.vdw != VdwKind::PotentialSwitch) addCharmmSwitch(in, constants);
  } else if (in.potentialShift) {
    constants.vdwShift = makeLjPair([&](int n) { return std::pow(cutoff, -n); });
  }
  if (in.vdw == VdwKind::Ewald) {
    const double beta = in.vdwEwaldBeta;
    const double scale = std::pow(beta, 6) / 2;
    constants.meshEnergy = fitCorrection(scale, 3, beta, cutoff, degrees.mesh);
    constants.meshForce = fitCorrection(2 * beta * beta * scale, 4, beta, cutoff, degrees.mesh);
    constants.meshShift =
        in.potentialShift ? scale * computeScaledGamma(3, beta * beta * cutoff * cutoff) : 0;
  }
}

kernels::Cutoffs squareCutoffs(const Interactions& in, double offset) {
  const auto squared = [&](double cutoff) { return static_cast<float>(cutoff * cutoff + offset); };
  return {squared(in.range()), squared(in.coulombCutoff), squared(in.vdwCutoff)};
}

/// In nm, powers such as r^-16 leave the range of single precision at colloidal or subatomic cut-offs.
double chooseLengthScale(double range) {
  return range >= 0.125 && range <= 32 ? 1 : std::ldexp(1.0, -std::ilogb(range));
}

Interactions scaleLengths(Interactions in, double scale) {
  for (double* length : {&in.coulombCutoff, &in.vdwCutoff, &in.vdwSwitch}) *length *= scale;
  in.ewaldBeta /= scale;
  in.vdwEwaldBeta /= scale;
  const double sixthPower = std::pow(scale, 6);
  for (double& c6 : in.c6) c6 *= sixthPower;
  for (double& c12 : in.c12) c12 *= sixthPower * sixthPower;
  return in;
}

PairPotential makeScaledPotential(const Interactions& interactions) {
  PairPotential potential{{}, makeLjTable(interactions), interactions.range()};
  const bool charged = interactions.coulomb != CoulombKind::None;
  potential.chargeScale = charged ? std::sqrt(kCoulombConstant / interactions.epsilonR) : 0;
  potential.constants.rowLength = potential.lj.rowLength;

  Degrees degrees;
  if (interactions.coulomb == CoulombKind::Ewald) addEwald(interactions, potential, degrees);
  if (interactions.coulomb == CoulombKind::ReactionField) addReactionField(interactions, potential);
  addVdw(interactions, potential, degrees);
  potential.constants.cutoffs = squareCutoffs(interactions, 0);
  potential.constants.farCutoffs = squareCutoffs(interactions, potential.constants.farForce.offset);

  // The kernels' enumerations have the order of the host's.
  const auto coulomb = static_cast<int>(interactions.coulomb);
  const auto vdw = static_cast<int>(interactions.vdw);
  const auto rule = static_cast<int>(potential.lj.rule);
  const bool twin = charged && interactions.coulombCutoff != interactions.vdwCutoff;
  const bool isLargeTable =
      potential.lj.rule == LjRule::StagedTable && potential.lj.rowLength > kernels::MaxStagedTypes / 2;
  const int stagedTypes = kernels::MaxStagedTypes / (isLargeTable ? 1 : 2);
  potential.definitions = fmt::format(
      "#define COULOMB {}\n#define VDW {}\n#define LJ_RULE {}\n#define TWIN_CUTOFFS {:d}\n#define "
      "STAGED_TYPES {}\n"
      "#define EWALD_DEGREE {}\n#define FAR_DEGREE {}\n#define MESH_DEGREE "
      "{}\n",
      coulomb, vdw, rule, twin, stagedTypes, degrees.ewald, degrees.far, degrees.mesh);
  potential.name = fmt::format(
      "{}_lj-{}_{}{}", std::array{"no-coulomb", "ewald", "reaction-field"}.at(coulomb),
      std::array{"cutoff", "force-switch", "potential-switch", "ewald", "charmm-force-switch",
                 "charmm-potential-switch", "lammps-force-switch"}
          .at(vdw),
      std::array{"table", "table", "geometric", "lorentz-berthelot"}.at(rule), twin ? "_twin" : "");
  return potential;
}

}  // namespace

PairPotential makePairPotential(const Interactions& interactions) {
  validate(interactions);
  const double scale = chooseLengthScale(interactions.range());
  PairPotential potential =
      scale == 1 ? makeScaledPotential(interactions) : makeScaledPotential(scaleLengths(interactions, scale));
  potential.range /= scale;
  potential.closeRange /= scale;
  potential.lengthScale = scale;
  return potential;
}

/// The unit of roundForSum() is then below 2^-26 of the strongest pair's force at the cut-off. It is up to 32
/// times smaller if some LJ pairs are much weaker; a still smaller one would leave too small a range of exact
/// sums.
float chooseSumRounder(const PairPotential& potential, std::span<const double> charges) {
  constexpr double kEwaldScreening = 1e-4;  // the usual factor on the Coulomb force at the cut-off
  double maxForce = 0;
  for (const double charge : charges) {
    const double field = charge * potential.chargeScale / potential.range;
    maxForce = std::max(maxForce, kEwaldScreening * field * field);
  }
  const double range = potential.range * potential.lengthScale;
  const double repulsionScale = potential.lengthScale * std::pow(range, -13);
  const double dispersionScale = potential.lengthScale * std::pow(range, -7);
  double minLjForce = std::numeric_limits<double>::infinity();
  for (const auto [repulsion, dispersion] : potential.lj.entries) {
    const double force = std::abs(repulsion) * repulsionScale + std::abs(dispersion) * dispersionScale;
    maxForce = std::max(maxForce, force);
    if (force > 0) minLjForce = std::min(minLjForce, force);
  }
  const double rounder = std::clamp(16 * minLjForce, maxForce / 32, maxForce) / 4;
  // Pair counts are integers, which must stay exact.
  return std::ldexp(1.F, std::ilogb(std::clamp(rounder, 1e-30, 0x1p22)));
}

}  // namespace pairbench
