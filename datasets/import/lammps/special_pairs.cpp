#include "datasets/import/lammps/special_pairs.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <span>

#include "datasets/model/dataset.h"
#include "support/errors.h"

namespace pairbench::importing::lammps {
namespace {

constexpr std::size_t kMaxSpecialNeighbors = 4096;  // of one atom, at each number of bonds

/// A symmetric relation between atoms, in compressed rows that are sorted.
class Adjacency {
 public:
  /// `forEachPair(add)` calls add(i, j) for each related pair.
  template <typename Function>
  Adjacency(std::size_t atomCount, Function forEachPair) : offsets_(atomCount + 1) {
    forEachPair([&](int i, int j) {
      ++offsets_[i];
      ++offsets_[j];
    });
    std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
    neighbors_.resize(offsets_.back());
    forEachPair([&](int i, int j) {
      neighbors_[--offsets_[i]] = j;
      neighbors_[--offsets_[j]] = i;
    });
    for (std::size_t atom = 0; atom < atomCount; ++atom)
      std::sort(neighbors_.data() + offsets_[atom], neighbors_.data() + offsets_[atom + 1]);
  }

  [[nodiscard]] std::span<const std::int32_t> getNeighbors(int atom) const {
    return {neighbors_.data() + offsets_[atom], neighbors_.data() + offsets_[atom + 1]};
  }
  [[nodiscard]] bool hasPair(int i, int j) const { return std::ranges::binary_search(getNeighbors(i), j); }

