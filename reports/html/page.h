#pragma once

#include <string>

#include "reports/record/result.h"

namespace pairbench::reports {

/// A self-contained page, with no scripts and no external resources.
std::string toHtml(const Result& result);

}  // namespace pairbench::reports
