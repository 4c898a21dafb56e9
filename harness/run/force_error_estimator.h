#pragma once

#include <map>
#include <string>
#include <vector>

#include "datasets/load.h"

namespace pairbench {

/// Computes the total force error of PME settings in double precision, for frame 0. It caches the error of
/// each setting, and the converged forces of the most recent system.
class ForceErrorEstimator {
 public:
  /// Returns the RMS error of the cut-offs, betas and grids against the converged forces, over their RMS.
  /// Throws InputError if the box is too large for the converged sum.
  double computeRelativeError(const LoadedSystem& loaded);

 private:
  std::map<std::string, double> errors_;
  std::string convergedKey_;
  std::vector<Vec3d> convergedForces_;
};

}  // namespace pairbench
