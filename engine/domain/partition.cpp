#include "engine/domain/partition.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "engine/model/fractional_coordinates.h"

namespace pairbench::domain {
namespace {

constexpr std::uint32_t kWholeAxis = std::numeric_limits<std::uint32_t>::max();
constexpr int kBinShift = 32 - BinBits;

/// The range of a domain's atoms along one axis. It does not wrap.
struct Extent {
  std::uint32_t low = 0, high = 0;

  [[nodiscard]] bool contains(std::uint32_t coordinate) const {
    return low <= coordinate && coordinate <= high;
  }
  /// Returns the periodic distance of an outside coordinate from the high face.
  [[nodiscard]] std::uint32_t getDistanceAbove(std::uint32_t coordinate) const { return coordinate - high; }
  [[nodiscard]] std::uint32_t getDistance(const Extent& other) const {
    if (contains(other.low) || other.contains(low)) return 0;
    return std::min(getDistanceAbove(other.low), other.getDistanceAbove(low));
  }
};

Extent getExtent(const Partition::Cell& cell, int axis) {
  return {cell.bounds.low[axis], cell.bounds.low[axis] + cell.bounds.length[axis]};
}

/// Returns the factorisation of `count` with the smallest halo at uniform density.
std::array<int, 3> chooseGrid(int count, const std::array<std::uint64_t, 3>& haloWidths) {
  std::array<int, 3> best{};
  double minVolume = std::numeric_limits<double>::infinity();
  for (int a = count; a >= 1; --a) {
    if (count % a != 0) continue;
    for (int b = count / a; b >= 1; --b) {
      if (count / a % b != 0) continue;
      const std::array grid{a, b, count / a / b};
      double volume = 1;
      for (int axis = 0; axis < 3; ++axis) {
        volume *=
            std::min(1.0, 1.0 / grid[axis] + 2 * static_cast<double>(haloWidths[axis]) / kFractionsPerBox);
      }
      if (volume < minVolume * (1 - 1e-6)) {
        minVolume = volume;
        best = grid;
      }
    }
  }
  return best;
}

}  // namespace

Partition::Partition(const Box& box, int domainCount, double haloWidth)
    : cells_{{.bounds = {{}, {kWholeAxis, kWholeAxis, kWholeAxis}}}} {
  const FractionalAxes axes(box);
  const auto getElement = [&](int row, int column) {
    return kFractionsPerBox * axes.reciprocal()[row][column];
  };
  reciprocalBox_ = {getElement(0, 0), getElement(0, 1), getElement(0, 2),
                    getElement(1, 1), getElement(1, 2), getElement(2, 2)};
  for (int axis = 0; axis < 3; ++axis) {
    // The extra units cover the rounding of both atoms' fractions.
    haloWidths_[axis] = static_cast<std::uint64_t>(haloWidth / axes.getHeight(axis) * kFractionsPerBox) + 3;
  }
  grid_ = chooseGrid(domainCount, haloWidths_);
}

std::optional<int> Partition::getSplitAxis() const {
  for (int axis = firstUnsplitAxis_; axis < 3; ++axis) {
    if (grid_[axis] > 1) return axis;
  }
  return std::nullopt;
}

void Partition::split(std::span<const std::uint32_t> counts) {
  const int axis = getSplitAxis().value();
  firstUnsplitAxis_ = axis + 1;
  const int partCount = grid_[axis];
  for (std::size_t firstBin = 0; const Cell& parent : std::exchange(cells_, {})) {
    const auto bins = counts.subspan(firstBin, BinCount);
    const std::uint64_t total = std::accumulate(bins.begin(), bins.end(), std::uint64_t{0});
    std::uint64_t before = 0;
    for (std::uint32_t bin = 0; bin < BinCount; before += bins[bin++]) {
      if (bins[bin] == 0) continue;
      const int index =
          parent.index * partCount + static_cast<int>((2 * before + bins[bin]) * partCount / (2 * total));
      if (cells_.empty() || cells_.back().index != index) {
        cells_.push_back({index, parent.bounds, firstBin + bin});
        cells_.back().bounds.low[axis] = bin << kBinShift;
      }
      Cell& cell = cells_.back();
      cell.bounds.length[axis] = ((bin + 1) << kBinShift) - 1 - cell.bounds.low[axis];
      cell.endBin = firstBin + bin + 1;
      cell.atomCount += bins[bin];
    }
    firstBin += BinCount;
  }
}

/// The extents of the two domains on that axis do not overlap.
int Partition::findFirstSplitAxis(int a, int b) const {
  if (a / (grid_[1] * grid_[2]) != b / (grid_[1] * grid_[2])) return 0;
  return a / grid_[2] != b / grid_[2] ? 1 : 2;
}

/// Each domain imports the atoms above it. An engine pairs its halo with its home atoms at every image, so if
/// both domains import, the two imported sets must be more than a halo width apart.
void Partition::appendLinks(const Cell& a, const Cell& b, std::vector<HaloLink>& links) const {
  for (int axis = 0; axis < 3; ++axis) {
    if (getExtent(a, axis).getDistance(getExtent(b, axis)) > haloWidths_[axis]) return;
  }
  const auto appendLink = [&](const Cell& importer, const Cell& owner) -> FractionBox& {
    FractionBox region = importer.bounds;
    for (int axis = 0; axis < 3; ++axis) {
      region.low[axis] -= static_cast<std::uint32_t>(haloWidths_[axis]);
      region.length[axis] = std::min<std::uint64_t>(region.length[axis] + 2 * haloWidths_[axis], kWholeAxis);
    }
    return links.emplace_back(HaloLink{importer.index, owner.index, region}).region;
  };
  const int axis = findFirstSplitAxis(a.index, b.index);
  const std::uint64_t width = haloWidths_[axis];
  const auto getImportedExtent = [width](const Extent& importer, const Extent& owner) {
    const std::uint64_t end = owner.low + width - importer.getDistanceAbove(owner.low);
    return Extent{owner.low, static_cast<std::uint32_t>(std::min<std::uint64_t>(end, owner.high))};
  };
  const auto restrictToExtent = [axis](FractionBox& region, const Extent& extent) {
    region.low[axis] = extent.low;
    region.length[axis] = extent.high - extent.low;
  };
  const Extent first = getExtent(a, axis);
  const Extent second = getExtent(b, axis);
  const bool isSecondInRange = first.getDistanceAbove(second.low) <= width;
  const bool isFirstInRange = second.getDistanceAbove(first.low) <= width;
  if (isFirstInRange && isSecondInRange &&
      getImportedExtent(first, second).getDistance(getImportedExtent(second, first)) > width) {
    restrictToExtent(appendLink(a, b), getImportedExtent(first, second));
    restrictToExtent(appendLink(b, a), getImportedExtent(second, first));
    return;
  }
  // If both are in range, one domain imports across both faces. Alternating balances that work.
  const bool firstImports = !isFirstInRange || (isSecondInRange && (a.index + b.index) % 2 == 1);
  appendLink(firstImports ? a : b, firstImports ? b : a);
}

std::vector<HaloLink> Partition::findLinks() const {
  std::vector<HaloLink> links;
  for (std::size_t b = 0; b < cells_.size(); ++b) {
    for (std::size_t a = 0; a < b; ++a) appendLinks(cells_[a], cells_[b], links);
  }
  return links;
}

}  // namespace pairbench::domain
