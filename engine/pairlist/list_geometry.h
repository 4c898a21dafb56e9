// The shift vectors and radii of one pair list, as the box changes during its lifetime.
#pragma once

#include <vector>

#include "engine/model/box_geometry.h"
#include "engine/model/options.h"
#include "engine/pairlist/layout.h"

namespace pairbench {

class ListGeometry {
 public:
  /// Reduces the buffers if more shifts would be in range than a list entry can encode.
  ListGeometry(const Box& box, double range, double closeRange, ListBuffers buffers);

  void changeBox(const Box& box);
  /// The kernels work in coordinates relative to `origin`.
  void setOrigin(const Vec3d& origin) { origin_ = origin; }

  [[nodiscard]] const Box& box() const { return box_; }
  [[nodiscard]] const ListBuffers& buffers() const { return buffers_; }
  /// Returns an upper bound (nm) on the change of any shift vector since the search.
  [[nodiscard]] double getBoxShiftChange() const { return computeMaxShiftChange(searchBox_, box_); }
  /// Returns how far (nm) two atoms may approach, rounding included, before the list can miss a pair.
  [[nodiscard]] double getMaxApproach() const { return buffers_.outer + margin_; }
  /// The same since the last prune.
  [[nodiscard]] double getMaxInnerApproach() const { return buffers_.inner + margin_; }
  [[nodiscard]] double roundingMargin() const { return margin_; }
  [[nodiscard]] kernels::Geometry makeKernelGeometry() const;

 private:
  [[nodiscard]] double computeMaxShiftChange(const Box& from, const Box& to) const;
  void setShells(kernels::Geometry& geometry) const;

  Box searchBox_, box_;
  Vec3d origin_{};
  double range_, closeRange_;
  double margin_;  // covers the rounding of a distance
  ListBuffers buffers_;
  std::vector<ShiftIndex> shifts_;  // multiples of the box vectors
  double boxShiftPath_ = 0;
};

}  // namespace pairbench
