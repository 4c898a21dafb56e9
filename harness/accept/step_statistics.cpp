#include "harness/accept/step_statistics.h"

#include <algorithm>

#include "support/statistics.h"

namespace pairbench::accept {

void removeSetupTime(PassTiming& pass, bool includesCompilation) {
  std::vector<double> wallTimes;
  std::vector<double> kernelTimes;
  for (const StepTiming& step : pass.steps) {
    wallTimes.push_back(step.wallSeconds);
    kernelTimes.push_back(step.kernelUs);
  }
  const double medianSeconds = computeMedian(wallTimes);
  const double medianUs = computeMedian(kernelTimes);
  for (StepTiming& step : pass.steps) {
    // A step with a slow kernel keeps a proportionally higher weight.
    const bool timedCompiler = includesCompilation && &step == pass.steps.data();
    const double slowdown = timedCompiler ? 1 : std::max(1.0, step.kernelUs / medianUs);
    step.wallSeconds = std::min(step.wallSeconds, slowdown * medianSeconds);
  }
}

void StepStatistics::addPass(const PassTiming& pass) {
  for (std::size_t index = 0; index < pass.steps.size(); ++index) {
    const auto [kernelUs, wallSeconds] = pass.steps[index];
    if (!(kernelUs > 0)) continue;  // below the timer's resolution
    StepHistory& history = steps_[{pass.replayCount, index}];
    history.byCount.add(kernelUs, 1);
    history.byWallTime.add(kernelUs, wallSeconds);
    if (const double previousUs = std::exchange(history.previousUs, kernelUs); previousUs > 0)
      consecutiveRatios_.add(std::max(kernelUs / previousUs, previousUs / kernelUs), 1);
  }
}

double StepStatistics::computeJitter(double fraction) const {
  return std::max(0.0, consecutiveRatios_.computeQuantile(fraction) - 1);
}

SlowTimeAnalysis StepStatistics::analyzeSlowTime(double limit, std::optional<double> baselineUs) const {
  // For normal noise, the lower quartile of the difference of two samples is 0.451 standard deviations, and
  // the 5th percentile lies 1.645 below the mean. Slow periods move neither.
  const double deviation = computeJitter(0.25) / 0.451;
  const double noiseMargin = std::min(3 * deviation, 0.5 * limit);
  // The two caps keep the threshold within 1.9 * limit of the 5th percentile.
  const double percentileToMean = 1 + std::min(1.645 * deviation, 0.4 * limit / (1 + limit + noiseMargin));

  const auto computeReferenceUs = [percentileToMean](const StepHistory& history) {
    return history.byCount.computeQuantile(0.05) * percentileToMean;
  };

  // A baseline's rate is that of the typical pass, so only the most frequent replay count enters the median.
  const auto mostSampled = std::ranges::max_element(
      steps_, {}, [](const auto& entry) { return entry.second.byCount.totalWeight(); });
  std::vector<double> referencesUs;
  for (const auto& [key, history] : steps_) {
    if (key.first == mostSampled->first.first) referencesUs.push_back(computeReferenceUs(history));
  }
  const double ownMedianUs = computeMedian(referencesUs);

  SlowTimeAnalysis analysis{.medianReferenceUs = baselineUs.value_or(ownMedianUs)};
  // A device timer also measures the host's launch gap, which dominates the noise of very short kernels.
  constexpr double kLaunchGapUs = 20;
  analysis.thresholdRatio = std::max(1 + limit + noiseMargin, 1 + kLaunchGapUs / analysis.medianReferenceUs);

  // The pair list's age changes the kernel time by far less than this, so a step that is slow in every pass
  // does not become its own reference.
  constexpr double kMaxReferenceOverMedian = 2;
  for (const auto& [key, history] : steps_) {
    const double scaledUs = analysis.medianReferenceUs *
                            std::min(computeReferenceUs(history) / ownMedianUs, kMaxReferenceOverMedian);
    for (const auto& [index, bin] : history.byWallTime.bins())
      analysis.ratios.add(bin.value / scaledUs, bin.weight);
  }
  analysis.totalSeconds = analysis.ratios.totalWeight();
  analysis.slowSeconds = analysis.ratios.sumWeightAbove(analysis.thresholdRatio);
  return analysis;
}

}  // namespace pairbench::accept
