#include "harness/run/step_series.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace pairbench {

void StepSeries::RatioSums::addSample(double sampleUs, double sampleSteps) {
  ++sampleCount;
  us += sampleUs;
  steps += sampleSteps;
  usSquared += sampleUs * sampleUs;
  usTimesSteps += sampleUs * sampleSteps;
  stepsSquared += sampleSteps * sampleSteps;
}

double StepSeries::RatioSums::computeRelativeError() const {
  if (sampleCount < 2 || us <= 0) return 0;
  const double mean = us / steps;
  const double squaredResiduals = usSquared - 2 * mean * usTimesSteps + mean * mean * stepsSquared;
  return std::sqrt(std::max(0.0, squaredResiduals) * sampleCount / (sampleCount - 1)) / us;
}

void StepSeries::addStep(double us, bool isSearchStep) {
  if (isSearchStep || stepCount_ == 0) {
    if (stepCount_ > 0)
      completedLifetimes_.addSample(std::exchange(currentLifetimeUs_, 0),
                                    std::exchange(currentLifetimeSteps_, 0));
    ++lifetimeCount_;
  } else if (nonSearchStepUs_.size() < kMaxStoredSteps) {
    nonSearchStepUs_.push_back(us);
  }
  ++stepCount_;
  ++currentLifetimeSteps_;
  extendLastStep(us);
}

void StepSeries::extendLastStep(double us) {
  currentLifetimeUs_ += us;
  totalUs_ += us;
}

double StepSeries::computeMeanUs() const {
  return stepCount_ == 0 ? 0 : totalUs_ / static_cast<double>(stepCount_);
}

double StepSeries::computeNoise() const {
  if (lifetimeCount_ >= kMinLifetimesForNoise || nonSearchStepUs_.size() < 2) {
    RatioSums all = completedLifetimes_;
    all.addSample(currentLifetimeUs_, currentLifetimeSteps_);
    return all.computeRelativeError();
  }
  const std::ptrdiff_t count = std::ssize(nonSearchStepUs_);
  const std::ptrdiff_t batchCount = std::min<std::ptrdiff_t>(count, 5);
  RatioSums sums;
  for (std::ptrdiff_t batch = 0; batch < batchCount; ++batch) {
    const auto first = nonSearchStepUs_.begin() + count * batch / batchCount;
    const auto last = nonSearchStepUs_.begin() + count * (batch + 1) / batchCount;
    sums.addSample(std::accumulate(first, last, 0.0), static_cast<double>(last - first));
  }
  return sums.computeRelativeError();
}

}  // namespace pairbench
