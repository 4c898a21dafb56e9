#include "engine/domain/exclusion_patterns.h"

#include <algorithm>
#include <map>

namespace pairbench::domain {

ExclusionPatterns::ExclusionPatterns(const AtomSet& atoms) : offsetByAtom(atoms.size()) {
  std::map<std::vector<std::int32_t>, std::uint32_t> offsets;
  std::vector<std::int32_t> differences;
  for (std::size_t atom = 0; atom < atoms.size(); ++atom) {
    differences.clear();
    for (std::uint32_t entry = atoms.exclusionStart[atom]; entry < atoms.exclusionStart[atom + 1]; ++entry)
      differences.push_back(atoms.excluded[entry] - static_cast<std::int32_t>(atom));
    std::ranges::sort(differences);
    differences.erase(std::ranges::unique(differences).begin(), differences.end());
    const auto [entry, isNew] = offsets.try_emplace(differences, static_cast<std::uint32_t>(words.size()));
    offsetByAtom[atom] = entry->second;
    if (!isNew) continue;
    words.push_back(static_cast<std::int32_t>(differences.size()));
    words.insert(words.end(), differences.begin(), differences.end());
  }
}

}  // namespace pairbench::domain
