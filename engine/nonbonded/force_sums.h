// The short-range force sums, by slot. Steps alternate between two arrays, so that the force kernel, which
// leaves most of the memory bandwidth unused, can clear the next step's.
#pragma once

#include <array>

#include "engine/pairlist/atom_grid.h"
#include "engine/runtime/step_plan.h"
#include "engine/runtime/streams.h"

namespace pairbench {

/// Each slot has four sums, of which the last is unused: floats, or doubles in the deterministic mode.
class ForceSums {
 public:
  /// `grid` must outlive the object.
  ForceSums(Device& device, const AtomGrid& grid, bool isDouble)
      : device_(device), grid_(grid), isDouble_(isDouble) {}

  /// Allocates, and switches to the step's array.
  void prepare(const StepPlan& plan);
  /// Clears both arrays if earlier steps may have left values in this step's slots.
  void enqueueClear(const TimedStream& stream) const;

  [[nodiscard]] bool isDouble() const { return isDouble_; }
  [[nodiscard]] Slice<kernels::Float4> selectSlots(Locality locality) const {
    return selectSlots(locality, current_);
  }
  [[nodiscard]] Slice<kernels::Float4> selectNextSlots(Locality locality) const {
    return selectSlots(locality, 1 - current_);
  }
  /// As AtomGrid::selectListSlots().
  [[nodiscard]] Slice<kernels::Float4> selectListSlots(Locality locality) const;

 private:
  [[nodiscard]] std::size_t countQuads(std::size_t slotCount) const {
    return (isDouble_ ? 2 : 1) * slotCount;
  }
  [[nodiscard]] Slice<kernels::Float4> selectSlots(Locality locality, int arrayIndex) const;

  Device& device_;
  const AtomGrid& grid_;
  bool isDouble_;
  bool needsClearing_ = false;
  int current_ = 0;
  std::size_t slotCount_ = 0;
  std::array<Array<kernels::Float4>, 2> arrays_;
};

}  // namespace pairbench
