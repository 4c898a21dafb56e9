#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>

#include "harness/accept/health/monitor.h"

namespace pairbench::accept {

/// Sets how many memory blocks are swept with arithmetic after each step, so that the GPU draws just under
/// its power limit. At the limit its clock would drop by an amount that differs between healthy chips, and
/// kernel rates would not be comparable. One thread may update it while another reads it.
class PowerController {
 public:
  static constexpr double kTargetFraction = 0.93;  // of the power limit

  /// `sample` was taken under the sustained load. Without a power reading the setting stays constant.
  void update(const HealthSample& sample) {
    // Doubling the sweeps adds under a tenth of the limit, so this gain is stable with a sensor that lags.
    constexpr double kGain = 4;
    constexpr double kMinSweepsPerStep = 1.0 / 16;
    constexpr double kMaxSweepsPerStep = 8;
    if (!sample.powerW || !(sample.powerLimitW > 0)) return;
    // The device idles while its engine is relocated, and such a sample must not move the setting far.
    const double error =
        std::min(kTargetFraction - *sample.powerW / *sample.powerLimitW, 1 - kTargetFraction);
    sweepsPerStep_ =
        std::clamp(sweepsPerStep_ * std::exp(kGain * error), kMinSweepsPerStep, kMaxSweepsPerStep);
  }

  [[nodiscard]] double getSweepsPerStep() const { return sweepsPerStep_; }

 private:
  std::atomic<double> sweepsPerStep_ = 2;
};

}  // namespace pairbench::accept
