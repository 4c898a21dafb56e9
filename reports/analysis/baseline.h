// Builds a baseline from trusted results, and checks a measurement against it.
#pragma once

#include <span>
#include <string>

#include "reports/analysis/slowdown.h"
#include "reports/record/keys.h"
#include "reports/record/result.h"

namespace pairbench::reports {

/// Takes the median of each measurement. Throws InputError if a result failed, or none has a measurement.
Baseline makeBaseline(std::span<const Result> results);

/// Returns null if `baseline` has no entry for this measurement on this device model.
const BaselineEntry* findBaselineEntry(const Baseline& baseline, const DeviceRecord& device,
                                       const Measurement& measurement);

/// Returns the `work` of a measurement that depends on the kernels' speed. A `work` without a revision is
/// from revision 1.
std::string appendKernelRevision(const std::string& work, int revision);

/// If `baseline` lacks `key` but has it for another kernel revision, returns a message that says to measure
/// the baseline again. Otherwise returns an empty string.
std::string explainRevisionMismatch(const Baseline& baseline, const MeasurementKey& key);

/// Returns evaluateSlowdown()'s outcome as a check named measurement.name, or NotChecked if `baseline` has no
/// such entry. An entry of another kernel revision fails.
Check checkSpeed(const Measurement& measurement, const DeviceRecord& device, const Baseline& baseline,
                 double maxSlowdownPercent);

}  // namespace pairbench::reports
