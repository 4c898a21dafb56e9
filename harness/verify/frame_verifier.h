// Verifies the outputs of one step against the reference.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "datasets/load.h"
#include "harness/stepper/stepper.h"
#include "reference/judge.h"
#include "reports/record/result.h"

namespace pairbench {

/// Returns a record that names the system and the devices and has no checks. Empty `devices` means the
/// reference.
reports::Verification makeVerificationRecord(const LoadedSystem& loaded, std::span<Device* const> devices);

/// `labels` must outlive the result.
reference::AtomLabeler makeAtomLabeler(const AtomLabels& labels);

/// Adds the checks, the worst atoms and the error statistics of `verdict` to `record`.
void addVerdict(reports::Verification& record, const reference::Verdict& verdict, const Terms& terms,
                const reference::AtomLabeler& getAtomLabel);

/// Returns the check "frames", which counts the frames that passed.
reports::Check makeFrameCountCheck(std::size_t frameCount, std::size_t failedCount);

struct StepOutputs {
  std::vector<Forces> results;
  std::optional<std::int64_t> step, listAge;
};

/// Runs the force-only, energy and pair-count kernels for step `time`, all on the same pair lists. Without
/// Terms::shortRange there are no lists, and pairs are not counted.
StepOutputs collectStepOutputs(Stepper& stepper, std::int64_t time, const Terms& terms = {});

/// Holds the reference forces of one frame. `system` must outlive it.
class FrameVerifier {
 public:
  FrameVerifier(const System& system, Frame frame, reference::Threads threads = reference::Threads::All,
                reference::AtomLabeler getAtomLabel = {});

  /// False if interacting atoms coincide. Such a frame always fails, and must not be sent to a device.
  [[nodiscard]] bool hasReferenceForces() const { return !reference_.coincident; }
  [[nodiscard]] const Forces& forces() const { return reference_.forces; }
  [[nodiscard]] std::int64_t pairsInRange() const;

  /// Adds the checks of `outputs` to `record`, using its toleranceScale. If `expected` is given, it replaces
  /// the reference forces, and the reference supplies only the tolerances and pair counts.
  [[nodiscard]] reports::Verification verifyOutputs(reports::Verification record, const StepOutputs& outputs,
                                                    const Forces* expected = nullptr) const;
  /// Verifies collectStepOutputs(stepper, time). The stepper's motion must be at this frame at step `time`.
  [[nodiscard]] reports::Verification verifyStep(reports::Verification record, Stepper& stepper,
                                                 std::int64_t time, const Forces* expected = nullptr) const;

 private:
  const System& system_;
  Frame frame_;
  reference::ReferenceResult reference_;
  reference::AtomLabeler getAtomLabel_;
};

/// Leaves in `worst` the first failure, or else the verification with the larger relativeRmsError. A `worst`
/// without checks is always replaced.
void keepWorstVerification(reports::Verification& worst, reports::Verification candidate);

}  // namespace pairbench
