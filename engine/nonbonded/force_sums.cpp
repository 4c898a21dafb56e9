#include "engine/nonbonded/force_sums.h"

#include <utility>

namespace pairbench {

void ForceSums::prepare(const StepPlan& plan) {
  current_ = static_cast<int>(plan.number % 2);
  // A search confirms its lists after an invalid or interrupted step. With a halo, any search can move the
  // slots, or leave the non-local list empty and so without a force kernel.
  const bool hasNewSlots = std::exchange(slotCount_, grid_.slotCapacity()) != grid_.slotCapacity();
  needsClearing_ = plan.confirmsLists || hasNewSlots || (plan.search && grid_.shape().atomCount[1] > 0);
  for (auto& array : arrays_) array.reserve(device_, countQuads(slotCount_), Placement::Device);
}

void ForceSums::enqueueClear(const TimedStream& stream) const {
  if (!needsClearing_ || slotCount_ == 0) return;
  const auto scope = stream.timeKernels(Phase::Clear);
  for (const auto& array : arrays_) stream.stream().fill(array.slice(0, countQuads(slotCount_)).region, 0);
}

Slice<kernels::Float4> ForceSums::selectSlots(Locality locality, int arrayIndex) const {
  const auto& slotCapacity = grid_.shape().slotCapacity;
  const int index = toIndex(locality);
  return arrays_.at(arrayIndex).slice(countQuads(index * slotCapacity[0]), countQuads(slotCapacity[index]));
}

Slice<kernels::Float4> ForceSums::selectListSlots(Locality locality) const {
  const auto& slotCapacity = grid_.shape().slotCapacity;
  return arrays_.at(current_).slice(0, countQuads(slotCapacity[0] + toIndex(locality) * slotCapacity[1]));
}

}  // namespace pairbench
