// The sections that describe a result's records.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "reports/analysis/node_verdicts.h"
#include "reports/analysis/scaling.h"
#include "reports/analysis/verdict.h"
#include "reports/record/result.h"
#include "reports/text/section.h"

namespace pairbench::reports {

/// "water 3x3x3 (81,000 atoms) on cuda:0 NVIDIA H100"
std::string formatRunTitle(const Run& run);
/// The summary lines and the phase table.
Section makeBreakdownSection(const Run& run);
/// One row for each run.
Section makeRunsSection(const Result& result);
/// One column for each of a few runs of one system on one device, and one row for each group of phases.
Section makeOverviewSection(const Result& result);
/// Speed-up and parallel efficiency. It has no rows if the result has no such series.
Section makeScalingSection(const Result& result, ScalingKind kind);
/// The checks, and the worst atoms if it failed.
std::vector<Section> makeDetailSections(const Verification& verification);
Section makeVerificationsSection(const Result& result);
/// The checks, measurements and health readings of one device.
Section makeAcceptanceSection(const Acceptance& acceptance);
/// One row for each device, failures first.
Section makeAcceptancesSection(const Result& result);
/// Every comparison if there are few. Otherwise a summary of each metric and, with `listsFailures`, those
/// that did not pass.
std::vector<Section> makeComparisonSections(const Result& result, bool listsFailures = true);
/// A row for each run's workload and model, and a table of each other workload's measurements.
std::vector<Section> makeSideBySideSections(std::span<const ModelResult> entries);
/// The speed-up by phase of one workload's entries.
Section makePhaseSpeedupSection(std::span<const ModelResult> workload);
/// A row for each failed node, and for the first maxWarningCount nodes with a warning. The title has the
/// counts.
Section makeNodesSection(std::span<const NodeVerdict> nodes, std::size_t maxWarningCount);
Section makeDeviceGroupsSection(std::span<const DeviceGroup> groups);
Section makeFindingsSection(std::string title, const std::vector<Finding>& findings);

}  // namespace pairbench::reports
