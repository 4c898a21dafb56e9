#include <sys/resource.h>

#include <cmath>
#include <csignal>
#include <filesystem>

#include "datasets/io/units.h"
#include "datasets/load.h"
#include "tests/datasets/fixtures.h"
#include "tests/support/support.h"

namespace pairbench::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

void expectSameForces(const StoredForces& actual, const StoredForces& expected) {
  EXPECT_EQ(actual.source, expected.source);
  EXPECT_TRUE(actual.forces.force == expected.forces.force);
  EXPECT_EQ(actual.forces.energyCoulomb, expected.forces.energyCoulomb);
  EXPECT_EQ(actual.forces.energyVdw, expected.forces.energyVdw);
  EXPECT_TRUE(actual.forces.virial == expected.forces.virial);
}

TEST(SystemFile, EveryGoldenFileRoundTrips) {
  const TemporaryDirectory directory;
  int fileCount = 0;
  for (const auto& entry : fs::directory_iterator("datasets/systems")) {
    if (entry.path().extension() != ".h5") continue;
    SCOPED_TRACE(entry.path());
    ++fileCount;
    Dataset original = readSystemFile(entry.path());
    original.source = "<b>\u00c5</b>";
    writeSystemFile(directory / "copy.h5", original);
    const Dataset copy = readSystemFile(directory / "copy.h5");
    EXPECT_EQ(getActiveParameters(copy.system.interactions),
              getActiveParameters(original.system.interactions));
    EXPECT_EQ(copy.system.interactions.c12, original.system.interactions.c12);
    EXPECT_EQ(copy.system.charges, original.system.charges);
    EXPECT_EQ(copy.trajectory.times, original.trajectory.times);
    EXPECT_EQ(copy.source, original.source);
    EXPECT_EQ(loadSystem("copy", copy).checksum, loadSystem("original", original).checksum);
    expectSameForces(copy.stored.value(), original.stored.value());
  }
  EXPECT_GE(fileCount, 24);
}

TEST(SystemFile, ReadsVersion1p0Samples) {
  const Dataset dataset = readSystemFile("tests/data/formats/system-1.0.h5");
  const Interactions& physics = dataset.system.interactions;
  EXPECT_EQ(
      describe(physics),
      "Coulomb reaction-field 0.9 nm (epsilon_rf 54, epsilon_r 2), Lennard-Jones force-switch 0.8 nm (from "
      "0.5 nm), not shifted");
  EXPECT_EQ(physics.c6, (std::vector<double>{1e-3, 2e-3, 2e-3, 3e-3}));
  EXPECT_EQ(physics.c12, (std::vector<double>{1e-6, 2e-6, 2e-6, 3e-6}));
  EXPECT_EQ(dataset.system.charges, (std::vector<double>{-0.5, 0.25, 0.25}));
  EXPECT_EQ(dataset.system.species, (std::vector<std::int32_t>{0, 1, 1}));
  EXPECT_EQ(dataset.system.exclusions, (std::vector<AtomPair>{{0, 1}}));
  EXPECT_EQ(dataset.trajectory.times, (std::vector<double>{0, 0.002}));
  EXPECT_EQ(dataset.trajectory.frames.at(1).box, (Box{{{3, 0, 0}, {1, 3, 0}, {-1, 1, 4}}}));
  EXPECT_EQ(dataset.trajectory.frames.at(1).positions.at(2), (Vec3f{0.5, 0.25, 1}));
  EXPECT_EQ(dataset.source, "format sample");
  EXPECT_FALSE(dataset.system.oneFourPairs || dataset.timeStep);
  EXPECT_EQ(dataset.stored.value().terms, Terms{});
  EXPECT_EQ(readForcesFile("tests/data/formats/system-1.0.h5").terms, Terms{});
  EXPECT_FALSE(readForcesFile("tests/data/formats/forces-1.0.h5").terms);

  const StoredForces expected{
      {{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}, -1.5, 2.5, Matrix3d{{{1, 2, 3}, {2, 4, 5}, {3, 5, 6}}}},
      "made-up values"};
  expectSameForces(dataset.stored.value(), expected);
  expectSameForces(readForcesFile("tests/data/formats/forces-1.0.h5"), expected);
}

void expectVersion1p1Forces(const StoredForces& stored) {
  expectSameForces(stored,
                   {{{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}, {10, 11, 12}}, -1.5, 2.5}, "arbitrary values"});
  EXPECT_EQ(stored.terms, parseTerms("all").terms);
  EXPECT_EQ(stored.pmeGrids, (PmeGrids{{{24, 25, 32}, 5}, {{12, 12, 16}, 4}}));
}

