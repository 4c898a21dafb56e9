#include "datasets/model/frame_conversion.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "engine/model/box_geometry.h"
#include "engine/model/errors.h"
#include "engine/model/validate.h"

namespace pairbench {
namespace {

/// Whole molecules and boxes centred on the origin stay within this many box extents of the origin.
constexpr double kMaxUnwrappedExtents = 1.5;

bool isFarOutside(const Box& box, const Vec3d& position) {
  for (int axis = 0; axis < 3; ++axis) {
    const double extent = std::abs(box[0][axis]) + std::abs(box[1][axis]) + std::abs(box[2][axis]);
    if (std::abs(position[axis]) > kMaxUnwrappedExtents * extent) return true;
  }
  return false;
}

/// The tolerance covers the double-precision rounding of a unit conversion.
bool isExactInFloat(double value) {
  return std::abs(value - static_cast<float>(value)) <= 1e-15 * std::abs(value);
}

bool isValidCoordinate(double value) { return std::abs(value) <= kMaxCoordinate; }

}  // namespace

Box validateAndReduceBox(const Box& box) {
  for (int row = 0; row < 3; ++row) {
    // Checked first, because the reduction of a larger tilt would lose the lattice to rounding.
    if (!std::ranges::all_of(box[row], isValidCoordinate)) {
      throw InputError(fmt::format("box vector {} is ({}): it must be finite and within {} nm", "abc"[row],
                                   fmt::join(box[row], ", "), kMaxBoxEdge));
    }
  }
  const Box reduced = reduceBox(box);
  validate(reduced, 0);
  return reduced;
}

Vec3f wrapAndRoundPosition(const Box& box, Vec3d position) {
  if (isFarOutside(box, position) && std::ranges::all_of(position, isValidCoordinate) &&
      !std::ranges::all_of(position, isExactInFloat)) {
    for (int row = 2; row >= 0; --row) {
      const double shiftCount = std::round(position[row] / box[row][row]);
      for (int axis = 0; axis <= row; ++axis) position[axis] -= shiftCount * box[row][axis];
    }
  }
  return roundToFloat(position);
}

Frame makeFrame(const Box& box, std::span<const Vec3d> positions) {
  Frame frame{.box = validateAndReduceBox(box)};
  frame.positions.reserve(positions.size());
  for (const Vec3d& position : positions)
    frame.positions.push_back(wrapAndRoundPosition(frame.box, position));
  return frame;
}

}  // namespace pairbench
