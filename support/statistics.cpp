#include "support/statistics.h"

#include <algorithm>
#include <numeric>

namespace pairbench {

double computeMedian(std::vector<double> values) {
  std::ranges::sort(values);
  return std::midpoint(values.at((values.size() - 1) / 2), values.at(values.size() / 2));
}

}  // namespace pairbench
