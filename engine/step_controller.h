// The step loop: decides when to search, lets reports lag, and replays invalid steps.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "engine/engine.h"

namespace pairbench {

/// Totals since construction. Only confirmed steps count.
struct StepTotals {
  std::int64_t steps = 0;
  std::int64_t searches = 0;
  std::int64_t prunes = 0;
  std::int64_t replays = 0;  // launches that repeated an invalid step or one after it
};

/// Throws InputError unless `reportLag` is 0, or data is resident.
void validateReportLag(int reportLag, DataMode data);

/// The caller identifies each set of positions by an integer `time`. Times may come in any order.
class StepController {
 public:
  /// Writes the positions at `time` into the engine, and returns their box. A replay calls it again for a
  /// time that is not confirmed yet.
  using PositionWriter = std::function<Box(std::int64_t time)>;
  /// Like PositionWriter, but also launches `step` with that box on every domain. Returns the step's number.
  using StepLauncher = std::function<std::int64_t(std::int64_t time, Step step)>;
  /// Returns the report of a step, combined over all domains.
  using ReportReader = std::function<StepReport(std::int64_t stepNumber)>;

  /// For one engine without a halo, which must outlive the controller. Up to `reportLag` steps may run
  /// unconfirmed. A lag above 0 needs resident data, and must be below Engine::kReportsKept.
  StepController(Engine& engine, PositionWriter writePositions, ListSettings settings = {},
                 int reportLag = 0);
  /// For a caller's own decomposition; see also makeStepController() in domain_set.h.
  StepController(ListSchedule schedule, StepLauncher launchStep, ReportReader readReport, int reportLag = 0);

  /// Launches a step, and confirms all but the latest `reportLag`. Passing the latest time again repeats
  /// that step on the same lists, for another output.
  void launch(std::int64_t time, Output output = Output::Forces);
  /// Waits until every step is confirmed. The engine then holds the latest step's valid results.
  void finish() { confirmAllExcept(0); }

  /// Whether launching a new time now would search.
  [[nodiscard]] bool isSearchDue() const { return schedule_.isSearchDue(); }
  /// Makes the next launch search.
  void requestSearch() { schedule_.requestSearch(); }
  /// Finishes, replaces what has been learnt about the motion, and requests a search.
  void restart(const ListSchedule& schedule);

  [[nodiscard]] const ListSchedule& schedule() const { return schedule_; }
  [[nodiscard]] const StepTotals& totals() const { return totals_; }
  /// Of the latest confirmed step that was not a repeat.
  [[nodiscard]] const StepReport& latestReport() const { return latestReport_; }
  /// Of the latest search.
  [[nodiscard]] const ListBuffers& latestBuffers() const { return latestBuffers_; }

 private:
  struct LaunchedStep {
    std::int64_t time = 0;
    Step step;
    std::int64_t number = 0;
  };

  void startStep(std::int64_t time, Output output, bool isRepeat);
  void confirmAllExcept(std::size_t latestCount);
  [[nodiscard]] bool confirmOldest();
  [[nodiscard]] bool replayStep(const LaunchedStep& launched);

  ListSchedule schedule_;
  StepLauncher launchStep_;
  ReportReader readReport_;
  std::size_t reportLag_;
  std::vector<LaunchedStep> unconfirmed_;  // oldest first
  std::optional<std::int64_t> latestTime_;
  StepTotals totals_;
  StepReport latestReport_;
  ListBuffers latestBuffers_;
};

}  // namespace pairbench
