// One thread's part of the short-range sum over pairs.
#pragma once

#include <atomic>
#include <bitset>
#include <mutex>
#include <vector>

#include "reference/coordinate_rounding.h"
#include "reference/exclusion_table.h"
#include "reference/pair_batch.h"
#include "reference/reference.h"

namespace pairbench::reference {

/// The state that all threads share. The arguments must outlive it.
struct SharedPairState {
  /// The threads add each atom's allowance to `target.forceTolerance`, and the deviations from its pair count
  /// to `target.pairCountRange`. Both must have an element for each atom.
  SharedPairState(const System& system, const Frame& inputFrame, const CoordinateRounding& coordinateRounding,
                  ReferenceResult& target);

  const Frame& frame;
  const Potential potential;
  const bool hasReciprocalTerm;
  const CoordinateRounding& rounding;
  const double searchRadius;  // nm
  const CellList cells;
  const ExclusionTable exclusions;

  static constexpr int kAtomsPerMutex = 256;
  std::vector<AtomSums> atomSums;  // in sorted order
  std::vector<std::mutex> mutexes;
  ReferenceResult& result;
  std::atomic<bool> isCancelled = false;  // result.coincident is set
};

class BlockAccumulator {
 public:
  explicit BlockAccumulator(SharedPairState& shared);

  /// Adds the block's pairs to the shared sums of their atoms, and to totals().
  void addBlock(AtomRange block);
  [[nodiscard]] const PairTotals& totals() const { return totals_; }

 private:
  /// A pair that the vector loops skip, because it is excluded or at a boundary distance.
  struct ScalarPathPair {
    int slot;  // in the batch
    double r;
    bool isExcluded;
  };

  void addCluster(AtomRange block, AtomRange cluster);
  void loadBatch(std::span<const std::int32_t> entries);
  void storeBatch(std::span<const std::int32_t> entries);
  AtomSums addAtom(const SortedAtom& atom, int skippedSlotCount);
  void selectScalarPathPairs(const SortedAtom& atom, int skippedSlotCount);
  void updateDistanceErrors(const SortedAtom& atom);
  void evaluateScalarPathPair(const SortedAtom& atom, const ScalarPathPair& pair);
  void addBoundaryMargins(const AtomPair& atoms, double r, double distanceError, double forceAllowance);
  void flushNeighbourSums();

  SharedPairState& shared_;
  BoundaryDistances boundaries_;
  PairTotals totals_;

  Neighbourhood neighbourhood_;
  std::vector<AtomSums> neighbourSums_;
  std::vector<std::int32_t> entries_;  // of the neighbourhood, within the search radius of the i-cluster
  /// Indexed by the low bits of an atom's id: whether an atom of the i-cluster may exclude that atom.
  std::bitset<std::size_t{1} << 16> exclusionFilter_;

  PairBatch batch_{};
  std::vector<const SortedAtom*> jAtoms_;  // by slot
  std::vector<int> exclusionCandidateSlots_;
  int loadedSpecies_ = -1;  // the i-atom species whose coefficients the batch holds
  std::vector<ScalarPathPair> scalarPathPairs_;
};

}  // namespace pairbench::reference
