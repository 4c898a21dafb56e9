#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "reports/record/result.h"

namespace pairbench::accept {

/// Returns the rate of the slowest of `copies`, or nothing if none had peer access.
std::optional<reports::Measurement> makePeerMeasurement(const std::vector<reports::PeerCopy>& copies,
                                                        std::size_t copyMebibytes);

/// Evaluates Acceptance::peerCopies. A device with fewer peers than those of `baseline` fails.
reports::Check checkPeerCopies(const reports::Acceptance& acceptance,
                               const std::optional<reports::Baseline>& baseline);

}  // namespace pairbench::accept
