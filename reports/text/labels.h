// Short labels that tell similar workloads apart, for table rows and chart legends.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "reports/analysis/scaling.h"

namespace pairbench::reports {

using LabelParts = std::vector<std::string>;

/// Splits a list such as formatSettings() at its commas.
LabelParts splitLabel(const std::string& label);

struct DistinctLabels {
  std::vector<std::string> labels;  // each item's first part, and those that another item lacks
  std::string common;               // the other parts
};
DistinctLabels makeDistinctLabels(std::span<const LabelParts> items);

DistinctLabels makeScalingLabels(std::span<const ScalingSeries> allSeries, ScalingKind kind);

/// The model, followed by the version if the entries of `workload` have several.
std::string formatModelLabel(const ModelResult& entry, std::span<const ModelResult> workload);

}  // namespace pairbench::reports
