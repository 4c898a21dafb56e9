#include "harness/accept/peer_checks.h"

#include <fmt/format.h>

#include <algorithm>

#include "reports/analysis/baseline.h"
#include "reports/record/format.h"
#include "reports/record/keys.h"

namespace pairbench::accept {
namespace {

/// The rate depends on the node's topology, so each peer count is a separate measurement.
std::string makePeerMeasurementName(std::int64_t peerCount) {
  return fmt::format("p2p_bandwidth_{}_peers", peerCount);
}

std::int64_t countAccessiblePeers(const std::vector<reports::PeerCopy>& copies) {
  return std::ranges::count_if(copies,
                               [](const reports::PeerCopy& copy) { return copy.gbPerSecond.has_value(); });
}

/// Returns the lowest peer count, up to `maxCount`, that `baseline` has for the device's model; 0 if none.
std::int64_t findBaselinePeerCount(const reports::Baseline& baseline, const reports::DeviceRecord& device,
                                   std::int64_t maxCount) {
  const std::string model = reports::makeModelKey(device);
  for (std::int64_t count = 1; count <= maxCount; ++count) {
    const auto matches = [&](const reports::BaselineEntry& entry) {
      return entry.model == model && entry.measurement.name == makePeerMeasurementName(count);
    };
    if (std::ranges::any_of(baseline.entries, matches)) return count;
  }
  return 0;
}

}  // namespace

std::optional<reports::Measurement> makePeerMeasurement(const std::vector<reports::PeerCopy>& copies,
                                                        std::size_t copyMebibytes) {
  std::optional<double> minRate;
  for (const reports::PeerCopy& copy : copies) {
    if (copy.gbPerSecond && (!minRate || copy.gbPerSecond < minRate)) minRate = copy.gbPerSecond;
  }
  if (!minRate) return {};
  return reports::Measurement{makePeerMeasurementName(countAccessiblePeers(copies)),
                              fmt::format("{} MiB to the slowest peer", copyMebibytes), *minRate, "GB/s"};
}

reports::Check checkPeerCopies(const reports::Acceptance& acceptance,
                               const std::optional<reports::Baseline>& baseline) {
  using reports::Outcome;
  const std::vector<reports::PeerCopy>& copies = acceptance.peerCopies;
  reports::Check check{"peer_copies", Outcome::Failed};
  for (const reports::PeerCopy& copy : copies) {
    if (copy.corruptWordCount > 0) {
      reports::appendItem(check.detail,
                          fmt::format("{} changed in the copy to {}",
                                      reports::formatCount(*copy.corruptWordCount, "word"), copy.to));
    }
  }
  if (!check.detail.empty()) return check;

  const std::int64_t peerCount = countAccessiblePeers(copies);
  check.detail = fmt::format("peer access to {} of {}", peerCount,
                             reports::formatCount(std::ssize(copies), "other device"));
  const std::int64_t expectedCount =
      baseline ? findBaselinePeerCount(*baseline, acceptance.device, std::ssize(copies)) : 0;
  const auto isUnverified = [](const reports::PeerCopy& copy) {
    return copy.gbPerSecond && !copy.corruptWordCount;
  };
  if (peerCount < expectedCount) {
    check.detail += fmt::format(", but to {} in the baseline", expectedCount);
  } else if (peerCount == 0 || std::ranges::any_of(copies, isUnverified)) {
    check.outcome = Outcome::NotChecked;
    if (peerCount > 0) check.detail += "; a receiver did not finish checking its data";
  } else {
    check.outcome = Outcome::Passed;
    check.detail += "; all data arrived intact";
  }
  return check;
}

}  // namespace pairbench::accept
