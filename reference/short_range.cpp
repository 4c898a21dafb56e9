#include "reference/short_range.h"

#include "reference/block_accumulator.h"
#include "reference/result_builder.h"

namespace pairbench::reference {
namespace {

PairTotals accumulateBlocks(SharedPairState& shared, Threads threads) {
  constexpr int kMinAtomCountForPairThreads = 500;
  PairTotals totals;
  const auto blocks = shared.cells.blocks();
  const bool isParallel = threads == Threads::All && shared.atomSums.size() > kMinAtomCountForPairThreads;
  const std::size_t chunkSize = blocks.size() / 4096 + 1;
#pragma omp parallel if (isParallel)
  {
    BlockAccumulator accumulator(shared);
#pragma omp for schedule(dynamic, chunkSize) nowait
    for (std::size_t block = 0; block < blocks.size(); ++block) {  // NOLINT(modernize-loop-convert)
      accumulator.addBlock(blocks[block]);
    }
#pragma omp critical
    totals.add(accumulator.totals());
  }
  return totals;
}

/// Permutes `atomSums` in place from the sorted order to the system's.
void restoreAtomOrder(std::span<const SortedAtom> atoms, std::span<AtomSums> atomSums) {
  std::vector<std::int32_t> targets(atoms.size());
  std::ranges::transform(atoms, targets.begin(), &SortedAtom::id);
  for (std::int32_t index = 0; index < std::ssize(targets); ++index) {
    while (targets[index] != index) {
      const std::int32_t target = targets[index];
      std::swap(atomSums[index], atomSums[target]);
      std::swap(targets[index], targets[target]);
    }
  }
}

SelfEnergies computeSelfEnergies(const System& system, const Potential& potential) {
  SelfEnergies energies;
  for (std::size_t atom = 0; atom < system.atomCount(); ++atom) {
    const std::int32_t species = system.species[atom];
    energies.coulomb += potential.coulomb.computeSelfEnergy(system.charges[atom]);
    energies.vdw += potential.vdw.computeSelfEnergy(potential.table.at(species, species).c6);
  }
  return energies;
}

}  // namespace

void addShortRangePairs(const System& system, const Frame& frame, const CoordinateRounding& rounding,
                        Threads threads, ReferenceResult& result) {
  result.pairCountRange.resize(system.atomCount());
  SharedPairState shared(system, frame, rounding, result);
  const PairTotals totals = accumulateBlocks(shared, threads);
  if (result.coincident) return;
  restoreAtomOrder(shared.cells.atoms(), shared.atomSums);
  addPairSums(shared.atomSums, totals, computeSelfEnergies(system, shared.potential), result);
  result.forces.pairCounts.resize(system.atomCount());
  for (std::size_t atom = 0; atom < system.atomCount(); ++atom) {
    const auto pairCount = static_cast<std::int32_t>(shared.atomSums[atom].pairCount);
    result.forces.pairCounts[atom] = pairCount;
    result.pairCountRange[atom].min += pairCount;
    result.pairCountRange[atom].max += pairCount;
  }
}

}  // namespace pairbench::reference
