//   pme:                        +- spread, FFT, gather, listed pairs ----------------+
//   local:      uploads, x H2D -+- search, convert -+- prune, forces ----------------+- reduce, F D2H
//   non-local:  halo x H2D -------------------------+- search, convert, prune, forces +- reduce, halo F D2H
#include "engine/step_pipeline.h"

#include <fmt/format.h>

#include "engine/listed/one_four_stage.h"
#include "engine/model/errors.h"
#include "engine/pme/pme_stage.h"

namespace pairbench {
namespace {

Device& requireDoublePrecision(Device& device) {
  if (!device.info().capabilities.doublePrecision) {
    throw DeviceError(fmt::format("{} ({}) has no double precision, which the engine needs", device.info().id,
                                  device.info().name));
  }
  return device;
}

Region selectDelegationFlag(const DomainRole* role, const ExclusionStage* stage) {
  if (role != nullptr) return role->delegationFlag;
  return stage != nullptr ? stage->flag() : Region{};
}

}  // namespace

ExclusionStage* addForceStages(std::vector<std::unique_ptr<ForceStage>>& stages, Device& device,
                               const Interactions& interactions, const PairPotential& potential) {
  if (interactions.terms.oneFour)
    stages.push_back(std::make_unique<OneFourStage>(device, potential.chargeScale, potential.lengthScale));
  if (!interactions.hasMesh()) return nullptr;
  stages.push_back(std::make_unique<PmeStage>(device, interactions));
  auto exclusionStage = std::make_unique<ExclusionStage>(device, interactions, potential.lj.typeOfSpecies);
  ExclusionStage* result = exclusionStage.get();
  stages.push_back(std::move(exclusionStage));
  return result;
}

StepPipeline::StepPipeline(Device& device, const Interactions& interactions, const EngineOptions& options,
                           const DomainRole* role)
    : options_(options),
      isDomain_(role != nullptr),
      defersLocalForces_(isDomain_ && role->defersLocalForces),
      potential_(makePairPotential(interactions)),
      streams_(requireDoublePrecision(device), options.streams, !isDomain_ && interactions.hasMesh(),
               isDomain_ ? role->sharedStream : nullptr),
      exclusionStage_(isDomain_ ? nullptr : addForceStages(forceStages_, device, interactions, potential_)),
      atomData_(device, potential_, options, exclusionStage_ != nullptr),
      search_(device,
              {potential_.range, potential_.closeRange, potential_.lj.overriddenTypeCount,
               potential_.lj.ljTypeCount, interactions.terms.shortRange},
              options),
      listUpdate_(device, search_, chooseWarpSetup(device.info(), options)),
      nonbonded_(device, potential_, search_, listUpdate_, options,
                 selectDelegationFlag(role, exclusionStage_)),
      halo_(device, options.data),
      reduction_(device),
      homeConverted_(device, streams_[StreamId::Local], streams_[StreamId::NonLocal]),
      nonLocalForcesComputed_(device, streams_[StreamId::NonLocal], streams_[StreamId::Local]),
      positionsUploaded_(device, streams_[StreamId::Local], streams_[StreamId::Pme]),
      forceStagesComputed_(device, streams_[StreamId::Pme], streams_[StreamId::Local]),
      haloForcesDownloaded_(device.createEvent()),
      reportWritten_(device.createEvent()) {
  if (role != nullptr) nonbonded_.setAtoms(role->systemCharges);
}

StepPipeline::~StepPipeline() {
  try {
    streams_.synchronize();
  } catch (...) {  // NOLINT(bugprone-empty-catch): a lost device has no work left
  }
}

void StepPipeline::validateAtoms(const AtomSet& atoms) const {
  validate(atoms, static_cast<int>(potential_.lj.typeOfSpecies.size()));
  const bool isOneOfSeveral = atoms.homeCount < atoms.size() || !atoms.shared.empty();
  if (isOneOfSeveral && (exclusionStage_ || !atoms.oneFourPairs.empty())) {
    throw InputError(
        "the AtomSet has a halo or shared atoms: with several domains, PME and 1-4 pairs need a DomainSet");
  }
}

void StepPipeline::setAtoms(const AtomSet& atoms) {
  streams_.synchronize();
  activeStages_.clear();
  atomData_.set(atoms);
  nonbonded_.setAtoms(atoms.charges);
  halo_.setAtoms(atoms.shared);
  reduction_.resize(atoms.size());
  for (const auto& stage : forceStages_) {
    if (stage->setAtoms(atoms, streams_[StreamId::Local])) activeStages_.push_back(stage.get());
  }
}

void StepPipeline::setDeviceAtoms(const AtomDataView& atoms) {
  atomData_.borrow(atoms);
  reduction_.resize(atoms.totalCount());
}

void StepPipeline::prepare(const StepPlan& plan) {
  const bool hostNeedsPositions = plan.confirmsLists || (plan.search && options_.search == SearchMode::Host);
  if (hostNeedsPositions) {
    if (isResident()) {
      streams_[StreamId::Local].download(Phase::XD2h,
                                         {isDomain_ ? atoms().positions : getPositions(Locality::Local)});
    }
    streams_.synchronize();
  }
  search_.prepare(plan, atoms());
  listUpdate_.prepare(plan);
  nonbonded_.prepare(plan);
  for (ForceStage* stage : activeStages_) stage->prepare(plan);
}

/// Timed work is blocked until all of it is enqueued, so that no timer includes the host's launch gaps.
/// Untimed work is sent as a graph where launching it would take longer than running it.
void StepPipeline::beginSubmission(const StepPlan& plan, const TimedStream& stream) const {
  constexpr int kMaxGraphAtoms = 200'000;
  if (stream.isTimingEnabled()) {
    stream.stream().blockUntilFlush();
  } else if (atoms().totalCount() < kMaxGraphAtoms && !plan.search && !hasHalo()) {
    stream.stream().beginBatch();
  }
}

void StepPipeline::uploadInputs(const StepPlan& plan) {
  const TimedStream local = streams_[StreamId::Local];
  if (plan.hasNewBox) search_.uploadGeometry(plan, local);
  if (plan.search) {
    std::vector<Transfer> transfers = nonbonded_.takeUploads();
    for (const auto& more : {atomData_.takeUploads(), halo_.takeUploads()})
      transfers.insert(transfers.end(), more.begin(), more.end());
    local.upload(Phase::AtomDataH2d, transfers);
  }
  if (!isResident()) local.upload(Phase::XH2d, {getPositions(Locality::Local)});
}

void StepPipeline::enqueueForceStages(const StepPlan& plan) {
  const TimedStream local = streams_[StreamId::Local];
  const TimedStream pme = streams_[StreamId::Pme];
  if (plan.search && exclusionStage_) {
    const ListGeometry& geometry = search_.geometry();
    exclusionStage_->enqueueSearch(plan, geometry.getMaxApproach() + geometry.roundingMargin(), atoms(),
                                   local);
  }
  forceSources_.clear();
  if (activeStages_.empty() || plan.output == Output::PairCounts) return;

  // While timing, the wait on the blocked local stream also blocks the PME stream.
  const bool startsBatches = positionsUploaded_.crossesStreams() && !local.isTimingEnabled();
  positionsUploaded_.record();
  positionsUploaded_.enqueueWait();
  if (startsBatches) beginSubmission(plan, pme);
  for (ForceStage* stage : activeStages_) forceSources_.push_back(stage->enqueue(plan, atoms(), pme));
  forceStagesComputed_.record();
  if (startsBatches) {
    pme.stream().flush();
    beginSubmission(plan, local);
  }
}

void StepPipeline::updateLists(const StepPlan& plan, const TimedStream& stream) {
  do {
    if (plan.search) search_.enqueue(atoms(), stream);
    listUpdate_.enqueueConversion(plan, atoms(), stream);
    if (stream.locality() == Locality::Local && hasHalo()) homeConverted_.record();
    listUpdate_.enqueuePrune(plan, stream);
  } while (plan.confirmsLists && !search_.confirmList(stream));
}

void StepPipeline::enqueueEarlyReport(const StepPlan& plan) {
  const TimedStream local = streams_[StreamId::Local];
  reduction_.enqueueReport(listUpdate_.getReportArguments(plan), local.stream());
  listUpdate_.downloadReport(plan, local);
  local.stream().record(*reportWritten_);
}

void StepPipeline::enqueueLocal(const StepPlan& plan) {
  const TimedStream local = streams_[StreamId::Local];
  beginSubmission(plan, local);
  uploadInputs(plan);
  halo_.enqueuePositions(getPositions(Locality::Local), local);
  enqueueForceStages(plan);
  nonbonded_.sums().enqueueClear(local);
  updateLists(plan, local);
  if (reportsEarly()) enqueueEarlyReport(plan);
  // Without priority, a long pair kernel starves the mesh's large work-groups, and both end later.
  constexpr int kMinSerialAtoms = 200'000;
  if (!forceSources_.empty() && options_.streams == StreamMode::Dual &&
      atoms().totalCount() >= kMinSerialAtoms)
    forceStagesComputed_.enqueueWait();
  if (!defersLocalForces_) nonbonded_.enqueue(plan, local);
  if (hasHalo() || halo_.sharedCount() > 0) local.stream().flush();
}

void StepPipeline::enqueueHalo(const StepPlan& plan) {
  const TimedStream nonLocal = streams_[StreamId::NonLocal];
  beginSubmission(plan, nonLocal);
  if (!isDomain_) nonLocal.upload(Phase::XH2d, {getPositions(Locality::NonLocal)});
  homeConverted_.enqueueWait();
  updateLists(plan, nonLocal);
  nonbonded_.enqueue(plan, nonLocal);
  nonLocalForcesComputed_.record();
  {
    const auto scope = nonLocal.timeKernels(Phase::FReduce);
    reduction_.enqueue(Locality::NonLocal, atoms(), search_.grid(), nonbonded_.sums(), {}, {},
                       nonLocal.stream());
  }
  if (!isDomain_) {
    nonLocal.download(Phase::FD2h, {getForces(Locality::NonLocal)});
    nonLocal.stream().record(*haloForcesDownloaded_);
  }
  nonLocal.stream().flush();
}

void StepPipeline::enqueueHomeResults(const StepPlan& plan) {
  const TimedStream local = streams_[StreamId::Local];
  if (!forceSources_.empty()) forceStagesComputed_.enqueueWait();
  ReportArguments report = listUpdate_.getReportArguments(plan);
  if (reportsEarly()) report.reports = {};
  {
    const auto scope = local.timeKernels(Phase::FReduce);
    reduction_.enqueue(Locality::Local, atoms(), search_.grid(), nonbonded_.sums(), forceSources_, report,
                       local.stream());
    nonbonded_.enqueueEnergySum(plan, local.stream());
  }
  if (!isResident()) local.download(Phase::FD2h, {getForces(Locality::Local)});
  nonbonded_.downloadEnergies(plan, local);
  if (!reportsEarly()) listUpdate_.downloadReport(plan, local);
}

void StepPipeline::enqueueNonLocal(const StepPlan& plan) {
  if (hasHalo()) {
    if (!isDomain_) enqueueHalo(plan);
    beginSubmission(plan, streams_[StreamId::Local]);
  }
  if (defersLocalForces_) nonbonded_.enqueue(plan, streams_[StreamId::Local]);
  if (hasHalo()) nonLocalForcesComputed_.enqueueWait();
  enqueueHomeResults(plan);
}

ListSnapshot StepPipeline::takeListSnapshot() const {
  ListSnapshot snapshot{search_.geometry().getBoxShiftChange(), search_.geometry().getMaxApproach(),
                        search_.geometry().getMaxInnerApproach()};
  for (const Locality locality : kLocalities) {
    snapshot.shapes[locality] = search_.list(locality).shape();
    snapshot.estimates[locality] = search_.list(locality).estimate();
  }
  return snapshot;
}

const kernels::Report& StepPipeline::readReport(std::int64_t stepNumber, const ListSnapshot& lists) {
  const kernels::Report& report = listUpdate_.getReport(stepNumber);
  for (const Locality locality : kLocalities) {
    const kernels::ListState& state = report.lists[toIndex(locality)];
    if (state.firstTasks > 0) search_.observeListSize(locality, lists.estimates[locality], state);
  }
  return report;
}

Energies StepPipeline::getEnergies() const {
  Energies total = nonbonded_.getEnergies();
  for (const ForceStage* stage : activeStages_) total += stage->getEnergies();
  return total;
}

}  // namespace pairbench
