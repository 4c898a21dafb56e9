#pragma once

#include <string>

#include "reports/record/inventory.h"

namespace pairbench::reports {

std::string toText(const DeviceListing& listing);

}  // namespace pairbench::reports
