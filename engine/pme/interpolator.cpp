#include "engine/pme/interpolator.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "engine/pme/box_matrices.h"
#include "engine/pme/programs.h"
#include "engine/runtime/launch.h"

namespace pairbench::pme {
namespace {

/// Returns the matrix that converts a position to the kernels' BoxFraction.
DoubleTriangle getFractionMatrix(const Box& box) {
  return invertBox<DoubleTriangle>(box, {0x1p32, 0x1p32, 0x1p32});
}

}  // namespace

std::size_t Interpolator::estimateDeviceBytes(const GridSize& size, std::size_t atomCount) {
  // The tiles depend on the device. Those of a large grid have more than 256 points.
  const std::size_t tileCount = countGridWords(size) / 256 + 64;
  return atomCount * (sizeof(float) + sizeof(BinnedAtom)) + tileCount * (TileCounterPitch + 1) * sizeof(uint);
}

Interpolator::Interpolator(Device& device, Stream& stream, const TilePlan& plan,
                           std::span<const double> weights)
    : plan_(plan), program_(device.compile("pme_tiles", generateTileSource(plan))) {
  weights_.allocate(device, weights.size(), Placement::Device);
  binnedAtoms_.allocate(device, weights.size(), Placement::Device);
  tileCounters_.allocate(device, plan.countTiles() * TileCounterPitch, Placement::Device);
  tileStarts_.allocate(device, plan.countTiles() + 1, Placement::Device);

  // The kernels' splines lack the factor 1 / (order - 1)!.
  const double normalization = std::pow(std::tgamma(plan.order), -3);
  std::vector<float> normalized(weights.size());
  std::ranges::transform(weights, normalized.begin(),
                         [&](double weight) { return static_cast<float>(weight * normalization); });
  stream.upload(weights_.all().region, normalized.data());
  stream.synchronize();
}

void Interpolator::enqueueBinning(Stream& stream, Region positions, const DoubleTriangle& inverseBox) {
  const auto atomCount = static_cast<uint>(weights_.capacity());
  const auto launchBinning = [&](uint storesAtoms) {
    launch(stream, binKernel_, makeLaunchShape(atomCount, BinGroupSize), plan_.layout, inverseBox, atomCount,
           storesAtoms, reads(positions), reads(weights_.all()), writes(tileCounters_.all()),
           writes(binnedAtoms_.all()));
  };
  stream.fill(tileCounters_.all().region, 0);
  launchBinning(0);
  launch(stream, scanKernel_, {1, BinGroupSize}, static_cast<uint>(plan_.countTiles()),
         writes(tileCounters_.all()), writes(tileStarts_.all()));
  launchBinning(1);
  isBinned_ = true;
}

void Interpolator::enqueueSpread(Stream& stream, Region positions, const Box& box, bool rebin,
                                 const FixedPointGrid& grid) {
  const DoubleTriangle inverseBox = getFractionMatrix(box);
  if (rebin || !isBinned_) enqueueBinning(stream, positions, inverseBox);
  LaunchShape shape = plan_.shape.launch;
  if (!grid.isCleared) {
    launch(stream, clearKernel_, plan_.clearShape, static_cast<uint>(grid.words.size() / 4),
           writes(grid.words));
    shape.overlapsPrevious = plan_.code.overlapsLaunches;
  }
  launch(stream, spreadKernel_, shape, plan_.layout, inverseBox, reads(tileStarts_.all()),
         reads(binnedAtoms_.all()), reads(positions), accumulates(grid.words), accumulates(grid.carries),
         accumulates(grid.hasCarries));
}

void Interpolator::enqueueGather(Stream& stream, Region positions, const Box& box, double forceFactor,
                                 Slice<std::uint32_t> potential, Slice<Vec3f> forces) {
  // The kernels' derivatives lack the factor 1 / (order - 2)!, and the weights have 1 / (order - 1)! for it.
  const double factor = -forceFactor * (plan_.order - 1);
  const auto& size = plan_.layout.gridSize;
  const auto forceMatrix =
      invertBox<FloatTriangle>(box, {factor * size[0], factor * size[1], factor * size[2]});
  LaunchShape shape = plan_.shape.launch;
  shape.overlapsPrevious = plan_.code.overlapsLaunches;
  launch(stream, gatherKernel_, shape, plan_.layout, getFractionMatrix(box), forceMatrix,
         reads(tileStarts_.all()), reads(binnedAtoms_.all()), reads(positions), reads(potential),
         writes(forces));
}

}  // namespace pairbench::pme
