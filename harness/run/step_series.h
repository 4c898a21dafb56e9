#pragma once

#include <cstdint>
#include <vector>

namespace pairbench {

/// The mean of a per-step time, and its standard error. Search and prune steps are slower by design, so one
/// sample is a whole pair-list lifetime. The mean is total time over total steps. addStep() is O(1).
class StepSeries {
 public:
  static constexpr int kMinLifetimesForNoise = 3;

  StepSeries() { nonSearchStepUs_.reserve(kMaxStoredSteps); }

  /// `isSearchStep` marks a planned search, which starts a new pair-list lifetime.
  void addStep(double us, bool isSearchStep);
  void extendLastStep(double us);

  [[nodiscard]] std::int64_t stepCount() const { return stepCount_; }
  [[nodiscard]] std::int64_t lifetimeCount() const { return lifetimeCount_; }
  [[nodiscard]] double computeMeanUs() const;
  /// Returns the standard error divided by the mean. With fewer than kMinLifetimesForNoise lifetimes the
  /// samples are batches of non-search steps. Returns 0 if there are fewer than two samples.
  [[nodiscard]] double computeNoise() const;

 private:
  static constexpr std::size_t kMaxStoredSteps = 1024;

  /// Sums for the standard error of the ratio of time to steps, over samples of unequal length.
  struct RatioSums {
    double sampleCount = 0, us = 0, steps = 0, usSquared = 0, usTimesSteps = 0, stepsSquared = 0;

    void addSample(double sampleUs, double sampleSteps);
    [[nodiscard]] double computeRelativeError() const;
  };

  std::int64_t stepCount_ = 0, lifetimeCount_ = 0;
  double totalUs_ = 0;
  double currentLifetimeUs_ = 0, currentLifetimeSteps_ = 0;
  RatioSums completedLifetimes_;
  std::vector<double> nonSearchStepUs_;  // the first kMaxStoredSteps only
};

}  // namespace pairbench
