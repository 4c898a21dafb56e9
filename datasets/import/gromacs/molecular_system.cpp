#include "datasets/import/gromacs/molecular_system.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>

#include "support/errors.h"

namespace pairbench::importing {
namespace {

/// An undirected graph over atoms, in compressed sparse rows.
class AdjacencyList {
 public:
  AdjacencyList(const std::vector<AtomPair>& pairs, std::int32_t atomCount)
      : offsets_(atomCount + 1), neighbours_(2 * pairs.size()) {
    for (const auto& [i, j] : pairs) {
      ++offsets_[i];
      ++offsets_[j];
    }
    std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
    for (const auto& [i, j] : pairs) {
      neighbours_[--offsets_[i]] = j;
      neighbours_[--offsets_[j]] = i;
    }
  }

  [[nodiscard]] std::span<const std::int32_t> getNeighbours(std::int32_t atom) const {
    return {neighbours_.data() + offsets_[atom], offsets_[atom + 1] - offsets_[atom]};
  }

 private:
  std::vector<std::size_t> offsets_;
  std::vector<std::int32_t> neighbours_;
};

/// Applies the deferred errors of the molecule types in use. Returns the number of 1-4 pairs to store.
std::int64_t checkUsedMolecules(MolecularSystem& molecular) {
  std::string& oneFourError = molecular.topology.oneFourError;
  std::int64_t pairCount = 0;
  for (const MoleculeBlock& block : molecular.blocks) {
    const MoleculeType& molecule = molecular.moleculeTypes[block.typeIndex];
    keepFirstError(oneFourError, molecule.oneFourError);
    if (molecular.usesFreeEnergy) {
      if (!molecule.perturbedAtomError.empty()) throw InputError(molecule.perturbedAtomError);
      keepFirstError(oneFourError, molecule.perturbedPairError);
    }
    pairCount += block.moleculeCount * std::ssize(molecule.oneFourPairs);
  }
  if (pairCount > kMaxOneFourPairs) {
    keepFirstError(oneFourError, fmt::format("{} pairs: the limit is {}", pairCount, kMaxOneFourPairs));
  }
  return oneFourError.empty() ? pairCount : 0;
}

bool hasOneResidue(const MoleculeType& molecule) {
  const auto [min, max] = std::ranges::minmax(molecule.labels.residueNumbers);
  return min == max;
}

/// As in GROMACS's output, molecules of one residue are numbered consecutively after all other residues.
AtomLabels expandLabels(const MolecularSystem& molecular) {
  std::int64_t lastResidueNumber = 0;
  for (const MoleculeBlock& block : molecular.blocks) {
    const MoleculeType& molecule = molecular.moleculeTypes[block.typeIndex];
    if (hasOneResidue(molecule)) continue;
    lastResidueNumber =
        std::max<std::int64_t>(lastResidueNumber, std::ranges::max(molecule.labels.residueNumbers));
  }
  AtomLabels labels;
  labels.residueNumbers.reserve(molecular.atomCount);
  for (const MoleculeBlock& block : molecular.blocks) {
    const MoleculeType& molecule = molecular.moleculeTypes[block.typeIndex];
    const auto& [atomNames, residueNames, residueNumbers] = molecule.labels;
    const bool isRenumbered = hasOneResidue(molecule);
    for (std::int64_t copy = 0; copy < block.moleculeCount; ++copy) {
      if (isRenumbered) ++lastResidueNumber;
      for (std::size_t atom = 0; atom < atomNames.size(); ++atom) {
        appendAtomLabel(labels, atomNames[atom], residueNames[atom],
                        isRenumbered ? static_cast<std::int32_t>(lastResidueNumber) : residueNumbers[atom]);
      }
    }
  }
  return labels;
}

}  // namespace

void MolecularSystem::addBlock(const MoleculeBlock& block, const FileLocation& location) {
  if (block.moleculeCount == 0) return;
  const MoleculeType& molecule = moleculeTypes[block.typeIndex];
  if (molecule.charges.empty()) location.fail("this molecule has no atoms");
  atomCount += block.moleculeCount * std::ssize(molecule.charges);
  exclusionCount += block.moleculeCount * std::ssize(molecule.exclusions);
  if (atomCount > kMaxAtoms) location.fail(fmt::format("{} atoms: the limit is {}", atomCount, kMaxAtoms));
  if (exclusionCount > kMaxExclusions) {
    location.fail(fmt::format("{} exclusions: the limit is {}", exclusionCount, kMaxExclusions));
  }
  blocks.push_back(block);
}

void markPerturbedAtom(MoleculeType& molecule, const FileLocation& location) {
  keepFirstError(molecule.perturbedAtomError,
                 location.formatMessage(formatUnsupported(
                     "perturbed atoms (a B state with another type or charge, and free-energy is on)")));
}

void markPerturbedPair(MoleculeType& molecule, const FileLocation& location) {
  keepFirstError(molecule.perturbedPairError,
                 location.formatMessage("this pair has another B state, and free-energy is on"));
}

void generateExclusions(MoleculeType& molecule, const std::vector<AtomPair>& bonds, std::int64_t nrexcl,
                        const FileLocation& location) {
  const auto atomCount = static_cast<std::int32_t>(molecule.charges.size());
  const AdjacencyList bondGraph(bonds, atomCount);
  const AdjacencyList explicitExclusions(molecule.exclusions, atomCount);
  molecule.exclusions.clear();

  // A breadth-first search from each atom.
  std::vector<std::int32_t> lastVisitedFrom(atomCount, -1);
  std::vector<std::int32_t> visited;
  for (std::int32_t origin = 0; origin < atomCount; ++origin) {
    const auto visitNeighbours = [&](const AdjacencyList& graph, std::int32_t atom) {
      for (const auto neighbour : graph.getNeighbours(atom)) {
        if (std::exchange(lastVisitedFrom[neighbour], origin) != origin) visited.push_back(neighbour);
      }
    };
    visited.assign(1, origin);
    lastVisitedFrom[origin] = origin;
    std::size_t next = 0;
    for (std::int64_t depth = 0; depth < nrexcl && next < visited.size(); ++depth) {
      for (const std::size_t end = visited.size(); next < end; ++next)
        visitNeighbours(bondGraph, visited[next]);
      if (visited.size() > kMaxBondedExclusions + 1) {
        location.fail(
            fmt::format("nrexcl excludes more atoms from atom {} of this molecule than the limit of {}",
                        origin + 1, kMaxBondedExclusions));
      }
    }
    visitNeighbours(explicitExclusions, origin);
    std::ranges::sort(visited);
    for (const auto atom : visited) {
      if (atom > origin) molecule.exclusions.push_back({origin, atom});
    }
    if (std::ssize(molecule.exclusions) > kMaxExclusions) {
      location.fail(fmt::format("too many exclusions: the limit is {}", kMaxExclusions));
    }
  }
}

void removeInvalidVirtualSites(MolecularSystem& molecular, Summary& summary) {
  std::vector<std::int64_t> moleculeCounts(molecular.moleculeTypes.size());
  for (const MoleculeBlock& block : molecular.blocks) moleculeCounts[block.typeIndex] += block.moleculeCount;
  std::int64_t totalParentCount = 0;
  for (std::size_t typeIndex = 0; typeIndex < moleculeCounts.size(); ++typeIndex) {
    MoleculeType& molecule = molecular.moleculeTypes[typeIndex];
    std::vector<VirtualSite> sites = std::exchange(molecule.virtualSites, {});
    if (moleculeCounts[typeIndex] == 0) continue;
    readOptionalData(kVirtualSitesDescription, summary, [&] {
      if (!molecule.virtualSiteError.empty()) throw InputError(molecule.virtualSiteError);
      std::ignore = orderVirtualSites(sites, molecule.charges.size());
      for (const VirtualSite& site : sites)
        totalParentCount += moleculeCounts[typeIndex] * std::ssize(site.parents);
      if (!sites.empty() && totalParentCount > kMaxVirtualSiteParents) {
        throw InputError(
            fmt::format("{} parents: the limit is {}", totalParentCount, kMaxVirtualSiteParents));
      }
      molecule.virtualSites = std::move(sites);
    });
  }
}

Topology expandMolecules(MolecularSystem molecular) {
  const std::int64_t pairCount = checkUsedMolecules(molecular);
  Topology& topology = molecular.topology;
  topology.labels = expandLabels(molecular);
  System& system = topology.system;
  system.charges.reserve(molecular.atomCount);
  system.species.reserve(molecular.atomCount);
  system.exclusions.reserve(molecular.exclusionCount);
  if (topology.oneFourError.empty()) system.oneFourPairs.emplace().reserve(pairCount);
  for (const MoleculeBlock& block : molecular.blocks) {
    const MoleculeType& molecule = molecular.moleculeTypes[block.typeIndex];
    for (std::int64_t copy = 0; copy < block.moleculeCount; ++copy) {
      const auto offset = static_cast<std::int32_t>(system.atomCount());
      system.charges.insert(system.charges.end(), molecule.charges.begin(), molecule.charges.end());
      system.species.insert(system.species.end(), molecule.species.begin(), molecule.species.end());
      for (const auto& [i, j] : molecule.exclusions) system.exclusions.push_back({offset + i, offset + j});
      for (VirtualSite site : molecule.virtualSites) {
        site.atom += offset;
        for (auto& parent : site.parents) parent += offset;
        system.virtualSites.push_back(std::move(site));
      }
      if (!system.oneFourPairs) continue;
      for (OneFourPair pair : molecule.oneFourPairs) {
        for (auto& atom : pair.atoms) atom += offset;
        system.oneFourPairs->push_back(pair);
      }
    }
  }
  return std::move(topology);
}

}  // namespace pairbench::importing
