#include "reports/analysis/slowdown.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "reports/analysis/verdict.h"
#include "reports/record/format.h"

namespace pairbench::reports {
namespace {

/// Absorbs rounding error, so that 105 against 100 is exactly 5 % and 110 exactly 10 %.
constexpr double kEpsilonPercent = 1e-9;

}  // namespace

double getDefaultMaxSlowdown(const Measurement& measurement) {
  if (measurement.name.starts_with("launch_latency")) return 100;
  const bool isCopy = measurement.name.starts_with("h2d_bandwidth") ||
                      measurement.name.starts_with("d2h_bandwidth") ||
                      measurement.name.starts_with("p2p_bandwidth");
  return isCopy ? 20 : 5;
}

double computeSlowdownPercent(const Measurement& measured, double expectedValue) {
  const double ratio =
      measured.higherIsBetter ? expectedValue / measured.value : measured.value / expectedValue;
  return 100 * (ratio - 1);
}

bool reachesDoubleLimit(double slowdownPercent, double maxSlowdownPercent) {
  return slowdownPercent > maxSlowdownPercent + kEpsilonPercent &&
         slowdownPercent >= 2 * maxSlowdownPercent - kEpsilonPercent;
}

void evaluateSlowdown(Comparison& comparison, const Expectation& expected, double maxSlowdownPercent) {
  constexpr double kStandardErrors = 3;
  const Measurement& measured = comparison.measurement;
  const double slowdown = computeSlowdownPercent(measured, expected.value);
  const double noise = std::hypot(measured.noise, expected.noise);
  const double noisePercent = std::isfinite(noise) ? 100 * kStandardErrors * noise : 0;
  const double limit =
      std::clamp(std::max(noisePercent, expected.scatterPercent), maxSlowdownPercent, 2 * maxSlowdownPercent);

  comparison.expected = expected.value;
  comparison.slowdownPercent = slowdown;
  comparison.limitPercent = limit;
  comparison.detail = fmt::format(
      "{} is {:.1f} % {} than the {}'s {}", formatQuantity(measured.value, measured.unit),
      slowdown >= 0 ? slowdown : -100 * slowdown / (100 + slowdown), slowdown >= 0 ? "slower" : "faster",
      comparison.against, formatQuantity(expected.value, measured.unit));
  if (!isPositiveFinite(measured.value) || !(slowdown <= limit + kEpsilonPercent) ||
      reachesDoubleLimit(slowdown, maxSlowdownPercent)) {
    comparison.outcome = Outcome::Failed;
    comparison.detail += fmt::format(" (limit {:.1f} %)", limit);
  } else if (slowdown > maxSlowdownPercent + kEpsilonPercent) {
    comparison.outcome = Outcome::Warning;
    comparison.detail += noisePercent >= expected.scatterPercent
                             ? fmt::format(", within the noise of {:.1f} %: measure for longer", noisePercent)
                             : fmt::format(", within the fleet's scatter of {:.1f} %: use --baseline",
                                           expected.scatterPercent);
  } else {
    comparison.outcome = Outcome::Passed;
  }
}

}  // namespace pairbench::reports
