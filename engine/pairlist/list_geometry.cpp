#include "engine/pairlist/list_geometry.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace pairbench {
namespace {

/// Returns the shifts that bring the unit cell within `radius` of itself: zero, then each with its negative.
std::vector<ShiftIndex> findShiftsInRange(const Box& box, double radius) {
  std::vector<ShiftIndex> shifts{{0, 0, 0}};
  const int maxC = 1 + static_cast<int>(radius / box[2][2]);
  const int maxB = 2 + maxC + static_cast<int>(radius / box[1][1]);
  const int maxA = 2 + maxB + static_cast<int>(radius / box[0][0]);
  for (int c = 0; c <= maxC; ++c) {
    for (int b = c == 0 ? 0 : -maxB; b <= maxB; ++b) {
      for (int a = c == 0 && b == 0 ? 1 : -maxA; a <= maxA; ++a) {
        const Vec3d shift = computeLatticeVector(box, {a, b, c});
        const auto gap = [&](int axis) { return std::max(std::abs(shift[axis]) - box[axis][axis], 0.0); };
        if (gap(0) * gap(0) + gap(1) * gap(1) + gap(2) * gap(2) < radius * radius) {
          shifts.insert(shifts.end(), {{a, b, c}, {-a, -b, -c}});
        }
      }
    }
  }
  return shifts;
}

}  // namespace

ListGeometry::ListGeometry(const Box& box, double range, double closeRange, ListBuffers buffers)
    : searchBox_(box),
      box_(box),
      range_(range),
      closeRange_(closeRange),
      margin_(1e-5 * range + 0x1p-21 * std::max({box[0][0], box[1][1], box[2][2]})),
      buffers_(buffers) {
  buffers_.outer = std::min(buffers_.outer, range);
  // With no buffer, a valid box has at most 41 shifts in range.
  while ((shifts_ = findShiftsInRange(box, range + buffers_.outer + 2 * margin_)).size() > kernels::NoShift)
    buffers_.outer *= 0.9;
  buffers_.inner = std::min(buffers_.inner, buffers_.outer);
}

void ListGeometry::changeBox(const Box& box) {
  boxShiftPath_ += computeMaxShiftChange(box_, box);
  box_ = box;
}

double ListGeometry::computeMaxShiftChange(const Box& from, const Box& to) const {
  if (from == to) return 0;
  // A shift that was just out of range can also come closer.
  double change = 0;
  for (int row = 0; row < 3; ++row) {
    int maxMultiple = 0;
    for (const ShiftIndex& shiftIndex : shifts_) maxMultiple = std::max(maxMultiple, shiftIndex[row]);
    change += (maxMultiple + 1) *
              std::hypot(to[row][0] - from[row][0], to[row][1] - from[row][1], to[row][2] - from[row][2]);
  }
  return change;
}

void ListGeometry::setShells(kernels::Geometry& geometry) const {
  constexpr double kMinWidth = 0.001;  // of a squared radius; keeps shells much wider than its rounding error
  const double core = range_ + 2 * margin_;
  const double farWidth = std::pow(core + getMaxInnerApproach(), 2) - (1 - kMinWidth) * core * core;
  const double approach = std::sqrt(core * core + farWidth) - core;

  // The first k close shells are then at least as wide in r as the first k far shells. If there is no space
  // for them within the cut-off, CloseBin takes the whole buffer. It is never empty: the i-cluster's own
  // atoms need its masks.
  double close = closeRange_ + 2 * margin_;
  double closeWidth = std::pow(close + approach, 2) - close * close;
  if (closeRange_ == 0 || close + 1.1 * approach > 0.9 * core) {
    close += closeRange_ == 0 ? 0.01 * range_ : buffers_.inner;
    closeWidth = kMinWidth * close * close;
  }
  geometry.coreRadius = core;
  geometry.closeRadius = close;
  geometry.farShellsPerSquare = int{kernels::ShellCount} / farWidth;
  geometry.closeShellsPerSquare = int{kernels::ShellCount} / closeWidth;
}

kernels::Geometry ListGeometry::makeKernelGeometry() const {
  kernels::Geometry geometry{{},         box_[0][0], box_[1][0],     box_[1][1],     box_[2][0],
                             box_[2][1], box_[2][2], 1 / box_[0][0], 1 / box_[1][1], 1 / box_[2][2]};
  constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
  std::ranges::fill(geometry.shifts, kernels::Shift{kNan, kNan, kNan});
  std::ranges::transform(shifts_, geometry.shifts, [this](const ShiftIndex& shiftIndex) {
    const auto [x, y, z] = computeLatticeVector(box_, shiftIndex);
    return kernels::Shift{static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)};
  });
  std::ranges::copy(origin_, geometry.origin);
  geometry.shiftCount = static_cast<int>(shifts_.size());
  geometry.boxShiftPath = boxShiftPath_;
  geometry.rlistOuter = range_ + buffers_.outer + 2 * margin_;
  setShells(geometry);
  geometry.innerBuffer = buffers_.inner;
  geometry.margin = margin_;
  return geometry;
}

}  // namespace pairbench
