#include "engine/step_controller.h"

#include <fmt/format.h>

#include <utility>

#include "engine/model/errors.h"

namespace pairbench {

void validateReportLag(int reportLag, DataMode data) {
  if (reportLag > 0 && data != DataMode::Resident)
    throw InputError(fmt::format("reportLag ({}) must be 0 with DataMode::Offload", reportLag));
}

StepController::StepController(Engine& engine, PositionWriter writePositions, ListSettings settings,
                               int reportLag)
    : StepController(
          ListSchedule(engine.range(), settings, engine.options().search),
          [&engine, write = std::move(writePositions)](std::int64_t time, Step step) {
            step.box = write(time);
            const std::int64_t number = engine.launchLocal(step);
            engine.launchNonLocal();
            return number;
          },
          [&engine](std::int64_t stepNumber) { return engine.report(stepNumber); }, reportLag) {
  validateReportLag(reportLag, engine.options().data);
}

StepController::StepController(ListSchedule schedule, StepLauncher launchStep, ReportReader readReport,
                               int reportLag)
    : schedule_(std::move(schedule)),
      launchStep_(std::move(launchStep)),
      readReport_(std::move(readReport)),
      reportLag_(reportLag) {
  if (reportLag < 0 || reportLag >= Engine::kReportsKept) {
    throw InputError(
        fmt::format("reportLag ({}) must be between 0 and {}", reportLag, Engine::kReportsKept - 1));
  }
}

void StepController::launch(std::int64_t time, Output output) {
  const bool isRepeat = latestTime_ == time;
  if (isRepeat) finish();  // a replay may search, which would replace the lists that the repeat is to share
  startStep(time, output, isRepeat);
  confirmAllExcept(reportLag_);
}

void StepController::restart(const ListSchedule& schedule) {
  finish();
  schedule_ = schedule;
  requestSearch();
}

void StepController::startStep(std::int64_t time, Output output, bool isRepeat) {
  Step step{.output = output, .isRepeat = isRepeat && !schedule_.isSearchRequested()};
  if (!step.isRepeat) {
    step.search = schedule_.nextStep();
    step.prune = schedule_.getPruneMode();
  }
  latestBuffers_ = step.search.value_or(latestBuffers_);
  try {
    unconfirmed_.push_back({time, step, launchStep_(time, step)});
  } catch (...) {
    requestSearch();  // the engine may have no lists now
    throw;
  }
  latestTime_ = time;
}

void StepController::confirmAllExcept(std::size_t latestCount) {
  while (unconfirmed_.size() > latestCount) {
    if (confirmOldest()) continue;
    // The first replayed step searches. Each later one may turn out to need its own search.
    bool isFirst = true;
    for (const LaunchedStep& launched : std::exchange(unconfirmed_, {})) {
      const bool valid = replayStep(launched) || (!isFirst && replayStep(launched));
      if (!valid) throw DeviceError("the device reported invalid pair lists directly after a search");
      isFirst = false;
    }
  }
}

bool StepController::replayStep(const LaunchedStep& launched) {
  ++totals_.replays;
  unconfirmed_.clear();
  startStep(launched.time, launched.step.output, launched.step.isRepeat);
  return confirmOldest();
}

/// An invalid step stays unconfirmed, and the next launch searches.
bool StepController::confirmOldest() {
  const LaunchedStep launched = unconfirmed_.front();
  const StepReport report = readReport_(launched.number);
  if (!launched.step.isRepeat) schedule_.observe(report);
  if (!report.valid) {
    requestSearch();
    return false;
  }
  unconfirmed_.erase(unconfirmed_.begin());
  if (!launched.step.isRepeat) latestReport_ = report;
  ++totals_.steps;
  totals_.searches += launched.step.search ? 1 : 0;
  totals_.prunes += report.pruned ? 1 : 0;
  return true;
}

}  // namespace pairbench
