// Finds the fraction of wall time during which the force kernel was slow.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "harness/accept/weighted_histogram.h"

namespace pairbench::accept {

struct StepTiming {
  double kernelUs = 0;     // the force kernel, from the device's timer
  double wallSeconds = 0;  // the whole step
};

struct PassTiming {
  std::vector<StepTiming> steps;
  /// Passes with equal replay counts search at the same steps, so their steps do identical work.
  std::int64_t replayCount = 0;
};

/// A new engine compiles and allocates during its first pass. Removes that host time from the wall times of
/// `pass`.
/// `includesCompilation` marks a device's first pass, in which the timer of step 0 also measures the
/// compiler.
void removeSetupTime(PassTiming& pass, bool includesCompilation);

struct SlowTimeAnalysis {
  double totalSeconds = 0;
  double slowSeconds = 0;
  double thresholdRatio = 1;  // a step is slow if its kernel time over its reference time exceeds this
  double medianReferenceUs = 0;
  WeightedHistogram ratios;  // kernel time over reference time, weighted by wall time
};

/// Kernel time depends on the pair list's age, so each step has its own reference time. Memory is bounded.
class StepStatistics {
 public:
  void addPass(const PassTiming& pass);

  [[nodiscard]] bool empty() const { return steps_.empty(); }

  /// Returns the `fraction` quantile of the relative difference between a step's kernel times in consecutive
  /// passes.
  [[nodiscard]] double computeJitter(double fraction) const;

  /// `limit` is the maximum relative slowdown; timer noise raises it by less than a factor of 2. With
  /// `baselineUs`, the reference times are scaled to that median. Without it they are the device's own
  /// fastest times. Requires !empty().
  [[nodiscard]] SlowTimeAnalysis analyzeSlowTime(double limit, std::optional<double> baselineUs) const;

 private:
  /// Kernel times (µs) of one step, over all passes.
  struct StepHistory {
    WeightedHistogram byCount, byWallTime;
    double previousUs = 0;
  };

  std::map<std::pair<std::int64_t, std::size_t>, StepHistory> steps_;  // by replay count and step index
  WeightedHistogram consecutiveRatios_;                                // the longer time over the shorter
};

}  // namespace pairbench::accept
