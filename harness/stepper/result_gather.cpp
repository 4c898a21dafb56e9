#include "harness/stepper/result_gather.h"

#include <cmath>
#include <stdexcept>
#include <string>

namespace pairbench {
namespace {

constexpr const char* kRankMismatch = "the ranks disagree on the atoms: they must all read the same system";

/// Returns the number of atoms.
std::size_t scatterDomainForces(Forces& total, Output output, std::span<const std::int32_t> atoms,
                                std::span<const Vec3f> forces) {
  for (std::size_t index = 0; index < forces.size(); ++index) {
    const auto atom = static_cast<std::size_t>(atoms[index]);
    if (atom >= total.force.size() + total.pairCounts.size()) throw std::runtime_error(kRankMismatch);
    const Vec3f& force = forces[index];
    if (output == Output::PairCounts) {
      // A corrupted value must not be converted to a plausible count.
      const bool isCount = force[0] >= 0 && force[0] <= kMaxAtoms && force[0] == std::floor(force[0]);
      total.pairCounts[atom] = isCount ? static_cast<std::int32_t>(force[0]) : -1;
    } else {
      total.force[atom] = {force[0], force[1], force[2]};
    }
  }
  return forces.size();
}

/// Returns each rank's values on rank 0.
template <class T>
std::vector<std::vector<T>> gatherValues(const Ranks& ranks, std::span<const T> values) {
  std::vector<std::vector<T>> all;
  for (const auto& bytes :
       ranks.gather({reinterpret_cast<const char*>(values.data()), values.size_bytes()})) {
    std::vector<T>& received = all.emplace_back(bytes.value().size() / sizeof(T));
    bytes->copy(reinterpret_cast<char*>(received.data()), received.size() * sizeof(T));
  }
  return all;
}

}  // namespace

Forces gatherForces(DomainSet& domains, std::size_t atomCount, Output output, const Ranks* ranks) {
  const bool isRoot = ranks == nullptr || ranks->rank() == 0;
  Forces total;
  if (isRoot && output == Output::PairCounts) total.pairCounts.resize(atomCount);
  if (isRoot && output != Output::PairCounts) total.force.resize(atomCount);
  Energies energies = output == Output::ForcesAndEnergies ? domains.energies() : Energies{};
  domains.fetchForces();

  if (ranks == nullptr) {
    for (const int domain : domains.localDomains())
      scatterDomainForces(total, output, domains.getHomeAtoms(domain), domains.forces(domain));
  } else {
    const auto rankEnergies = gatherValues<Energies>(*ranks, {&energies, 1});
    const auto atoms = gatherValues(*ranks, domains.getHomeAtoms(ranks->rank()));
    const auto forces = gatherValues(*ranks, domains.forces(ranks->rank()));
    if (!isRoot) return total;
    std::size_t gatheredCount = 0;
    for (int rank = 0; rank < ranks->size(); ++rank) {
      gatheredCount += scatterDomainForces(total, output, atoms[rank], forces[rank]);
      if (rank > 0) energies += rankEnergies[rank].at(0);
    }
    if (gatheredCount != atomCount) throw std::runtime_error(kRankMismatch);
  }
  if (output == Output::ForcesAndEnergies) {
    total.energyCoulomb = energies.coulomb;
    total.energyVdw = energies.vdw;
    total.virial = energies.virial;
  }
  return total;
}

}  // namespace pairbench
