#include "datasets/model/contacts.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>
#include <span>

#include "engine/model/box_geometry.h"
#include "engine/model/pair_table.h"

namespace pairbench {
namespace {

/// A stable counting sort. The items with key k are items[offsets[k]] up to items[offsets[k + 1]].
template <typename Item>
struct Buckets {
  std::vector<std::uint32_t> offsets;
  std::vector<Item> items;

  template <typename GetItem, typename GetKey>
  Buckets(std::size_t keyCount, std::size_t itemCount, GetItem getItem, GetKey getKey)
      : offsets(keyCount + 2), items(itemCount) {
    for (std::size_t i = 0; i < itemCount; ++i) ++offsets[getKey(getItem(i)) + 2];
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    for (std::size_t i = 0; i < itemCount; ++i) {
      const Item item = getItem(i);
      items[offsets[getKey(item) + 1]++] = item;
    }
  }
};

/// Each atom's excluded partners, in ascending order.
class SortedExclusions {
 public:
  explicit SortedExclusions(const System& system) : table_(buildExclusionTable(system)) {
    for (std::size_t atom = 0; atom < system.atomCount(); ++atom) {
      std::sort(table_.entries.begin() + table_.start[atom], table_.entries.begin() + table_.start[atom + 1]);
    }
  }

  [[nodiscard]] std::span<const std::int32_t> getPartners(std::int32_t atom) const {
    return {table_.entries.begin() + table_.start[atom], table_.entries.begin() + table_.start[atom + 1]};
  }

 private:
  PairTable<std::int32_t> table_;
};

/// Rabin's closest-pair algorithm: the closest of N random pairs sets the cell size of a hashed grid, in
/// which the expected work is then linear for any distribution of the atoms.
class ContactSearch {
 public:
  ContactSearch(const System& system, const Frame& frame)
      : system_(system), frame_(frame), exclusions_(system), atomCount_(frame.positions.size()) {}

  std::optional<Contact> findClosest() {
    samplePairs();
    if (closest_.distance > 0) searchGrid();
    return std::isinf(closest_.distance) ? std::nullopt : std::optional(closest_);
  }

 private:
  struct BinnedAtom {
    std::int32_t atom;
    std::array<int, 3> cell;
    ShiftIndex shift;  // the periodic image of the box that contains the atom
    /// The index past the consecutive atoms of this atom's interaction class.
    std::uint32_t classEnd;
  };

  [[nodiscard]] bool isCharged(std::int32_t atom) const {
    return system_.interactions.coulomb != CoulombKind::None && system_.charges[atom] != 0;
  }

  /// hasInteraction() depends only on the classes of its two atoms.
  [[nodiscard]] int getInteractionClass(std::int32_t atom) const {
    return 2 * system_.species[atom] + static_cast<int>(isCharged(atom));
  }

  [[nodiscard]] bool hasInteraction(std::int32_t i, std::int32_t j) const {
    const Interactions& physics = system_.interactions;
    const std::size_t typePair = system_.species[i] * physics.typeCount + system_.species[j];
    return (isCharged(i) && isCharged(j)) || physics.c6[typePair] != 0 || physics.c12[typePair] != 0;
  }

  void updateClosest(std::int32_t i, std::int32_t j, const ShiftIndex& shift) {
    const auto [x, y, z] = computeSeparation(frame_.box, frame_.positions[i], frame_.positions[j], shift);
    const double distanceSquared = x * x + y * y + z * z;
    if (distanceSquared >= closest_.distance * closest_.distance || i == j) return;
    if (!std::ranges::binary_search(exclusions_.getPartners(i), j)) {
      closest_ = {{std::min(i, j), std::max(i, j)}, std::sqrt(distanceSquared)};
    }
  }

  void samplePairs() {
    std::minstd_rand random;
    for (std::size_t sample = 0; sample < atomCount_; ++sample) {
      const auto i = static_cast<std::int32_t>(sample);
      const auto j = static_cast<std::int32_t>(random() % atomCount_);
      if (hasInteraction(i, j)) {
        updateClosest(i, j, findNearestImage(frame_.box, frame_.positions[i], frame_.positions[j]));
      }
    }
  }

  /// Cells are slices along the box vectors, at least closest_.distance thick where the box allows.
  void chooseCellCounts() {
    const Box& box = frame_.box;
    const double tiltB = box[2][1] / box[2][2];
    const double tiltA = box[1][0] / box[1][1];
    const Vec3d thickness{box[0][0] / std::hypot(1.0, tiltA, tiltA * tiltB - box[2][0] / box[2][2]),
                          box[1][1] / std::hypot(1.0, tiltB), box[2][2]};
    for (int row = 0; row < 3; ++row) {
      cellCounts_[row] = static_cast<int>(std::clamp(thickness[row] / closest_.distance, 1.0, 1e6));
    }
  }

