// The choice of tiles, windows and work-groups for spreading and gathering.
#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "engine/pme/launch_plan.h"
#include "engine/pme/plan_arithmetic.h"

namespace pairbench::pme {
namespace {

/// The distance, in grid cells, that an atom can move after binning and stay in its window.
constexpr double kMinMargin = 1.5;

/// Returns the largest tiles that `window` can hold.
TileLayout divideIntoTiles(const PmeGrid& grid, const GridSize& window) {
  TileLayout layout{.rowPitch = static_cast<uint>(2 * getModePitch(grid.size)), .groupsPerTile = 1};
  for (int axis = 0; axis < 3; ++axis) {
    const int size = grid.size[axis];
    const int cellCount = window[axis] - grid.order + 1;  // at which a stencil can start
    const int alignment = axis == 2 ? 4 : 1;              // for vector loads
    const int maxTileSize = static_cast<int>(cellCount - 2 * kMinMargin) / alignment * alignment;
    const int tileSize =
        roundUpToMultiple(divideRoundingUp(size, divideRoundingUp(size, maxTileSize)), alignment);
    layout.gridSize[axis] = size;
    layout.tileSize[axis] = tileSize;
    layout.tileCount[axis] = divideRoundingUp(size, tileSize);
    layout.margin[axis] = static_cast<uint>(std::llround(0x1p31 * (cellCount - tileSize) / size));
  }
  return layout;
}

/// Returns the most points of windows that lie on one grid point.
int countMaxOverlaps(const TileLayout& layout, const GridSize& window) {
  int product = layout.groupsPerTile;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<int> counts(layout.gridSize[axis]);
    for (uint tile = 0; tile < layout.tileCount[axis]; ++tile) {
      for (int i = 0; i < window[axis]; ++i) ++counts[(tile * layout.tileSize[axis] + i) % counts.size()];
    }
    product *= std::ranges::max(counts);
  }
  return product;
}

/// Returns the work-items that a compute unit holds without spilling registers.
int getItemsPerUnit(int order) { return order <= 5 ? 1024 : 768; }

TilePlan makeTilePlan(const DeviceLimits& limits, int order, const GridSize& window, const TileLayout& layout,
                      int groupSize) {
  TilePlan plan{getCodeOptions(limits),
                order,
                window,
                layout,
                {},
                {std::size_t{2} * limits.computeUnitCount, ClearGroupSize}};
  plan.shape.launch = {plan.countTiles() * layout.groupsPerTile, groupSize,
                       sizeof(uint) * countGridPoints(window) + sizeof(SpreadStatus)};
  plan.shape.groupsPerUnit = std::max(getItemsPerUnit(order) / groupSize, 1);
  return plan;
}

struct TileCandidate {
  TilePlan plan;
  double cost = 0;  // relative time of spreading and gathering; infinite if the plan does not fit
};

TileCandidate evaluateTiles(const DeviceLimits& limits, int order, const GridSize& window,
                            const TileLayout& layout, std::size_t atomCount) {
  double atomsPerGroup = static_cast<double>(atomCount) / layout.groupsPerTile;
  int groupCount = layout.groupsPerTile;
  for (int axis = 0; axis < 3; ++axis) {
    atomsPerGroup *= std::min(1.0 * layout.tileSize[axis] / layout.gridSize[axis], 1.0);
    groupCount *= layout.tileCount[axis];
  }
  // Three resident work-groups hide each other's loads and barriers. Fewer can each be larger.
  const int groupsPerUnit = divideRoundingUp(groupCount, limits.computeUnitCount);
  const int residentCount = std::min(groupsPerUnit, 3);
  const int maxGroupSize =
      std::min(getItemsPerUnit(order) / residentCount, limits.maxGroupSize) / kWarpSize * kWarpSize;
  const double usefulGroupSize = std::max(1.15 * atomsPerGroup, countGridPoints(window) / 16.0);
  const int groupSize =
      roundUpToMultiple(static_cast<int>(std::min<double>(usefulGroupSize, maxGroupSize)), kWarpSize);
  const TilePlan plan = makeTilePlan(limits, order, window, layout, groupSize);

  constexpr std::size_t kMaxResidentBytes = 156 << 10;  // leaves the rest of the memory to the L1 cache
  if (plan.shape.launch.dynamicSharedBytes >
      std::min(limits.maxSharedBytes, std::min(kMaxResidentBytes, limits.unitSharedBytes) / residentCount)) {
    return {plan, std::numeric_limits<double>::infinity()};
  }
  // In units of one stencil point of one atom.
  constexpr double kWindowPointCost = 3;
  constexpr double kGroupCost = 5000;
  return {plan, groupsPerUnit * (atomsPerGroup * std::pow(order, 3) +
                                 kWindowPointCost * countGridPoints(window) + kGroupCost)};
}

TilePlan planGpuTiles(const DeviceLimits& limits, const PmeGrid& grid, std::size_t atomCount) {
  std::vector<TileCandidate> candidates;
  for (int x = 12; x <= 28; x += 2) {
    for (int y = 12; y <= 28; y += 4) {
      for (int z = 16; z <= 32; z += 8) {
        TileLayout layout = divideIntoTiles(grid, {x, y, z});
        // A coarse grid has too few tiles to occupy the device, so several work-groups share each.
        for (; layout.groupsPerTile <= 256; layout.groupsPerTile *= 2) {
          candidates.push_back(evaluateTiles(limits, grid.order, {x, y, z}, layout, atomCount));
          if (std::cmp_greater(candidates.back().plan.shape.launch.groups, 16 * limits.computeUnitCount))
            break;
        }
      }
    }
  }
  return std::ranges::min(candidates, {}, &TileCandidate::cost).plan;
}

}  // namespace

TilePlan planTiles(const DeviceLimits& limits, const PmeGrid& grid, std::size_t atomCount, bool addsForces) {
  constexpr GridSize kCpuWindow{20, 20, 16};
  TilePlan plan = limits.isGpu
                      ? planGpuTiles(limits, grid, atomCount)
                      : makeTilePlan(limits, grid.order, kCpuWindow, divideIntoTiles(grid, kCpuWindow), 1);
  plan.layout.addsForces = addsForces;
  plan.layout.maxUncheckedSum = (MaxUncheckedTotal - 1) / countMaxOverlaps(plan.layout, plan.window);
  return plan;
}

}  // namespace pairbench::pme
