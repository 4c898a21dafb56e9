#include "engine/list_schedule.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/model/errors.h"

namespace pairbench {
namespace {

constexpr int kMaxListLifetime = 100;
constexpr double kGrowthExponent = 0.6;  // of the approach with age: between ballistic motion and diffusion
// The list ages for which the buffers are sized. The cost of a step is insensitive to them.
constexpr int kInnerListAge = 9;
constexpr int kOuterListAge = 35;
// A step that may not prune is replayed if atoms exceed the inner buffer, so that is this much wider than
// their recent approach.
constexpr double kInnerSafetyFactor = 1.2;
constexpr double kEnvelopeDecay = 0.97;  // per search

}  // namespace

StepReport combine(const StepReport& a, const StepReport& b) {
  return {a.valid && b.valid,
          std::max(a.listAge, b.listAge),
          std::max(a.approach, b.approach),
          std::min(a.maxApproach, b.maxApproach),
          a.pruned || b.pruned,
          std::max(a.innerApproach, b.innerApproach)};
}

ListSchedule::ListSchedule(double range, ListSettings settings)
    : range_(range),
      settings_(settings),
      interval_(std::min(settings.searchInterval.value_or(kMaxListLifetime), kMaxListLifetime)) {
  if (settings.innerBuffer && !(*settings.innerBuffer >= 0 && *settings.innerBuffer <= range)) {
    throw InputError(fmt::format("the buffer ({} nm) must lie between 0 and the cut-off ({} nm)",
                                 *settings.innerBuffer, range));
  }
  if (interval_ < 1) throw InputError(fmt::format("the search interval ({}) must be at least 1", interval_));
}

std::optional<ListBuffers> ListSchedule::nextStep() {
  const bool searches = isSearchDue();
  ++listAge_;
  if (!searches) return std::nullopt;
  // If every step searches, no displacement is measured. The decay makes the schedule retry occasionally.
  if (listAge_ == 1) firstStepApproach_ *= 0.9;
  for (double& approach : envelope_) approach *= kEnvelopeDecay;
  buffers_ = chooseBuffers();
  pruneInterval_ = choosePruneInterval(buffers_->inner);
  searchRequested_ = false;
  listAge_ = 0;
  latestReport_.reset();
  return buffers_;
}

PruneMode ListSchedule::getPruneMode() const {
  if (pruneInterval_ == 0) return PruneMode::IfNeeded;
  return listAge_ % pruneInterval_ == 0 ? PruneMode::Always : PruneMode::Never;
}

void ListSchedule::raiseEnvelope(int age, double approach) {
  if (age == std::ssize(envelope_)) envelope_.push_back(envelope_.back());
  for (; age < std::ssize(envelope_); ++age) envelope_[age] = std::max(envelope_[age], approach);
}

/// Returns 0 if the motion is erratic or not yet known, and for a buffer that the caller chose, since only
/// the device can use the whole of it.
int ListSchedule::choosePruneInterval(double innerBuffer) const {
  constexpr int kMinInterval = 4;
  const auto exceeds = [&](double approach) { return kInnerSafetyFactor * approach > innerBuffer; };
  auto interval = static_cast<int>(std::ranges::find_if(envelope_, exceeds) - envelope_.begin());
  // The last reports of the previous list may not have arrived yet.
  if (interval == std::ssize(envelope_)) interval = interval >= 0.9 * interval_ ? interval_ : 0;
  return settings_.innerBuffer || interval < kMinInterval ? 0 : interval;
}

void ListSchedule::observe(const StepReport& report) {
  if (!report.valid) requestSearch();
  // A jump beyond the outer buffer needs a search whatever the prunes do.
  if (report.listAge > 0 && report.approach <= report.maxApproach) {
    raiseEnvelope(report.listAge, report.approach);
    raiseEnvelope(reportedPruneAge_ + 1, report.innerApproach);
  }
  reportedPruneAge_ = report.pruned ? 0 : reportedPruneAge_ + 1;
  if (report.listAge == 1) {
    firstStepApproach_ = report.approach;
    approachByAge_ = {0};
  }
  if (!approachByAge_.empty() && report.listAge == std::ssize(approachByAge_)) {
    approachByAge_.push_back(std::max(approachByAge_.back(), report.approach));
  }
  if (report.listAge == 0 || latestReport_) latestReport_ = report;
}

bool ListSchedule::isSearchDue() const {
  const int age = listAge_ + 1;
  // A prune is not worth its cost if the list is about to expire.
  const int lookahead = pruneInterval_ > 0 && age % pruneInterval_ == 0 ? pruneInterval_ / 2 : 0;
  if (searchRequested_ || age >= interval_ || (!settings_.searchInterval && age + lookahead >= interval_))
    return true;
  // Displacements usually grow at most linearly. A wrong prediction causes a replay, never a missed pair.
  if (!latestReport_ || latestReport_->listAge == 0)
    return firstStepApproach_ * age > (latestReport_ ? latestReport_->maxApproach : buffers_->outer);
  const double rate = std::max(latestReport_->approach / latestReport_->listAge, 0.8 * firstStepApproach_);
  const double growth = std::pow(1 + 1.0 * lookahead / latestReport_->listAge, kGrowthExponent);
  return growth * latestReport_->approach + rate * (age - latestReport_->listAge) >
         latestReport_->maxApproach;
}

double ListSchedule::predictApproach(int age) const {
  const int observedAge = static_cast<int>(approachByAge_.size()) - 1;
  age = std::min(age, interval_ - 1);
  return age <= observedAge
             ? approachByAge_[age]
             : approachByAge_[observedAge] * std::pow(1.0 * age / observedAge, kGrowthExponent);
}

ListBuffers ListSchedule::chooseBuffers() const {
  const double maxOuter = (settings_.hostSearch ? 0.6 : 0.5) * range_;
  ListBuffers automatic{0.15 * range_, (settings_.hostSearch ? 0.5 : 0.34) * range_};
  if (interval_ == 1 || firstStepApproach_ > maxOuter) {
    automatic = {};
  } else if (approachByAge_.size() > 1) {
    // For slow atoms a narrow buffer costs little and outlasts those ages.
    const double innerApproach =
        std::max(predictApproach(kInnerListAge),
                 envelope_[std::min<std::size_t>(kInnerListAge, envelope_.size() - 1)]);
    automatic.inner =
        std::max(kInnerSafetyFactor * innerApproach, std::min(predictApproach(kOuterListAge), 0.06 * range_));
    const double lifetimeApproach = 1.15 * predictApproach(kMaxListLifetime);
    automatic.outer =
        std::max(1.15 * predictApproach(kOuterListAge),
                 settings_.hostSearch ? lifetimeApproach : std::min(lifetimeApproach, 0.25 * range_));
    if (lifetimeApproach > 0) {
      automatic = {std::max(automatic.inner, 0.9 * buffers_->inner),
                   std::max(automatic.outer, 0.9 * buffers_->outer)};
    }
    automatic = {std::clamp(automatic.inner, 0.01 * range_, 0.26 * range_),
                 std::clamp(automatic.outer, 0.05 * range_, maxOuter)};
  }
  const double inner = settings_.innerBuffer.value_or(automatic.inner);
  return {inner, std::max(automatic.outer, inner)};
}

}  // namespace pairbench
