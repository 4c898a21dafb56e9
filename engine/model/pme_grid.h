// The grids of smooth PME: their limits, and the choice of a size.
#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace pairbench {

inline constexpr int kMinPmeOrder = 4;
inline constexpr int kMaxPmeOrder = 6;
inline constexpr double kDefaultPmeSpacing = 0.12;  // nm
inline constexpr int kMaxFftPrimeFactor = 13;
inline constexpr int kMaxGridSize = 4096;  // points along one box vector
inline constexpr std::int64_t kMaxGridPointCount = std::int64_t{1} << 30;

/// Grid points along the box vectors a, b and c.
using GridSize = std::array<int, 3>;

struct PmeGrid {
  GridSize size{};
  int order = 4;  // of the B-spline

  bool operator==(const PmeGrid&) const = default;
};

/// A grid is used only if its interaction is of the Ewald kind.
struct PmeGrids {
  PmeGrid coulomb, dispersion;

  bool operator==(const PmeGrids&) const = default;
};

/// Returns text such as "52x52x64".
std::string formatGridSize(const GridSize& size);

inline std::int64_t countGridPoints(const GridSize& size) {
  return std::int64_t{size[0]} * size[1] * size[2];
}

/// Whether `size` is positive and has no prime factor above `maxPrimeFactor`.
bool isFftSize(int size, int maxPrimeFactor = kMaxFftPrimeFactor);
/// Returns the smallest FFT size that is at least `size`. Throws InputError above kMaxGridSize.
int roundUpToFftSize(int size, int maxPrimeFactor = kMaxFftPrimeFactor);

/// Returns the grid that GROMACS chooses: its points are at most `spacing` (nm) apart along each box vector
/// (a row of `box`). Throws InputError if the spacing, the order or the resulting grid is invalid.
PmeGrid choosePmeGrid(const std::array<std::array<double, 3>, 3>& box, double spacing, int order);

/// Returns the valid size nearest to `grid.size` that has at most `maxPointCount` points. A grid with more
/// points is scaled down in proportion. `grid.order` must be valid.
GridSize findNearestGridSize(const PmeGrid& grid, std::int64_t maxPointCount = kMaxGridPointCount);

/// The engine's FFT takes only the sizes of isFftSize(). The reference's takes any size.
enum class FftSizes { SmallFactors, Any };

/// Throws InputError, with the nearest valid size, unless the order is supported and each size exceeds the
/// order, is among `sizes` and is within the limits above.
void validate(const PmeGrid& grid, FftSizes sizes = FftSizes::SmallFactors);

}  // namespace pairbench
