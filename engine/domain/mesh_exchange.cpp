#include "engine/domain/mesh_exchange.h"

namespace pairbench::domain {
namespace {

Channel makeMeshChannel(Interconnect& interconnect, const Channel::StreamSelector& sendStream,
                        const Channel::StreamSelector& receiveStream, Phase phase) {
  return {interconnect, sendStream, receiveStream, {phase, phase, phase, phase}};
}

Channel::StreamSelector selectMeshStream(const std::optional<MeshEngine>& engine) {
  return [&engine](int /*domain*/) { return engine.value().stream(); };
}

}  // namespace

MeshExchange::MeshExchange(const DomainTable& domains, Interconnect& interconnect,
                           const Interactions& interactions, StreamMode streamMode, const AtomSet& allAtoms)
    : domains_(domains),
      interconnect_(interconnect),
      clients_(domains.size()),
      ids_(
          makeMeshChannel(interconnect, selectStreams(domains), selectMeshStream(engine_), Phase::Partition)),
      positions_(
          makeMeshChannel(interconnect, selectStreams(domains), selectMeshStream(engine_), Phase::MeshX)),
      forces_(
          makeMeshChannel(interconnect, selectMeshStream(engine_), selectStreams(domains), Phase::MeshF)) {
  if (domains[kMeshDomain]) engine_.emplace(*domains[kMeshDomain], interactions, streamMode, allAtoms);
  for (const auto& domain : domains) {
    if (domain)
      clients_[domain->index()].addKernel = &compileKernels(domain->device()).getKernel("addMeshForces");
  }
}

void MeshExchange::connectChannels(std::span<const std::size_t> homeCounts) {
  constexpr double kGrowthMargin = 0.1;
  std::vector<Message> ids;
  std::vector<Message> positions;
  std::vector<Message> forces;
  std::size_t first = 0;
  for (int index = 0; index < std::ssize(domains_); first += homeCounts[index++]) {
    const std::size_t count = homeCounts[index];
    ids.push_back({index, kMeshDomain});
    positions.push_back({index, kMeshDomain});
    forces.push_back({kMeshDomain, index});
    if (engine_) {
      ids.back().destination = engine_->ids().slice(first, count).region;
      positions.back().destination = engine_->positions().slice(first, count).region;
      forces.back().source = engine_->forces().slice(first, count).region;
    }
    Domain* domain = domains_[index].get();
    if (domain == nullptr) continue;
    Client& client = clients_[index];
    client.forces = forces.back().source;
    if (interconnect_.getTransport(kMeshDomain, index) != Transport::DeviceCopy) {
      client.forceBuffer.reserve(domain->device(), count, Placement::Device, kGrowthMargin);
      client.forces = client.forceBuffer.slice(0, count).region;
    }
    ids.back().source = domain->atoms().homeIds().region;
    positions.back().source = domain->atoms().homePositions().region;
    forces.back().destination = client.forces;
  }
  ids_.connect(ids);
  positions_.connect(positions);
  forces_.connect(forces);
}

void MeshExchange::connect(const StepPlan& plan, std::span<const std::size_t> homeCounts,
                           double maxDistanceChange) {
  connectChannels(homeCounts);
  ids_.runRound();
  positions_.runRound();
  std::uint32_t delegates = 0;
  if (engine_) {
    engine_->enqueuePositions();
    delegates = engine_->findDistantExclusions(plan, maxDistanceChange) ? 1 : 0;
  }
  interconnect_.sumOverRanks({&delegates, 1});
  for (const auto& domain : domains_) {
    if (domain) domain->setExclusionDelegation(delegates != 0);
  }
}

void MeshExchange::computeForces(const StepPlan& plan) {
  if (!plan.search) positions_.transfer();
  if (!engine_) return;
  if (!plan.search) {
    positions_.receive(kMeshDomain);
    engine_->enqueuePositions();
  }
  engine_->enqueueForces(plan);
  forces_.send(kMeshDomain);
}

void MeshExchange::addForces(Domain& domain) {
  const Client& client = clients_[domain.index()];
  if (client.forces.bytes == 0) return;
  forces_.receive(domain.index());
  domain.getStream().enqueueTimed(Phase::MeshF, [&](Stream& stream) {
    launchItems(stream, *client.addKernel, domain.atoms().homeCount(),
                static_cast<int>(client.forces.offset / sizeof(float)), reads(client.forces),
                writes(domain.getHomeForces()));
  });
}

}  // namespace pairbench::domain
