// The box as the PME kernels take it.
#pragma once

#include "engine/model/system.h"
#include "engine/pme/launch_plan.h"

namespace pairbench::pme {

/// Returns the inverse of the box matrix, with column a multiplied by `columnFactors[a]`.
template <class Triangle>
Triangle invertBox(const Box& box, const Vec3d& columnFactors) {
  using Real = decltype(Triangle::xx);
  const auto& [a, b, c] = box;
  const auto& [x, y, z] = columnFactors;
  return {.xx = static_cast<Real>(x / a[0]),
          .yx = static_cast<Real>(-x * b[0] / (a[0] * b[1])),
          .yy = static_cast<Real>(y / b[1]),
          .zx = static_cast<Real>(x * (b[0] * c[1] - b[1] * c[0]) / (a[0] * b[1] * c[2])),
          .zy = static_cast<Real>(-y * c[1] / (b[1] * c[2])),
          .zz = static_cast<Real>(z / c[2])};
}

}  // namespace pairbench::pme
