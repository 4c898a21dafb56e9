#include "harness/accept/peer_endpoint.h"

#include "engine/device/probes.h"

namespace pairbench::accept {
namespace {

/// Each copy has its own part of the buffers, so that every timed byte is checked.
constexpr int kPeerCopyCount = 5;

}  // namespace

PeerEndpoint::PeerEndpoint(Device& device, std::uint32_t deviceIndex, std::size_t copyBytes)
    : device_(device),
      copyBytes_(copyBytes),
      sent_(device.createBuffer(kPeerCopyCount * copyBytes)),
      received_(device.createBuffer(sent_->bytes())),
      sweeper_(device) {
  Stream& stream = sweeper_.stream();
  sweeper_.enqueueSweep(stream, *sent_, {deviceIndex, 0});
  stream.fill(getFullRegion(*received_), 0);
  stream.synchronize();
}

std::optional<double> PeerEndpoint::sendTo(PeerEndpoint& receiver) {
  if (!device_.enablePeerAccess(receiver.device_)) return {};
  Stream& stream = sweeper_.stream();
  return measureMedianGbPerSecond(device_, stream, copyBytes_, kPeerCopyCount, [&](int index) {
    const std::size_t offset = index * copyBytes_;
    stream.copy({receiver.received_.get(), offset, copyBytes_}, {sent_.get(), offset, copyBytes_});
  });
}

std::uint32_t PeerEndpoint::countCorruptWords(std::uint32_t senderIndex) {
  sweeper_.enqueueSweep(sweeper_.stream(), *received_, {senderIndex, 1});
  return sweeper_.takeErrors().wordCount;
}

}  // namespace pairbench::accept
