// Geometry of a periodic, lower-triangular box.
#pragma once

#include <array>

#include "engine/model/system.h"

namespace pairbench {

/// Multiples of the box vectors a, b and c.
using ShiftIndex = std::array<int, 3>;

double computeVolume(const Box& box);  // nm^3

inline Vec3d computeLatticeVector(const Box& box, const ShiftIndex& shiftIndex) {
  const auto& [a, b, c] = shiftIndex;
  return {a * box[0][0] + b * box[1][0] + c * box[2][0], b * box[1][1] + c * box[2][1], c * box[2][2]};
}

/// Returns the vector from `from` to the image of `to` under this shift.
inline Vec3d computeSeparation(const Box& box, const Vec3f& from, const Vec3f& to,
                               const ShiftIndex& shiftIndex) {
  Vec3d result = computeLatticeVector(box, shiftIndex);
  for (int axis = 0; axis < 3; ++axis) result[axis] += static_cast<double>(to[axis]) - from[axis];
  return result;
}

/// Returns the same lattice within the skew limits of validate(). A box that is within them, or is not lower
/// triangular with a positive diagonal, is returned unchanged.
Box reduceBox(Box box);

/// Returns the shift that brings `to` nearest to `from`. The box must be reduced.
ShiftIndex findNearestImage(const Box& box, const Vec3f& from, const Vec3f& to);

}  // namespace pairbench
