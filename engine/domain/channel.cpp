#include "engine/domain/channel.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "engine/device/discovery.h"

namespace pairbench::domain {
namespace {

constexpr double kStagingGrowthMargin = 0.25;

bool isStaged(Transport transport) { return transport == Transport::Host || transport == Transport::MpiHost; }
bool isWithinDevices(Transport transport) {
  return transport == Transport::DeviceCopy || transport == Transport::PeerCopy;
}

/// Returns device memory in the form in which a CUDA-aware MPI library takes it.
std::span<std::byte> getDeviceBytes(const Region& region) {
  return {static_cast<std::byte*>(region.buffer->getNativeHandle()) + region.offset, region.bytes};
}

struct DeviceCopy {
  Region destination, source;
};

void enqueueCopies(const TimedStream& stream, Phase phase, const std::vector<DeviceCopy>& copies) {
  std::size_t bytes = 0;
  for (const DeviceCopy& copy : copies) bytes += copy.source.bytes;
  if (bytes == 0) return;
  stream.enqueueTimedCopy(phase, bytes, [&](Stream& target) {
    for (const DeviceCopy& copy : copies) target.copy(copy.destination, copy.source);
  });
}

}  // namespace

/// Memory is pinned for one device, so only that device's domains can share it, and order its use by events.
bool Channel::isStagedBetweenDevices(const Route& route) const {
  return isStaged(route.transport) &&
         interconnect_.getDevice(route.message.sender) != interconnect_.getDevice(route.message.receiver);
}

void Channel::connect(std::span<const Message> messages) {
  routes_.clear();
  for (const Message& message : messages) {
    const std::size_t bytes = std::max(message.source.bytes, message.destination.bytes);
    if (bytes == 0) continue;
    routes_.push_back({message, interconnect_.getTransport(message.sender, message.receiver), bytes});
    if (message.sender != message.receiver) interconnect_.markUsed(routes_.back().transport);
  }
  for (auto& [domain, port] : ports_) {
    port.sends.clear();
    port.receives.clear();
    port.hostBytes = 0;
  }
  for (Route& route : routes_) {
    const auto addToPort = [&](int domain, std::vector<Route*> Port::*routes) {
      if (interconnect_.getDevice(domain) == nullptr) return;
      (ports_[domain].*routes).push_back(&route);
      if (!isWithinDevices(route.transport)) ports_[domain].hostBytes += route.bytes;
    };
    addToPort(route.message.sender, &Port::sends);
    addToPort(route.message.receiver, &Port::receives);
  }
  for (auto& [domain, port] : ports_) connectSends(domain, port);
  for (auto& [domain, port] : ports_) connectReceives(domain, port);
  listRankMessages();
}

void Channel::connectSends(int domain, Port& port) {
  port.hostWaits = false;
  if (port.sends.empty()) return;
  Device& device = *interconnect_.getDevice(domain);
  if (interconnect_.usesIpc()) {
    exportSends(device, port);
  } else if (port.sent == nullptr) {
    port.ownedEvent = device.createEvent();
    port.sent = port.ownedEvent.get();
  }
  std::size_t stagedBytes = 0;
  for (const Route* route : port.sends) {
    if (isStaged(route->transport)) stagedBytes += route->bytes;
    port.hostWaits |= isStagedBetweenDevices(*route) || route->transport == Transport::MpiDevice;
  }
  if (stagedBytes == 0) return;
  port.sendStaging.reserve(device, stagedBytes, Placement::Host, kStagingGrowthMargin);
  for (std::byte* next = port.sendStaging.host(); Route * route : port.sends) {
    if (isStaged(route->transport)) route->sentBytes = std::exchange(next, next + route->bytes);
  }
}

/// A source may be freed at any repartitioning, so peers import a buffer that only this channel uses. A peer
/// may still have an outgrown one open, so those are kept; doubling bounds their total size.
void Channel::exportSends(Device& device, Port& port) {
  Ipc& ipc = *device.getIpc();
  if (port.sent == nullptr) port.sent = &interconnect_.keepExported(ipc.createExportableEvent());
  std::size_t bytes = 0;
  for (Route* route : port.sends) {
    if (route->transport == Transport::CudaIpc)
      route->notification.offset = std::exchange(bytes, bytes + route->bytes);
  }
  if (bytes == 0) return;
  if (port.exportedBuffer == nullptr || port.exportedBuffer->bytes() < bytes)
    port.exportedBuffer = &interconnect_.keepExported(device.createBuffer(2 * bytes));
  const IpcHandle event = ipc.exportEvent(*port.sent);
  const IpcHandle buffer = ipc.exportBuffer(*port.exportedBuffer);
  for (Route* route : port.sends) {
    route->notification.event = event;
    route->notification.buffer = buffer;
  }
}

void Channel::connectReceives(int domain, Port& port) {
  Device& device = *interconnect_.getDevice(domain);
  std::size_t stagedBytes = 0;
  for (const Route* route : port.receives) stagedBytes += isStagedBetweenDevices(*route) ? route->bytes : 0;
  if (stagedBytes > 0)
    port.receiveStaging.reserve(device, stagedBytes, Placement::Host, kStagingGrowthMargin);
  for (std::byte* next = port.receiveStaging.host(); Route * route : port.receives)
    route->receivedBytes =
        isStagedBetweenDevices(*route) ? std::exchange(next, next + route->bytes) : route->sentBytes;
}

void Channel::listRankMessages() {
  rankSends_.clear();
  rankReceives_.clear();
  passesDeviceMemory_ = false;
  for (Route& route : routes_) {
    if (isWithinDevices(route.transport) || route.transport == Transport::Host) continue;
    const Message& message = route.message;
    const bool isSend = interconnect_.getDevice(message.sender) != nullptr;
    std::span<std::byte> bytes = std::as_writable_bytes(std::span(&route.notification, 1));
    if (route.transport == Transport::MpiHost) {
      bytes = {isSend ? route.sentBytes : route.receivedBytes, route.bytes};
    } else if (route.transport == Transport::MpiDevice) {
      bytes = getDeviceBytes(isSend ? message.source : message.destination);
      passesDeviceMemory_ = true;
    }
    if (isSend) {
      rankSends_.push_back({message.receiver, bytes});
    } else {
      rankReceives_.push_back({message.sender, bytes});
    }
  }
}

void Channel::send(int domain) {
  const auto found = ports_.find(domain);
  if (found == ports_.end() || found->second.sends.empty()) return;
  const Port& port = found->second;
  std::vector<Transfer> downloads;
  std::vector<DeviceCopy> copies;
  for (const Route* route : port.sends) {
    const Region& source = route->message.source;
    if (isStaged(route->transport)) downloads.emplace_back(Slice{source, route->sentBytes});
    if (route->transport == Transport::CudaIpc)
      copies.push_back({{port.exportedBuffer, route->notification.offset, route->bytes}, source});
  }
  const TimedStream stream = getSendStream_(domain);
  enqueueCopies(stream, phases_.deviceCopy, copies);
  stream.download(phases_.download, downloads);
  stream.stream().record(*port.sent);
}

void Channel::transfer() {
  // Waits for a device stay outside the timed scopes, which cover only the exchange.
  for (const auto& [domain, port] : ports_) {
    if (port.hostWaits) port.sent->wait();
  }
  for (const auto& [domain, port] : ports_) {
    if (port.hostBytes == 0) continue;
    const TimedStream stream = port.receives.empty() ? getSendStream_(domain) : getReceiveStream_(domain);
    const auto scope = stream.timeHostWork(phases_.hostWork, port.hostBytes);
    for (const Route* route : port.receives) {
      if (route->transport == Transport::Host && route->receivedBytes != route->sentBytes)
        std::memcpy(route->receivedBytes, route->sentBytes, route->bytes);
    }
    if (const Communicator* communicator = interconnect_.communicator()) {
      const Device& device = *interconnect_.getDevice(domain);
      const auto contextScope = passesDeviceMemory_ ? makeContextCurrent(device.getNativeContext()) : nullptr;
      communicator->exchange(rankSends_, rankReceives_);
    }
  }
}

Channel::IpcImport& Channel::importSource(Device& device, const Route& route) {
  IpcImport& source = imports_[route.message.sender];
  if (!source.event) source.event = device.getIpc()->importEvent(route.notification.event);
  // The sender replaces its buffer only by a larger one.
  if (!source.buffer || source.buffer->bytes() != route.notification.buffer.bytes) {
    source.buffer.reset();
    source.buffer = device.getIpc()->importBuffer(route.notification.buffer);
  }
  return source;
}

void Channel::receive(int domain) {
  const auto found = ports_.find(domain);
  if (found == ports_.end() || found->second.receives.empty()) return;
  const TimedStream stream = getReceiveStream_(domain);
  std::vector<Transfer> uploads;
  std::vector<DeviceCopy> copies;
  for (const Route* route : found->second.receives) {
    const auto& [sender, receiver, source, destination] = route->message;
    if (isStaged(route->transport)) {
      if (!isStagedBetweenDevices(*route)) stream.stream().waitFor(*ports_.at(sender).sent);
      uploads.emplace_back(Slice{destination, route->receivedBytes});
    } else if (route->transport == Transport::CudaIpc) {
      const IpcImport& imported = importSource(*interconnect_.getDevice(domain), *route);
      stream.stream().waitFor(*imported.event);
      copies.push_back({destination, {imported.buffer.get(), route->notification.offset, route->bytes}});
    } else if (isWithinDevices(route->transport)) {
      stream.stream().waitFor(*ports_.at(sender).sent);
      if (source.buffer != destination.buffer) copies.push_back({destination, source});
    }
  }
  enqueueCopies(stream, phases_.deviceCopy, copies);
  stream.upload(phases_.upload, uploads);
}

void Channel::runRound() {
  for (const auto& [domain, port] : ports_) send(domain);
  transfer();
  for (const auto& [domain, port] : ports_) receive(domain);
}

}  // namespace pairbench::domain
