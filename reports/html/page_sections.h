// The sections of the HTML report that have charts. Each is empty if the result has no data for it, and has a
// bounded number of charts, failures first.
#pragma once

#include <string>

#include "reports/record/result.h"

namespace pairbench::reports {

std::string renderSideBySideSection(const Result& result);
std::string renderBreakdownSection(const Result& result);
std::string renderTimelineSection(const Result& result);
std::string renderScalingSection(const Result& result);
std::string renderForceErrorSection(const Result& result);
std::string renderTelemetrySection(const Result& result);
std::string renderFleetSection(const Result& result);

}  // namespace pairbench::reports
