#include "engine/domain/decomposed_step.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ranges>
#include <stdexcept>

#include "engine/device/discovery.h"
#include "engine/model/errors.h"
#include "engine/model/validate.h"

namespace pairbench::domain {
namespace {

/// An engine reports its own index of the atom, which a later search may have changed.
std::string describeInvalidPosition(Domain& domain) {
  const std::optional<std::int32_t> atom = domain.atoms().findInvalidAtom();
  return fmt::format(
      "the position of {} is not finite, or not within {} nm",
      atom ? fmt::format("atom {}", *atom) : fmt::format("an atom of domain {}", domain.index()),
      kMaxCoordinate);
}

}  // namespace

DecomposedStep::DecomposedStep(const System& system, std::span<Device* const> devices,
                               const EngineOptions& options, const Communicator* communicator)
    : range_(system.interactions.range()),
      hasPairLists_(system.interactions.terms.shortRange),
      isResident_(options.data == DataMode::Resident),
      interconnect_(devices, options.getHaloMode(), communicator),
      domains_(devices.size()),
      repartitioner_(domains_, localDomains_, interconnect_),
      halo_(domains_, interconnect_) {
  const AtomSet atoms = allAtoms(system);
  const ExclusionPatterns patterns(atoms);
  for (int index = 0; index < interconnect_.domainCount(); ++index) {
    if (devices[index] == nullptr) continue;
    domains_[index] = std::make_unique<Domain>(choosePlacement(index, devices, options), system.interactions,
                                               options, atoms, patterns);
    localDomains_.push_back(domains_[index].get());
  }
  if (MeshExchange::isNeeded(system.interactions, atoms))
    mesh_.emplace(domains_, interconnect_, system.interactions, options.streams, atoms);
}

/// With offloaded data, the first half of a device's domains compute while the others' positions are
/// uploaded, and the second half while the earlier forces are downloaded.
DomainPlacement DecomposedStep::choosePlacement(int index, std::span<Device* const> devices,
                                                const EngineOptions& options) {
  DomainPlacement placement{index, interconnect_.domainCount(), devices[index]};
  if (options.streams == StreamMode::Single) {
    std::unique_ptr<Stream>& stream = sharedStreams_[placement.device];
    if (!stream) stream = placement.device->createStream(getName(StreamId::Local), StreamPriority::Normal);
    placement.sharedStream = stream.get();
  } else if (!isResident_ && 2 * std::ranges::count(devices.first(index), placement.device) >=
                                 std::ranges::count(devices, placement.device)) {
    for (Domain* earlier : localDomains_) {
      if (&earlier->device() == placement.device) placement.predecessor = earlier;
    }
  }
  return placement;
}

DecomposedStep::~DecomposedStep() {
  // Freeing a buffer waits only for its own device, but a peer may still be copying from it.
  try {
    if (mesh_) mesh_->synchronize();
    for (Domain* domain : localDomains_) {
      for (const Locality locality : kLocalities) domain->engine().stream(locality).synchronize();
    }
  } catch (...) {  // NOLINT(bugprone-empty-catch): a lost device has no work left
  }
}

std::int64_t DecomposedStep::launch(const Step& step) {
  if (requiresSearch_ && !step.search)
    throw std::logic_error("Step::search must be set on the first step, and after an invalid report");
  if (step.box != validBox_) validate(step.box, range_);
  validBox_ = step.box;
  // Otherwise each of the step's driver calls would set and restore the context.
  const auto contextScope = makeContextCurrent(localDomains_.front()->device().getNativeContext());
  const StepPlan plan{.box = step.box, .output = step.output, .search = step.search};
  const bool usesMesh = mesh_ && step.output != Output::PairCounts;

  requiresSearch_ = true;  // stays set if the launch throws
  if (step.search) repartition(plan);
  const std::int64_t stepNumber = enqueueLocalWork(step, usesMesh);
  if (usesMesh) mesh_->computeForces(plan);
  enqueueNonLocalWork(!step.search);
  enqueueHomeForces(usesMesh);
  requiresSearch_ = false;
  return stepNumber;
}

void DecomposedStep::repartition(const StepPlan& plan) {
  constexpr double kRoundingMargin = 0.005;  // nm; covers the rounding of a distance in the largest box
  const double maxApproach = plan.search.value().outer + kRoundingMargin;
  if (!isResident_) {
    for (Domain* domain : localDomains_)
      domain->getStream().upload(Phase::XH2d, {domain->atoms().homePositions()});
  }
  const Decomposition decomposition = repartitioner_.run(plan.box, range_ + maxApproach, hasPairLists_);
  for (Domain* domain : localDomains_) domain->commitAtoms();
  halo_.connect(decomposition.links);
  if (mesh_) mesh_->connect(plan, decomposition.homeCounts, maxApproach);
}

std::int64_t DecomposedStep::enqueueLocalWork(const Step& step, bool usesMesh) {
  std::int64_t stepNumber = 0;
  for (Domain* domain : localDomains_) {
    if (!step.search) {
      if (!isResident_) domain->getStream().upload(Phase::XH2d, {domain->atoms().homePositions()});
      halo_.sendPositions(*domain);
      if (usesMesh) mesh_->sendPositions(*domain);
    }
    stepNumber = domain->engine().launchLocal(step);
  }
  return stepNumber;
}

void DecomposedStep::enqueueNonLocalWork(bool exchangesPositions) {
  if (exchangesPositions) halo_.transferPositions();
  // The first domains download their forces first, and need the later domains' halo forces for that.
  for (Domain* domain : localDomains_ | std::views::reverse) {
    if (exchangesPositions) halo_.receivePositions(*domain);
    domain->launchNonLocalWork();
    halo_.sendForces(*domain);
  }
}

void DecomposedStep::enqueueHomeForces(bool usesMesh) {
  halo_.transferForces();
  if (usesMesh) mesh_->transferForces();
  for (Domain* domain : localDomains_) {
    halo_.receiveForces(*domain);  // a deferred force kernel must wait at least as long
    domain->launchDeferredWork();
    halo_.addForces(*domain);
    if (usesMesh) mesh_->addForces(*domain);
    domain->markForcesComplete();
    const TimedStream stream = domain->getStream();
    if (!isResident_) stream.download(Phase::FD2h, {domain->getHomeForces()});
    stream.stream().flush();
  }
}

StepReport DecomposedStep::waitForReport(std::int64_t stepNumber) {
  std::vector<StepReport> reports;
  for (Domain* domain : localDomains_) {
    if (!isResident_) domain->getStream().stream().synchronize();
    try {
      reports.push_back(domain->engine().report(stepNumber));
    } catch (const InputError&) {
      invalidateLists();
      throw InputError(describeInvalidPosition(*domain));
    }
  }
  if (const Communicator* communicator = interconnect_.communicator()) {
    const StepReport local = reports.front();
    reports.resize(domains_.size());
    communicator->allGather(std::as_bytes(std::span(&local, 1)), std::as_writable_bytes(std::span(reports)));
  }
  const StepReport total = std::accumulate(reports.begin() + 1, reports.end(), reports.front(), combine);
  if (!total.valid) invalidateLists();
  return total;
}

/// The replay changes every domain's atoms, and must be valid in all of them.
void DecomposedStep::invalidateLists() {
  requiresSearch_ = true;
  for (Domain* domain : localDomains_) domain->invalidateLists();
}

}  // namespace pairbench::domain
