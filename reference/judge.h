// Compares forces with the reference's, atom by atom.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "reference/reference.h"
#include "reference/verdict.h"

namespace pairbench::reference {

/// Returns the label of an atom index for messages, such as "SOL 12 OW", or "" if it has none.
using AtomLabeler = std::function<std::string(std::int32_t)>;

inline constexpr double kMaxRelativeTolerance = 0.01;

struct JudgeOptions {
  /// Multiplies Tolerance::rounding. The force check fails if that makes it too loose to be meaningful.
  double toleranceFactor = 1;
  /// Values to compare with instead. The reference then supplies only the tolerances and the pair counts.
  const Forces* expected = nullptr;
  AtomLabeler getAtomLabel;  // may be empty
  /// The largest tolerance, relative to ReferenceResult::forceScale, at which an atom's check is meaningful.
  double maxRelativeTolerance = kMaxRelativeTolerance;
};

/// Compares one or more results for a frame, such as those of several kernels; all must pass. A quantity that
/// no result has is NotChecked. `referenceResult` is compute(system, frame). Throws InputError if a size or
/// the tolerance factor is invalid.
[[nodiscard]] Verdict judge(const System& system, const Frame& frame, const ReferenceResult& referenceResult,
                            std::span<const Forces> results, const JudgeOptions& options = {});

/// Computes the reference, and compares one result with it.
[[nodiscard]] Verdict judge(const System& system, const Frame& frame, const Forces& result,
                            const JudgeOptions& options = {});

/// Describes a wrong pair count and the pair that explains the error. Empty if there is neither.
[[nodiscard]] std::string formatAtomDiagnosis(const AtomError& atom, const AtomLabeler& getAtomLabel = {});

}  // namespace pairbench::reference
