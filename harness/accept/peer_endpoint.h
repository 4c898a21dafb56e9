#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "harness/accept/pattern_sweeper.h"

namespace pairbench::accept {

/// One device's buffers for peer-to-peer copies. It sends a pattern of its own, and checks the ones that it
/// receives.
class PeerEndpoint {
 public:
  /// `deviceIndex` is unique on the node. All endpoints have the same `copyBytes`.
  PeerEndpoint(Device& device, std::uint32_t deviceIndex, std::size_t copyBytes);

  /// Returns the median rate in GB/s, or nothing without peer access. No other thread may use `receiver`.
  [[nodiscard]] std::optional<double> sendTo(PeerEndpoint& receiver);
  /// Returns the number of corrupt words in the data from `senderIndex`. It overwrites the data, so that a
  /// later copy that does not arrive cannot pass.
  [[nodiscard]] std::uint32_t countCorruptWords(std::uint32_t senderIndex);

 private:
  Device& device_;
  std::size_t copyBytes_;
  std::unique_ptr<Buffer> sent_, received_;
  PatternSweeper sweeper_;
};

}  // namespace pairbench::accept
