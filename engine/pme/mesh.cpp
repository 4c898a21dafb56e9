#include "engine/pme/mesh.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>

#include "engine/model/box_geometry.h"

namespace pairbench::pme {
namespace {

/// Returns the fixed-point units for a weight of 1. Rounding then adds about 1e-6 to the relative error of
/// the forces in water, and a window's usual sums need no overflow check. Larger sums are still exact, but
/// slower.
double chooseFixedPointScale(std::span<const double> weights, double weightSum, const PmeGrid& grid) {
  const double squareSum = std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
  if (squareSum == 0) return 1;
  // With the RMS, a few large weights cost the others no precision. Dispersion weights do not cancel, so the
  // mean at a grid point counts too, with a factor for slabs.
  const auto nonzeroCount = std::ranges::count_if(weights, [](double weight) { return weight != 0; });
  const double usualSum =
      std::sqrt(squareSum / nonzeroCount) + 4 * std::abs(weightSum) / countGridPoints(grid.size);
  // A higher order rounds more terms, and each is smaller.
  const double scale = 0x1p27 * std::pow(grid.order / 4.0, 1.5) / usualSum;
  // Coarse steps keep the rounding of the sums above, and so the order of the atoms, from changing the scale.
  return std::exp2(std::round(4 * std::log2(scale)) / 4);
}

}  // namespace

std::vector<MeshSettings> listMeshes(const Interactions& interactions) {
  using std::numbers::pi;
  std::vector<MeshSettings> meshes;
  if (!interactions.terms.reciprocal) return meshes;
  if (interactions.coulomb == CoulombKind::Ewald) {
    const double beta = interactions.ewaldBeta;
    meshes.push_back({.grid = interactions.pmeGrids.coulomb,
                      .beta = beta,
                      .prefactor = kCoulombConstant / interactions.epsilonR * pi / (beta * beta),
                      .zeroModeInfluence = -1});
  }
  if (interactions.vdw == VdwKind::Ewald) {
    const double beta = interactions.vdwEwaldBeta;
    meshes.push_back({.isDispersion = true,
                      .grid = interactions.pmeGrids.dispersion,
                      .beta = beta,
                      .prefactor = -std::pow(pi, 1.5) * std::pow(beta, 3) / 3,
                      .zeroModeInfluence = 1,
                      .addsForces = !meshes.empty()});
  }
  return meshes;
}

Mesh::Mesh(Device& device, const DeviceLimits& limits, const MeshSettings& settings)
    : device_(device),

      limits_(limits),
      settings_(settings),
      fftPlan_(planFft(limits, settings.grid.size, settings.isDispersion)) {}

void Mesh::setWeights(Stream& stream, std::vector<double> weights) {
  interpolator_.reset();
  weightSum_ = std::reduce(weights.begin(), weights.end());
  const TilePlan plan = planTiles(limits_, settings_.grid, weights.size(), settings_.addsForces);
  fixedPointScale_ = chooseFixedPointScale(weights, weightSum_, settings_.grid);
  for (double& weight : weights) weight *= fixedPointScale_;
  if (!convolution_) convolution_.emplace(device_, stream, fftPlan_, settings_.grid);
  interpolator_.emplace(device_, stream, plan, weights);
}

double Mesh::getUnitFactor() const {
  return settings_.prefactor / computeVolume(box_) / std::pow(std::ldexp(fixedPointScale_, -GridUnitBits), 2);
}

void Mesh::enqueue(const StepPlan& plan, Region positions, Slice<Vec3f> forces, const TimedStream& stream) {
  box_ = plan.box;
  {
    const auto scope = stream.timeKernels(Phase::PmeSpread);
    interpolator_->enqueueSpread(stream.stream(), positions, box_, plan.search.has_value(),
                                 convolution_->getGrid());
  }
  {
    // The solve is fused with the transforms along x.
    const auto scope = stream.timeKernels(Phase::PmeFft);
    convolution_->enqueue(stream.stream(), box_, settings_.beta, plan.computesEnergies());
  }
  {
    const auto scope = stream.timeKernels(Phase::PmeGather);
    interpolator_->enqueueGather(stream.stream(), positions, box_, getUnitFactor(),
                                 convolution_->getPotential(), forces);
  }
  if (plan.computesEnergies()) stream.download(Phase::EnergyD2h, {convolution_->getGroupSums()});
}

Energies Mesh::getEnergies() const {
  const Slice<EnergySums> groupSums = convolution_->getGroupSums();
  const double factor = getUnitFactor() / 2;
  EnergySums sums{};
  for (const EnergySums& group : std::span(groupSums.host, groupSums.size())) {
    for (int i = 0; i < EnergySumCount; ++i) sums[i] += factor * group[i];
  }
  const double energy = sums[0] + settings_.prefactor * settings_.zeroModeInfluence * weightSum_ *
                                      weightSum_ / (2 * computeVolume(box_));
  Energies energies;
  (settings_.isDispersion ? energies.vdw : energies.coulomb) = energy;
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      energies.virial[row][column] -= row == column ? sums[1 + row] + energy / 2 : sums[3 + row + column];
    }
  }
  return energies;
}

}  // namespace pairbench::pme
