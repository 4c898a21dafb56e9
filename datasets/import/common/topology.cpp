#include "datasets/import/common/topology.h"

#include <cmath>
#include <map>

namespace pairbench::importing {

LennardJonesTerms convertSigmaEpsilon(double sigma, double epsilon) {
  const double sigma6 = std::pow(sigma, 6);
  return {4 * epsilon * sigma6, 4 * epsilon * sigma6 * sigma6};
}

void compactTypes(System& system) {
  const Interactions original = system.interactions;
  const auto typeCount = static_cast<std::size_t>(original.typeCount);
  std::vector<bool> isUsed(typeCount);
  for (const auto type : system.species) isUsed[type] = true;

  std::map<std::vector<double>, std::int32_t> typeByRow;
  std::vector<std::int32_t> newTypes(typeCount);
  std::vector<std::size_t> oldTypes;
  for (std::size_t type = 0; type < typeCount; ++type) {
    if (!isUsed[type]) continue;
    std::vector<double> row;
    for (std::size_t other = 0; other < typeCount; ++other) {
      if (isUsed[other])
        row.insert(row.end(),
                   {original.c6[type * typeCount + other], original.c12[type * typeCount + other]});
    }
    const auto [entry, isNew] =
        typeByRow.try_emplace(std::move(row), static_cast<std::int32_t>(oldTypes.size()));
    if (isNew) oldTypes.push_back(type);
    newTypes[type] = entry->second;
  }
  for (auto& type : system.species) type = newTypes[type];
  fillTables(system.interactions, oldTypes.size(), [&](std::size_t i, std::size_t j) {
    return LennardJonesTerms{original.c6[oldTypes[i] * typeCount + oldTypes[j]],
                             original.c12[oldTypes[i] * typeCount + oldTypes[j]]};
  });
}

void appendAtomLabel(AtomLabels& labels, std::string_view atomName, std::string_view residueName,
                     std::int32_t residueNumber) {
  labels.atomNames.append(atomName.substr(0, kMaxNameBytes));
  labels.residueNames.append(residueName.substr(0, kMaxNameBytes));
  labels.residueNumbers.push_back(residueNumber);
}

}  // namespace pairbench::importing
