#include "harness/run/breakdown.h"

#include <algorithm>
#include <limits>
#include <numeric>

namespace pairbench {
namespace {

constexpr std::int64_t kTimelineSteps = 12;  // covers a search and one or two prunes
constexpr std::size_t kMaxTimelineSpans = 4000;

double getEndUs(const Interval& interval) { return interval.startUs + interval.durationUs; }

reports::Activity toActivity(WorkKind kind) {
  if (kind == WorkKind::Host) return reports::Activity::Host;
  return kind == WorkKind::Copy ? reports::Activity::Copy : reports::Activity::Kernel;
}

/// The work kind of the zero-count row of a phase that did not occur.
WorkKind getDefaultWorkKind(Phase phase) {
  if (phase == Phase::Halo || phase == Phase::Partition) return WorkKind::Host;
  const std::string_view name = getName(phase);
  const bool isCopy = name.ends_with("_h2d") || name.ends_with("_d2h") || name.ends_with("_d2d");
  return isCopy ? WorkKind::Copy : WorkKind::Kernel;
}

double interpolateQuantile(const std::vector<double>& sorted, double fraction) {
  const double position = fraction * static_cast<double>(sorted.size() - 1);
  const auto lowerIndex = static_cast<std::size_t>(position);
  const double upper = sorted[std::min(lowerIndex + 1, sorted.size() - 1)];
  return sorted[lowerIndex] + (position - static_cast<double>(lowerIndex)) * (upper - sorted[lowerIndex]);
}

double computeUnionLengthUs(std::vector<Interval> intervals) {
  std::ranges::sort(intervals, {}, &Interval::startUs);
  double lengthUs = 0;
  double endUs = std::numeric_limits<double>::lowest();
  for (const Interval& interval : intervals) {
    lengthUs += interval.startUs >= endUs ? interval.durationUs : std::max(0.0, getEndUs(interval) - endUs);
    endUs = std::max(endUs, getEndUs(interval));
  }
  return lengthUs;
}

/// Device timers measure durations more accurately than start times. This delays each record until its
/// predecessor on the same stream has ended.
void removeOverlapWithinStreams(std::vector<PhaseRecord>& records) {
  std::map<StreamId, double> streamEndUs;
  for (PhaseRecord& record : records) {
    if (record.kind == WorkKind::Host) continue;
    record.interval.startUs = std::max(record.interval.startUs, streamEndUs[record.stream]);
    streamEndUs[record.stream] = getEndUs(record.interval);
  }
}

std::string getStreamLabel(const PhaseRecord& record) {
  return std::string(record.kind == WorkKind::Host ? "host" : getName(record.stream));
}

}  // namespace

void Breakdown::addStep(ProfiledStep step) { kernelTime_.addStep(accumulateStep(step), step.isSearchStep); }

void Breakdown::extendLastStep(ProfiledStep step) { kernelTime_.extendLastStep(accumulateStep(step)); }

void Breakdown::addRecord(int domain, const PhaseRecord& record) {
  PhaseSamples& samples =
      samples_[{domain, record.locality, record.phase}][{record.kind, getStreamLabel(record)}];
  samples.durationsUs.push_back(record.interval.durationUs);
  samples.bytes += record.bytes;
  if (!record.kernel.empty()) kernelNames_[record.phase] = record.kernel;
  if (kernelTime_.stepCount() >= kTimelineSteps || timeline_.size() >= kMaxTimelineSpans) return;
  timeline_.push_back({std::string(getName(record.phase)), domain, getStreamLabel(record),
                       toActivity(record.kind), kernelTime_.stepCount(), record.interval.startUs,
                       record.interval.durationUs, static_cast<std::int64_t>(record.bytes)});
}

double Breakdown::accumulateStep(ProfiledStep& step) {
  if (domains_.empty()) {
    for (const DomainRecords& domain : step.domains) domains_.push_back(domain.domain);
  }
  std::vector<Interval> intervals;
  std::map<int, std::vector<Interval>> kernelsByDevice;
  double endUs = getEndUs(step.launchCall);
  double durationSumUs = 0;
  for (auto& [domain, deviceIndex, records] : step.domains) {
    removeOverlapWithinStreams(records);
    for (const PhaseRecord& record : records) {
      addRecord(domain, record);
      intervals.push_back(record.interval);
      endUs = std::max(endUs, getEndUs(record.interval));
      durationSumUs += record.interval.durationUs;
      if (record.kind == WorkKind::Kernel) budgetSum_.kernelUs += record.interval.durationUs;
      if (record.kind == WorkKind::Copy) budgetSum_.copyUs += record.interval.durationUs;
      if (record.kind == WorkKind::Host) budgetSum_.hostUs += record.interval.durationUs;
      if (record.kind == WorkKind::Kernel && record.phase != Phase::Motion) {
        kernelsByDevice[deviceIndex].push_back(record.interval);
      }
    }
  }
  if (step.hostMotionUs > 0) {
    addRecord(domains_.front(), {.phase = Phase::Motion,
                                 .kind = WorkKind::Host,
                                 .interval = {step.launchCall.startUs, step.hostMotionUs}});
  }

  const double busyUs = computeUnionLengthUs(std::move(intervals));
  const double stepUs = std::max(busyUs, endUs - step.launchCall.startUs - step.hostMotionUs);
  budgetSum_.overlapUs += std::max(0.0, durationSumUs - busyUs);
  budgetSum_.idleUs += stepUs - busyUs;
  budgetSum_.stepUs += stepUs;

  // Concurrent kernels on one device lengthen each other's timers, so overlapping time counts once.
  double kernelUs = 0;
  for (auto& [deviceIndex, kernels] : kernelsByDevice) kernelUs += computeUnionLengthUs(std::move(kernels));
  return kernelUs;
}

void Breakdown::writeTo(reports::Run& run) const {
  const auto steps = static_cast<double>(kernelTime_.stepCount());
  run.profiledSteps = kernelTime_.stepCount();
  run.deviceUs = kernelTime_.computeMeanUs();
  run.deviceNoise = kernelTime_.computeNoise();
  run.budget = {budgetSum_.kernelUs / steps,  budgetSum_.copyUs / steps, budgetSum_.hostUs / steps,
                budgetSum_.overlapUs / steps, budgetSum_.idleUs / steps, budgetSum_.stepUs / steps};
  run.timeline = timeline_;
  if (!timeline_.empty()) {
    const double originUs = std::ranges::min(timeline_, {}, &reports::Span::startUs).startUs;
    for (reports::Span& span : run.timeline) span.startUs -= originUs;
  }
  for (const Phase phase : {Phase::ForceEnergy, Phase::Force}) {
    if (kernelNames_.contains(phase)) run.configuration.kernel = kernelNames_.at(phase);
  }
  for (const int domain : domains_) appendPhaseRows(domain, run.phases);
}

void Breakdown::appendPhaseRows(int domain, std::vector<reports::PhaseTiming>& phases) const {
  for (const Locality locality : {Locality::Local, Locality::NonLocal}) {
    for (std::size_t index = 0; index < kPhaseNames.size(); ++index) {
      const auto phase = static_cast<Phase>(index);
      const reports::PhaseTiming emptyRow{.name = std::string(getName(phase)),
                                          .domain = domain,
                                          .locality = locality == Locality::Local ? "local" : "nonlocal",
                                          .activity = toActivity(getDefaultWorkKind(phase))};
      const auto found = samples_.find({domain, locality, phase});
      if (found == samples_.end()) {
        phases.push_back(emptyRow);
        continue;
      }
      for (const auto& [kindAndStream, samples] : found->second) {
        std::vector<double> sorted = samples.durationsUs;
        std::ranges::sort(sorted);
        reports::PhaseTiming& row = phases.emplace_back(emptyRow);
        row.activity = toActivity(kindAndStream.first);
        row.stream = kindAndStream.second;
        row.count = std::ssize(sorted);
        row.totalUs = std::accumulate(sorted.begin(), sorted.end(), 0.0);
        row.medianUs = interpolateQuantile(sorted, 0.5);
        row.spreadUs = interpolateQuantile(sorted, 0.75) - interpolateQuantile(sorted, 0.25);
        row.bytes = static_cast<std::int64_t>(samples.bytes);
      }
    }
  }
}

}  // namespace pairbench