void expectVersion1p1System(const Dataset& dataset) {
  EXPECT_EQ(dataset.coulombPme, (PmeSettings{.size = GridSize{24, 25, 32}, .order = 5}));
  EXPECT_EQ(dataset.dispersionPme, (PmeSettings{.spacing = 0.25, .order = 4}));
  EXPECT_EQ(dataset.timeStep, 0.004);
  EXPECT_EQ(formatAtomLabel(dataset.labels, 0), "BUT 1 C1");
  EXPECT_EQ(formatAtomLabel(dataset.labels, 3), "CAP -2 C\u03b1'");
  ASSERT_EQ(dataset.system.oneFourPairs.value().size(), 1U);
  const auto& [atoms, chargeProduct, c6, c12] = dataset.system.oneFourPairs->front();
  EXPECT_EQ(atoms, (AtomPair{0, 3}));
  EXPECT_EQ((Vec3d{chargeProduct, c6, c12}), (Vec3d{-0.125, 5e-4, 5e-7}));
  expectVersion1p1Forces(dataset.stored.value());

  const LoadedSystem loaded = loadSystem("sample", dataset, {.terms = parseTerms("all")});
  EXPECT_EQ(loaded.missingStoredReason, "");
  EXPECT_EQ(loaded.checksum, "b8c3fe3a96339023");
  EXPECT_EQ(loadSystem("sample", dataset).checksum, "933c2ecdc4b46290");
}

TEST(SystemFile, ReadsAndRoundTripsVersion1p1Samples) {
  const Dataset dataset = readSystemFile("tests/data/formats/system-1.1.h5");
  const StoredForces stored = readForcesFile("tests/data/formats/forces-1.1.h5");
  expectVersion1p1System(dataset);
  expectVersion1p1Forces(stored);

  const TemporaryDirectory directory;
  writeSystemFile(directory / "system.h5", dataset);
  writeForcesFile(directory / "forces.h5", stored);
  expectVersion1p1System(readSystemFile(directory / "system.h5"));
  expectVersion1p1Forces(readForcesFile(directory / "forces.h5"));
}

TEST(SystemFile, DistinguishesEmptyFromUnknownOneFourPairs) {
  const TemporaryDirectory directory;
  Dataset dataset = readGoldenFile("argon");
  writeSystemFile(directory / "unknown.h5", dataset);
  dataset.system.oneFourPairs.emplace();
  writeSystemFile(directory / "empty.h5", dataset);
  EXPECT_FALSE(readSystemFile(directory / "unknown.h5").system.oneFourPairs);
  EXPECT_TRUE(readSystemFile(directory / "empty.h5").system.oneFourPairs.value().empty());
}

TEST(Hdf5File, IsIdentifiedByItsGroups) {
  const TemporaryDirectory directory;
  writeFile(directory / "text", "title\n");
  writeFile(directory / "truncated.h5", readFile("tests/data/formats/system-1.0.h5").substr(0, 2000));
  EXPECT_EQ(identifyHdf5File("tests/data/formats/system-1.0.h5"), Hdf5FileKind::System);
  EXPECT_EQ(identifyHdf5File("tests/data/formats/forces-1.0.h5"), Hdf5FileKind::Forces);
  EXPECT_EQ(identifyHdf5File(directory / "truncated.h5"), Hdf5FileKind::Other);
  EXPECT_EQ(identifyHdf5File(directory / "text"), Hdf5FileKind::NotHdf5);
  EXPECT_EQ(identifyHdf5File(directory / "missing"), Hdf5FileKind::NotHdf5);
  EXPECT_EQ(identifyHdf5File(directory.path()), Hdf5FileKind::NotHdf5);
}

TEST(TrajectoryFile, ReadsOnlyTheRequestedFrames) {
  const Dataset water = readGoldenFile("water-moving");
  for (const std::size_t maxFrames : {1, 20, 21, 22}) {
    const auto [trajectory, hasMoreFrames] =
        readTrajectoryFile("datasets/systems/water-moving.h5", water.system, maxFrames);
    const std::size_t last = std::min<std::size_t>(maxFrames, 21) - 1;
    ASSERT_EQ(trajectory.frames.size(), last + 1);
    EXPECT_EQ(hasMoreFrames, maxFrames < 21);
    EXPECT_EQ(trajectory.times.back(), water.trajectory.times[last]);
    EXPECT_TRUE(trajectory.frames.back().positions == water.trajectory.frames[last].positions);
  }
}

TEST(SystemFile, MayHaveNoAtoms) {
  const TemporaryDirectory directory;
  Dataset empty{.system = {.interactions = {.coulomb = CoulombKind::None}}, .stored = StoredForces{}};
  empty.trajectory.frames = {{.box = {{{3, 0, 0}, {0, 3, 0}, {0, 0, 3}}}}};
  writeSystemFile(directory / "empty.h5", empty);
  EXPECT_THAT(readSystemFile(directory / "empty.h5").trajectory.times, testing::IsEmpty());
  EXPECT_EQ(loadSystem(directory / "empty.h5", {.tiling = parseTiling("2")}).frame(0).positions.size(), 0U);
}

