// The rule that turns a measurement and its expected value into an outcome. See docs/results.md.
#pragma once

#include "reports/record/result.h"

namespace pairbench::reports {

/// In percent. Copy bandwidth and launch latency vary more between healthy devices than kernel time does.
double getDefaultMaxSlowdown(const Measurement& measurement);

/// The increase in time for the same work, in percent: a rate that falls by a fifth gives 25.
double computeSlowdownPercent(const Measurement& measured, double expectedValue);

/// Whether the slowdown exceeds maxSlowdownPercent and is at least twice it, which no noise can excuse.
bool reachesDoubleLimit(double slowdownPercent, double maxSlowdownPercent);

struct Expectation {
  double value = 0;
  double noise = 0;           // standard error of `value`, as a fraction of it
  double scatterPercent = 0;  // the largest slowdown that variation between healthy devices explains
};

/// Sets outcome, expected, slowdownPercent, limitPercent and detail. `comparison.against` must be set.
void evaluateSlowdown(Comparison& comparison, const Expectation& expected, double maxSlowdownPercent);

}  // namespace pairbench::reports
