#pragma once

#include <cstdint>

#include "engine/listed/listed_pair_stage.h"

namespace pairbench {

/// Computes AtomSet::oneFourPairs.
class OneFourStage final : public ListedPairStage {
 public:
  /// Coulomb terms are multiplied by `chargeScale` squared. `lengthScale` is PairPotential's.
  OneFourStage(Device& device, double chargeScale, double lengthScale);

  [[nodiscard]] bool setAtoms(const AtomSet& atoms, const TimedStream& stream) override;
  [[nodiscard]] ForceSource enqueue(const StepPlan& plan, const AtomDataView& atoms,
                                    const TimedStream& stream) override;

 private:
  /// OneFourEntry of kernels/one_four.h.
  struct alignas(16) Entry {
    std::int32_t partner;
    float chargeProduct, c6, c12;
  };

  double chargeScale_, lengthScale_;
  Array<std::uint32_t> start_;
  Array<Entry> entries_;
};

}  // namespace pairbench
