#include "engine/domain/halo_exchange.h"

#include <algorithm>

namespace pairbench::domain {
namespace {

/// All halo work is recorded as non-local, whichever stream runs it.
Channel::StreamSelector selectHaloStreams(const DomainTable& domains, Locality streamLocality) {
  return selectStreams(domains, streamLocality, Locality::NonLocal);
}

}  // namespace

HaloExchange::HaloExchange(const DomainTable& domains, Interconnect& interconnect)
    : domains_(domains),
      interconnect_(interconnect),
      sendLocality_(interconnect.mode() == HaloMode::Host ? Locality::NonLocal : Locality::Local),
      owners_(interconnect.domainCount()),
      positions_(interconnect, selectHaloStreams(domains, sendLocality_),
                 selectHaloStreams(domains, Locality::NonLocal),
                 {Phase::HaloXD2d, Phase::XD2h, Phase::XH2d, Phase::Halo}),
      forces_(interconnect, selectHaloStreams(domains, Locality::NonLocal),
              selectHaloStreams(domains, Locality::Local),
              {Phase::HaloFD2d, Phase::FD2h, Phase::Halo, Phase::Halo}) {}

bool HaloExchange::isDirect(const ActiveLink& link) const {
  return interconnect_.getTransport(link.owner, link.importer) == Transport::DeviceCopy;
}

void HaloExchange::allocateBuffers(std::span<const ActiveLink> links) {
  constexpr double kGrowthMargin = 0.25;
  std::vector<std::size_t> bufferedCounts(owners_.size());
  for (const ActiveLink& link : links) {
    if (domains_[link.owner] && !isDirect(link)) bufferedCounts[link.owner] += link.atomCount;
  }
  for (std::size_t index = 0; index < owners_.size(); ++index) {
    if (!domains_[index]) continue;
    Owner& owner = owners_[index];
    Device& device = domains_[index]->device();
    owner.exports.clear();
    owner.bytes = owner.bufferedCount = 0;
    if (owner.sendKernel == nullptr) {
      Program& program = compileKernels(device);
      owner.sendKernel = &program.getKernel("sendHaloPositions");
      owner.addKernel = &program.getKernel("addHaloForces");
    }
    if (bufferedCounts[index] == 0) continue;
    owner.positionBuffer.reserve(device, bufferedCounts[index], Placement::Device, kGrowthMargin);
    owner.forceBuffer.reserve(device, bufferedCounts[index], Placement::Device, kGrowthMargin);
  }
}

void HaloExchange::connect(std::span<const ActiveLink> links) {
  allocateBuffers(links);
  std::vector<Message> positionMessages;
  std::vector<Message> forceMessages;
  for (const ActiveLink& link : links) {
    Export imported{link.region};
    if (Domain* importer = domains_[link.importer].get()) {
      imported.positions = importer->atoms().view().positions.slice(link.firstAtom, link.atomCount).region;
      imported.forces = importer->getForces().slice(link.firstAtom, link.atomCount).region;
    }
    Export exported;
    if (domains_[link.owner]) {
      Owner& owner = owners_[link.owner];
      exported = imported;
      if (!isDirect(link)) {
        exported.positions = owner.positionBuffer.slice(owner.bufferedCount, link.atomCount).region;
        exported.forces = owner.forceBuffer.slice(owner.bufferedCount, link.atomCount).region;
        owner.bufferedCount += link.atomCount;
      }
      owner.exports.push_back(exported);
      owner.bytes += exported.positions.bytes;
    }
    positionMessages.push_back({link.owner, link.importer, exported.positions, imported.positions});
    forceMessages.push_back({link.importer, link.owner, imported.forces, exported.forces});
  }
  positions_.connect(positionMessages);
  forces_.connect(forceMessages);
}

void HaloExchange::enqueueKernel(Domain& domain, Locality streamLocality, Kernel& kernel, Phase directPhase,
                                 const Argument& homeVectors, Region Export::*linkVectors,
                                 Access linkAccess) const {
  const Owner& owner = owners_[domain.index()];
  if (owner.exports.empty()) return;
  const AtomSelection& selection = domain.atoms().exports();
  const auto homeCount = static_cast<int>(domain.atoms().homeCount());
  const auto launchAll = [&](Stream& stream) {
    for (std::size_t first = 0; first < owner.exports.size(); first += LinksPerLaunch) {
      LinkTable table{static_cast<int>(std::min<std::size_t>(LinksPerLaunch, owner.exports.size() - first))};
      std::vector<Argument> arguments{byValue(homeCount), byValue(table), reads(selection.masks().region),
                                      reads(selection.offsets().region), homeVectors};
      for (int link = 0; link < table.count; ++link) {
        const Export& entry = owner.exports[first + link];
        table.firstMask[link] = selection.getFirstMask(entry.region);
        table.firstFloat[link] = (entry.*linkVectors).offset / sizeof(float);
        arguments.push_back({entry.*linkVectors, linkAccess});
      }
      arguments.resize(arguments.size() + LinksPerLaunch - table.count);
      stream.launch(kernel, makeLaunchShape(homeCount, GroupSize), arguments);
    }
  };
  const TimedStream stream = domain.getStream(streamLocality, Locality::NonLocal);
  if (owner.bufferedCount == 0) {
    stream.enqueueTimedCopy(directPhase, owner.bytes, launchAll);
  } else {
    stream.enqueueTimed(Phase::Halo, launchAll);
  }
}

void HaloExchange::sendPositions(Domain& domain) {
  Owner& owner = owners_[domain.index()];
  if (owner.exports.empty()) return;
  if (!owner.positionsWritten)
    owner.positionsWritten.emplace(domain.device(), domain.getStream(), domain.getStream(sendLocality_));
  owner.positionsWritten->record();
  owner.positionsWritten->enqueueWait();
  enqueueKernel(domain, sendLocality_, *owner.sendKernel, Phase::HaloXD2d,
                reads(domain.atoms().homePositions().region), &Export::positions, Access::Write);
  positions_.send(domain.index());
}

void HaloExchange::addForces(Domain& domain) {
  enqueueKernel(domain, Locality::Local, *owners_[domain.index()].addKernel, Phase::HaloFD2d,
                writes(domain.getHomeForces().region), &Export::forces, Access::Read);
}

}  // namespace pairbench::domain
