// Finds the short-range pair that explains an atom's error.
#pragma once

#include <optional>
#include <span>

#include "reference/reference.h"
#include "reference/verdict.h"

namespace pairbench::reference {

struct DiagnosisInput {
  const System& system;
  const Frame& frame;
  const ReferenceResult& referenceResult;
  double toleranceFactor;
  std::span<const Vec3d> forces, expectedForces;
  std::span<const std::int32_t> pairCounts;  // may be empty
};

/// Returns how far `count` lies above `range`, or a negative number if it lies below.
inline std::int64_t computePairCountError(std::int64_t count, const PairCountRange& range) {
  return count < range.min ? count - range.min : count > range.max ? count - range.max : 0;
}

/// Returns a pair only if correcting it brings both of its atoms within their tolerances, and the match is
/// not due to chance. Takes one pass over all atoms.
std::optional<PairDiagnosis> diagnoseAtom(const DiagnosisInput& input, std::int32_t atom);

}  // namespace pairbench::reference
