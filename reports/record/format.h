// Display text for numbers, records and user-supplied strings. Stored keys are in keys.h.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "reports/record/result.h"

namespace pairbench::reports {

/// Replaces invalid UTF-8 with U+FFFD, and control characters, including newlines, with spaces.
std::string sanitizeText(std::string_view text);
/// sanitizeText(), escaped for element content or an attribute value in XML and HTML.
std::string escapeMarkup(std::string_view text);
/// `text` must be valid UTF-8.
std::size_t countCodePoints(std::string_view text);

/// "1,029,000"
std::string formatInteger(std::int64_t number);
/// "1 domain", "2 domains"
std::string formatCount(std::int64_t number, std::string_view noun);
/// Three significant digits or the integer part: "0.0123", "12.3", "1,234", "2.50e-06". Empty for no value.
std::string formatNumber(std::optional<double> number);
std::string formatQuantity(std::optional<double> number, std::string_view unit);
std::string formatPercent(double fraction);
/// "1.25×". Empty for no value.
std::string formatSpeedup(std::optional<double> factor);
/// "12.3 mJ" or "1.23 J". Empty for no value.
std::string formatEnergy(std::optional<double> joules);
/// "2 fs". Empty for no value.
std::string formatTimeStep(std::optional<double> picoseconds);
std::string formatByteSize(double bytes);
/// Appends `item`, after `separator` unless `list` or `item` is empty.
void appendItem(std::string& list, std::string_view item, std::string_view separator = ", ");

/// "passed", "warning", "not checked", "FAILED"
std::string formatOutcome(Outcome outcome);
std::string formatOutcome(bool passed);

/// "water 7x7x7"
std::string formatLabel(const SystemRecord& system);
/// "cuda:0 NVIDIA H100", "opencl:0 pthread (a CPU)"
std::string formatLabel(const DeviceRecord& device);
/// "water frame 3: cuda:0 against reference"
std::string formatLabel(const Verification& verification);
/// "water 7x7x7, 2 domains, dual streams, device search, offload data, auto motion"
std::string formatLabel(const Configuration& configuration);
/// formatLabel() without the system.
std::string formatSettings(const Configuration& configuration);
/// "52x52x64 order 4", followed by the LJ-PME grid if there is one. Empty without a mesh.
std::string formatPmeGrids(const SystemRecord& system);
/// "the short-range terms", "all nonbonded terms"
std::string formatTermCoverage(const std::string& terms);
/// The name of a measurement or a telemetry series in words: "Host-to-device bandwidth, 8 at once".
std::string formatMetricTitle(std::string_view name);
std::string formatDevices(const Configuration& configuration);
/// check.detail, or the value and limit if that is empty.
std::string formatCheckDetail(const Check& check);

}  // namespace pairbench::reports
