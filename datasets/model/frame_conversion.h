// Converts the double-precision boxes and positions of input files to a Frame.
#pragma once

#include <span>

#include "engine/model/system.h"

namespace pairbench {

/// Returns the reduced box of the same lattice. Throws InputError unless `box` is finite, lower triangular,
/// has a positive diagonal and is within kMaxBoxEdge.
Box validateAndReduceBox(const Box& box);

/// Rounds a position to float. A position far outside the box is first wrapped, in double precision, to its
/// image next to the origin, where floats are densest. Positions that are exact in float are not wrapped, nor
/// are those that validate() rejects. `box` must come from validateAndReduceBox().
Vec3f wrapAndRoundPosition(const Box& box, Vec3d position);

/// Applies both functions. Frame::box keeps double precision.
Frame makeFrame(const Box& box, std::span<const Vec3d> positions);

inline Vec3f roundToFloat(const Vec3d& vector) {
  return {static_cast<float>(vector[0]), static_cast<float>(vector[1]), static_cast<float>(vector[2])};
}

}  // namespace pairbench
