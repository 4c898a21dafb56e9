// Cardinal B-splines for smooth PME.
#pragma once

#include <array>
#include <vector>

namespace pairbench::reference {

inline constexpr int kMinSplineOrder = 3;
inline constexpr int kMaxSplineOrder = 16;

/// The grid points that an atom touches along one axis. The first `order` elements are set.
struct Stencil {
  /// `coordinate` is in grid spacings, from 0 to `gridSize`. `gridSize` must be at least `order`.
  Stencil(double coordinate, int gridSize, int order);

  std::array<int, kMaxSplineOrder> indices;  // descending from floor(coordinate), modulo the grid size
  std::array<double, kMaxSplineOrder> values, derivatives;
};

/// Returns D(n) of docs/physics.md, the squared modulus of the spline's transform, for each grid index.
std::vector<double> computeSplineModuli(int gridSize, int order);

}  // namespace pairbench::reference
