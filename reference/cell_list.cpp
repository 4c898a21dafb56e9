#include "reference/cell_list.h"

#include <numeric>

namespace pairbench::reference {
namespace {

constexpr double kMaxCellsPerAxis = 1 << 20;  // so that a key fits in 64 bits
constexpr int kBlockSize = 32 * kClusterSize;

BoundingBox computeAtomBounds(std::span<const SortedAtom> atoms) {
  BoundingBox bounds;
  for (const SortedAtom& atom : atoms) bounds.addPoint(atom.position);
  return bounds;
}

/// Bisects the atoms recursively along their longest extent, at multiples of kClusterSize.
void formClusters(std::span<SortedAtom> atoms) {
  if (atoms.size() <= kClusterSize) {
    std::ranges::sort(atoms, {}, &SortedAtom::species);  // atoms of one species share their coefficients
    return;
  }
  const BoundingBox bounds = computeAtomBounds(atoms);
  const Vec3d extent = subtract(bounds.high, bounds.low);
  const auto axis = std::ranges::max_element(extent) - extent.begin();
  const std::size_t half = (atoms.size() + kClusterSize - 1) / kClusterSize / 2 * kClusterSize;
  std::ranges::nth_element(atoms, atoms.begin() + static_cast<std::ptrdiff_t>(half), {},
                           [axis](const SortedAtom& atom) { return atom.position[axis]; });
  formClusters(atoms.first(half));
  formClusters(atoms.subspan(half));
}

}  // namespace

CellList::CellList(const System& system, const Frame& frame, double radius)
    : box_(frame.box), radius_(radius) {
  for (int axis = 0; axis < 3; ++axis) {
    cellCounts_[axis] =
        static_cast<std::int64_t>(std::clamp(box_[axis][axis] / radius, 1.0, kMaxCellsPerAxis));
    cellsPerNm_[axis] = static_cast<double>(cellCounts_[axis]) / box_[axis][axis];
  }
  sortByCell(system, frame);
#pragma omp parallel for schedule(dynamic, 64) if (atoms_.size() > kMinAtomCountForThreads)
  for (std::size_t cell = 0; cell < cellKeys_.size(); ++cell) {
    formClusters(std::span(atoms_).subspan(cellOffsets_[cell], cellOffsets_[cell + 1] - cellOffsets_[cell]));
  }
  for (std::size_t cell = 0; cell < cellKeys_.size(); ++cell) {
    const std::int32_t end = cellOffsets_[cell + 1];
    for (std::int32_t begin = cellOffsets_[cell]; begin < end; begin += kBlockSize) {
      blocks_.push_back({begin, std::min(begin + kBlockSize, end)});
    }
  }
}

/// A counting sort on the keys' high bits, then a sort of each bucket.
void CellList::sortByCell(const System& system, const Frame& frame) {
  const auto count = static_cast<std::int32_t>(system.atomCount());
  std::vector<std::int64_t> keys(count);
#pragma omp parallel for if (count > kMinAtomCountForThreads)
  for (std::int32_t atom = 0; atom < count; ++atom)
    keys[atom] = computeCellKey(wrapIntoCell(box_, frame.positions[atom]));

  const std::int64_t lastKey = cellCounts_[0] * cellCounts_[1] * cellCounts_[2] - 1;
  int lowBits = 0;
  while ((lastKey >> lowBits) > count) ++lowBits;
  const std::int64_t bucketCount = (lastKey >> lowBits) + 1;
  std::vector<std::int32_t> offsets(bucketCount + 1);
  for (const std::int64_t key : keys) ++offsets[key >> lowBits];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  std::vector<std::int32_t> order(count);
  for (std::int32_t atom = count - 1; atom >= 0; --atom) order[--offsets[keys[atom] >> lowBits]] = atom;

  atoms_.resize(count);
#pragma omp parallel for schedule(dynamic, 64) if (count > kMinAtomCountForThreads)
  for (std::int64_t bucket = 0; bucket < bucketCount; ++bucket) {
    if (lowBits > 0) {
      std::sort(order.begin() + offsets[bucket], order.begin() + offsets[bucket + 1],
                [&](std::int32_t a, std::int32_t b) { return keys[a] < keys[b]; });
    }
    for (std::int32_t index = offsets[bucket]; index < offsets[bucket + 1]; ++index) {
      const std::int32_t id = order[index];
      atoms_[index] = {wrapIntoCell(box_, frame.positions[id]), system.charges[id], system.species[id], id};
    }
  }
  for (std::int32_t index = 0; index < count; ++index) {
    if (index > 0 && keys[order[index]] == cellKeys_.back()) continue;
    cellKeys_.push_back(keys[order[index]]);
    cellOffsets_.push_back(index);
  }
  cellOffsets_.push_back(count);
}

std::int64_t CellList::getCellIndex(int axis, double coordinate) const {
  return std::clamp<std::int64_t>(static_cast<std::int64_t>(coordinate * cellsPerNm_[axis]), 0,
                                  cellCounts_[axis] - 1);
}

std::int64_t CellList::computeCellKey(const Vec3d& position) const {
  return computeCellKey(getCellIndex(0, position[0]), getCellIndex(1, position[1]),
                        getCellIndex(2, position[2]));
}

std::int32_t CellList::findFirstAtom(std::int64_t key) const {
  return cellOffsets_[std::ranges::lower_bound(cellKeys_, key) - cellKeys_.begin()];
}

BoundingBox CellList::computeBoundingBox(AtomRange range) const {
  return computeAtomBounds(atoms().subspan(range.begin, range.end - range.begin));
}

void CellList::gatherNeighbourhood(AtomRange block, Neighbourhood& neighbourhood) const {
  const BoundingBox bounds = computeBoundingBox(block);
  std::size_t size = 0;
  const auto resize = [&](std::size_t entries) {
    for (auto* coordinates : {&neighbourhood.x, &neighbourhood.y, &neighbourhood.z}) {
      coordinates->resize(entries);
    }
    neighbourhood.index.resize(entries);
  };
  const auto append = [&](std::int32_t begin, std::int32_t end, const Vec3d& shift) {
    if (begin >= end) return;
    resize(size + (end - begin));
    for (std::int32_t index = begin; index < end; ++index) {
      const auto [x, y, z] = addScaled(atoms_[index].position, 1, shift);
      neighbourhood.x[size] = x;
      neighbourhood.y[size] = y;
      neighbourhood.z[size] = z;
      neighbourhood.index[size] = index;
      size += bounds.computeSquaredDistance(x, y, z) <= radius_ * radius_ ? 1 : 0;
    }
  };

  append(block.begin, block.end, {});
  const std::int64_t blockKey = computeCellKey(atoms_[block.begin].position);
  forEachShift(box_, bounds, radius_, [&](const Vec3d& shift, int sign) {
    if (sign < 0) return;  // the other atom's block lists these pairs, with the opposite shift
    const auto findFirstCell = [&](int axis) {
      return getCellIndex(axis, bounds.low[axis] - radius_ - shift[axis]);
    };
    const auto findLastCell = [&](int axis) {
      return getCellIndex(axis, bounds.high[axis] + radius_ - shift[axis]);
    };
    for (std::int64_t z = findFirstCell(2); z <= findLastCell(2); ++z) {
      for (std::int64_t y = findFirstCell(1); y <= findLastCell(1); ++y) {
        const std::int64_t lastKey = computeCellKey(findLastCell(0), y, z);
        if (sign == 0 && lastKey < blockKey) continue;
        const std::int32_t begin = findFirstAtom(computeCellKey(findFirstCell(0), y, z));
        append(sign == 0 ? std::max(begin, block.end) : begin, findFirstAtom(lastKey + 1), shift);
      }
    }
  });
  resize(size);
}

}  // namespace pairbench::reference
