// The error that single-precision coordinates cause in the distance of a pair. docs/physics.md derives it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/model/system.h"

namespace pairbench::reference {

/// The maximum relative error of one rounding to single precision.
inline constexpr double kFloatRounding = 0x1p-24;
/// Within this many distance errors, the tolerance of a 1/r^13 force would be as large as the force.
inline constexpr double kCoincidenceFactor = 16;

/// All errors are in nm.
class CoordinateRounding {
 public:
  /// `range` is Interactions::range(). `positionRounding` bounds an error that each coordinate already has.
  CoordinateRounding(const Frame& frame, double range, double positionRounding = 0);

  /// Whether every pair has the error getMinError().
  [[nodiscard]] bool isUniform() const { return imageOffsets_.empty(); }
  [[nodiscard]] double getMinError() const { return baseError_; }
  [[nodiscard]] double getMaxError() const { return baseError_ + maxWrappingError_; }
  /// `separation` is the exact vector from the interacting image of atom `j` to atom `i`.
  [[nodiscard]] double computePairError(std::int32_t i, std::int32_t j, const Vec3d& separation) const;
  /// Whether a result of computePairError() is mostly due to an inexact wrap or periodic shift.
  [[nodiscard]] bool isWrappingError(double pairError) const { return pairError > 2 * baseError_; }

 private:
  [[nodiscard]] std::span<const Vec3d> getImages(std::int32_t atom) const {
    return std::span(images_).subspan(imageOffsets_[atom], imageOffsets_[atom + 1] - imageOffsets_[atom]);
  }

  double baseError_ = 0;
  double maxWrappingError_ = 0;
  /// Each atom's image in the unit cell centred on the origin, and its other images near that cell.
  std::vector<Vec3d> images_;
  std::vector<std::size_t> imageOffsets_;
};

}  // namespace pairbench::reference
