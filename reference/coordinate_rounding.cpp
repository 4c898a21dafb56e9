#include "reference/coordinate_rounding.h"

#include <numbers>

#include "reference/geometry.h"

namespace pairbench::reference {
namespace {

constexpr double kRoundingsPerDistance = 3;  // two wrapped atoms and one periodic shift

// Lengths, in units of the interaction range.
constexpr double kMaxOccupiedExtent = 100;
constexpr double kMaxStoredCoordinate = 16;
constexpr double kMaxWrappingError = 1e-4;
constexpr double kImageMargin = 0.25;  // an atom keeps its image until the next search, outside the cell too

/// Returns the extent of the box along x, y and z.
Vec3d computeBoxExtents(const Box& box) {
  return {box[0][0] + std::abs(box[1][0]) + std::abs(box[2][0]), box[1][1] + std::abs(box[2][1]), box[2][2]};
}

/// Returns the longest run of occupied slabs, continued across the periodic boundary, plus one.
int measureOccupiedRun(const std::vector<bool>& isOccupied) {
  const auto slabCount = static_cast<int>(isOccupied.size());
  int longest = 0;
  for (int slab = 0, run = 0; slab < 2 * slabCount; ++slab) {
    run = isOccupied[slab % slabCount] ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  return std::min(longest + 1, slabCount);
}

/// Returns the length (nm) at which coordinates are rounded, ignoring the empty part of the box.
double computeCoordinateScale(const Frame& frame, double range) {
  constexpr double kMaxSlabCount = 1 << 16;
  std::array<std::vector<bool>, 3> isOccupied;
  for (int axis = 0; axis < 3; ++axis) {
    isOccupied[axis].resize(static_cast<int>(std::clamp(frame.box[axis][axis] / range, 1.0, kMaxSlabCount)));
  }
  double maxCoordinate = 0;
  for (const Vec3f& position : frame.positions) {
    const Vec3d wrapped = wrapIntoCell(frame.box, position);
    for (int axis = 0; axis < 3; ++axis) {
      const auto slabCount = static_cast<int>(isOccupied[axis].size());
      const auto slab = static_cast<int>(wrapped[axis] / frame.box[axis][axis] * slabCount);
      isOccupied[axis][std::clamp(slab, 0, slabCount - 1)] = true;
      maxCoordinate = std::max<double>(maxCoordinate, std::abs(position[axis]));
    }
  }
  const Vec3d extents = computeBoxExtents(frame.box);
  double scale = std::clamp(maxCoordinate, 2 * range, kMaxStoredCoordinate * range);
  for (int axis = 0; axis < 3; ++axis) {
    const double occupiedExtent =
        extents[axis] * measureOccupiedRun(isOccupied[axis]) / static_cast<double>(isOccupied[axis].size());
    scale = std::max(scale, std::min(occupiedExtent, kMaxOccupiedExtent * range));
  }
  return scale;
}

}  // namespace

CoordinateRounding::CoordinateRounding(const Frame& frame, double range, double positionRounding) {
  const Box& box = frame.box;
  const double boxExtent = std::ranges::max(computeBoxExtents(box));
  const double scale = computeCoordinateScale(frame, range);
  const bool isBoxFilled = boxExtent <= std::min(2 * scale, kMaxOccupiedExtent * range);
  baseError_ = kRoundingsPerDistance * kFloatRounding * (isBoxFilled ? boxExtent : scale);
  baseError_ += 2 * std::numbers::sqrt3 * positionRounding;  // two atoms, each along three axes
  if (isBoxFilled) return;

  maxWrappingError_ = kMaxWrappingError * range;
  const double margin = kImageMargin * range;
  const Vec3d halfWidths{box[0][0] / 2 + margin, box[1][1] / 2 + margin, box[2][2] / 2 + margin};
  imageOffsets_.reserve(frame.positions.size() + 1);
  imageOffsets_.push_back(0);
  for (const Vec3f& position : frame.positions) {
    forEachImage(box, convertToDouble(position), halfWidths,
                 [this](const Vec3d& image) { images_.push_back(image); });
    imageOffsets_.push_back(images_.size());
  }
}

double CoordinateRounding::computePairError(std::int32_t i, std::int32_t j, const Vec3d& separation) const {
  if (isUniform()) return baseError_;
  // Repeats the roundings of a code that wraps both atoms and then shifts either one. Most of them are exact.
  double maxSquaredError = 0;
  for (const Vec3d& imageI : getImages(i)) {
    for (const Vec3d& imageJ : getImages(j)) {
      double squaredError = 0;
      for (int axis = 0; axis < 3; ++axis) {
        const auto xi = static_cast<float>(imageI[axis]);
        const auto xj = static_cast<float>(imageJ[axis]);
        const auto shift = static_cast<float>(imageI[axis] - imageJ[axis] - separation[axis]);
        squaredError += std::max(square(double{xi} - (xj + shift) - separation[axis]),
                                 square(double{xi - shift} - xj - separation[axis]));
      }
      maxSquaredError = std::max(maxSquaredError, squaredError);
    }
  }
  // These errors have one direction for all pairs across a face, so they add faster than in quadrature.
  constexpr double kCorrelationFactor = 3;
  return baseError_ + std::min(kCorrelationFactor * std::sqrt(maxSquaredError), maxWrappingError_);
}

}  // namespace pairbench::reference
