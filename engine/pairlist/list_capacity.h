// The capacity that a list needs: an estimate from the density, corrected by the sizes of earlier lists.
#pragma once

#include "engine/model/options.h"
#include "engine/pairlist/layout.h"

namespace pairbench {

struct ListSize {
  double quads = 0;    // of the outer list
  double batches = 0;  // of the inner list

  /// Bounds the tasks beyond each i-cluster's first.
  [[nodiscard]] double computeMaxExtraTasks() const { return 4 * quads / double{kernels::MaxTaskClusters}; }
  [[nodiscard]] double computeBytes() const;
};

/// Estimates a half list of `atoms` atoms in a uniform liquid of `density` (atoms/nm^3).
ListSize estimateListSize(double atoms, double density, double range, ListBuffers buffers);

ListSize getUsedSize(const kernels::ListState& state);
bool fitsCapacity(const kernels::ListState& state, const kernels::ListShape& shape);

class ListCapacityEstimator {
 public:
  explicit ListCapacityEstimator(double initialScale) : scale_{initialScale, initialScale} {}

  /// Includes a margin for fluctuations.
  [[nodiscard]] ListSize computeCapacity(const ListSize& estimate) const;
  void observe(const ListSize& estimate, const kernels::ListState& state);

 private:
  ListSize scale_;
};

}  // namespace pairbench
