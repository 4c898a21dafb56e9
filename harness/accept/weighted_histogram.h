#pragma once

#include <cmath>
#include <map>

namespace pairbench::accept {

/// Weighted positive values in logarithmic bins 0.05 % wide, so that memory does not grow with their count.
class WeightedHistogram {
 public:
  struct Bin {
    double value = 0;  // the first value that fell into the bin
    double weight = 0;
  };

  /// Negative and NaN values count as 0.
  void add(double value, double weight) {
    constexpr double kRelativeBinWidth = 5e-4;
    value = value > 0 ? value : 0;
    bins_.try_emplace(std::floor(std::log(value) / kRelativeBinWidth), Bin{value}).first->second.weight +=
        weight;
    totalWeight_ += weight;
  }

  /// Returns the lowest value at which the cumulative weight reaches `fraction` of the total, or 0 if empty.
  [[nodiscard]] double computeQuantile(double fraction) const {
    double cumulativeWeight = 0;
    double value = 0;
    for (const auto& [index, bin] : bins_) {
      value = bin.value;
      cumulativeWeight += bin.weight;
      if (cumulativeWeight >= fraction * totalWeight_) break;
    }
    return value;
  }

  [[nodiscard]] double sumWeightAbove(double threshold) const {
    double weight = 0;
    for (const auto& [index, bin] : bins_) weight += bin.value > threshold ? bin.weight : 0;
    return weight;
  }

  [[nodiscard]] double totalWeight() const { return totalWeight_; }
  [[nodiscard]] const std::map<double, Bin>& bins() const { return bins_; }

 private:
  std::map<double, Bin> bins_;
  double totalWeight_ = 0;
};

}  // namespace pairbench::accept
