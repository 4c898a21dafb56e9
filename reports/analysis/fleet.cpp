#include "reports/analysis/fleet.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "reports/analysis/measurements.h"
#include "reports/analysis/slowdown.h"

namespace pairbench::reports {
namespace {

struct PeerSample {
  double logTime = 0;  // the logarithm of a time or of an inverse rate: differences are relative slowdowns
  const Measurement* measurement = nullptr;
};

/// Sorted by logTime, fastest first.
using PeerSamples = std::span<const PeerSample>;

/// A smaller cluster gives no estimate of the scatter, and does not outweigh a faster device.
constexpr std::size_t kMinClusterSize = 4;

double toLogRatio(double slowdownPercent) { return std::log1p(slowdownPercent / 100); }

/// The samples with minLogTime <= logTime <= maxLogTime.
PeerSamples selectInterval(PeerSamples samples, double minLogTime, double maxLogTime) {
  return {std::ranges::lower_bound(samples, minLogTime, {}, &PeerSample::logTime),
          std::ranges::upper_bound(samples, maxLogTime, {}, &PeerSample::logTime)};
}

/// The samples within `width` of the median of the fullest interval of that width; the fastest on a tie.
PeerSamples findLargestCluster(PeerSamples samples, double width) {
  PeerSamples fullest;
  for (const PeerSample& sample : samples) {
    const PeerSamples interval = selectInterval(samples, sample.logTime, sample.logTime + width);
    if (interval.size() > fullest.size()) fullest = interval;
  }
  const double median = (fullest[(fullest.size() - 1) / 2].logTime + fullest[fullest.size() / 2].logTime) / 2;
  return selectInterval(samples, median - width, median + width);
}

/// The sample standard deviation of logTime, or 0 if there are too few samples to estimate it.
double computeLogTimeSigma(PeerSamples samples) {
  if (samples.size() < kMinClusterSize) return 0;
  const auto count = static_cast<double>(samples.size());
  double mean = 0;
  for (const PeerSample& sample : samples) mean += sample.logTime / count;
  double sumOfSquares = 0;
  for (const PeerSample& sample : samples) sumOfSquares += std::pow(sample.logTime - mean, 2);
  return std::sqrt(sumOfSquares / (count - 1));
}

/// The median and scatter of the largest cluster, unless some devices are so much faster that the cluster
/// must itself be slow. The search then repeats among the faster devices.
Expectation estimateHealthyValue(PeerSamples samples, std::size_t totalCount, double maxSlowdownPercent) {
  // The largest of totalCount normal samples exceeds this many sigmas in about one fleet of 200.
  const double sigmaCount = std::sqrt(2 * std::log(static_cast<double>(totalCount)) + 6);
  const double width = toLogRatio(maxSlowdownPercent);
  while (true) {
    const PeerSamples cluster = findLargestCluster(samples, width);
    const PeerSample& median = cluster[(cluster.size() - 1) / 2];
    const double scatter = sigmaCount * computeLogTimeSigma(cluster);
    // Above 1, so that one slightly faster device does not fail all the others.
    const double leadFactor = cluster.size() < kMinClusterSize ? 1 : 1.5;
    const double maxLead =
        std::clamp(scatter, toLogRatio(leadFactor * maxSlowdownPercent), toLogRatio(2 * maxSlowdownPercent));
    const PeerSamples faster = {samples.begin(), cluster.begin()};
    if (faster.empty() || median.logTime - faster.front().logTime < maxLead - 1e-12) {
      return {.value = median.measurement->value,
              .noise = median.measurement->noise / std::sqrt(std::ssize(cluster)),
              .scatterPercent = 100 * std::expm1(scatter)};
    }
    samples = faster;
  }
}

}  // namespace

void evaluatePeerGroup(std::span<Comparison> peers, std::size_t totalCount, double maxSlowdownPercent) {
  if (peers.size() == 1) {
    peers[0].against = "fleet";
    peers[0].outcome = Outcome::NotChecked;
    peers[0].detail = "no other device has " + formatMeasurementKey(makeMeasurementKey(peers[0]));
    return;
  }
  std::vector<PeerSample> samples;
  samples.reserve(peers.size());
  for (const Comparison& peer : peers) {
    const double logValue = std::log(peer.measurement.value);
    samples.push_back({peer.measurement.higherIsBetter ? -logValue : logValue, &peer.measurement});
  }
  std::ranges::sort(samples, {}, &PeerSample::logTime);
  const Expectation healthy = estimateHealthyValue(samples, totalCount, maxSlowdownPercent);
  const double fastQuartile = samples[(samples.size() - 1) / 4].measurement->value;

  for (Comparison& peer : peers) {
    peer.against = "fleet";
    evaluateSlowdown(peer, healthy, maxSlowdownPercent);
    if (peer.outcome == Outcome::Failed) continue;
    // Values that are spread evenly form no clusters, and `healthy` can lie in the middle of them.
    if (reachesDoubleLimit(computeSlowdownPercent(peer.measurement, fastQuartile), maxSlowdownPercent)) {
      peer.against = "fastest quartile";
      evaluateSlowdown(peer, {fastQuartile}, maxSlowdownPercent);
    } else if (toLogRatio(*peer.slowdownPercent) < -toLogRatio(*peer.limitPercent)) {
      peer.outcome = Outcome::Warning;
      peer.detail += ", so the other devices may all be slow: use --baseline";
    }
  }
}

}  // namespace pairbench::reports
