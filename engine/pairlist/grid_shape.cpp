#include "engine/pairlist/grid_shape.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "engine/model/errors.h"
#include "engine/pairlist/host_kernels.h"

namespace pairbench {
namespace {

std::vector<std::size_t> sampleAtomIndices(std::size_t atoms) {
  constexpr std::size_t kSamples = 8192;
  std::vector<std::size_t> sample(std::min(atoms, kSamples));
  std::mt19937_64 random(1);
  for (std::size_t k = 0; k < sample.size(); ++k) sample[k] = atoms > kSamples ? random() % atoms : k;
  std::ranges::sort(sample);
  sample.erase(std::ranges::unique(sample).begin(), sample.end());
  return sample;
}

}  // namespace

Vec3d chooseOrigin(std::span<const Vec3f> positions, const Box& box, kernels::Geometry geometry) {
  constexpr double kMinEdge = 100;  // nm; a shorter edge rounds distances by under 4e-6 nm
  std::ranges::fill(geometry.origin, 0.0);
  for (int axis = 2; axis >= 0; --axis) {  // in the order of wrapping
    const double edge = box[axis][axis];
    const auto isNearFace = [&](const Vec3f& position) {
      const auto wrapped = kernels::wrapNear(&geometry, position[0], position[1], position[2], {});
      return std::abs(std::array{wrapped.x, wrapped.y, wrapped.z}.at(axis)) > edge / 4;
    };
    if (edge > kMinEdge && std::ranges::all_of(positions, isNearFace)) geometry.origin[axis] = edge / 2;
  }
  return std::to_array(geometry.origin);
}

double estimateLocalDensity(std::span<const Vec3f> positions, const Box& box,
                            const kernels::Geometry& geometry, double range) {
  kernels::Grid coarseGrid{};
  double cellVolume = 1;
  for (int axis = 0; axis < 3; ++axis) {
    coarseGrid.size[axis] = static_cast<int>(std::clamp(box[axis][axis] / range, 1.0, 1e6));
    coarseGrid.low[axis] = -box[axis][axis] / 2;
    coarseGrid.cellsPerNm[axis] = coarseGrid.size[axis] / box[axis][axis];
    cellVolume /= coarseGrid.cellsPerNm[axis];
  }
  std::vector<std::array<int, 3>> cells;
  for (const std::size_t atom : sampleAtomIndices(positions.size())) {
    const auto [x, y, z] = positions[atom];
    if (!kernels::isValidPosition(x, y, z)) continue;
    const kernels::SortedAtom record = kernels::wrapNear(&geometry, x, y, z, {});
    cells.push_back({kernels::getCellIndex(&coarseGrid, 0, record.x),
                     kernels::getCellIndex(&coarseGrid, 1, record.y),
                     kernels::getCellIndex(&coarseGrid, 2, record.z)});
  }
  std::ranges::sort(cells);
  double sameCellPairs = 0;
  for (std::size_t k = 1, run = 0; k < cells.size(); ++k) {
    run = cells[k] == cells[k - 1] ? run + 1 : 0;
    sameCellPairs += run;
  }
  const double atoms = std::max<double>(positions.size(), 1);
  const double mean = atoms / (box[0][0] * box[1][1] * box[2][2]);
  const double sampled = std::max<double>(cells.size(), 1);
  const double local = 2 * sameCellPairs / (sampled * sampled) * atoms / cellVolume;
  // A smaller difference may be sampling noise.
  return local > 1.15 * mean ? local : mean;
}

void chooseGridShape(kernels::Grid& grid, const Box& box, double density) {
  const double atoms = grid.atomCount[0] + grid.atomCount[1];
  // In a mostly empty box, the cell budget goes to columns first.
  const double maxColumns = std::clamp(256 * atoms, 1.0, 0x1p22);
  const double edge = std::cbrt(double{kernels::ClusterSize} / density);
  const double width = std::max(edge, std::sqrt(box[0][0] * box[1][1] / maxColumns));
  for (int axis = 0; axis < 2; ++axis)
    grid.size[axis] = static_cast<int>(std::clamp(std::round(box[axis][axis] / width), 1.0, 0x1p14));
  const int columns = grid.size[0] * grid.size[1];
  grid.size[2] =
      static_cast<int>(std::max(std::min(2 * box[2][2] / edge, std::max(maxColumns, atoms) / columns), 1.0));
  for (int axis = 0; axis < 3; ++axis) {
    grid.low[axis] = -box[axis][axis] / 2;
    grid.cellsPerNm[axis] = grid.size[axis] / box[axis][axis];
    if (axis < 2) grid.width[axis] = box[axis][axis] / grid.size[axis];
  }
  grid.cellWords = columns * (grid.size[2] + 2) + grid.size[0];

  for (int locality = 0; locality < 2; ++locality) {
    const int padding = (kernels::ClusterSize - 1) * std::min(grid.atomCount[locality], columns);
    grid.slotCapacity[locality] =
        (grid.atomCount[locality] + padding) / kernels::ClusterSize * kernels::ClusterSize;
  }
  constexpr int kMaxSlots = 1 << (32 - kernels::ShiftBits);
  if (grid.slotCapacity[0] + grid.slotCapacity[1] > kMaxSlots) {
    throw InputError(fmt::format(
        "{} atoms in a box this sparse may exceed the limit of {} slots per domain: use more domains", atoms,
        kMaxSlots));
  }
}

}  // namespace pairbench
