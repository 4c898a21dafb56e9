#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "engine/domain/communicator.h"
#include "engine/domain/transport.h"
#include "engine/model/options.h"

namespace pairbench::domain {

/// Chooses the transport between each two domains. With several ranks, all construct and destroy it together.
class Interconnect {
 public:
  /// The arguments are those of DomainSet.
  Interconnect(std::span<Device* const> devices, HaloMode mode, const Communicator* communicator);
  Interconnect(const Interconnect&) = delete;
  Interconnect& operator=(const Interconnect&) = delete;
  /// Waits until the IPC peers have released what they imported.
  ~Interconnect();

  [[nodiscard]] int domainCount() const { return static_cast<int>(devices_.size()); }
  /// Null for a domain in another process.
  [[nodiscard]] Device* getDevice(int domain) const { return devices_[domain]; }
  [[nodiscard]] const Communicator* communicator() const { return communicator_; }
  /// At least one of the two domains is in this process.
  [[nodiscard]] Transport getTransport(int sender, int receiver) const;
  [[nodiscard]] HaloMode mode() const { return mode_; }
  [[nodiscard]] bool usesIpc() const { return !ipcPeers_.empty(); }

  /// Does nothing in a single process.
  void sumOverRanks(std::span<std::uint32_t> values) const {
    if (communicator_ != nullptr) communicator_->sumOverRanks(values);
  }

  /// Takes ownership of an object that other processes may import, which must outlive their imports.
  template <class T>
  T& keepExported(std::unique_ptr<T> object) {
    return static_cast<T&>(*exported_.emplace_back(std::move(object)));
  }

  void markUsed(Transport transport) { usedTransports_.insert(transport); }
  [[nodiscard]] const std::set<Transport>& usedTransports() const { return usedTransports_; }

 private:
  void findPeerDevices();
  void connectRanks(Device& device, int rank);
  /// Sends `flags[k]` to `peers[k]`, and returns the flags that they sent.
  [[nodiscard]] std::vector<std::byte> exchangeFlags(std::span<const int> peers,
                                                     std::span<const std::byte> flags) const;

  std::vector<Device*> devices_;
  HaloMode mode_;
  const Communicator* communicator_;
  std::set<std::pair<const Device*, const Device*>> peerDevices_;
  std::vector<Transport> rankTransports_;  // by rank
  std::vector<int> ipcPeers_;
  std::vector<std::unique_ptr<Resource>> exported_;
  std::set<Transport> usedTransports_;
};

}  // namespace pairbench::domain
