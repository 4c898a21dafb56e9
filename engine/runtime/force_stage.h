// The interface between the step schedule and the stages that compute forces in the caller's atom order.
#pragma once

#include <span>

#include "engine/device/device.h"
#include "engine/model/atom_set.h"
#include "engine/model/energies.h"
#include "engine/runtime/atom_data_view.h"
#include "engine/runtime/step_plan.h"
#include "engine/runtime/streams.h"

namespace pairbench {

/// Forces on the home atoms, as Vec3f in the caller's atom order.
struct ForceSource {
  Region forces;
  Region validFlag;  // optional word; while it is 0, `forces` is not written and counts as zero
};

/// A stage owns its buffers, kernels and launches. The schedule orders it against the other streams.
class ForceStage : public Resource {
 public:
  /// The device is idle before and after the call. Returns false if the stage has nothing to compute for
  /// these atoms, and must not be enqueued.
  [[nodiscard]] virtual bool setAtoms(const AtomSet& atoms, const TimedStream& stream) = 0;
  /// Compiles what the plan needs, so that enqueue() does not have to.
  virtual void prepare(const StepPlan& /*plan*/) {}
  /// The forces are ready when `stream` has run the commands of this call.
  [[nodiscard]] virtual ForceSource enqueue(const StepPlan& plan, const AtomDataView& atoms,
                                            const TimedStream& stream) = 0;
  /// Returns the energies of the latest step, which must have computed them and be complete.
  [[nodiscard]] virtual Energies getEnergies() const = 0;
};

/// Doubles in a partial sum: the Coulomb and LJ energies, then the sum of r (x) F as xx, yy, zz, xy, xz, yz.
/// Kernels get it as SUM_COUNT.
inline constexpr int kSumCount = 8;

/// Adds consecutive partial sums, in order.
inline Energies addPartialSums(std::span<const double> partialSums) {
  std::array<double, kSumCount> sums{};
  for (std::size_t k = 0; k < partialSums.size(); ++k) {
    sums.at(k % kSumCount) += partialSums[k] * (k % kSumCount < 2 ? 1 : -0.5);
  }
  const auto [coulomb, vdw, xx, yy, zz, xy, xz, yz] = sums;
  return {coulomb, vdw, {{{xx, xy, xz}, {xy, yy, yz}, {xz, yz, zz}}}};
}

}  // namespace pairbench
