#include "engine/model/atom_set.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "engine/model/errors.h"
#include "engine/model/pair_table.h"
#include "engine/model/validate.h"

namespace pairbench {
namespace {

constexpr std::size_t kMinParallelAtoms = 50'000;

void validateIndices(std::span<const std::int32_t> indices, std::size_t end, std::string_view name) {
  std::uint32_t largest = 0;
#pragma omp parallel for reduction(max : largest) if (indices.size() > kMinParallelAtoms)
  for (const std::int32_t index : indices) largest = std::max(largest, static_cast<std::uint32_t>(index));
  if (!indices.empty() && largest >= end) {
    throw InputError(fmt::format("AtomSet::{} contains {}, which is outside [0, {})", name,
                                 static_cast<std::int32_t>(largest), end));
  }
}

std::span<const std::int32_t> getExcludedAtoms(const AtomSet& atoms, std::size_t atom) {
  return std::span(atoms.excluded).first(atoms.exclusionStart[atom + 1]).subspan(atoms.exclusionStart[atom]);
}

std::uint64_t hashPair(std::uint64_t low, std::uint64_t high) {
  std::uint64_t bits = (high << 32 | low) + 1;
  for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 31) * 0x9E3779B97F4A7C15U;
  return bits;
}

/// Linear time: the hashes of (i, j) and (j, i) cancel, so a valid list sums to 0 unless it repeats pairs.
std::uint64_t sumExclusionHashes(const AtomSet& atoms) {
  std::uint64_t sum = 0;
#pragma omp parallel for reduction(+ : sum) if (atoms.size() > kMinParallelAtoms)
  for (std::size_t i = 0; i < atoms.size(); ++i) {
    for (const std::size_t j : getExcludedAtoms(atoms, i)) sum += i <= j ? hashPair(i, j) : -hashPair(j, i);
  }
  return sum;
}

void validateExclusionSymmetry(const AtomSet& atoms) {
  if (sumExclusionHashes(atoms) == 0) return;
  std::vector<AtomPair> pairs;
  for (std::int32_t i = 0; i < std::ssize(atoms.charges); ++i) {
    for (const std::int32_t j : getExcludedAtoms(atoms, i)) pairs.push_back({i, j});
  }
  std::ranges::sort(pairs);
  for (const auto& [i, j] : pairs) {
    if (i == j) throw InputError(fmt::format("AtomSet::excluded lists atom {} under itself", i));
    if (!std::ranges::binary_search(pairs, AtomPair{j, i})) {
      throw InputError(
          fmt::format("AtomSet::excluded lists atom {0} under atom {1}, but not {1} under {0}", j, i));
    }
  }
}

void validateSharedAtoms(const AtomSet& atoms) {
  validateIndices(atoms.shared, atoms.homeCount, "shared");
  std::vector<bool> isListed(atoms.shared.empty() ? 0 : atoms.homeCount);
  for (const std::int32_t atom : atoms.shared) {
    if (isListed[atom]) throw InputError(fmt::format("AtomSet::shared lists atom {} twice", atom));
    isListed[atom] = true;
  }
}

}  // namespace

AtomSet allAtoms(const System& system) {
  validate(system);
  auto [start, excluded] = buildExclusionTable(system);
  AtomSet atoms{system.atomCount(), system.charges, system.species, std::move(start), std::move(excluded)};
  if (system.interactions.terms.oneFour && system.oneFourPairs) atoms.oneFourPairs = *system.oneFourPairs;
  return atoms;
}

void validate(const AtomSet& atoms, int typeCount) {
  validateAtoms(atoms.charges, atoms.species, typeCount);
  if (atoms.homeCount > atoms.size()) {
    throw InputError(
        fmt::format("AtomSet::homeCount ({}) exceeds charges.size() ({})", atoms.homeCount, atoms.size()));
  }
  const std::vector<std::uint32_t>& start = atoms.exclusionStart;
  if (start.size() != atoms.size() + 1 || !std::ranges::is_sorted(start) ||
      start.back() != atoms.excluded.size()) {
    throw InputError(fmt::format(
        "AtomSet::exclusionStart must have {} non-decreasing offsets that end at excluded.size() ({})",
        atoms.size() + 1, atoms.excluded.size()));
  }
  validateIndices(atoms.excluded, atoms.size(), "excluded");
  validateExclusionSymmetry(atoms);
  validateSharedAtoms(atoms);
  validate(atoms.oneFourPairs, atoms.size());
}

}  // namespace pairbench
