#include "reference/ewald_kernel.h"

#include <numbers>

#include "reference/coordinate_rounding.h"
#include "reference/result_builder.h"

namespace pairbench::reference {

EwaldKernel::EwaldKernel(const System& system, Kind kind)
    : kind_(kind),
      beta_(isCoulomb() ? system.interactions.ewaldBeta : system.interactions.vdwEwaldBeta),
      coulombFactor_(kCoulombConstant / system.interactions.epsilonR),
      weights_(system.charges) {
  if (isCoulomb()) return;
  const LjTable table(system.interactions);
  std::ranges::transform(system.species, weights_.begin(),
                         [&](std::int32_t species) { return std::sqrt(table.at(species, species).c6); });
}

KernelValue EwaldKernel::evaluate(double m2) const {
  using std::numbers::pi;
  constexpr double kMaxSquaredArgument = 100;  // exp(-100) = 4e-44 counts as 0
  const double x2 = square(pi / beta_) * m2;
  if (x2 > kMaxSquaredArgument || (isCoulomb() && m2 == 0)) return {};
  const double gaussian = std::exp(-x2);
  if (isCoulomb()) {
    const double theta = coulombFactor_ * gaussian / (pi * m2);
    return {theta, -theta * (x2 + 1) / m2};
  }
  constexpr double kSqrtPi = 1 / std::numbers::inv_sqrtpi;
  const double x = std::sqrt(x2);
  const double tail = kSqrtPi * x * std::erfc(x);
  return {-pi * kSqrtPi * beta_ * square(beta_) * ((1 - 2 * x2) * gaussian + 2 * x2 * tail) / 3,
          pi * square(pi) * kSqrtPi * beta_ * (gaussian - tail)};
}

void EwaldKernel::addEnergyAndVirial(const WaveSums& sums, double energyRounding, double virialRounding,
                                     ReferenceResult& result) const {
  *(isCoulomb() ? result.forces.energyCoulomb : result.forces.energyVdw) += sums.energy;
  (isCoulomb() ? result.coulombTolerance : result.vdwTolerance).rounding += energyRounding;
  Matrix3d& virial = *result.forces.virial;
  for (int row = 0; row < 3; ++row) {
    virial[row] = subtract(virial[row], sums.moments[row]);
    virial[row][row] -= sums.energy / 2;
  }
  result.virialTolerance.rounding += virialRounding;
}

void EwaldKernel::addNetChargeTerm(const Box& box, ReferenceResult& result) const {
  if (!isCoulomb()) return;
  double netCharge = 0;
  double netChargeError = 0;  // of a sum of single-precision charges
  for (const double charge : weights_) {
    netCharge += charge;
    netChargeError += kFloatRounding * std::abs(charge);
  }
  const double factor = std::numbers::pi * coulombFactor_ / (2 * computeCellVolume(box) * square(beta_));
  const double rounding = factor * (kSystematicRounding * square(netCharge) +
                                    netChargeError * (2 * std::abs(netCharge) + netChargeError));
  addEnergyAndVirial({.energy = -factor * square(netCharge)}, rounding, rounding / 2, result);
}

std::vector<EwaldKernel> makeEwaldKernels(const System& system) {
  std::vector<EwaldKernel> kernels;
  const Interactions& interactions = system.interactions;
  if (interactions.coulomb == CoulombKind::Ewald) kernels.emplace_back(system, EwaldKernel::Kind::Coulomb);
  if (interactions.vdw == VdwKind::Ewald) kernels.emplace_back(system, EwaldKernel::Kind::Dispersion);
  return kernels;
}

}  // namespace pairbench::reference