 private:
  std::vector<std::size_t> offsets_;
  std::vector<std::int32_t> neighbors_;
};

/// Returns the pairs that are `bondCount` (2 or 3) bonds apart within a listed angle or dihedral.
Adjacency findListedPairs(const DataFile& data, std::size_t bondCount) {
  return {data.atoms.size(), [&](const auto& add) {
            const auto addPairs = [&](const auto& terms) {
              for (const auto& term : terms) {
                for (std::size_t first = 0; first + bondCount < term.atoms.size(); ++first)
                  add(term.atoms[first], term.atoms[first + bondCount]);
              }
            };
            addPairs(data.angles);
            addPairs(data.dihedrals);
          }};
}

/// Replaces `frontier` with its bonded neighbours other than `origin`, the index of the atom `originId`.
void advanceFrontier(const Adjacency& bonds, std::int32_t origin, std::int64_t originId,
                     std::vector<std::int32_t>& frontier, std::vector<std::int32_t>& scratch) {
  scratch.clear();
  for (const std::int32_t atom : frontier) {
    std::ranges::remove_copy(bonds.getNeighbors(atom), std::back_inserter(scratch), origin);
    if (scratch.size() > kMaxSpecialNeighbors) {
      throw InputError(fmt::format("the bond paths from the atom with ID {} exceed the limit of {}", originId,
                                   kMaxSpecialNeighbors));
    }
  }
  std::ranges::sort(scratch);
  frontier.clear();
  std::ranges::unique_copy(scratch, std::back_inserter(frontier));
}

bool isCharmmDihedralStyle(std::string_view style) {
  return isListed(removeAcceleratorSuffix(style), "charmm charmmfsw");
}

}  // namespace

SpecialBonds parseSpecialBonds(const Command& command) {
  SpecialBonds special;
  for (std::size_t index = 0; index < command.arguments.size(); ++index) {
    const std::string& keyword = command.arguments[index];
    if (keyword == "amber") {
      special.weights = {{{0, 0}, {0, 0}, {0.5, 5.0 / 6}}};
    } else if (keyword == "charmm") {
      special.weights = {};
    } else if (keyword == "dreiding") {
      special.weights = {{{0, 0}, {0, 0}, {1, 1}}};
    } else if (keyword == "fene") {
      special.weights = {{{0, 0}, {1, 1}, {1, 1}}};
    } else if (isListed(keyword, "lj/coul lj coul")) {
      for (PairWeights& weights : special.weights) {
        const double weight = command.getReal(++index);
        if (weight < 0 || weight > 1) command.fail(fmt::format("the weight {} must be from 0 to 1", weight));
        if (keyword != "coul") weights.lj = weight;
        if (keyword != "lj") weights.coulomb = weight;
      }
    } else if (keyword == "angle") {
      special.requiresAngle = command.getBoolean(++index);
    } else if (keyword == "dihedral") {
      special.requiresDihedral = command.getBoolean(++index);
    } else if (keyword == "extra") {
      ++index;
    } else {
      command.rejectArgument(index);
    }
  }
  return special;
}

void findSpecialPairs(const DataFile& data, const SpecialBonds& special,
                      const std::function<void(const AtomPair&, const PairWeights&)>& onPair) {
  constexpr PairWeights kFullWeights{1, 1};
  std::size_t levelCount = 3;
  while (levelCount > 0 && special.weights[levelCount - 1] == kFullWeights) --levelCount;
  const Adjacency bonds(data.atoms.size(), [&](const auto& add) {
    for (const auto& bond : data.bonds) add(bond.atoms[0], bond.atoms[1]);
  });
  std::array<std::optional<Adjacency>, 3> listedPairs;
  if (special.requiresAngle) listedPairs[1] = findListedPairs(data, 2);
  if (special.requiresDihedral) listedPairs[2] = findListedPairs(data, 3);

  // In a ring, a pair is both near and far. The fewest bonds decide, unless that pair is not listed.
  std::vector<std::int32_t> lastPartners(data.atoms.size(), -1);
  std::vector<std::int32_t> frontier;
  std::vector<std::int32_t> scratch;
  std::int64_t pairCount = 0;
  for (std::int32_t atom = 0; atom < std::ssize(data.atoms); ++atom) {
    frontier = {atom};
    for (std::size_t level = 0; level < levelCount; ++level) {
      advanceFrontier(bonds, atom, data.atoms[atom].id, frontier, scratch);
      for (const std::int32_t other : frontier) {
        const auto& listed = listedPairs[level];
        if (other < atom || lastPartners[other] == atom || (listed && !listed->hasPair(atom, other)))
          continue;
        lastPartners[other] = atom;
        if (special.weights[level] == kFullWeights) continue;
        if (++pairCount > kMaxOneFourPairs)
          throw InputError(fmt::format("the special pairs exceed the limit of {}", kMaxOneFourPairs));
        onPair({atom, other}, special.weights[level]);
      }
    }
  }
}

DihedralStyle::DihedralStyle(const Command& command)
    : isHybrid_(command.getWord(0).starts_with("hybrid")),
      hasCharmmStyle_(std::ranges::any_of(command.arguments, isCharmmDihedralStyle)) {}

void DihedralStyle::setCoefficients(const Command& command, const TypeSet& types) {
  if (!hasCharmmStyle_) return;
  const IndexRange range = types.parseTypes(command.getWord(0), command);
  double weight = 0;
  if (!isHybrid_ || isCharmmDihedralStyle(command.getWord(1))) {
    const std::size_t count = isHybrid_ ? 6 : 5;
    command.requireArgumentCount(count, count);
    weight = command.getReal(count - 1);
    if (weight < 0 || weight > 1) command.fail(fmt::format("the 1-4 weight {} must be from 0 to 1", weight));
  }
  weights_.resize(types.count);
  std::fill(weights_.begin() + range.begin, weights_.begin() + range.end, weight);
}

double DihedralStyle::getWeight(int type) const {
  if (!hasCharmmStyle_) return 0;
  if (const auto weight = type < std::ssize(weights_) ? weights_[type] : std::nullopt) return *weight;
  throw InputError(
      fmt::format("dihedral type {} has no coefficients, so its 1-4 weight is unknown", type + 1));
}

}  // namespace pairbench::importing::lammps
