// Pairs of atoms in compressed sparse row (CSR) form.
#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "engine/model/system.h"

namespace pairbench {

/// Offsets are 32-bit, and each pair is stored twice.
inline constexpr std::size_t kMaxTablePairs = 1'000'000'000;

/// Lists each pair under both of its atoms: those of atom i are entries[start[i]] up to entries[start[i +
/// 1]].
template <class Entry>
struct PairTable {
  std::vector<std::uint32_t> start;
  std::vector<Entry> entries;
};

/// `getAtoms(pair)` returns an AtomPair, and `makeEntry(pair, partner)` an entry. Pairs (i, i) are skipped.
template <class Entry, class Pair, class GetAtoms, class MakeEntry>
PairTable<Entry> buildPairTable(std::size_t atomCount, std::span<const Pair> pairs, GetAtoms getAtoms,
                                MakeEntry makeEntry) {
  PairTable<Entry> table{std::vector<std::uint32_t>(atomCount + 1)};
  for (const Pair& pair : pairs) {
    const auto [i, j] = getAtoms(pair);
    if (i == j) continue;
    ++table.start[i];
    ++table.start[j];
  }
  // Each offset starts at the end of its row, and filling backwards leaves it at the start.
  std::partial_sum(table.start.begin(), table.start.end(), table.start.begin());
  table.entries.resize(table.start.back());
  for (const Pair& pair : pairs) {
    const auto [i, j] = getAtoms(pair);
    if (i == j) continue;
    table.entries[--table.start[i]] = makeEntry(pair, j);
    table.entries[--table.start[j]] = makeEntry(pair, i);
  }
  return table;
}

/// Lists each atom's excluded partners. The system must be valid.
inline PairTable<std::int32_t> buildExclusionTable(const System& system) {
  return buildPairTable<std::int32_t>(
      system.atomCount(), std::span(system.exclusions), [](const AtomPair& pair) { return pair; },
      [](const AtomPair&, std::int32_t partner) { return partner; });
}

}  // namespace pairbench
