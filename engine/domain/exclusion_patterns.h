#pragma once

#include <cstdint>
#include <vector>

#include "engine/model/atom_set.h"

namespace pairbench::domain {

/// A system's exclusions as differences of atom indices. All copies of a molecule share their patterns, so
/// the table follows the number of molecule types, and an atom that changes domain carries only an offset
/// into it.
struct ExclusionPatterns {
  explicit ExclusionPatterns(const AtomSet& atoms);

  /// Each pattern is its length, followed by that many distinct differences.
  std::vector<std::int32_t> words;
  std::vector<std::uint32_t> offsetByAtom;
};

}  // namespace pairbench::domain
