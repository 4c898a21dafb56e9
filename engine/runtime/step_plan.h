#pragma once

#include <cstdint>
#include <optional>

#include "engine/model/options.h"
#include "engine/model/system.h"

namespace pairbench {

/// The number of steps that can be in flight. Per-step host memory is a ring of this size.
inline constexpr int kStepRingSize = 4;

constexpr int getRingIndex(std::int64_t stepNumber) { return static_cast<int>(stepNumber % kStepRingSize); }

/// All decisions about one step. It is made once, before the step's first command, and stages only read it.
struct StepPlan {
  std::int64_t number = -1;
  Box box{};
  bool hasNewBox = false;  // also true on every search step
  Output output = Output::Forces;
  std::optional<ListBuffers> search;
  PruneMode prune = PruneMode::IfNeeded;  // PruneMode::Always on a search step
  bool confirmsLists = false;             // the search waits for its lists, and grows them until they fit
  int listAge = 0;                        // steps since the search

  [[nodiscard]] bool computesEnergies() const { return output == Output::ForcesAndEnergies; }
};

}  // namespace pairbench
