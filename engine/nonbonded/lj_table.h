// The Lennard-Jones table in the kernels' form.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/model/system.h"
#include "engine/nonbonded/layout.h"

namespace pairbench {

/// Up to kernels::MaxStagedTypes types read the table from shared memory, and up to kMaxCachedTypes through
/// the cache. More use the combination rule that fits most entries.
inline constexpr int kMaxCachedTypes = 256;
enum class LjRule { StagedTable, GlobalTable, Geometric, LorentzBerthelot };

/// Species with equal rows share a type. Types are ordered: overridden (an entry deviates from the rule),
/// other types with LJ terms, types without.
struct LjTable {
  LjRule rule = LjRule::StagedTable;
  int overriddenTypeCount = 0;
  int ljTypeCount = 0;  // includes the overridden types
  std::vector<std::uint32_t> typeOfSpecies;
  std::vector<kernels::TypeParameters> parameters;
  std::vector<kernels::LjPair> entries;  // types x rowLength
  int rowLength = 0;
  bool hasZeroEntry = false;  // some pair of types has no LJ term
};

LjTable makeLjTable(const Interactions& interactions);

}  // namespace pairbench
