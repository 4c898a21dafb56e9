// The shapes of the PME kernels' work, chosen from the grid and from the device's limits.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "engine/device/device.h"
#include "engine/model/pme_grid.h"

namespace pairbench::pme {

using uint = std::uint32_t;
#include "engine/pme/kernels/parameters.h"

/// The most values that one work-item transforms in registers.
inline constexpr int kMaxRadix = 20;

struct CodeOptions {
  /// Whether the kernels are compiled for one layout. See kernels/common.h.
  bool isSpecialized = true;
  bool overlapsLaunches = false;
};

struct DeviceLimits {
  /// Whether kernels are compiled for one grid and run in large work-groups. A CPU compiles one program for
  /// all grids, with work-groups of one item.
  bool isGpu = true;
  int computeUnitCount = 1;
  int maxGroupSize = 1;
  std::size_t maxSharedBytes = 0;  // of a work-group
  bool hasOverlappedLaunch = false;
  std::size_t unitSharedBytes = 65536;  // of all resident work-groups of a compute unit
};

DeviceLimits getDeviceLimits(const DeviceInfo& info);

struct KernelShape {
  LaunchShape launch;
  int groupsPerUnit = 1;  // that must fit in a compute unit's registers
};

/// For the kernels that bin, spread and gather.
struct TilePlan {
  CodeOptions code;
  int order = 0;
  GridSize window{};
  TileLayout layout{};
  KernelShape shape;  // of the spread and the gather
  LaunchShape clearShape;

  [[nodiscard]] std::size_t countTiles() const {
    return std::size_t{layout.tileCount[0]} * layout.tileCount[1] * layout.tileCount[2];
  }
};

struct FftPlan {
  CodeOptions code;
  /// Whether one kernel transforms a whole plane along z and y. Otherwise each axis takes a pass.
  bool usesPlanes = false;
  FftLayout layout{};
  KernelShape rows, yColumns, xColumns;
};

/// Returns the 4-byte words that the real grid, or its half spectrum, takes with padding.
std::size_t countGridWords(const GridSize& size);
/// Whether the spectrum overwrites the real grid. That saves memory and cache, and takes one more command.
bool isTransformInPlace(const GridSize& size);

TilePlan planTiles(const DeviceLimits& limits, const PmeGrid& grid, std::size_t atomCount, bool addsForces);
/// Throws InputError if one line of the grid does not fit in shared memory.
FftPlan planFft(const DeviceLimits& limits, const GridSize& size, bool isDispersion);

}  // namespace pairbench::pme
