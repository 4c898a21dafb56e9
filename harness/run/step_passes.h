// The passes of a run: a warm-up, steps without phase timers, and the same steps with phase timers.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "harness/common/progress_bar.h"
#include "harness/common/ranks.h"
#include "harness/run/breakdown.h"
#include "harness/run/power_sampler.h"
#include "harness/run/step_series.h"
#include "harness/stepper/stepper.h"

namespace pairbench {

struct StoppingCriteria {
  std::optional<std::int64_t> steps;  // if empty, the noise target and the time limit decide
  double timeLimit = 1;               // s of timed steps; the current pair-list lifetime is then completed
  double noisePercent = 0.5;
};

struct TimedPass {
  StepSeries wallTime;
  StepCounts counts;
  bool endedMidLifetime = false;  // the step limit was reached between two searches
};

/// Call warmUp() first. Rank 0's clock makes every decision for all ranks.
class StepPasses {
 public:
  /// `energyInterval` is nstcalcenergy; 0 disables energies.
  StepPasses(Stepper& stepper, const StoppingCriteria& criteria, int energyInterval, Ranks& ranks,
             ProgressBar& progress)
      : stepper_(stepper),
        criteria_(criteria),
        energyInterval_(energyInterval),
        ranks_(ranks),
        progress_(progress) {}

  /// Compiles the kernels, grows the lists, raises the clocks and trains the list schedule on the motion.
  void warmUp();
  /// Starts at step 0 with a search. Unless StoppingCriteria::steps is set, ends just before a search.
  TimedPass measureSteps();
  /// Advances until a search is due or the time limit has passed. Returns the index of the last step.
  std::int64_t advanceToOldestLists();
  /// Repeats up to `stepCount` steps with phase timers. `domainDevices` has each domain's device index.
  void profileSteps(std::int64_t stepCount, std::span<const int> domainDevices, Breakdown& breakdown);
  /// Repeats steps without timers for at least `seconds`.
  MeanStepTimes repeatSteps(double seconds);

 private:
  [[nodiscard]] Output selectOutput(std::int64_t step) const;
  [[nodiscard]] bool broadcastDecision(bool decision) const {
    return ranks_.broadcast(decision ? 1 : 0) != 0;
  }
  [[nodiscard]] bool shouldStop(const StepSeries& wallTime, double elapsedSeconds) const;

  Stepper& stepper_;
  StoppingCriteria criteria_;
  int energyInterval_;
  Ranks& ranks_;
  ProgressBar& progress_;
  std::int64_t nextStep_ = 0;
  std::int64_t stepsPerTimeLimit_ = 1;  // estimated from the warm-up
};

}  // namespace pairbench
