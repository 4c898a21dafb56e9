#include "datasets/tiling.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>

#include "datasets/model/dataset.h"
#include "datasets/model/frame_conversion.h"
#include "engine/model/box_geometry.h"
#include "engine/model/errors.h"
#include "support/strings.h"

namespace pairbench {
namespace {

constexpr int kMaxTileCount = 1000;

/// Copies are numbered with c varying fastest.
ShiftIndex getCopyShift(std::size_t copy, const Tiling& tiling) {
  const auto& [na, nb, nc] = tiling.counts;
  const auto index = static_cast<int>(copy);
  return {index / nc / nb, index / nc % nb, index % nc};
}

/// The inverse of getCopyShift(), periodic in the tiled box.
std::int32_t getCopyIndex(const ShiftIndex& shift, const Tiling& tiling) {
  std::int32_t copy = 0;
  for (int row = 0; row < 3; ++row) {
    const int count = tiling.counts[row];
    copy = copy * count + (shift[row] % count + count) % count;
  }
  return copy;
}

ShiftIndex addShifts(const ShiftIndex& a, const ShiftIndex& b, int factorForB = 1) {
  return {a[0] + factorForB * b[0], a[1] + factorForB * b[1], a[2] + factorForB * b[2]};
}

template <typename Value>
std::vector<Value> repeatValues(const std::vector<Value>& values, std::size_t copyCount) {
  std::vector<Value> result;
  result.reserve(values.size() * copyCount);
  for (std::size_t copy = 0; copy < copyCount; ++copy)
    result.insert(result.end(), values.begin(), values.end());
  return result;
}

/// `atomsProjection` maps a Pair to a reference to its AtomPair.
template <typename Pair, typename Projection>
std::vector<Pair> tilePairs(const std::vector<Pair>& pairs, Projection atomsProjection, const Frame& frame,
                            const Tiling& tiling) {
  std::vector<ShiftIndex> jShifts;
  jShifts.reserve(pairs.size());
  for (const Pair& pair : pairs) {
    const auto [i, j] = std::invoke(atomsProjection, pair);
    jShifts.push_back(findNearestImage(frame.box, frame.positions[i], frame.positions[j]));
  }
  const auto atomCount = static_cast<std::int32_t>(frame.positions.size());
  const std::size_t copyCount = pairs.empty() ? 0 : tiling.copyCount();
  std::vector<Pair> tiled(pairs.size() * copyCount);
#pragma omp parallel for if (tiled.size() > 1'000'000)
  for (std::size_t copy = 0; copy < copyCount; ++copy) {
    const ShiftIndex copyShift = getCopyShift(copy, tiling);
    const auto iCopy = static_cast<std::int32_t>(copy);
    for (std::size_t index = 0; index < pairs.size(); ++index) {
      const auto& [a, b, c] = jShifts[index];
      const std::int32_t jCopy =
          (a | b | c) == 0 ? iCopy : getCopyIndex(addShifts(copyShift, jShifts[index]), tiling);
      Pair& pair = tiled[copy * pairs.size() + index];
      pair = pairs[index];
      AtomPair& atoms = std::invoke(atomsProjection, pair);
      atoms = {iCopy * atomCount + atoms[0], jCopy * atomCount + atoms[1]};
    }
  }
  return tiled;
}

/// Each site takes the copies of its parents that are nearest to it.
std::vector<VirtualSite> tileVirtualSites(const std::vector<VirtualSite>& sites, const Frame& frame,
                                          const Tiling& tiling) {
  std::vector<AtomPair> siteParentPairs;
  for (const VirtualSite& site : sites) {
    for (const std::int32_t parent : site.parents) siteParentPairs.push_back({site.atom, parent});
  }
  siteParentPairs = tilePairs(siteParentPairs, std::identity(), frame, tiling);
  std::vector<VirtualSite> tiled = repeatValues(sites, tiling.copyCount());
  auto pair = siteParentPairs.begin();
  for (VirtualSite& site : tiled) {
    site.atom = pair->front();
    for (std::int32_t& parent : site.parents) parent = pair++->back();
  }
  return tiled;
}

/// Returns (parent, child) edges, in breadth-first order, that span each connected component of the graph of
/// exclusions and 1-4 pairs. A root is its own parent.
std::vector<AtomPair> buildSpanningForest(const System& system) {
  std::vector<std::vector<std::int32_t>> neighbours(system.atomCount());
  const auto connectAtoms = [&neighbours](const AtomPair& atoms) {
    neighbours[atoms[0]].push_back(atoms[1]);
    neighbours[atoms[1]].push_back(atoms[0]);
  };
  std::ranges::for_each(system.exclusions, connectAtoms);
  if (system.oneFourPairs) std::ranges::for_each(*system.oneFourPairs, connectAtoms, &OneFourPair::atoms);

  std::vector<AtomPair> edges;
  std::vector<bool> isVisited(system.atomCount());
  const auto visitAtom = [&](std::int32_t parent, std::int32_t child) {
    if (!isVisited[child]) edges.push_back({parent, child});
    isVisited[child] = true;
  };
  std::size_t next = 0;
  for (std::int32_t root = 0; edges.size() < system.atomCount(); ++root) {
    for (visitAtom(root, root); next < edges.size(); ++next) {
      const std::int32_t atom = edges[next][1];
      for (const std::int32_t neighbour : neighbours[atom]) visitAtom(atom, neighbour);
    }
  }
  return edges;
}

/// Parses "N" or "NxNxN", the argument of `option`.
std::array<int, 3> parseCounts(std::string_view text, std::string_view option, int maxCount) {
  const std::string lowercase = trimAndLowercase(text);
  std::vector<int> counts;
  for (std::size_t begin = 0; begin <= lowercase.size();) {
    const std::size_t end = std::min(lowercase.find('x', begin), lowercase.size());
    int count = 0;
    const bool isInteger = std::from_chars(&lowercase[begin], &lowercase[end], count).ptr == &lowercase[end];
    counts.push_back(isInteger ? count : 0);
    begin = end + 1;
  }
  if (counts.size() == 1) counts = {counts[0], counts[0], counts[0]};
  if (counts.size() != 3 || std::ranges::min(counts) < 1 || std::ranges::max(counts) > maxCount) {
    throw InputError(
        fmt::format("{} takes N or NxNxN, with N from 1 to {}, not '{}'", option, maxCount, text));
  }
  return {counts[0], counts[1], counts[2]};
}

}  // namespace

Tiling parseTiling(std::string_view text) { return {parseCounts(text, "--tile", kMaxTileCount)}; }

// validate(PmeGrid) rejects a large grid, and names the nearest valid one.
GridSize parseGridSize(std::string_view text) { return parseCounts(text, "--pme-grid", 1'000'000); }

std::string toString(const Tiling& tiling) {
  return fmt::format("{}x{}x{}", tiling.counts[0], tiling.counts[1], tiling.counts[2]);
}

Box tileBox(const Box& cell, const Tiling& tiling) {
  Box box = cell;
  if (tiling.copyCount() == 1) return box;
  for (int row = 0; row < 3; ++row) {
    for (double& value : box[row]) value *= tiling.counts[row];
  }
  box = reduceBox(box);
  for (Vec3d& row : box) {
    for (double& value : row) value = static_cast<float>(value);
  }
  return box;
}

std::vector<Vec3f> computeTileOffsets(const Box& cell, const Tiling& tiling) {
  std::vector<Vec3f> offsets(tiling.copyCount());
  for (std::size_t copy = 0; copy < offsets.size(); ++copy) {
    offsets[copy] = roundToFloat(computeLatticeVector(cell, getCopyShift(copy, tiling)));
  }
  return offsets;
}

Frame tileFrame(const Frame& cell, const Tiling& tiling) {
  const std::size_t atomCount = cell.positions.size();
  Frame tiled{tileBox(cell.box, tiling), {}};
  if (atomCount == 0) return tiled;
  const std::vector<Vec3f> offsets = computeTileOffsets(cell.box, tiling);
  tiled.positions.resize(atomCount * offsets.size());
#pragma omp parallel for if (tiled.positions.size() > 1'000'000)
  for (std::size_t copy = 0; copy < offsets.size(); ++copy) {
    for (std::size_t atom = 0; atom < atomCount; ++atom) {
      for (int axis = 0; axis < 3; ++axis) {
        tiled.positions[copy * atomCount + atom][axis] = cell.positions[atom][axis] + offsets[copy][axis];
      }
    }
  }
  return tiled;
}

GridSize tileGridSize(const GridSize& size, const Box& cell, const Tiling& tiling) {
  if (tiling.copyCount() == 1) return size;
  const auto computeLength = [](const Vec3d& vector) { return std::hypot(vector[0], vector[1], vector[2]); };
  const Box box = tileBox(cell, tiling);
  GridSize tiled{};
  for (int row = 0; row < 3; ++row) {
    // The ratio differs from tiling.counts[row] if the reduction changed this box vector.
    const double ratio = computeLength(box[row]) / computeLength(cell[row]);
    constexpr double kRoundingMargin = 1e-3;  // points; the tiled box is rounded to float
    const double pointCount = std::ceil(size[row] * ratio - kRoundingMargin);
    tiled[row] = roundUpToFftSize(static_cast<int>(std::min(pointCount, 1e9)));
  }
  return tiled;
}

void validateTiledSize(const System& cell, const Tiling& tiling) {
  const auto requireAtMost = [&tiling](std::size_t countPerCell, std::size_t limit,
                                       std::string_view itemName) {
    const std::size_t count = countPerCell * tiling.copyCount();
    if (count > limit) {
      throw InputError(
          fmt::format("--tile {} gives {} {}: the limit is {}", toString(tiling), count, itemName, limit));
    }
  };
  requireAtMost(cell.atomCount(), kMaxAtoms, "atoms");
  requireAtMost(cell.exclusions.size(), kMaxExclusions, "exclusions");
  if (cell.oneFourPairs) requireAtMost(cell.oneFourPairs->size(), kMaxOneFourPairs, "1-4 pairs");
}

System tileSystem(const System& cell, const Frame& frame, const Tiling& tiling) {
  validateTiledSize(cell, tiling);
  if (cell.atomCount() == 0) return cell;
  System tiled{.interactions = cell.interactions};
  tiled.charges = repeatValues(cell.charges, tiling.copyCount());
  tiled.species = repeatValues(cell.species, tiling.copyCount());
  tiled.exclusions = tilePairs(cell.exclusions, std::identity(), frame, tiling);
  if (cell.oneFourPairs)
    tiled.oneFourPairs = tilePairs(*cell.oneFourPairs, &OneFourPair::atoms, frame, tiling);
  tiled.virtualSites = tileVirtualSites(cell.virtualSites, frame, tiling);
  return tiled;
}

void removeJumps(const System& cell, std::vector<Frame>& frames) {
  if (frames.size() < 2) return;
  const std::vector<AtomPair> edges = buildSpanningForest(cell);
  const Frame& first = frames.front();
  std::vector<ShiftIndex> firstShifts;
  firstShifts.reserve(edges.size());
  for (const auto& [parent, atom] : edges) {
    firstShifts.push_back(findNearestImage(first.box, first.positions[parent], first.positions[atom]));
  }
  for (std::size_t index = 1; index < frames.size(); ++index) {
    auto& [box, positions] = frames[index];
    for (std::size_t edge = 0; edge < edges.size(); ++edge) {
      // A root takes the image nearest to its previous position. Any other atom keeps the shift that it had
      // relative to its parent in the first frame.
      const auto& [parent, atom] = edges[edge];
      const Vec3f& origin = parent == atom ? frames[index - 1].positions[atom] : positions[parent];
      const ShiftIndex jump =
          addShifts(findNearestImage(box, origin, positions[atom]), firstShifts[edge], -1);
      if (jump != ShiftIndex{})
        positions[atom] = roundToFloat(computeSeparation(box, {}, positions[atom], jump));
    }
  }
}

}  // namespace pairbench
