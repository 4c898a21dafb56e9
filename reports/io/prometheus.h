// The Prometheus text format, for node_exporter's textfile collector. docs/results.md lists the metrics.
#pragma once

#include <string>

#include "reports/record/inventory.h"
#include "reports/record/result.h"

namespace pairbench::reports {

/// Every sample has the label `report`, which is the file name of `path` without its extension. The collector
/// rejects a series that two of its files share.
std::string toPrometheus(const Result& result, const std::string& path);
std::string toPrometheus(const DeviceListing& listing, const std::string& path);
std::string toPrometheus(const SystemSummary& summary, const std::string& path);

}  // namespace pairbench::reports
