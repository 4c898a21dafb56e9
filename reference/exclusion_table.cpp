#include "reference/exclusion_table.h"

#include <numeric>

namespace pairbench::reference {

ExclusionTable::ExclusionTable(const System& system)
    : offsets_(system.atomCount() + 1), partners_(2 * system.exclusions.size()) {
  for (const auto& [i, j] : system.exclusions) {
    ++offsets_[i];
    ++offsets_[j];
  }
  std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
  for (const auto& [i, j] : system.exclusions) {
    partners_[--offsets_[i]] = j;
    partners_[--offsets_[j]] = i;
  }
  for (std::size_t atom = 0; atom < system.atomCount(); ++atom) {
    std::sort(partners_.data() + offsets_[atom], partners_.data() + offsets_[atom + 1]);
  }
}

}  // namespace pairbench::reference
