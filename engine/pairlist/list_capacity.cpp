#include "engine/pairlist/list_capacity.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace pairbench {

double ListSize::computeBytes() const {
  constexpr double kTaskBytes =
      sizeof(kernels::OuterTask) + sizeof(kernels::InnerTask) + sizeof(kernels::BinEnds);
  return quads * sizeof(kernels::Quad) + computeMaxExtraTasks() * kTaskBytes +
         batches * sizeof(kernels::uint[kernels::BatchSize]);
}

ListSize estimateListSize(double atoms, double density, double range, ListBuffers buffers) {
  constexpr double kUnitSphereVolume = 4 * std::numbers::pi / 3;
  constexpr double kCluster = kernels::ClusterSize;
  const double edge = std::cbrt(kCluster / density);
  // The j-clusters in range fill a rounded cube, and the j-atoms in range a slightly enlarged sphere.
  const double boundsSum = 1.56 * edge;
  const double outer = range + buffers.outer;
  const double outerVolume = boundsSum * boundsSum * (boundsSum + 6 * outer) +
                             outer * outer * (3 * std::numbers::pi * boundsSum + kUnitSphereVolume * outer);
  const double innerVolume = kUnitSphereVolume * std::pow(range + buffers.inner + 0.4 * edge, 3);
  const double clusters = atoms / kCluster + 1;
  // A small droplet has fewer neighbours than its density suggests, even with its periodic images.
  const double outerAtoms = std::min(density * outerVolume / 2, 16 * atoms);
  const double innerAtoms = std::min(density * innerVolume / 2, 4 * atoms);
  // The constants are for exclusions, masks and padding.
  return {clusters * (outerAtoms / kCluster + 24) / 4,
          clusters * (innerAtoms / double{kernels::BatchSize} + 2.5)};
}

ListSize getUsedSize(const kernels::ListState& state) {
  return {1.0 * state.outerQuads, 1.0 + std::max(state.innerBatches, state.peakInnerBatches)};
}

bool fitsCapacity(const kernels::ListState& state, const kernels::ListShape& shape) {
  const ListSize used = getUsedSize(state);
  return used.quads <= shape.quadCapacity && used.batches <= shape.batchCapacity &&
         state.firstTasks + state.extraTasks <= shape.taskCapacity;
}

ListSize ListCapacityEstimator::computeCapacity(const ListSize& estimate) const {
  const auto addMargin = [](double size) { return 1.04 * size + 8 * std::sqrt(size) + 2; };
  return {addMargin(scale_.quads * estimate.quads), addMargin(scale_.batches * estimate.batches)};
}

void ListCapacityEstimator::observe(const ListSize& estimate, const kernels::ListState& state) {
  const ListSize used = getUsedSize(state);
  scale_ = {used.quads / estimate.quads, used.batches / estimate.batches};
}

}  // namespace pairbench
