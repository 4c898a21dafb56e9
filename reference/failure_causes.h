// Tests the usual reasons why another program's forces differ from the reference's on many atoms.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "reference/reference.h"

namespace pairbench::reference {

struct FailedComparison {
  const System& system;
  const Frame& frame;
  std::span<const Vec3d> forces;
  const ReferenceResult& referenceResult;  // the expected forces and their tolerances
  double toleranceFactor = 1;
  /// Returns the forces that would be expected for a variant of `system`. Throws InputError if it is invalid.
  std::function<std::vector<Vec3d>(const System&)> computeExpected;
  bool isConverged = false;  // whether the expected forces are the converged Ewald sum
};

/// Describes the cause that fits. Returns nothing if none does, or if at most two atoms fail.
std::optional<std::string> findLikelyCause(const FailedComparison& comparison);

}  // namespace pairbench::reference
