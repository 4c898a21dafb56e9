#include "engine/model/pme_grid.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/model/errors.h"

namespace pairbench {
namespace {

void validatePmeOrder(int order) {
  if (order < kMinPmeOrder || order > kMaxPmeOrder) {
    throw InputError(
        fmt::format("the PME order must be {} to {}, not {}", kMinPmeOrder, kMaxPmeOrder, order));
  }
}

int getMinGridSize(int order) { return order + 1; }

int roundDownToFftSize(int size) {
  while (!isFftSize(size)) --size;
  return size;
}

/// Returns the smallest size that GROMACS selects and that is at least `minSize`.
int roundUpToGromacsSize(int minSize) {
  for (const int size : {6, 8, 10, 12, 14, 16, 20, 24, 25, 28, 32, 36, 40, 42, 44}) {
    if (size >= minSize) return size;
  }
  for (int multiplier = 1;; multiplier *= 2) {
    for (const int base : {48, 50, 52, 54, 56, 60, 64, 70, 72, 75, 80, 81, 84}) {
      const int size = multiplier * base;
      if (size >= minSize && size % 4 == 0 && size != 140) return size;
    }
  }
}

/// Returns why `grid.size` is invalid, or an empty string.
std::string findGridSizeError(const PmeGrid& grid, FftSizes sizes) {
  for (const int size : grid.size) {
    if (size < getMinGridSize(grid.order)) {
      return fmt::format("is too small for order {}, which needs at least {} points along each box vector",
                         grid.order, getMinGridSize(grid.order));
    }
    if (size > kMaxGridSize) {
      return fmt::format("is too large: the limit is {} points along a box vector", kMaxGridSize);
    }
    if (sizes == FftSizes::SmallFactors && !isFftSize(size)) {
      return fmt::format("has the size {}, but the engine's FFT takes no prime factor above {}", size,
                         kMaxFftPrimeFactor);
    }
  }
  if (countGridPoints(grid.size) <= kMaxGridPointCount) return {};
  return fmt::format("is too large: the limit is {} points in total", kMaxGridPointCount);
}

}  // namespace

std::string formatGridSize(const GridSize& size) {
  return fmt::format("{}x{}x{}", size[0], size[1], size[2]);
}

bool isFftSize(int size, int maxPrimeFactor) {
  if (size < 1) return false;
  for (int factor = 2; factor <= maxPrimeFactor; ++factor) {
    while (size % factor == 0) size /= factor;
  }
  return size == 1;
}

int roundUpToFftSize(int size, int maxPrimeFactor) {
  for (int candidate = std::max(size, 1); candidate <= kMaxGridSize; ++candidate) {
    if (isFftSize(candidate, maxPrimeFactor)) return candidate;
  }
  throw InputError(fmt::format("a PME grid of {} points along a box vector is too large: the limit is {}",
                               size, kMaxGridSize));
}

PmeGrid choosePmeGrid(const std::array<std::array<double, 3>, 3>& box, double spacing, int order) {
  validatePmeOrder(order);
  if (!(spacing > 0 && std::isfinite(spacing))) {
    throw InputError(fmt::format("the PME spacing must be a positive number, not {}", spacing));
  }
  PmeGrid grid{.order = order};
  for (int axis = 0; axis < 3; ++axis) {
    const double length = std::hypot(box[axis][0], box[axis][1], box[axis][2]);
    // The offset keeps a length that is a multiple of the spacing, up to rounding, from taking one more
    // point.
    const double pointCount = std::floor(length / spacing + 0.999);
    constexpr double kMaxConvertibleCount = 1e9;  // validate() rejects such a size
    grid.size[axis] = roundUpToGromacsSize(
        std::max(static_cast<int>(std::fmin(pointCount, kMaxConvertibleCount)), 2 * (order - 1)));
  }
  try {
    validate(grid);
  } catch (const InputError& error) {
    throw InputError(fmt::format("at a spacing of {} nm, {}", spacing, error.what()));
  }
  return grid;
}

GridSize findNearestGridSize(const PmeGrid& grid, std::int64_t maxPointCount) {
  const int minSize = getMinGridSize(grid.order);
  GridSize nearest{};
  for (int axis = 0; axis < 3; ++axis) {
    const int size = std::clamp(grid.size[axis], minSize, kMaxGridSize);
    const int above = roundUpToFftSize(size);
    const int below = roundDownToFftSize(size);
    nearest[axis] = above - size <= size - below ? above : below;
  }
  const GridSize unscaled = nearest;
  for (int permille = 999; permille > 0 && countGridPoints(nearest) > maxPointCount; --permille) {
    for (int axis = 0; axis < 3; ++axis) {
      nearest[axis] = roundDownToFftSize(std::max(unscaled[axis] * permille / 1000, minSize));
    }
  }
  return nearest;
}

void validate(const PmeGrid& grid, FftSizes sizes) {
  validatePmeOrder(grid.order);
  const std::string error = findGridSizeError(grid, sizes);
  if (error.empty()) return;
  throw InputError(fmt::format("the PME grid {} {}; the nearest valid grid is {}", formatGridSize(grid.size),
                               error, formatGridSize(findNearestGridSize(grid))));
}

}  // namespace pairbench
