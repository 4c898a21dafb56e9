#include "engine/nonbonded/lj_table.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace pairbench {
namespace {

/// Enough for a table that was stored in single precision.
constexpr double kRuleTolerance = 6e-7;

class SpeciesTable {
 public:
  explicit SpeciesTable(const Interactions& interactions)
      : table_(interactions), size_(interactions.typeCount) {}

  [[nodiscard]] std::span<const double> c6(int species) const {
    return std::span(table_.c6).subspan(species * size_, size_);
  }
  [[nodiscard]] std::span<const double> c12(int species) const {
    return std::span(table_.c12).subspan(species * size_, size_);
  }

  [[nodiscard]] bool hasLj(int species) const {
    const auto isSet = [](double value) { return value != 0; };
    return std::ranges::any_of(c6(species), isSet) || std::ranges::any_of(c12(species), isSet);
  }

  /// For each species, the first with the same row.
  [[nodiscard]] std::vector<int> findRepresentatives() const {
    const auto isLess = [this](int a, int b) {
      return std::ranges::equal(c6(a), c6(b)) ? std::ranges::lexicographical_compare(c12(a), c12(b))
                                              : std::ranges::lexicographical_compare(c6(a), c6(b));
    };
    std::vector<int> order(size_);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, isLess);
    std::vector<int> first(size_);
    for (std::size_t k = 0; k < size_; ++k) {
      first[order[k]] = k > 0 && !isLess(order[k - 1], order[k]) ? first[order[k - 1]] : order[k];
    }
    return first;
  }

  /// See combineParameters() in kernels/potential.h.
  [[nodiscard]] std::array<double, 2> computeRuleParameters(int species, LjRule rule) const {
    const double selfC6 = std::max(c6(species)[species], 0.0);
    const double selfC12 = std::max(c12(species)[species], 0.0);
    if (rule != LjRule::LorentzBerthelot) return {std::sqrt(6 * selfC6), std::sqrt(12 * selfC12)};
    if (selfC6 == 0 || selfC12 == 0) return {0, 0};
    return {std::pow(2 * selfC12 / selfC6, 1.0 / 6) / 2, std::sqrt(3 * selfC6 * selfC6 / selfC12)};
  }

  /// Returns, for each species, whether one of its entries deviates from the rule.
  [[nodiscard]] std::vector<bool> findOverridden(std::span<const int> distinct, LjRule rule) const {
    std::vector<std::array<double, 2>> parameters(size_);
    for (const int species : distinct) parameters[species] = computeRuleParameters(species, rule);
    const auto isClose = [](double a, double b) { return std::abs(a - b) <= kRuleTolerance * std::abs(b); };
    std::vector<bool> deviates(size_);
    for (const int a : distinct) {
      deviates[a] = std::ranges::any_of(distinct, [&](int b) {
        double dispersion = parameters[a][0] * parameters[b][0];
        double repulsion = parameters[a][1] * parameters[b][1];
        if (rule == LjRule::LorentzBerthelot) {
          const double distance = parameters[a][0] + parameters[b][0];
          const double cube = distance * distance * distance;
          dispersion = repulsion * cube * cube;
          repulsion = dispersion * cube * cube;
        }
        const int row = std::min(a, b);  // so that both species of an entry agree
        const int column = std::max(a, b);
        return !isClose(dispersion, 6 * c6(row)[column]) || !isClose(repulsion, 12 * c12(row)[column]);
      });
    }
    return deviates;
  }

 private:
  const Interactions& table_;
  std::size_t size_;
};

}  // namespace

LjTable makeLjTable(const Interactions& interactions) {
  const SpeciesTable species(interactions);
  const std::vector<int> representatives = species.findRepresentatives();
  std::vector<int> distinct;
  for (int k = 0; k < interactions.typeCount; ++k) {
    if (representatives[k] == k) distinct.push_back(k);
  }

  LjTable table;
  std::vector<bool> overridden(interactions.typeCount);
  if (distinct.size() > kernels::MaxStagedTypes) table.rule = LjRule::GlobalTable;
  if (distinct.size() > kMaxCachedTypes) {
    const auto geometric = species.findOverridden(distinct, LjRule::Geometric);
    const auto arithmetic = species.findOverridden(distinct, LjRule::LorentzBerthelot);
    const bool isGeometric = std::count(geometric.begin(), geometric.end(), true) <=
                             std::count(arithmetic.begin(), arithmetic.end(), true);
    table.rule = isGeometric ? LjRule::Geometric : LjRule::LorentzBerthelot;
    overridden = isGeometric ? geometric : arithmetic;
  }
  const auto endOfLj =
      std::ranges::stable_partition(distinct, [&](int k) { return species.hasLj(k); }).begin();
  const auto endOfOverridden =
      std::stable_partition(distinct.begin(), endOfLj, [&](int k) { return overridden[k]; });
  table.ljTypeCount = static_cast<int>(endOfLj - distinct.begin());
  table.overriddenTypeCount = static_cast<int>(endOfOverridden - distinct.begin());

  table.typeOfSpecies.resize(interactions.typeCount);
  table.rowLength = static_cast<int>(distinct.size() + kernels::TypesPerLoad - 1) / kernels::TypesPerLoad *
                    kernels::TypesPerLoad;
  for (const int a : distinct) {
    table.typeOfSpecies[a] = table.parameters.size();
    const auto [first, second] = species.computeRuleParameters(a, table.rule);
    table.parameters.push_back({static_cast<float>(first), static_cast<float>(second),
                                static_cast<float>(std::sqrt(std::max(species.c6(a)[a], 0.0)))});
    for (const int b : distinct) {
      table.hasZeroEntry |= species.c12(a)[b] == 0 && species.c6(a)[b] == 0;
      table.entries.push_back(
          {static_cast<float>(12 * species.c12(a)[b]), static_cast<float>(-6 * species.c6(a)[b])});
    }
    table.entries.resize(table.parameters.size() * table.rowLength);
  }
  for (int k = 0; k < interactions.typeCount; ++k)
    table.typeOfSpecies[k] = table.typeOfSpecies[representatives[k]];
  return table;
}

}  // namespace pairbench