  [[nodiscard]] BinnedAtom binAtom(std::int32_t atom) const {
    BinnedAtom binned{.atom = atom};
    Vec3d remainder = computeSeparation(frame_.box, {}, frame_.positions[atom], {});
    for (int row = 2; row >= 0; --row) {
      const double fraction = remainder[row] / frame_.box[row][row];
      for (int axis = 0; axis < row; ++axis) remainder[axis] -= fraction * frame_.box[row][axis];
      binned.shift[row] = static_cast<int>(std::floor(fraction));
      binned.cell[row] =
          std::min(static_cast<int>((fraction - binned.shift[row]) * cellCounts_[row]), cellCounts_[row] - 1);
    }
    return binned;
  }

  [[nodiscard]] std::size_t hashCell(const std::array<int, 3>& cell) const {
    // Columns along c are contiguous in memory. The multiplicative hash spreads the columns.
    const std::uint64_t column = static_cast<std::uint64_t>(cell[0]) * cellCounts_[1] + cell[1];
    return ((column * 0x9e3779b97f4a7c15 >> 24) + cell[2]) & (bucketCount_ - 1);
  }

  /// Each bucket is sorted by interaction class, so that the search skips a class that does not interact in
  /// one step. Otherwise a dense region of non-interacting atoms would cost quadratic time.
  [[nodiscard]] Buckets<BinnedAtom> buildGrid() const {
    const Buckets<std::int32_t> byClass(
        2 * system_.interactions.typeCount, atomCount_,
        [](std::size_t atom) { return static_cast<std::int32_t>(atom); },
        [this](std::int32_t atom) { return getInteractionClass(atom); });
    Buckets<BinnedAtom> grid(
        bucketCount_, atomCount_, [&](std::size_t index) { return binAtom(byClass.items[index]); },
        [this](const BinnedAtom& binned) { return hashCell(binned.cell); });
    auto& items = grid.items;
    for (std::size_t next = items.size(); next > 0; --next) {
      const bool isSameClass = next < items.size() && getInteractionClass(items[next].atom) ==
                                                          getInteractionClass(items[next - 1].atom);
      items[next - 1].classEnd = isSameClass ? items[next].classEnd : next;
    }
    return grid;
  }

  void searchCell(const Buckets<BinnedAtom>& grid, const BinnedAtom& iAtom, std::array<int, 3> cell) {
    ShiftIndex shift = iAtom.shift;
    for (int row = 0; row < 3; ++row) {
      const int wrapCount = static_cast<int>(cell[row] >= cellCounts_[row]) - static_cast<int>(cell[row] < 0);
      cell[row] -= wrapCount * cellCounts_[row];
      shift[row] += wrapCount;
    }
    const std::size_t bucket = hashCell(cell);
    for (std::size_t index = grid.offsets[bucket]; index < grid.offsets[bucket + 1];) {
      const BinnedAtom& jAtom = grid.items[index++];
      if (!hasInteraction(iAtom.atom, jAtom.atom)) {
        index = jAtom.classEnd;
      } else if (jAtom.cell[0] == cell[0] && jAtom.cell[1] == cell[1] && jAtom.cell[2] == cell[2]) {
        updateClosest(iAtom.atom, jAtom.atom,
                      {shift[0] - jAtom.shift[0], shift[1] - jAtom.shift[1], shift[2] - jAtom.shift[2]});
      }
    }
  }

  void searchGrid() {
    chooseCellCounts();
    const Buckets<BinnedAtom> grid = buildGrid();
    for (const BinnedAtom& iAtom : grid.items) {
      const auto& [a, b, c] = iAtom.cell;
      // A half shell: neighbour 13 is the cell itself, and the lower indices mirror the higher ones.
      for (int neighbour = 13; neighbour < 27; ++neighbour) {
        searchCell(grid, iAtom, {a + neighbour / 9 - 1, b + neighbour / 3 % 3 - 1, c + neighbour % 3 - 1});
      }
    }
  }

  const System& system_;
  const Frame& frame_;
  SortedExclusions exclusions_;
  std::size_t atomCount_;
  std::size_t bucketCount_ = std::bit_ceil(atomCount_);
  std::array<int, 3> cellCounts_{};
  Contact closest_{.distance = std::numeric_limits<double>::infinity()};
};

}  // namespace

std::vector<AtomPair> getUniqueExclusions(const System& system) {
  const SortedExclusions exclusions(system);
  std::vector<AtomPair> pairs;
  pairs.reserve(system.exclusions.size());
  for (std::int32_t atom = 0; atom < std::ssize(system.charges); ++atom) {
    std::int32_t previous = atom;
    for (const std::int32_t partner : exclusions.getPartners(atom)) {
      if (partner <= previous) continue;
      pairs.push_back({atom, partner});
      previous = partner;
    }
  }
  return pairs;
}

std::optional<Contact> findClosestContact(const System& system, const Frame& frame) {
  return ContactSearch(system, frame).findClosest();
}

}  // namespace pairbench
