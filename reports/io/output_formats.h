// Every output format except JSON.
#pragma once

#include <string>

#include "reports/html/page.h"
#include "reports/record/result.h"
#include "reports/text/text.h"

namespace pairbench::reports {

/// One row for each run, verification, device, comparison and overall check.
std::string toCsv(const Result& result);
std::string toJunit(const Result& result);
/// The runs' timelines in the Trace Event Format, which Perfetto opens.
std::string toTrace(const Result& result);

}  // namespace pairbench::reports
