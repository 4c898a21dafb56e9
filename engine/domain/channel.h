// Moves device memory between domains, by whichever transport connects them.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "engine/domain/interconnect.h"
#include "engine/runtime/streams.h"

namespace pairbench::domain {

/// The region of a domain in another process is left empty. If the two regions are the same, the message only
/// orders the receiver's stream after the sender's.
struct Message {
  int sender = 0, receiver = 0;
  Region source, destination;
};

/// The phases under which a channel's work is timed.
struct ChannelPhases {
  Phase deviceCopy, download, upload, hostWork;
};

/// A set of messages that is sent repeatedly. One round is send() for each local domain, then transfer(),
/// then receive() for each local domain. Only a transport that passes through the host or the Communicator
/// makes the host wait for a device.
///
/// A channel sends no acknowledgement. Before a domain writes a source again, or starts the next round, its
/// stream must be ordered after the receivers' receive(): by a reply on another channel, or by a host wait.
class Channel {
 public:
  using StreamSelector = std::function<TimedStream(int domain)>;

  /// The selectors return the streams on which a local domain sends and receives.
  Channel(Interconnect& interconnect, StreamSelector sendStream, StreamSelector receiveStream,
          const ChannelPhases& phases)
      : interconnect_(interconnect),
        getSendStream_(std::move(sendStream)),
        getReceiveStream_(std::move(receiveStream)),
        phases_(phases) {}

  /// Replaces the messages, of which at most one goes each way between two domains. Messages without a local
  /// end or without bytes are ignored. Earlier rounds must be complete.
  void connect(std::span<const Message> messages);

  /// Follows the commands that write the domain's sources.
  void send(int domain);
  void transfer();
  /// Later commands on the domain's stream see its destinations.
  void receive(int domain);
  /// Runs one whole round.
  void runRound();

 private:
  /// Tells a receiver that the sender has recorded its event, and where the data is.
  struct IpcNotification {
    IpcHandle event, buffer;
    std::size_t offset = 0;
  };
  struct IpcImport {
    std::unique_ptr<Event> event;
    std::unique_ptr<Buffer> buffer;
  };
  struct Route {
    Message message;
    Transport transport{};
    std::size_t bytes = 0;
    std::byte* sentBytes = nullptr;  // in the pinned memory of each end, if the route is staged
    std::byte* receivedBytes = nullptr;
    IpcNotification notification;
  };
  /// A local domain's end of the channel.
  struct Port {
    std::vector<Route*> sends, receives;
    Event* sent = nullptr;
    std::unique_ptr<Event> ownedEvent;  // null if `sent` is exported
    Array<std::byte> sendStaging, receiveStaging;
    Buffer* exportedBuffer = nullptr;
    bool hostWaits = false;
    std::size_t hostBytes = 0;  // of the routes in which the host takes part
  };

  [[nodiscard]] bool isStagedBetweenDevices(const Route& route) const;
  void connectSends(int domain, Port& port);
  void exportSends(Device& device, Port& port);
  void connectReceives(int domain, Port& port);
  void listRankMessages();
  IpcImport& importSource(Device& device, const Route& route);

  Interconnect& interconnect_;
  StreamSelector getSendStream_, getReceiveStream_;
  ChannelPhases phases_;
  std::vector<Route> routes_;
  std::map<int, Port> ports_;
  std::map<int, IpcImport> imports_;  // by sender
  std::vector<Communicator::Outgoing> rankSends_;
  std::vector<Communicator::Incoming> rankReceives_;
  bool passesDeviceMemory_ = false;
};

}  // namespace pairbench::domain
