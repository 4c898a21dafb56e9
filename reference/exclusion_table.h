// The excluded partners of each atom, in compressed sparse row form.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/model/system.h"

namespace pairbench::reference {

/// Atom indices are those of the system.
class ExclusionTable {
 public:
  explicit ExclusionTable(const System& system);

  /// In ascending order. A repeated exclusion appears repeatedly, and an atom may be its own partner.
  [[nodiscard]] std::span<const std::int32_t> getPartners(std::int32_t atom) const {
    return std::span(partners_).subspan(offsets_[atom], offsets_[atom + 1] - offsets_[atom]);
  }
  [[nodiscard]] bool isExcluded(std::int32_t atom, std::int32_t partner) const {
    return std::ranges::binary_search(getPartners(atom), partner);
  }

 private:
  std::vector<std::size_t> offsets_;
  std::vector<std::int32_t> partners_;
};

}  // namespace pairbench::reference
