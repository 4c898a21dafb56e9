#include "engine/domain/interconnect.h"

#include <algorithm>
#include <exception>
#include <tuple>

#include "engine/model/errors.h"

namespace pairbench::domain {
namespace {

/// What a rank tells the others. The handles let them test whether they can import from it.
struct RankCapabilities {
  int nodeId = 0;
  bool hasIpc = false;
  bool sendsDeviceMemory = false;
  IpcHandle buffer, event;
};

bool canImport(Ipc& ipc, const RankCapabilities& peer) {
  try {
    std::ignore = ipc.importBuffer(peer.buffer);
    std::ignore = ipc.importEvent(peer.event);
    return true;
  } catch (const DeviceError&) {
    return false;
  }
}

}  // namespace

Interconnect::Interconnect(std::span<Device* const> devices, HaloMode mode, const Communicator* communicator)
    : devices_(devices.begin(), devices.end()),
      mode_(mode),
      communicator_(communicator),
      rankTransports_(devices.size(), Transport::MpiHost) {
  if (mode == HaloMode::Host) return;
  if (communicator == nullptr) {
    findPeerDevices();
  } else {
    const auto local = std::ranges::find_if(devices_, [](const Device* device) { return device != nullptr; });
    connectRanks(**local, static_cast<int>(local - devices_.begin()));
  }
}

Interconnect::~Interconnect() {
  // After an error the peers may never answer.
  if (!usesIpc() || std::uncaught_exceptions() > 0) return;
  try {
    std::ignore = exchangeFlags(ipcPeers_, std::vector<std::byte>(ipcPeers_.size()));
  } catch (...) {  // NOLINT(bugprone-empty-catch): a lost peer holds no import
  }
}

void Interconnect::findPeerDevices() {
  const std::set<Device*> distinct(devices_.begin(), devices_.end());
  for (Device* first : distinct) {
    for (Device* second : distinct) {
      if (std::less()(first, second) && first->enablePeerAccess(*second) && second->enablePeerAccess(*first))
        peerDevices_.insert({{first, second}, {second, first}});
    }
  }
}

void Interconnect::connectRanks(Device& device, int rank) {
  RankCapabilities local{communicator_->getNodeId(), false,
                         device.info().backend == Backend::Cuda && communicator_->acceptsDeviceMemory()};
  Ipc* ipc = device.getIpc();
  try {
    if (ipc != nullptr) {
      local.buffer = ipc->exportBuffer(keepExported(device.createBuffer(sizeof(float))));
      local.event = ipc->exportEvent(keepExported(ipc->createExportableEvent()));
      local.hasIpc = true;
    }
  } catch (const DeviceError&) {  // NOLINT(bugprone-empty-catch): this rank then uses the communicator
  }
  std::vector<RankCapabilities> all(devices_.size());
  communicator_->allGather(std::as_bytes(std::span(&local, 1)), std::as_writable_bytes(std::span(all)));

  std::vector<int> candidates;
  std::vector<std::byte> canImportFrom;
  for (int peer = 0; peer < domainCount(); ++peer) {
    if (local.sendsDeviceMemory && all[peer].sendsDeviceMemory) rankTransports_[peer] = Transport::MpiDevice;
    if (peer == rank || !local.hasIpc || !all[peer].hasIpc || all[peer].nodeId != local.nodeId) continue;
    candidates.push_back(peer);
    canImportFrom.push_back(static_cast<std::byte>(canImport(*ipc, all[peer])));
  }
  const std::vector<std::byte> canExportTo = exchangeFlags(candidates, canImportFrom);
  for (std::size_t index = 0; index < candidates.size(); ++index) {
    if ((canImportFrom[index] & canExportTo[index]) == std::byte{}) continue;
    rankTransports_[candidates[index]] = Transport::CudaIpc;
    ipcPeers_.push_back(candidates[index]);
  }
}

std::vector<std::byte> Interconnect::exchangeFlags(std::span<const int> peers,
                                                   std::span<const std::byte> flags) const {
  std::vector<std::byte> received(peers.size());
  std::vector<Communicator::Outgoing> sends;
  std::vector<Communicator::Incoming> receives;
  for (std::size_t index = 0; index < peers.size(); ++index) {
    sends.push_back({peers[index], flags.subspan(index, 1)});
    receives.push_back({peers[index], std::span(received).subspan(index, 1)});
  }
  communicator_->exchange(sends, receives);
  return received;
}

Transport Interconnect::getTransport(int sender, int receiver) const {
  if (sender == receiver) return Transport::DeviceCopy;
  if (devices_[sender] == nullptr) return rankTransports_[sender];
  if (devices_[receiver] == nullptr) return rankTransports_[receiver];
  if (mode_ == HaloMode::Host) return Transport::Host;
  if (devices_[sender] == devices_[receiver]) return Transport::DeviceCopy;
  return peerDevices_.contains({devices_[sender], devices_[receiver]}) ? Transport::PeerCopy
                                                                       : Transport::Host;
}

}  // namespace pairbench::domain
