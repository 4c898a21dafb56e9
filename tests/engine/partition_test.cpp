#include "engine/domain/partition.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "datasets/load.h"
#include "engine/domain/exclusion_patterns.h"
#include "engine/model/box_geometry.h"
#include "engine/model/fractional_coordinates.h"

namespace pairbench {
namespace {

enum class Arrangement { Uniform, Crystal, Clump, Slab, Unwrapped };

Frame makeFrame(std::mt19937& random, Arrangement arrangement, int atoms) {
  const auto uniform = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  const double a = uniform(2, 9);
  const double b = uniform(2, 9);
  const double c = uniform(2, 9);
  const double skew = random() % 3 == 0 ? 0 : 0.5;
  Frame frame{{{{a, 0, 0},
                {a * uniform(-skew, skew), b, 0},
                {a * uniform(-skew, skew), b * uniform(-skew, skew), c}}}};
  for (int atom = 0; atom < atoms; ++atom) {
    Vec3d fractions{uniform(0, 1), uniform(0, 1), uniform(0, 1)};
    if (arrangement == Arrangement::Crystal)
      fractions = {atom % 4 / 4.0, atom / 4 % 4 / 4.0, atom / 16 % 8 / 8.0};
    if (arrangement == Arrangement::Slab) fractions[2] = uniform(-0.1, 0.1);
    for (double& fraction : fractions) {
      if (arrangement == Arrangement::Clump) fraction = 0.1 * fraction - 0.05;
      if (arrangement == Arrangement::Unwrapped) fraction += std::floor(uniform(-4, 5));
    }
    Vec3f& position = frame.positions.emplace_back();
    for (int axis = 0; axis < 3; ++axis) {
      position[axis] =
          static_cast<float>(fractions[0] * frame.box[0][axis] + fractions[1] * frame.box[1][axis] +
                             fractions[2] * frame.box[2][axis]);
    }
  }
  return frame;
}

double computeImageDistance(const Frame& frame, int i, int j) {
  const Vec3f& from = frame.positions[i];
  const Vec3f& to = frame.positions[j];
  const Vec3d shift = computeLatticeVector(frame.box, findNearestImage(frame.box, from, to));
  return std::hypot(shift[0] + to[0] - from[0], shift[1] + to[1] - from[1], shift[2] + to[2] - from[2]);
}

/// Each domain's home atoms and halo, as the kernels would select them.
struct Selection {
  std::vector<std::vector<int>> home, halo;
};

bool isInRegion(const domain::FractionBox& region, const Fractions& point) {
  return std::ranges::all_of(std::array{0, 1, 2},
                             [&](int axis) { return point[axis] - region.low[axis] <= region.length[axis]; });
}

Selection selectAtoms(const Frame& frame, int domainCount, double haloWidth) {
  std::vector<Fractions> points(frame.positions.size());
  std::ranges::transform(frame.positions, points.begin(), FractionalAxes(frame.box));
  domain::Partition partition(frame.box, domainCount, haloWidth);
  while (const std::optional<int> axis = partition.getSplitAxis()) {
    std::vector<std::uint32_t> counts;
    for (const domain::Partition::Cell& cell : partition.cells()) {
      const auto bins = counts.insert(counts.end(), domain::BinCount, 0);
      for (const Fractions& point : points)
        bins[point[*axis] >> (32 - domain::BinBits)] += isInRegion(cell.bounds, point) ? 1 : 0;
    }
    partition.split(counts);
  }
  Selection selection{std::vector<std::vector<int>>(domainCount), std::vector<std::vector<int>>(domainCount)};
  for (const domain::Partition::Cell& cell : partition.cells()) {
    for (int atom = 0; atom < std::ssize(points); ++atom) {
      if (isInRegion(cell.bounds, points[atom])) selection.home.at(cell.index).push_back(atom);
    }
    EXPECT_EQ(selection.home[cell.index].size(), cell.atomCount);
  }
  std::set<std::pair<int, int>> ends;
  for (const auto& [importer, owner, region] : partition.findLinks()) {
    EXPECT_TRUE(ends.emplace(importer, owner).second);
    for (const int atom : selection.home[owner]) {
      if (isInRegion(region, points[atom])) selection.halo[importer].push_back(atom);
    }
  }
  return selection;
}

TEST(Partition, EveryPairWithinTheHaloIsComputedExactlyOnce) {
  constexpr std::array kDomainCounts{2, 2, 2, 3, 4, 5, 6, 7, 8, 12, 13, 27, 64, 200};
  std::int64_t crossing = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const int atoms = seed < 10 ? static_cast<int>(seed) : 128;
    const Frame frame = makeFrame(random, static_cast<Arrangement>(seed % 5), atoms);
    const double width = std::uniform_real_distribution(0.2, 2.2)(random);
    const int domains = kDomainCounts[random() % kDomainCounts.size()];
    const Selection selection = selectAtoms(frame, domains, width);

    std::vector<int> owner(atoms, -1);
    std::vector<int> importCounts(static_cast<std::size_t>(domains) * atoms);
    for (int domain = 0; domain < domains; ++domain) {
      for (const int atom : selection.home[domain]) ASSERT_EQ(std::exchange(owner[atom], domain), -1);
      for (const int atom : selection.halo[domain]) ++importCounts[domain * atoms + atom];
    }
    ASSERT_EQ(std::ranges::count(owner, -1), 0);
    for (int i = 0; i < atoms; ++i) {
      for (int j = 0; j < i; ++j) {
        if (owner[i] == owner[j] || computeImageDistance(frame, i, j) > width) continue;
        ASSERT_EQ(importCounts[owner[i] * atoms + j] + importCounts[owner[j] * atoms + i], 1)
            << "atoms " << i << ", " << j;
        ++crossing;
      }
    }
  }
  EXPECT_GT(crossing, 100'000);
}

TEST(Partition, LargeDomainsAreBalancedAndImportOnlyTheirForwardFace) {
  const Frame frame = loadSystem("datasets/systems/water.h5", {.tiling = {{4, 2, 2}}}).frame(0);
  const double width = 1.3;
  const auto atoms = static_cast<double>(frame.positions.size());
  const Selection selection = selectAtoms(frame, 2, width);
  for (const int domain : {0, 1}) {
    EXPECT_NEAR(static_cast<double>(selection.home[domain].size()) / atoms, 0.5, 0.001);
    EXPECT_NEAR(static_cast<double>(selection.halo[domain].size()) / atoms, width / frame.box[0][0], 0.005);
  }
}

TEST(ExclusionPatterns, CopiesOfAMoleculeShareTheirPatterns) {
  System system = loadSystem("argon").system;
  system.charges.resize(7);
  system.species.resize(7);
  system.exclusions = {{0, 2}, {0, 1}, {1, 0}, {4, 5}, {4, 6}};
  const domain::ExclusionPatterns patterns(allAtoms(system));
  EXPECT_EQ(patterns.words, (std::vector<std::int32_t>{2, 1, 2, 1, -1, 1, -2, 0}));
  EXPECT_EQ(patterns.offsetByAtom, (std::vector<std::uint32_t>{0, 3, 5, 7, 0, 3, 5}));
}

}  // namespace
}  // namespace pairbench
