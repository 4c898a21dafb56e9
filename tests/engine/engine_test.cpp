#include "engine/engine.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <thread>
#include <tuple>

#include "datasets/load.h"
#include "engine/device/discovery.h"
#include "engine/model/errors.h"
#include "engine/nonbonded/force_program.h"
#include "engine/pairlist/layout.h"
#include "tests/device/doubles/recording_device.h"
#include "tests/support/support.h"

namespace pairbench {
namespace {

/// One engine with the atoms of a system file, counting pairs.
class PairCounter {
 public:
  PairCounter(Device& device, const std::string& file, const EngineOptions& options = {})
      : loaded(loadSystem("datasets/systems/" + file)),
        frame(loaded.frame(0)),
        engine(device, loaded.system.interactions, options) {
    engine.setAtoms(allAtoms(loaded.system));
  }

  StepReport runStep(std::optional<ListBuffers> search = {}, PruneMode prune = PruneMode::IfNeeded) {
    std::ranges::copy(frame.positions, engine.positions().begin());
    const auto number = engine.launchLocal({frame.box, Output::PairCounts, search, false, prune});
    engine.launchNonLocal();
    return engine.report(number);
  }
  std::vector<Vec3f> getCounts() { return {engine.forces().begin(), engine.forces().end()}; }

