#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "engine/device/device.h"

namespace pairbench {

/// Connects processes that have one domain each, as an MPI communicator does. A rank is a domain index.
class Communicator : public Resource {
 public:
  struct Outgoing {
    int peer = 0;
    std::span<const std::byte> bytes;
  };
  struct Incoming {
    int peer = 0;
    std::span<std::byte> bytes;
  };

  /// Posts all sends and receives, and waits for them. At most one message goes each way between two peers.
  virtual void exchange(std::span<const Outgoing> sends, std::span<const Incoming> receives) const = 0;
  /// Fills `all` with the `local` bytes of every rank, in rank order. `local` has one size on all ranks.
  virtual void allGather(std::span<const std::byte> local, std::span<std::byte> all) const = 0;
  /// Replaces each value by its sum over all ranks.
  virtual void sumOverRanks(std::span<std::uint32_t> values) const = 0;

  /// Returns a number that is equal on the ranks of one node, which then try CUDA IPC.
  [[nodiscard]] virtual int getNodeId() const = 0;
  /// Whether exchange() accepts CUDA device pointers.
  [[nodiscard]] virtual bool acceptsDeviceMemory() const = 0;
};

}  // namespace pairbench
