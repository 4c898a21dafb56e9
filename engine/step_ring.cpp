#include "engine/step_ring.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <stdexcept>

namespace pairbench {

StepRing::StepRing(Device& device) {
  for (Entry& entry : entries_) entry.completion = device.createEvent();
}

StepRing::Entry& StepRing::getEndedEntry(std::int64_t stepNumber) {
  Entry& entry = entries_.at(getRingIndex(std::max<std::int64_t>(stepNumber, 0)));
  if (stepNumber < 0 || entry.plan.number != stepNumber || entry.progress == StepProgress::Open) {
    throw std::logic_error(
        fmt::format("step {} is unavailable: launchNonLocal() was not called for it, or it is older than the "
                    "last {} steps (kReportsKept)",
                    stepNumber, kStepRingSize));
  }
  return entry;
}

void StepRing::waitForRingIndex(std::int64_t stepNumber) {
  Entry& entry = entries_.at(getRingIndex(stepNumber));
  if (entry.progress != StepProgress::InFlight) return;
  entry.progress = StepProgress::Complete;
  entry.completion->wait();
}

void StepRing::beginStep(const StepPlan& plan) {
  Entry& entry = entries_.at(getRingIndex(plan.number));
  entry.plan = plan;
  entry.progress = StepProgress::Open;
  entry.isInvalidated = false;
  requiresSearch_ = false;
}

void StepRing::endStep(std::int64_t stepNumber, const ListSnapshot& lists, Stream& stream) {
  Entry& entry = entries_.at(getRingIndex(stepNumber));
  stream.record(*entry.completion);
  entry.lists = lists;
  entry.progress = StepProgress::InFlight;
}

bool StepRing::isStepComplete(std::int64_t stepNumber) {
  return getEndedEntry(stepNumber).completion->isComplete();
}

void StepRing::waitForStep(std::int64_t stepNumber) {
  waitForRingIndex(getEndedEntry(stepNumber).plan.number);
}

StepReport StepRing::evaluateReport(std::int64_t stepNumber, const kernels::Report& deviceReport) {
  const Entry& entry = getEndedEntry(stepNumber);
  StepReport report{!entry.isInvalidated, entry.plan.listAge, 0, entry.lists.maxApproach};
  for (const Locality locality : kLocalities) {
    const kernels::LocalityState& state = deviceReport.localities[toIndex(locality)];
    const kernels::ListState& list = deviceReport.lists[toIndex(locality)];
    const double maxDisplacement = std::bit_cast<float>(state.maxSinceSearch);
    report.approach = std::max(report.approach, 2 * maxDisplacement + entry.lists.boxShiftChange);
    report.pruned = report.pruned || list.pruned != 0;
    if (list.firstTasks > 0)
      report.innerApproach = std::max<double>(report.innerApproach, list.innerApproach);
    report.valid = report.valid && report.approach <= report.maxApproach && state.invalidAtom == 0 &&
                   (list.firstTasks == 0 || fitsCapacity(list, entry.lists.shapes[locality]));
  }
  if (entry.plan.prune == PruneMode::Never && report.innerApproach > entry.lists.maxInnerApproach)
    report.valid = false;
  if (!report.valid) invalidateStepsAfter(stepNumber);
  return report;
}

void StepRing::invalidateStepsAfter(std::int64_t stepNumber) {
  for (std::int64_t later = stepNumber + 1; entries_.at(getRingIndex(later)).plan.number == later; ++later) {
    Entry& entry = entries_.at(getRingIndex(later));
    if (entry.plan.confirmsLists) return;
    entry.isInvalidated = true;
  }
  invalidateLists();
}

}  // namespace pairbench