  LoadedSystem loaded;
  Frame frame;
  Engine engine;
};

TEST(Engine, BothSearchesListTheSamePairsInEveryGoldenFile) {
  for (Device* device : test::getTestDevices()) {
    for (const auto& file : std::filesystem::directory_iterator("datasets/systems")) {
      SCOPED_TRACE(device->info().id + " " + file.path().string());
      PairCounter onDevice(*device, file.path().filename());
      PairCounter onHost(*device, file.path().filename(), {.search = SearchMode::Host});
      ASSERT_TRUE(onDevice.runStep({{0.1, 0.3}}).valid);
      ASSERT_TRUE(onHost.runStep({{0.1, 0.3}}).valid);
      EXPECT_EQ(onDevice.getCounts(), onHost.getCounts());
      const ListStatistics listed = onHost.engine.getListStatistics(Locality::Local);
      EXPECT_GT(listed.clusterPairs, 0);
      // Bounding boxes at exactly rlistOuter may round either way.
      EXPECT_NEAR(onDevice.engine.getListStatistics(Locality::Local).clusterPairs, listed.clusterPairs, 2);
    }
  }
}

TEST(Engine, TheDeviceSearchAssignsClusterPairsSoThatFewerPairsAreEvaluated) {
  for (Device* device : test::getTestDevices()) {
    const auto countEvaluatedPairs = [&](SearchMode search) {
      PairCounter counter(*device, "water.h5", {.search = search});
      EXPECT_TRUE(counter.runStep({{0, 0.3}}).valid);
      return counter.engine.getListStatistics(Locality::Local).pairsEvaluated;
    };
    EXPECT_LT(countEvaluatedPairs(SearchMode::Device), 0.95 * countEvaluatedPairs(SearchMode::Host))
        << device->info().id;
  }
}

TEST(Engine, DeterministicResultsRepeatWhenAClusterHasSeveralTasks) {
  const LoadedSystem water = loadSystem("water");
  const Frame frame = water.frame(0);
  for (Device* device : test::getTestDevices()) {
    for (const SearchMode search : {SearchMode::Device, SearchMode::Host}) {
      const auto computeResults = [&] {
        Engine engine(*device, water.system.interactions, {.search = search, .deterministic = true});
        engine.setAtoms(allAtoms(water.system));
        std::ranges::copy(frame.positions, engine.positions().begin());
        engine.launchLocal({frame.box, Output::ForcesAndEnergies, ListBuffers{0.1, 0.7}});
        engine.launchNonLocal();
        EXPECT_TRUE(engine.report(0).valid);
        EXPECT_GT(engine.getListStatistics(Locality::Local).clusterPairs,
                  std::ssize(frame.positions) / kernels::ClusterSize * kernels::MaxTaskClusters);
        const Energies energies = engine.energies();
        return std::tuple(std::vector(engine.forces().begin(), engine.forces().end()), energies.coulomb,
                          energies.vdw, energies.virial);
      };
      EXPECT_EQ(computeResults(), computeResults()) << device->info().id << " " << getName(search);
    }
  }
}

TEST(Engine, AStepThatMayNotPruneIsInvalidOnceTheInnerBufferIsExceeded) {
  for (Device* device : test::getTestDevices()) {
    PairCounter counter(*device, "argon.h5");
    ASSERT_TRUE(counter.runStep({{0.1, 0.3}}, PruneMode::Never).pruned);
    const auto moveAndStep = [&](PruneMode prune) {
      counter.frame.positions[5][0] += 0.02F;
      return counter.runStep({}, prune);
    };
    EXPECT_TRUE(moveAndStep(PruneMode::Always).pruned);
    for (int move = 1; move <= 3; ++move) {
      const StepReport report = moveAndStep(PruneMode::Never);
      EXPECT_FALSE(report.pruned);
      EXPECT_NEAR(report.innerApproach, 0.04 * move, 1e-5);
      EXPECT_EQ(report.valid, move < 3);
    }
    EXPECT_THROW(counter.runStep(), std::logic_error);
  }
}

TEST(Engine, PrunesAndInvalidatesAsOneAtomExceedsEachBuffer) {
  for (Device* device : test::getTestDevices()) {
    PairCounter aging(*device, "argon.h5");
    PairCounter fresh(*device, "argon.h5");
    ASSERT_TRUE(aging.runStep({{0.1, 0.3}}).pruned);
    // Two atoms could each have moved that far, so the approach is twice the displacement.
    for (int move = 1; move <= 8; ++move) {
      aging.frame.positions[5][0] += 0.02F;
      const StepReport report = aging.runStep();
      EXPECT_NEAR(report.approach, 0.04 * move, 1e-5);
      EXPECT_EQ(report.pruned, move % 3 == 0) << move;
      ASSERT_EQ(report.valid, move < 8);
      fresh.frame = aging.frame;
      ASSERT_TRUE(fresh.runStep(ListBuffers{}).valid);
      EXPECT_TRUE(!report.valid || aging.getCounts() == fresh.getCounts()) << move;
    }
    EXPECT_THROW(aging.runStep(), std::logic_error);
    EXPECT_TRUE(aging.runStep({{0.1, 0.3}}).valid);
  }
}

TEST(Engine, AnAtomMayBeWrappedDuringAListLifetime) {
  for (Device* device : test::getTestDevices()) {
    PairCounter counter(*device, "dodecahedron.h5");
    ASSERT_TRUE(counter.runStep({{0.02, 0.05}}).valid);
    const std::vector<Vec3f> before = counter.getCounts();
    for (int axis = 0; axis < 3; ++axis)
      counter.frame.positions[7][axis] -= static_cast<float>(counter.frame.box[2][axis]);
    const StepReport report = counter.runStep();
    EXPECT_TRUE(report.valid && !report.pruned);
    EXPECT_EQ(counter.getCounts(), before);
  }
}

TEST(Engine, RejectsCallsOutOfOrder) {
  PairCounter counter(*test::getTestDevices().front(), "argon.h5");
  Engine& engine = counter.engine;
  EXPECT_THROW(counter.runStep(), std::logic_error);
  EXPECT_THROW(engine.launchNonLocal(), std::logic_error);
  EXPECT_THROW((void)engine.report(0), std::logic_error);
  for (int step = 0; step <= Engine::kReportsKept; ++step) ASSERT_TRUE(counter.runStep(ListBuffers{}).valid);
  EXPECT_THROW((void)engine.report(0), std::logic_error);
  EXPECT_THROW((void)engine.energies(), std::logic_error);
}

TEST(Engine, RejectsInvalidAtomsByNameAndKeepsThePreviousOnes) {
  PairCounter counter(*test::getTestDevices().front(), "water-moving.h5");
  ASSERT_TRUE(counter.runStep(ListBuffers{}).valid);
  const std::vector<Vec3f> expected = counter.getCounts();
  const auto expectRejected = [&](const char* cause, const std::function<void(AtomSet&)>& corrupt) {
    AtomSet atoms = allAtoms(counter.loaded.system);
    corrupt(atoms);
    EXPECT_THAT([&] { counter.engine.setAtoms(atoms); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr(cause)));
  };
  expectRejected("homeCount", [](AtomSet& atoms) { ++atoms.homeCount; });
  expectRejected("species -1", [](AtomSet& atoms) { atoms.species.back() = -1; });
  expectRejected("exclusionStart", [](AtomSet& atoms) { atoms.exclusionStart.back() = 1; });
  expectRejected("shared contains 100000", [](AtomSet& atoms) { atoms.shared = {100'000}; });
  expectRejected("atom 4 twice", [](AtomSet& atoms) { atoms.shared = {4, 5, 4}; });
  for (const double charge : {std::nan(""), HUGE_VAL, 1e300}) {
    expectRejected("charge of atom 3", [&](AtomSet& atoms) { atoms.charges[3] = charge; });
  }
  expectRejected("atom 9 under atom 0, but not", [](AtomSet& atoms) { atoms.excluded[0] = 9; });
  expectRejected("atom 0 under itself", [](AtomSet& atoms) { atoms.excluded[0] = 0; });
  expectRejected("1-4 pair (2, 2)", [](AtomSet& atoms) { atoms.oneFourPairs = {{{2, 2}}}; });
  ASSERT_TRUE(counter.runStep().valid);
  EXPECT_EQ(counter.getCounts(), expected);
}

TEST(AtomSet, AnExclusionMayBeRepeatedUnderOneOfItsAtoms) {
  EXPECT_NO_THROW(validate(AtomSet{2, {0, 0}, {0, 0}, {0, 2, 3}, {1, 1, 0}}, 1));
}

TEST(Engine, AnInvalidReportAlsoInvalidatesAStepThatIsStillOpen) {
  for (Device* device : test::getTestDevices()) {
    PairCounter counter(*device, "argon.h5");
    Engine& engine = counter.engine;
    ASSERT_TRUE(counter.runStep({{0.05, 0.1}}).valid);
    const Step step{counter.frame.box, Output::PairCounts};
    engine.positions()[5][0] += 0.5F;
    const std::int64_t exceeding = engine.launchLocal(step);
    engine.launchNonLocal();
    engine.wait(Locality::Local);

    engine.positions()[5] = counter.frame.positions[5];  // the next step alone would be valid
    const std::int64_t open = engine.launchLocal(step);
    EXPECT_FALSE(engine.report(exceeding).valid);
    EXPECT_THROW((void)engine.report(open), std::logic_error);
    engine.launchNonLocal();
    EXPECT_THROW(engine.launchLocal(step), std::logic_error) << "a search must still be required";
    EXPECT_FALSE(engine.report(open).valid);
    EXPECT_TRUE(counter.runStep({{0.05, 0.1}}).valid);
  }
}

TEST(Engine, PollIsTrueOnlyOnceTheForcesHaveArrived) {
  const LoadedSystem argon = loadSystem("argon");
  const Frame frame = argon.frame(0);
  AtomSet atoms = allAtoms(argon.system);
  atoms.homeCount /= 2;
  // The recording device delivers a download only when the host has waited for it, or polled it successfully.
  test::RecordingDevice device(*test::getTestDevices().front(), false);
  Engine engine(device, argon.system.interactions);
  engine.setAtoms(atoms);
  std::ranges::copy(frame.positions, engine.positions().begin());
  EXPECT_THROW((void)engine.poll(Locality::Local), std::logic_error);
  engine.launchLocal({frame.box, Output::PairCounts, ListBuffers{}});
  EXPECT_THROW((void)engine.poll(Locality::NonLocal), std::logic_error);
  engine.launchNonLocal();

  for (const Locality locality : {Locality::NonLocal, Locality::Local}) {
    while (!engine.poll(locality)) std::this_thread::yield();
    const auto counts = locality == Locality::Local ? engine.forces().first(atoms.homeCount)
                                                    : engine.forces().subspan(atoms.homeCount);
    device.recordHostAccess(std::as_bytes(counts), Access::Read);
    EXPECT_TRUE(std::ranges::any_of(counts, [](const Vec3f& count) { return count[0] > 0; }));
    EXPECT_THAT(device.schedule().races, testing::IsEmpty());
  }
}

TEST(Engine, MemoryIsAsEstimatedAndUnder700BytesAnAtom) {
  const LoadedSystem water = loadSystem("water", {{{3, 3, 3}}});
  const Frame frame = water.frame(0);
  Device& device = *test::getTestDevices().front();
  const std::size_t before = device.allocatedBytes();
  Engine engine(device, water.system.interactions);
  engine.setAtoms(allAtoms(water.system));
  std::ranges::copy(frame.positions, engine.positions().begin());
  engine.launchLocal({frame.box, Output::PairCounts, ListSchedule(1, {}).nextStep()});
  engine.launchNonLocal();
  ASSERT_TRUE(engine.report(0).valid);
  const double used = device.allocatedBytes() - before;
  EXPECT_LT(used / frame.positions.size(), 700);
  EXPECT_NEAR(Engine::estimateDeviceBytes(frame.positions.size(), 100, water.system.interactions, {}) / used,
              1, 0.12);
}

// Without a GPU, this is the only check of the kernels' PTX.
TEST(Kernels, CompileForCuda) {
  if (const std::string reason = getCudaCompilerError(); !reason.empty()) GTEST_SKIP() << reason;
  const auto makeSetup = [](bool vectorAtomics, bool deterministic = false) {
    return chooseWarpSetup({.capabilities = {.inlinePtx = true, .vectorAtomics = vectorAtomics}},
                           {.deterministic = deterministic});
  };
  EXPECT_FALSE(compileForCuda("search", buildSearchSource(makeSetup(true)), 90).image.empty());
  EXPECT_FALSE(compileForCuda("step", buildListUpdateSource(makeSetup(false)), 75).image.empty());
  EXPECT_FALSE(compileForCuda("portable step", buildListUpdateSource({}), 75).image.empty());
  const PairPotential water = makePairPotential(loadSystem("water").system.interactions);
  for (const bool deterministic : {false, true}) {
    const std::string source =
        buildForceSource(water, {.setup = {.deterministic = deterministic}}, Output::Forces);
    EXPECT_FALSE(compileForCuda("portable force", source, 75).image.empty());
  }
  int variant = 0;
  for (const std::string name :
       {"water", "lj-pme", "potential-switch", "force-switch", "twin-cutoff", "argon"}) {
    const PairPotential potential =
        makePairPotential(loadSystem("datasets/systems/" + name + ".h5").system.interactions);
    const bool hopper = variant % 2 == 0;
    const std::string source = buildForceSource(potential,
                                                {.setup = makeSetup(hopper, variant >= 4),
                                                 .splitsTasks = variant == 3,
                                                 .clampsSingularity = variant == 1},
                                                static_cast<Output>(variant % 3));
    const CudaBuild build = compileForCuda(name, source, hopper ? 90 : 75);
    EXPECT_EQ(build.ptx.find("red.global.add.v4") != std::string::npos, hopper && variant < 4) << name;
    ++variant;
  }
}

}  // namespace
}  // namespace pairbench
