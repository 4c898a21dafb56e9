#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace pairbench {

/// How data moves from one domain to another.
enum class Transport {
  DeviceCopy,  // within one device
  PeerCopy,    // between two devices of one process
  Host,        // within one process, staged in pinned host memory
  CudaIpc,     // between the devices of two processes on one node
  MpiDevice,   // through the Communicator, with device pointers
  MpiHost,     // through the Communicator, staged in pinned host memory
};
inline constexpr std::array<std::string_view, 6> kTransportNames = {"device-copy", "peer-copy",  "host",
                                                                    "cuda-ipc",    "mpi-device", "mpi-host"};

constexpr std::string_view getName(Transport transport) {
  return kTransportNames.at(static_cast<std::size_t>(transport));
}

}  // namespace pairbench
