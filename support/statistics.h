#pragma once

#include <vector>

namespace pairbench {

/// Throws std::out_of_range if `values` is empty.
double computeMedian(std::vector<double> values);

}  // namespace pairbench
