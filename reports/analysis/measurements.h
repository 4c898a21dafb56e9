// Extracts the measurements from a result, and summarises samples of one measurement.
#pragma once

#include <string>
#include <vector>

#include "reports/analysis/verdict.h"
#include "reports/record/keys.h"
#include "reports/record/result.h"

namespace pairbench::reports {

/// The measurements of one run, of one acceptance test, or of one host's timings on one model.
struct MeasurementSet {
  RecordKind kind = RecordKind::Run;
  std::vector<Comparison> comparisons;  // not yet evaluated; never empty; equal in host, device and model
};

/// Records that failed are omitted.
std::vector<MeasurementSet> collectMeasurementSets(const Result& result);
/// The comparisons of all of collectMeasurementSets(result).
std::vector<Comparison> collectMeasurements(const Result& result);

inline MeasurementKey makeMeasurementKey(const Comparison& comparison) {
  return makeMeasurementKey(comparison.model, comparison.measurement);
}
/// `step_us in us on Model A (cuda) for "<work>"`
std::string formatMeasurementKey(const MeasurementKey& key);

struct RobustStatistics {
  double median = 0;
  double spread = 0;  // relative standard deviation, from the median absolute deviation of the logarithms
};
/// `samples` must be positive, and not empty.
RobustStatistics computeRobustStatistics(std::vector<double> samples);

}  // namespace pairbench::reports
