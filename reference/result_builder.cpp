#include "reference/result_builder.h"

#include "engine/model/validate.h"

namespace pairbench::reference {
namespace {

/// The limit on the coordinate part of the tolerance, relative to the force, for the tightest tenth of atoms.
constexpr double kMaxRelativeCoordinateError = 6e-4;

/// Returns the factor, at most 1, on the coordinate part of each atom's tolerance that keeps the check able
/// to detect a relative force error of 1e-3.
double computeCoordinateErrorFactor(std::span<const AtomSums> atomSums) {
  // A force that cancels, as in a crystal, counts as this fraction of its terms' magnitude.
  constexpr double kMinForceFraction = 0.25;
  std::vector<double> relativeErrors;
  for (const AtomSums& sums : atomSums) {
    const double force = std::max(norm(sums.force), kMinForceFraction * std::sqrt(sums.squaredMagnitudes));
    if (force > 0) relativeErrors.push_back(std::sqrt(sums.squaredCoordinateErrors) / force);
  }
  if (relativeErrors.empty()) return 1;
  const auto firstDecile = relativeErrors.begin() + std::ssize(relativeErrors) / 10;
  std::ranges::nth_element(relativeErrors, firstDecile);
  return kMaxRelativeCoordinateError / std::max(*firstDecile, kMaxRelativeCoordinateError);
}

/// Returns the number of atoms that have a force term.
std::int64_t addAtomSums(std::span<const AtomSums> atomSums, ReferenceResult& result) {
  const double coordinateErrorFactor = computeCoordinateErrorFactor(atomSums);
  std::int64_t interactingAtomCount = 0;
  double squaredRoundings = 0;
  for (std::size_t atom = 0; atom < atomSums.size(); ++atom) {
    const AtomSums& sums = atomSums[atom];
    const double magnitude = std::sqrt(sums.squaredMagnitudes);
    const double rounding =
        kIndependentRounding * magnitude + coordinateErrorFactor * std::sqrt(sums.squaredCoordinateErrors);
    result.forces.force[atom] = addScaled(result.forces.force[atom], 1, sums.force);
    result.forceTolerance[atom].rounding += rounding;
    result.forceScale[atom] += magnitude;
    squaredRoundings += rounding * rounding;
    interactingAtomCount += rounding > 0 ? 1 : 0;
  }
  result.netForceTolerance.rounding += std::sqrt(squaredRoundings);
  return interactingAtomCount;
}

}  // namespace

ReferenceResult validateAndMakeZeroResult(const System& system, const Frame& frame) {
  validate(system);
  validate(system, frame);
  ReferenceResult result;
  result.forces = {std::vector<Vec3d>(system.atomCount()), 0, 0, Matrix3d{}};
  result.forceTolerance.resize(system.atomCount());
  result.forceScale.resize(system.atomCount());
  return result;
}

void addPairSums(std::span<const AtomSums> atomSums, const PairTotals& totals,
                 const SelfEnergies& selfEnergies, ReferenceResult& result) {
  const std::int64_t interactingAtomCount = addAtomSums(atomSums, result);
  // A code that evaluates each pair once for each atom may put it inside the cut-off for one atom only.
  result.netForceTolerance.allowance += totals.forceAllowance;

  *result.forces.energyCoulomb += totals.coulomb.energy + selfEnergies.coulomb;
  *result.forces.energyVdw += totals.vdw.energy + selfEnergies.vdw;
  const auto [xx, xy, xz, yy, yz, zz] = totals.virial.moments;
  const Matrix3d moments{{{xx, xy, xz}, {xy, yy, yz}, {xz, yz, zz}}};
  Matrix3d& virial = *result.forces.virial;
  for (int row = 0; row < 3; ++row) virial[row] = addScaled(virial[row], -0.5, moments[row]);

  const double correlationFactor = computeCorrelationFactor(interactingAtomCount);
  // An inexact periodic shift displaces all pairs across a face of the box in the same direction.
  const double coordinateFactor = totals.hasWrappingError ? correlationFactor : 1;
  const auto computeRounding = [&](double magnitudes, double squaredMagnitudes, double squaredErrors) {
    return kSystematicRounding * magnitudes +
           kIndependentRounding * correlationFactor * std::sqrt(squaredMagnitudes) +
           coordinateFactor * std::sqrt(squaredErrors);
  };
  const auto computeEnergyRounding = [&](const EnergySums& sums, double selfEnergy) {
    return computeRounding(std::abs(sums.magnitudes) + std::abs(selfEnergy), sums.squaredMagnitudes,
                           sums.squaredCoordinateErrors);
  };
  result.coulombTolerance +=
      {computeEnergyRounding(totals.coulomb, selfEnergies.coulomb), totals.coulombAllowance};
  result.vdwTolerance += {computeEnergyRounding(totals.vdw, selfEnergies.vdw), totals.vdwAllowance};
  // A distance error delta changes r F through both factors, through each by at most r delta k.
  const double momentRounding =
      computeRounding(std::abs(totals.coulomb.virialMagnitudes) + totals.vdw.virialMagnitudes,
                      totals.virial.squaredMagnitudes, 4 * totals.virial.squaredCoordinateErrors);
  result.virialTolerance += {momentRounding / 2, totals.virialAllowance};
}

}  // namespace pairbench::reference
