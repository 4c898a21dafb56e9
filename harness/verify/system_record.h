#pragma once

#include "datasets/load.h"
#include "reports/record/result.h"

namespace pairbench {

reports::SystemRecord makeSystemRecord(const LoadedSystem& loaded);

}  // namespace pairbench
