#pragma once

#include <cstdint>

#include "engine/listed/listed_pair_stage.h"

namespace pairbench {

/// Corrects the PME meshes for excluded pairs beyond the cut-off, which the short-range kernel cannot see.
///
/// A search sets a device flag if any excluded pair could reach the cut-off during the list's lifetime. While
/// the flag is clear, as it is for ordinary molecules, the stage's kernel exits at once. While it is set, the
/// short-range kernel delegates all excluded pairs to this stage, so that rounding at the cut-off can neither
/// drop a correction nor apply it twice.
class ExclusionStage final : public ListedPairStage {
 public:
  /// `speciesTypes` maps species to the types of AtomDataView.
  ExclusionStage(Device& device, const Interactions& interactions,
                 std::span<const std::uint32_t> speciesTypes);

  [[nodiscard]] bool setAtoms(const AtomSet& atoms, const TimedStream& stream) override;
  /// Sets the flag on a search step. `maxDistanceChange` (nm) bounds the change of a pair's distance during
  /// the list's lifetime, rounding included.
  void enqueueSearch(const StepPlan& plan, double maxDistanceChange, const AtomDataView& atoms,
                     const TimedStream& stream);
  [[nodiscard]] ForceSource enqueue(const StepPlan& plan, const AtomDataView& atoms,
                                    const TimedStream& stream) override;

  [[nodiscard]] Region flag() const { return flag_.all().region; }

 private:
  /// CorrectionParameters of kernels/exclusion_correction.h.
  struct Parameters {
    double coulombBeta = 0, coulombMinSquared = 0;
    double vdwBeta = 0, vdwMinSquared = 0;
  };

  Parameters parameters_;
  double minCutoff_;  // of the Ewald terms
  Array<std::uint32_t> flag_;
  Array<double> dispersionWeights_;  // sqrt(C6) by type
  Kernel* searchKernel_ = nullptr;
};

}  // namespace pairbench
