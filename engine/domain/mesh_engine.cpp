#include "engine/domain/mesh_engine.h"

#include <array>

namespace pairbench::domain {
namespace {

std::unique_ptr<Stream> createMeshStream(Domain& host, StreamMode mode) {
  if (mode == StreamMode::Single) return nullptr;
  auto stream = host.device().createStream(getName(StreamId::Pme), getSecondaryPriority(mode));
  host.engine().timeline().registerStream(*stream, StreamId::Pme);
  return stream;
}

}  // namespace

MeshEngine::MeshEngine(Domain& host, const Interactions& interactions, StreamMode streamMode,
                       const AtomSet& allAtoms)
    : program_(compileKernels(host.device())),
      atomCount_(allAtoms.size()),
      ownStream_(createMeshStream(host, streamMode)),
      stream_(ownStream_ ? *ownStream_ : host.getStream().stream(), host.engine().timeline(),
              Locality::Local),
      exclusionStage_(addForceStages(stages_, host.device(), interactions, host.potential())),
      atomData_(host.device(), host.potential(), {.data = DataMode::Resident}, exclusionStage_ != nullptr) {
  ids_.reserve(host.device(), atomCount_, Placement::Device, 0);
  positions_.reserve(host.device(), atomCount_, Placement::Device, 0);
  forces_.reserve(host.device(), atomCount_, Placement::Device, 0);
  hostFlag_.allocate(host.device(), 1, Placement::Host);
  atomData_.set(allAtoms);
  stream_.upload(Phase::AtomDataH2d, atomData_.takeUploads());
  for (const auto& stage : stages_) {
    if (stage->setAtoms(allAtoms, stream_)) activeStages_.push_back(stage.get());
  }
}

void MeshEngine::enqueuePositions() const {
  stream_.enqueueTimed(Phase::MeshX, [&](Stream& stream) {
    launchItems(stream, program_.getKernel("scatterMeshPositions"), atomCount_, reads(ids()),
                reads(positions()), writes(atomData_.view().positions));
  });
}

bool MeshEngine::findDistantExclusions(const StepPlan& plan, double maxDistanceChange) {
  if (exclusionStage_ != nullptr) {
    exclusionStage_->enqueueSearch(plan, maxDistanceChange, atomData_.view(), stream_);
    stream_.download(Phase::Partition, {Slice{exclusionStage_->flag(), hostFlag_.host()}});
  }
  stream_.stream().synchronize();
  return exclusionStage_ != nullptr && *hostFlag_.host() != 0;
}

void MeshEngine::enqueueForces(const StepPlan& plan) {
  for (ForceStage* stage : activeStages_) stage->prepare(plan);
  if (stream_.isTimingEnabled()) stream_.stream().blockUntilFlush();
  std::array<ForceSource, 3> sources{};
  for (std::size_t index = 0; index < activeStages_.size(); ++index)
    sources.at(index) = activeStages_[index]->enqueue(plan, atomData_.view(), stream_);
  stream_.enqueueTimed(Phase::MeshF, [&](Stream& stream) {
    const auto& [first, second, third] = sources;
    launchItems(stream, program_.getKernel("gatherMeshForces"), atomCount_, reads(ids()), writes(forces()),
                reads(first.forces), reads(first.validFlag), reads(second.forces), reads(second.validFlag),
                reads(third.forces), reads(third.validFlag));
  });
  stream_.stream().flush();
}

Energies MeshEngine::waitForEnergies() const {
  stream_.stream().synchronize();
  Energies total;
  for (const ForceStage* stage : activeStages_) total += stage->getEnergies();
  return total;
}

}  // namespace pairbench::domain
