#include "engine/engine.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "engine/model/errors.h"
#include "engine/model/validate.h"
#include "engine/pme/pme_stage.h"
#include "engine/step_pipeline.h"

namespace pairbench {
namespace {

static_assert(Engine::kReportsKept == kStepRingSize);

void checkPrecondition(bool condition, const char* message) {
  if (!condition) throw std::logic_error(message);
}

}  // namespace

struct Engine::Implementation {
  Implementation(Device& device, const Interactions& interactions, const EngineOptions& options,
                 const DomainRole* role)
      : ring(device), pipeline(device, interactions, options, role), hasAtoms(role != nullptr) {}

  void checkNoOpenStep() const {
    checkPrecondition(!hasOpenStep, "launchNonLocal() must follow launchLocal()");
  }

  [[nodiscard]] StepPlan makePlan(const Step& step) const {
    return {.number = plan.number + 1,
            .box = step.box,
            .hasNewBox = step.search || step.box != plan.box,
            .output = step.output,
            .search = step.search,
            .prune = step.search ? PruneMode::Always : step.prune,
            .confirmsLists = ring.requiresSearch(),
            .listAge = step.search ? 0 : plan.listAge + (step.isRepeat ? 0 : 1)};
  }

  StepRing ring;
  StepPipeline pipeline;
  StepPlan plan;  // of the latest step
  bool hasAtoms;
  bool hasOpenStep = false;
  PerLocality<ListStatistics> statistics{};
};

Engine::Engine(Device& device, const Interactions& interactions, const EngineOptions& options)
    : self_(std::make_unique<Implementation>(device, interactions, options, nullptr)) {}

Engine::Engine(Device& device, const Interactions& interactions, const EngineOptions& options,
               const DomainRole& role)
    : self_(std::make_unique<Implementation>(device, interactions, options, &role)) {}

Engine::~Engine() = default;

std::size_t Engine::estimateDeviceBytes(std::size_t atomCount, double density,
                                        const Interactions& interactions, const EngineOptions& options) {
  constexpr double kBytesPerAtom = 172;  // in the per-atom and per-slot arrays, with a few exclusions
  constexpr double kListGrowthFactor = 1.125;
  double bytes = (kBytesPerAtom + (options.deterministic ? sizeof(kernels::Float4) : 0)) * atomCount;
  if (interactions.terms.shortRange) {
    const double range = interactions.range();
    const ListBuffers buffers = *ListSchedule(range, {}, options.search).nextStep();
    bytes += kListGrowthFactor *
             estimateListSize(atomCount, std::max(density, 1e-9), range, buffers).computeBytes();
  }
  return static_cast<std::size_t>(bytes) + PmeStage::estimateDeviceBytes(interactions, atomCount);
}

void Engine::setAtoms(const AtomSet& atoms) {
  self_->checkNoOpenStep();
  self_->pipeline.validateAtoms(atoms);
  self_->hasAtoms = false;  // stays false if an allocation fails
  self_->ring.invalidateLists();
  self_->pipeline.setAtoms(atoms);
  self_->hasAtoms = true;
}

std::span<Vec3f> Engine::positions() { return self_->pipeline.atoms().positions.hostSpan(); }
std::span<const Vec3f> Engine::forces() { return self_->pipeline.getAllForces().hostSpan(); }
Region Engine::devicePositions() { return self_->pipeline.getPositions(Locality::Local).region; }
Region Engine::deviceForces() { return self_->pipeline.getForces(Locality::Local).region; }
Stream& Engine::stream(Locality locality) { return self_->pipeline.streams()[locality].stream(); }

std::int64_t Engine::launchLocal(const Step& step) {
  Implementation& self = *self_;
  self.checkNoOpenStep();
  checkPrecondition(self.hasAtoms, "setAtoms() must precede the first step");
  checkPrecondition(step.search || !self.ring.requiresSearch(),
                    "Step::search must be set after setAtoms() or an invalid report");
  const StepPlan plan = self.makePlan(step);
  if (plan.hasNewBox) validate(plan.box, range());
  timeline().setStep(plan.number);
  self.ring.waitForRingIndex(plan.number);  // frees that index's staged geometry
  self.ring.invalidateLists();              // until beginStep(), in case preparing throws
  self.pipeline.prepare(plan);
  self.ring.beginStep(plan);
  self.plan = plan;
  self.hasOpenStep = true;
  self.pipeline.enqueueLocal(plan);
  return plan.number;
}

void Engine::launchNonLocal() {
  Implementation& self = *self_;
  checkPrecondition(self.hasOpenStep, "launchLocal() must precede launchNonLocal()");
  self.pipeline.enqueueNonLocal(self.plan);
  self.ring.endStep(self.plan.number, self.pipeline.takeListSnapshot(), stream(Locality::Local));
  stream(Locality::Local).flush();
  self.hasOpenStep = false;
}

bool Engine::poll(Locality locality) {
  self_->checkNoOpenStep();
  if (locality == Locality::Local) return self_->ring.isStepComplete(self_->plan.number);
  return !self_->pipeline.hasHalo() || self_->pipeline.haloForcesDownloaded().isComplete();
}

void Engine::wait(Locality locality) {
  self_->checkNoOpenStep();
  if (locality == Locality::Local) {
    self_->ring.waitForStep(self_->plan.number);
  } else if (self_->pipeline.hasHalo()) {
    self_->pipeline.haloForcesDownloaded().wait();
  }
}

StepReport Engine::report(std::int64_t step) {
  const ListSnapshot& lists = self_->ring.getLists(step);
  if (self_->pipeline.reportsEarly() && step == self_->plan.number) {
    self_->pipeline.reportWritten().wait();
  } else {
    self_->ring.waitForStep(step);
  }
  const kernels::Report& deviceReport = self_->pipeline.readReport(step, lists);
  const StepReport result = self_->ring.evaluateReport(step, deviceReport);
  for (const Locality locality : kLocalities) {
    if (const std::uint32_t invalidAtom = deviceReport.localities[toIndex(locality)].invalidAtom;
        invalidAtom != 0) {
      throw InputError(fmt::format("the position of atom {} is not finite, or not within {} nm",
                                   invalidAtom - 1, kMaxCoordinate));
    }
    const kernels::ListState& list = deviceReport.lists[toIndex(locality)];
    self_->statistics[locality] = {
        list.clusterPairs, std::int64_t{list.latestPairBatches} * kernels::BatchSize * kernels::ClusterSize};
  }
  return result;
}

std::span<const Vec3f> Engine::sharedPositions() {
  return self_->pipeline.haloStage().getPositions(self_->pipeline.getPositions(Locality::Local));
}

void Engine::addSharedForces(std::span<const Vec3f> forces) {
  StepPipeline& pipeline = self_->pipeline;
  checkPrecondition(forces.size() == pipeline.haloStage().sharedCount(),
                    "addSharedForces() needs one force for each atom of AtomSet::shared");
  wait(Locality::Local);
  pipeline.haloStage().addForces(forces, pipeline.getForces(Locality::Local),
                                 pipeline.streams()[Locality::Local]);
}

void Engine::fetchForces() {
  const Slice<Vec3f> home = self_->pipeline.getForces(Locality::Local);
  if (self_->pipeline.isResident() && home.size() > 0)
    stream(Locality::Local).download(home.host, home.region);
  self_->pipeline.streams().synchronize();
}

Energies Engine::energies() {
  checkPrecondition(self_->plan.computesEnergies(),
                    "the latest step's output was not Output::ForcesAndEnergies");
  wait(Locality::Local);
  return self_->pipeline.getEnergies();
}

ListStatistics Engine::getListStatistics(Locality locality) const { return self_->statistics[locality]; }
std::string Engine::getKernelName(Output output) const {
  return self_->pipeline.nonbondedStage().getKernelName(output);
}
const EngineOptions& Engine::options() const { return self_->pipeline.options(); }
double Engine::range() const { return self_->pipeline.range(); }
StepPipeline& Engine::pipeline() { return self_->pipeline; }
void Engine::invalidateLists() { self_->ring.invalidateLists(); }
void Engine::launchHalo() {
  if (self_->pipeline.hasHalo()) self_->pipeline.enqueueHalo(self_->plan);
}
Timeline& Engine::timeline() { return self_->pipeline.streams().timeline(); }

}  // namespace pairbench
