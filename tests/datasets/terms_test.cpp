// Force terms, PME grids and 1-4 pairs, from the options and the file to the LoadedSystem.
#include <algorithm>
#include <cmath>

#include "datasets/load.h"
#include "engine/model/box_geometry.h"
#include "tests/datasets/fixtures.h"

namespace pairbench::test {
namespace {

using testing::HasSubstr;

LoadOptions makeOptions(const char* terms, const PmeSettings& pme = {}, const char* tile = "1") {
  return {.tiling = parseTiling(tile), .terms = parseTerms(terms), .pme = pme};
}

PmeGrids resolveGrids(const Dataset& dataset, const PmeSettings& pme = {}, const char* tile = "1") {
  return loadSystem("test", dataset, makeOptions("all", pme, tile)).system.interactions.pmeGrids;
}

/// Makes every exclusion a 1-4 pair, with a charge product that identifies it.
Dataset readWithOneFourPairs(const std::string& name) {
  Dataset dataset = readGoldenFile(name);
  auto& pairs = dataset.system.oneFourPairs.emplace();
  for (const AtomPair& atoms : dataset.system.exclusions) {
    pairs.push_back({atoms, static_cast<double>(pairs.size()), 1e-3, 1e-6});
  }
  return dataset;
}

double computeDistance(const Frame& frame, const AtomPair& atoms) {
  const Vec3f& from = frame.positions.at(atoms[0]);
  const Vec3f& to = frame.positions.at(atoms[1]);
  const auto [x, y, z] = computeSeparation(frame.box, from, to, findNearestImage(frame.box, from, to));
  return std::hypot(x, y, z);
}

TEST(Terms, RoundTripThroughText) {
  for (int mask = 1; mask < 8; ++mask) {
    const Terms terms{(mask & 1) != 0, (mask & 2) != 0, (mask & 4) != 0};
    EXPECT_EQ(parseTerms(formatTerms(terms)).terms, terms);
  }
  EXPECT_EQ(formatTerms(parseTerms(" One-Four + short-range").terms), "short-range+one-four");
  EXPECT_TRUE(parseTerms("ALL ").isAll);
  EXPECT_FALSE(parseTerms("short-range+reciprocal+one-four").isAll);
  for (const char* text : {"", "+", "reciprocal+", "mesh", "all+one-four"}) {
    EXPECT_THAT(getInputError([&] { parseTerms(text); }), HasSubstr("must be short-range")) << text;
  }
}

TEST(Terms, ReportUnknownOneFourParameters) {
  for (const char* name : {"water", "argon"}) {
    const LoadedSystem loaded = loadSystem(name, makeOptions("all"));
    EXPECT_EQ(formatTerms(loaded.system.interactions.terms), "all");
    EXPECT_EQ(loaded.missingTermsNote, "");
    EXPECT_EQ(loaded.checksum, loadSystem(name).checksum);
  }
  const Dataset unknown = readGoldenFile("nbfix");
  const LoadedSystem loaded = loadSystem("nbfix", unknown, makeOptions("all"));
  EXPECT_EQ(formatTerms(loaded.system.interactions.terms), "short-range+reciprocal");
  EXPECT_THAT(loaded.missingTermsNote, HasSubstr("nbfix lacks its 1-4 parameters"));
  EXPECT_EQ(loadSystem("nbfix", unknown).missingTermsNote, "");
  for (const char* terms : {"one-four", "short-range+reciprocal+one-four"}) {
    EXPECT_THAT(getInputError([&] { validateLoadOptions("nbfix", unknown, makeOptions(terms)); }),
                HasSubstr("needs 1-4 parameters"));
  }
}

TEST(Terms, ExtendTheDescriptionOnlyBeyondShortRange) {
  const std::string shortRange = "Coulomb ewald 1 nm (beta 3.12341/nm), Lennard-Jones cutoff 1 nm";
  EXPECT_EQ(describe(loadSystem("peptide", makeOptions("short-range")).system.interactions), shortRange);
  EXPECT_EQ(describe(loadSystem("water", makeOptions("all")).system.interactions),
            shortRange + ", terms all, PME grid 28x28x28 (order 4)");
}

TEST(Terms, DropStoredForcesOfOtherTermsOrGrids) {
  EXPECT_THAT(loadSystem("water", makeOptions("all")).missingStoredReason,
              HasSubstr("--terms short-range, not all"));
  const LoadedSystem argon = loadSystem("argon", makeOptions("all"));
  EXPECT_TRUE(argon.stored) << "its other terms are zero";
  EXPECT_EQ(argon.system.interactions.pmeGrids, PmeGrids{});

  Dataset dataset = readWithOneFourPairs("nbfix");
  dataset.stored.value().terms = parseTerms("all").terms;
  const auto hasStored = [&](const LoadOptions& options) {
    return loadSystem("", dataset, options).stored.has_value();
  };
  EXPECT_TRUE(hasStored(makeOptions("all")));
  EXPECT_FALSE(hasStored({}));
  EXPECT_FALSE(hasStored(makeOptions("short-range+reciprocal")));
  EXPECT_FALSE(hasStored(makeOptions("all", {.order = 5})));
  dataset.stored->pmeGrids = resolveGrids(dataset, {.order = 5});
  EXPECT_TRUE(hasStored(makeOptions("all", {.order = 5})));
  EXPECT_FALSE(hasStored(makeOptions("all")));
}

TEST(PmeGrid, TakesOptionsThenTheFileThenTheDefaults) {
  Dataset dataset = readGoldenFile("lj-pme");
  dataset.trajectory.frames[0].box = {{{3, 0, 0}, {0, 3, 0}, {0, 0, 6}}};
  const PmeGrid defaultGrid{{25, 25, 52}, 4};
  EXPECT_EQ(resolveGrids(dataset), (PmeGrids{defaultGrid, defaultGrid}));

  const PmeGrid fileGrid{{30, 30, 60}, 5};
  dataset.coulombPme = {.size = fileGrid.size, .order = 5};
  EXPECT_EQ(resolveGrids(dataset), (PmeGrids{fileGrid, fileGrid}));
  dataset.dispersionPme = {.spacing = 0.25};
  EXPECT_EQ(resolveGrids(dataset), (PmeGrids{fileGrid, {{12, 12, 24}, 5}}));

  EXPECT_EQ(resolveGrids(dataset, {.order = 6}), (PmeGrids{{fileGrid.size, 6}, {{12, 12, 24}, 6}}));
  EXPECT_EQ(resolveGrids(dataset, {.spacing = 0.15}).coulomb, (PmeGrid{{20, 20, 40}, 5}));
  EXPECT_EQ(resolveGrids(dataset, {.size = parseGridSize("32")}, "2").dispersion, (PmeGrid{{32, 32, 32}, 5}));
}

TEST(PmeGrid, KeepsItsSpacingUnderTiling) {
  EXPECT_EQ(resolveGrids(readNamedSystem("water"), {}, "3").coulomb.size, (GridSize{80, 80, 80}));
  Dataset dataset = readGoldenFile("nbfix");
  dataset.coulombPme.size = {20, 24, 25};
  EXPECT_EQ(resolveGrids(dataset, {}, "17x1x3").coulomb.size, (GridSize{343, 24, 75}));

  // The reduction turns 3b = (3, 9, 0) into (0, 9, 0), which needs 30 * 9 / sqrt(10) = 85.4 points.
  EXPECT_EQ(tileGridSize({30, 30, 30}, {{{3, 0, 0}, {1, 3, 0}, {0, 0, 3}}}, parseTiling("1x3x1")),
            (GridSize{30, 88, 30}));
}

TEST(PmeGrid, RejectsInvalidSettingsOnlyWhereTheyApply) {
  Dataset dataset = readGoldenFile("nbfix");
  const std::vector<std::pair<LoadOptions, std::string>> cases{
      {{.pme = {.order = 5}}, "need --terms"},
      {makeOptions("all", {.size = parseGridSize("20"), .spacing = 0.1}), "--pme-grid and --pme-spacing"},
      {makeOptions("all", {.spacing = NAN}), "--pme-spacing must be"},
      {makeOptions("all", {.spacing = 1e-9}), "too large"},
      {makeOptions("all", {.order = 7}), "not 7"},
      {makeOptions("all", {.size = parseGridSize("4x32x32")}), "nearest valid grid"},
  };
  for (const auto& testCase : cases) {
    EXPECT_THAT(getInputError([&] { validateLoadOptions("", dataset, testCase.first); }),
                HasSubstr(testCase.second));
  }
  dataset.coulombPme.order = 8;
  EXPECT_THAT(getInputError([&] { resolveGrids(dataset); }), HasSubstr("not 8"));
  EXPECT_TRUE(loadSystem("", dataset).stored);
}

TEST(OneFourPairs, KeepTheirDistancesAndParametersUnderTiling) {
  for (const char* name : {"unwrapped", "octahedron", "water-moving"}) {
    SCOPED_TRACE(name);
    Dataset cell = readWithOneFourPairs(name);
    cell.system.exclusions.clear();
    auto& [box, positions] = cell.trajectory.frames.back();
    for (std::size_t atom = 0; atom < positions.size(); atom += 2)
      positions[atom][0] += static_cast<float>(box[0][0]);

    const LoadedSystem tiled = loadSystem(name, cell, makeOptions("one-four", {}, "3x1x2"));
    const Frame frame = tiled.frame(tiled.frameCount() - 1);
    const auto& cellPairs = *cell.system.oneFourPairs;
    ASSERT_EQ(tiled.system.oneFourPairs.value().size(), 6 * cellPairs.size());
    for (const OneFourPair& pair : *tiled.system.oneFourPairs) {
      const AtomPair& cellAtoms = cellPairs.at(static_cast<std::size_t>(pair.chargeProduct)).atoms;
      ASSERT_NEAR(computeDistance(frame, pair.atoms),
                  computeDistance(cell.trajectory.frames.back(), cellAtoms), 1e-4);
    }
  }
  EXPECT_FALSE(loadSystem("", readGoldenFile("argon"), {.tiling = parseTiling("2")}).system.oneFourPairs);
}

TEST(Checksum, DependsOnOneFourPairsOnlyIfTheyAreComputed) {
  const auto getChecksum = [](const Dataset& dataset, const char* terms) {
    return loadSystem("", dataset, makeOptions(terms)).checksum;
  };
  Dataset dataset = readWithOneFourPairs("nbfix");
  dataset.coulombPme.spacing = 0.1;
  dataset.timeStep = 0.002;
  dataset.labels.residueNumbers.assign(dataset.system.atomCount(), 1);
  EXPECT_EQ(getChecksum(dataset, "short-range"), getChecksum(readGoldenFile("nbfix"), "short-range"));

  const std::string checksum = getChecksum(dataset, "all");
  EXPECT_NE(checksum, getChecksum(dataset, "short-range"));
  auto& pairs = *dataset.system.oneFourPairs;
  std::ranges::reverse(pairs);
  std::ranges::reverse(pairs[0].atoms);
  EXPECT_EQ(getChecksum(dataset, "all"), checksum);
  for (const auto member : {&OneFourPair::chargeProduct, &OneFourPair::c6, &OneFourPair::c12}) {
    Dataset changed = dataset;
    changed.system.oneFourPairs->front().*member *= 1.001;
    EXPECT_NE(getChecksum(changed, "all"), checksum);
  }
}

}  // namespace
}  // namespace pairbench::test
