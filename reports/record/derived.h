// Values computed from a record, shared by the output formats.
#pragma once

#include <algorithm>
#include <optional>

#include "reports/record/result.h"

namespace pairbench::reports {

inline std::optional<double> computeGbPerSecond(const PhaseTiming& phase) {
  if (phase.bytes <= 0 || !(phase.totalUs > 0)) return std::nullopt;
  return static_cast<double>(phase.bytes) / phase.totalUs / 1e3;
}

/// The phase's total time over the number of profiled steps, which amortises infrequent phases such as
/// search.
inline double computeUsPerStep(const PhaseTiming& phase, const Run& run) {
  const std::int64_t steps = run.profiledSteps > 0 ? run.profiledSteps : run.steps;
  return phase.totalUs / static_cast<double>(std::max<std::int64_t>(steps, 1));
}

inline double computeNsPerDay(double stepUs, double timeStepPs) {
  constexpr double kUsPerDay = 86'400e6;
  return kUsPerDay / stepUs * timeStepPs * 1e-3;
}

/// Results of release 0.1 store only the rate, from which the time step follows.
inline std::optional<double> getTimeStepPs(const Run& run) {
  if (run.timeStepPs || !run.nsPerDay) return run.timeStepPs;
  return *run.nsPerDay / computeNsPerDay(run.stepUs, 1);
}

/// Host motion substitutes for an integrator, and is excluded from the step time.
inline bool isHostMotion(const PhaseTiming& phase) {
  return phase.name == "motion" && phase.activity == Activity::Host && phase.count > 0;
}

inline bool isOnPmeStream(const PhaseTiming& phase) { return phase.stream == "pme"; }

/// Empty if `test` has no reading called `name`, or its value is unknown.
inline std::string findHealthValue(const Acceptance& test, std::string_view name) {
  const auto reading = std::ranges::find(test.health, name, &HealthReading::name);
  return reading == test.health.end() ? "" : reading->value.value_or("");
}

template <class Record>
const std::string& getHost(const Record& record, const Result& result) {
  return record.host.empty() ? result.host : record.host;
}

}  // namespace pairbench::reports
