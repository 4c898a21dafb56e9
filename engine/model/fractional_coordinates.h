#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "engine/model/system.h"

namespace pairbench {

/// A fractional coordinate along each box vector, in units of 2^-32. Unsigned overflow is periodic wrapping.
using Fractions = std::array<std::uint32_t, 3>;
inline constexpr double kFractionsPerBox = 0x1p32;

/// Converts positions to fractional coordinates in one box.
class FractionalAxes {
 public:
  explicit FractionalAxes(const Box& box) {
    const auto& [a, b, c] = box;
    reciprocal_ = {{{1 / a[0], -b[0] / (a[0] * b[1]), (b[0] * c[1] - b[1] * c[0]) / (a[0] * b[1] * c[2])},
                    {0, 1 / b[1], -c[1] / (b[1] * c[2])},
                    {0, 0, 1 / c[2]}}};
  }

  /// Row `axis` times a position is its fraction along that box vector.
  [[nodiscard]] const Matrix3d& reciprocal() const { return reciprocal_; }

  /// Returns the distance (nm) between the two faces that `axis` crosses. Atoms a fraction f apart are at
  /// least f times this apart.
  [[nodiscard]] double getHeight(int axis) const {
    const Vec3d& normal = reciprocal_[axis];
    return 1 / std::hypot(normal[0], normal[1], normal[2]);
  }

  [[nodiscard]] Fractions operator()(const Vec3f& position) const {
    Fractions fractions{};
    for (int axis = 0; axis < 3; ++axis) {
      const Vec3d& normal = reciprocal_[axis];
      const double fraction = normal[0] * position[0] + normal[1] * position[1] + normal[2] * position[2];
      fractions[axis] = static_cast<std::uint32_t>(static_cast<std::int64_t>(fraction * kFractionsPerBox));
    }
    return fractions;
  }

 private:
  Matrix3d reciprocal_{};
};

}  // namespace pairbench
