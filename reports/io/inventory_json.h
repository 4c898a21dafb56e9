#pragma once

#include <string>

#include "reports/record/inventory.h"

namespace pairbench::reports {

std::string toJson(const DeviceListing& listing);
std::string toJson(const SystemSummary& summary);

}  // namespace pairbench::reports
