#pragma once

#include <string>
#include <vector>

#include "datasets/import/common/summary.h"
#include "datasets/import/common/text.h"
#include "datasets/import/common/topology.h"

namespace pairbench::importing {

inline constexpr std::size_t kMaxBondedExclusions = 4096;  // atoms that nrexcl excludes from one atom

/// Atom indices are local to the molecule.
struct MoleculeType {
  std::vector<double> charges;
  std::vector<std::int32_t> species;
  AtomLabels labels;
  std::vector<AtomPair> exclusions;
  std::vector<OneFourPair> oneFourPairs;
  std::vector<VirtualSite> virtualSites;

  // The first error of each kind, with its file and line. It applies only if the system uses the molecule.
  std::string oneFourError;
  std::string virtualSiteError;
  std::string perturbedAtomError, perturbedPairError;  // these also need free-energy to be on
};

struct MoleculeBlock {
  std::size_t typeIndex = 0;
  std::int64_t moleculeCount = 0;
};

/// A system as GROMACS stores it: blocks of copies of a few molecule types.
struct MolecularSystem {
  Topology topology;  // without per-atom data other than positions
  std::vector<MoleculeType> moleculeTypes;
  std::vector<MoleculeBlock> blocks;
  std::int64_t atomCount = 0, exclusionCount = 0;
  bool usesFreeEnergy = false;

  /// Throws at `location` if the system would exceed a limit.
  void addBlock(const MoleculeBlock& block, const FileLocation& location);
};

/// Assigns `message` to `error` unless `error` is already set.
inline void keepFirstError(std::string& error, std::string_view message) {
  if (error.empty()) error = message;
}

/// Record that the atom or the 1-4 pair at `location` differs between the A and B states.
void markPerturbedAtom(MoleculeType& molecule, const FileLocation& location);
void markPerturbedPair(MoleculeType& molecule, const FileLocation& location);

/// Excludes the atoms that at most `nrexcl` bonds connect, then sorts and deduplicates all exclusions.
void generateExclusions(MoleculeType& molecule, const std::vector<AtomPair>& bonds, std::int64_t nrexcl,
                        const FileLocation& location);

/// Removes the virtual sites of each molecule type in use that has an invalid one, and reports that.
void removeInvalidVirtualSites(MolecularSystem& molecular, Summary& summary);

/// Replicates the molecules. Throws for perturbed atoms if free-energy is on; otherwise uses the A state.
Topology expandMolecules(MolecularSystem molecular);

}  // namespace pairbench::importing
