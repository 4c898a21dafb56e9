// Atoms sorted into cells. Empty cells are not stored, so memory does not depend on the size of the box.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "reference/geometry.h"

namespace pairbench::reference {

inline constexpr int kClusterSize = 8;
inline constexpr int kMinAtomCountForThreads = 20'000;  // for a loop with little work per atom

struct SortedAtom {
  Vec3d position;  // in the unit cell
  double charge;
  std::int32_t species;
  std::int32_t id;  // the index in the system
};

/// The sorted atoms with indices in [begin, end).
struct AtomRange {
  std::int32_t begin = 0;
  std::int32_t end = 0;
};

/// Periodic images of sorted atoms.
struct Neighbourhood {
  std::vector<double> x, y, z;
  std::vector<std::int32_t> index;
};

class CellList {
 public:
  CellList(const System& system, const Frame& frame, double radius);

  [[nodiscard]] std::span<const SortedAtom> atoms() const { return atoms_; }
  /// Spatially compact ranges that partition the atoms. Each consists of compact clusters of kClusterSize.
  [[nodiscard]] std::span<const AtomRange> blocks() const { return blocks_; }
  [[nodiscard]] BoundingBox computeBoundingBox(AtomRange range) const;

  /// Fills `neighbourhood` with the block's atoms, in order, followed by a half shell of images within the
  /// search radius. Over all blocks, each such pair appears once: as an atom of a block and a later entry.
  void gatherNeighbourhood(AtomRange block, Neighbourhood& neighbourhood) const;

 private:
  [[nodiscard]] std::int64_t getCellIndex(int axis, double coordinate) const;
  [[nodiscard]] std::int64_t computeCellKey(std::int64_t x, std::int64_t y, std::int64_t z) const {
    return (z * cellCounts_[1] + y) * cellCounts_[0] + x;
  }
  [[nodiscard]] std::int64_t computeCellKey(const Vec3d& position) const;
  /// Returns the index of the first sorted atom whose cell key is at least `key`.
  [[nodiscard]] std::int32_t findFirstAtom(std::int64_t key) const;
  void sortByCell(const System& system, const Frame& frame);

  Box box_;
  double radius_;
  std::array<std::int64_t, 3> cellCounts_{};
  Vec3d cellsPerNm_{};
  std::vector<SortedAtom> atoms_;
  std::vector<std::int64_t> cellKeys_;     // of the cells that have atoms, ascending
  std::vector<std::int32_t> cellOffsets_;  // their first atoms, followed by the atom count
  std::vector<AtomRange> blocks_;
};

}  // namespace pairbench::reference
