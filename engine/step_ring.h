// The steps in flight, and which of them are valid.
#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "engine/device/device.h"
#include "engine/list_schedule.h"
#include "engine/pairlist/list_capacity.h"
#include "engine/runtime/locality.h"
#include "engine/runtime/step_plan.h"

namespace pairbench {

/// The host's state of a step's lists, which is needed to interpret the device's report.
struct ListSnapshot {
  double boxShiftChange = 0, maxApproach = 0, maxInnerApproach = 0;  // nm; see ListGeometry
  PerLocality<kernels::ListShape> shapes{};
  PerLocality<ListSize> estimates{};
};

class StepRing {
 public:
  explicit StepRing(Device& device);

  /// Waits for the step that last used the ring index of `stepNumber`.
  void waitForRingIndex(std::int64_t stepNumber);
  /// From here on, an invalid report of an earlier step invalidates this one.
  void beginStep(const StepPlan& plan);
  /// Records the step's completion event on the local stream.
  void endStep(std::int64_t stepNumber, const ListSnapshot& lists, Stream& stream);

  // These throw std::logic_error for a step that was not ended, or has left the ring.
  [[nodiscard]] bool isStepComplete(std::int64_t stepNumber);
  void waitForStep(std::int64_t stepNumber);
  [[nodiscard]] const ListSnapshot& getLists(std::int64_t stepNumber) {
    return getEndedEntry(stepNumber).lists;
  }
  /// An invalid step also invalidates the later ones, up to the next search that confirms its lists.
  [[nodiscard]] StepReport evaluateReport(std::int64_t stepNumber, const kernels::Report& deviceReport);

  /// Whether the next step must search, and confirm its lists.
  [[nodiscard]] bool requiresSearch() const { return requiresSearch_; }
  void invalidateLists() { requiresSearch_ = true; }

 private:
  enum class StepProgress { Open, InFlight, Complete };
  struct Entry {
    std::unique_ptr<Event> completion;
    StepPlan plan;
    ListSnapshot lists;
    StepProgress progress = StepProgress::Complete;
    bool isInvalidated = false;
  };
  Entry& getEndedEntry(std::int64_t stepNumber);
  void invalidateStepsAfter(std::int64_t stepNumber);

  std::array<Entry, kStepRingSize> entries_;
  bool requiresSearch_ = true;
};

}  // namespace pairbench