TEST(SystemFile, FailedWriteKeepsTheEarlierFile) {
  const TemporaryDirectory directory;
  writeFile(directory / "out.h5", "earlier");
  Dataset dataset = readGoldenFile("water");
  const auto writeToFullDisk = [&](rlim_t maxBytes) {
    std::signal(SIGXFSZ, SIG_IGN);
    const rlimit limit{maxBytes, maxBytes};
    setrlimit(RLIMIT_FSIZE, &limit);
    try {
      writeSystemFile(directory / "out.h5", dataset);
    } catch (const DeviceError&) {
      std::exit(3);
    }
  };
  writeSystemFile(directory / "complete.h5", dataset);
  const rlim_t bytes = std::filesystem::file_size(directory / "complete.h5");
  std::filesystem::remove(directory / "complete.h5");
  for (rlim_t step = 0; step <= 40; ++step) {
    EXPECT_EXIT(writeToFullDisk((bytes - 1) * step / 40), testing::ExitedWithCode(3), "") << step;
  }
  dataset.trajectory.frames[0].positions[7][1] = NAN;
  EXPECT_THAT(getInputError([&] { writeSystemFile(directory / "out.h5", dataset); }),
              HasSubstr("frame 0: atom 7"));
  EXPECT_EQ(readFile(directory / "out.h5"), "earlier");
  EXPECT_EQ(countEntries(directory.path()), 1);
}

TEST(ForcesFile, PreservesNanAndAbsentDatasets) {
  const TemporaryDirectory directory;
  writeForcesFile(directory / "f.h5", {{.force = {{1, NAN, 3}}, .energyVdw = 4}, "test"});
  const Forces forces = readForcesFile(directory / "f.h5").forces;
  EXPECT_TRUE(std::isnan(forces.force.at(0)[1]));
  EXPECT_EQ(forces.energyVdw, 4);
  EXPECT_FALSE(forces.energyCoulomb || forces.virial);
}

TEST(BuiltInSystems, MatchTheirFilesAndPinnedChecksums) {
  for (const auto& [name, file, checksum] :
       {std::array<std::string, 3>{"water", "water-trajectory", "45de358e70fa0f63"},
        {"peptide", "peptide", "715ec7d402f64eda"},
        {"argon", "argon", "f39e1b554f5b57ce"}}) {
    EXPECT_EQ(loadSystem(name).checksum, checksum);
    EXPECT_EQ(loadSystem(file, readGoldenFile(file)).checksum, checksum);
  }
  EXPECT_THAT(getInputError([] { loadSystem("watter"); }), HasSubstr("water, peptide, argon"));
  EXPECT_THAT(getInputError([] { return loadSystem("argon").frame(1); }), HasSubstr("has no frame 1"));
}

TEST(Checksum, DependsOnEveryShortRangeInput) {
  const Dataset original = readGoldenFile("water-moving");
  const std::string originalChecksum = loadSystem("", original).checksum;
  const std::vector<void (*)(Dataset&)> changes{
      [](Dataset& d) { d.system.charges.back() += 0.001; },
      [](Dataset& d) { d.system.species[0] ^= 1; },
      [](Dataset& d) { d.system.exclusions.pop_back(); },
      [](Dataset& d) { d.system.interactions.c6[0] += 1e-5; },
      [](Dataset& d) { d.system.interactions.c12[0] += 1e-8; },
      [](Dataset& d) { d.system.interactions.ewaldBeta += 0.001; },
      [](Dataset& d) { d.trajectory.frames.back().box[2][2] += 0.001; },
      [](Dataset& d) { d.trajectory.frames.back().positions.back()[2] += 0.001F; },
  };
  for (const auto change : changes) {
    Dataset changed = original;
    change(changed);
    EXPECT_NE(loadSystem("", changed).checksum, originalChecksum);
  }
}

TEST(Units, AcceptCommonSpellings) {
  for (const char* unit : {"Angstrom", " angstrom ", "A", "\u00c5", "0.1 nm", "10-10 m", "100 pm"}) {
    EXPECT_NEAR(computeUnitFactor(unit, "nm"), 0.1, 1e-15) << unit;
  }
  for (const char* unit : {"kcal mol-1 Angstrom-1", "kcal/mol/A", "kcal/(mol*A)", "kcal*mol^-1*A**-1"}) {
    EXPECT_NEAR(computeUnitFactor(unit, "kJ mol-1 nm-1"), 41.84, 1e-12) << unit;
  }
  EXPECT_NEAR(computeUnitFactor("kJ mol-1 A+6", "kJ mol-1 nm6"), 1e-6, 1e-20);
  for (const char* unit : {"ps", "nm2", "furlong", "0 nm", "-", "nm999"}) {
    EXPECT_THAT(getInputError([&] { computeUnitFactor(unit, "nm"); }), HasSubstr("cannot be converted"))
        << unit;
  }
}

}  // namespace
}  // namespace pairbench::test
