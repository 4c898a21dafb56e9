#include "harness/stepper/stepper.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "datasets/load.h"
#include "reference/judge.h"
#include "tests/device/doubles/recording_device.h"
#include "tests/support/support.h"

namespace pairbench {
namespace {

const LoadedSystem& getMovingWater() {
  static const LoadedSystem loaded = loadSystem("datasets/systems/water-moving.h5");
  return loaded;
}

std::vector<Configuration> listAllModes(int domains) {
  std::vector<Configuration> all;
  for (const StreamMode streams : {StreamMode::Single, StreamMode::Dual, StreamMode::Priority}) {
    for (const DataMode data : {DataMode::Offload, DataMode::Resident}) {
      for (const SearchMode search : {SearchMode::Device, SearchMode::Host}) {
        all.push_back({domains, {streams, search, data}});
      }
    }
  }
  return all;
}

std::string formatLabel(const Device& device, const Configuration& configuration) {
  return fmt::format("{}, {} domains, {} streams, {} data, {} search", device.info().id,
                     configuration.domains, getName(configuration.engine.streams),
                     getName(configuration.engine.data), getName(configuration.engine.search));
}

/// Checks the latest step's forces, then its pair counts and energies from the same lists.
void expectMatchesReference(Stepper& stepper, const System& system, const Motion& motion, std::int64_t time) {
  const std::array results{stepper.gatherResult(), stepper.compute(time, Output::PairCounts),
                           stepper.compute(time, Output::ForcesAndEnergies)};
  const Frame frame = motion.frame(time);
  const reference::Verdict verdict =
      reference::judge(system, frame, reference::compute(system, frame), results);
  EXPECT_TRUE(verdict.passed) << "step " << time << ": " << verdict.reason;
}

/// The MD frames, with the box and the atoms scaled down a little more in each.
Motion makeShrinkingWater() {
  std::vector<Frame> frames = getMovingWater().cell.frames;
  double scale = 1;
  for (Frame& frame : frames) {
    for (int axis = 0; axis < 3; ++axis) frame.box[axis][axis] *= scale;
    for (Vec3f& position : frame.positions) {
      for (float& x : position) x *= static_cast<float>(scale);
    }
    scale -= 0.004;
  }
  return Motion(std::move(frames));
}

TEST(Stepper, EveryModeMatchesReferenceInAShrinkingBox) {
  const Motion motion = makeShrinkingWater();
  for (Device* device : test::getTestDevices()) {
    for (const int domains : {1, 3}) {
      for (Configuration configuration : listAllModes(domains)) {
        SCOPED_TRACE(formatLabel(*device, configuration));
        configuration.lists.searchInterval = 6;
        const auto stepper = makeStepper(getMovingWater().system, motion, {&device, 1}, configuration);
        for (int time = 0; time < 12; ++time) {
          stepper->launch(time, Output::Forces);
          if (time % 6 == 5) expectMatchesReference(*stepper, getMovingWater().system, motion, time);
        }
        EXPECT_GE(stepper->getCounts().searches, 2);
        EXPECT_LT(stepper->getCounts().searches, 7);
      }
    }
  }
}

System addEveryTerm(System system, const Box& box) {
  system.interactions.terms = {.shortRange = true, .reciprocal = true, .oneFour = true};
  system.interactions.pmeGrids.coulomb = choosePmeGrid(box, kDefaultPmeSpacing, 4);
  system.oneFourPairs = {{{0, 4}, 0.2, 1e-3, 1e-6}, {{7, 3}, -0.1, 0, 0}};
  return system;
}

TEST(Stepper, EveryModeMatchesReferenceWithEveryTermInAShrinkingBox) {
  const Motion motion = makeShrinkingWater();
  const System system = addEveryTerm(getMovingWater().system, motion.box(0));
  for (Device* device : test::getTestDevices()) {
    for (Configuration configuration : listAllModes(1)) {
      SCOPED_TRACE(formatLabel(*device, configuration));
      configuration.lists.searchInterval = 4;
      const auto stepper = makeStepper(system, motion, {&device, 1}, configuration);
      for (int time = 0; time < 8; ++time) stepper->launch(time, Output::Forces);
      expectMatchesReference(*stepper, system, motion, 7);
    }
  }
}

TEST(Stepper, AnExcludedPairIsCorrectedOnceAsItCrossesTheCutoff) {
  // The pair starts far inside the cut-off, passes through it within rounding, and returns.
  std::vector<Frame> frames;
  for (const float distance :
       {0.3F, 0.45F, 0.6F, 0.7F, 0.8F, 0.9F, 0.99F, 0.9999999F, 1.0F, 1.0000001F, 1.05F}) {
    frames.push_back({{{{3, 0, 0}, {0, 3, 0}, {0, 0, 3}}}, {{1, 0, 0}, {1 + distance, 0, 0}, {0, 1, 0.3F}}});
  }
  const Motion motion(frames);
  Interactions interactions = getMovingWater().system.interactions;
  interactions.coulombCutoff = interactions.vdwCutoff = 1;
  System system = addEveryTerm({interactions, {1, -0.7, -0.3}, {0, 0, 0}, {{0, 1}, {1, 0}}}, motion.box(0));
  system.oneFourPairs->clear();
  for (Device* device : test::getTestDevices()) {
    const auto stepper = makeStepper(system, motion, {&device, 1}, {});
    for (int time = 0; time < 2 * std::ssize(frames); ++time) {
      const double expected = reference::compute(system, motion.frame(time)).forces.force[1][0];
      // The correction itself is about 100 kJ/mol/nm.
      EXPECT_NEAR(stepper->compute(time, Output::Forces).force[1][0], expected, 0.01) << "step " << time;
    }
  }
}

TEST(Stepper, DomainsMatchReferenceInEveryBoxShape) {
  for (const auto& [name, tiling, domains] : {std::tuple{"water-moving", Tiling{{3, 1, 1}}, 2},
                                              {"tight-box", {}, 8},
                                              {"slab", {}, 5},
                                              {"exclusions", {}, 3},
                                              {"unwrapped", {}, 4}}) {
    SCOPED_TRACE(name);
    const LoadedSystem loaded = loadSystem(fmt::format("datasets/systems/{}.h5", name), {tiling});
    const Motion motion = Motion::jittered(loaded.cell.frames[0], tiling);
    // Where there are several devices, the domains are spread over them.
    const auto stepper = makeStepper(loaded.system, motion, test::getTestDevices(), {domains});
    for (const int time : {0, 1, 5, 12}) {
      stepper->launch(time, Output::Forces);
      expectMatchesReference(*stepper, loaded.system, motion, time);
    }
  }
}

TEST(Stepper, ReplaysFromAStepThatExceededTheOuterBuffer) {
  // One molecule jumps on step 3 and back on step 4, so that a replayed step is also invalid.
  std::vector<Frame> frames(getMovingWater().cell.frames.begin(), getMovingWater().cell.frames.begin() + 8);
  for (int atom = 0; atom < 3; ++atom) frames[3].positions[atom][0] += 1.05F;
  const Motion motion(frames);
  for (Device* device : test::getTestDevices()) {
    for (const int domains : {1, 2}) {
      for (const DataMode data : {DataMode::Offload, DataMode::Resident}) {
        for (const int last : {3, 4, 7}) {
          const Configuration configuration{domains, {.data = data}};
          SCOPED_TRACE(formatLabel(*device, configuration));
          const auto stepper = makeStepper(getMovingWater().system, motion, {&device, 1}, configuration);
          for (int time = 0; time <= last; ++time) stepper->launch(time, Output::Forces);
          stepper->finish();
          EXPECT_EQ(stepper->getCounts().steps, last + 1);
          EXPECT_GE(stepper->getCounts().replays, 1);
          expectMatchesReference(*stepper, getMovingWater().system, motion, last);
        }
      }
    }
  }
}

TEST(Stepper, ResidentStepsAreConfirmedTwoStepsLate) {
  const Motion motion(getMovingWater().cell.frames);
  for (const int domains : {1, 2}) {
    const auto stepper = makeStepper(getMovingWater().system, motion, test::getTestDevices(),
                                     {domains, {.data = DataMode::Resident}});
    for (int time = 0; time < 5; ++time) {
      stepper->launch(time, Output::Forces);
      EXPECT_EQ(stepper->getCounts().steps, std::max(0, time - 1));
    }
  }
}

TEST(Stepper, ARestartRepeatsDeterministicStepsBitForBit) {
  const Motion motion(getMovingWater().cell.frames);
  for (Device* device : test::getTestDevices()) {
    for (const int domains : {1, 3}) {
      const auto stepper = makeStepper(getMovingWater().system, motion, {&device, 1},
                                       {domains, {.deterministic = true}, {{}, 5}});
      const auto runPass = [&] {
        std::vector<std::vector<Vec3d>> forces(8);
        for (int time = 0; time < 8; ++time) forces[time] = stepper->compute(time, Output::Forces).force;
        stepper->restart();
        return forces;
      };
      const auto first = runPass();
      EXPECT_TRUE(first == runPass()) << domains << " domains on " << device->info().id;
    }
  }
}

TEST(Stepper, MotionAndHaloExchangeHaveNoRace) {
  const Motion motion(getMovingWater().cell.frames);
  for (const int domains : {1, 2}) {
    for (const DataMode data : {DataMode::Offload, DataMode::Resident}) {
      test::RecordingDevice recorder(*test::getTestDevices().front(), true);
      Device* device = &recorder;
      const Configuration configuration{domains, {.data = data}, {{}, 3}};
      SCOPED_TRACE(formatLabel(*device, configuration));
      const auto stepper = makeStepper(getMovingWater().system, motion, {&device, 1}, configuration);
      for (int time = 0; time < 6; ++time) stepper->launch(time, Output::Forces);
      expectMatchesReference(*stepper, getMovingWater().system, motion, 5);
      EXPECT_EQ(recorder.schedule().races, std::set<std::string>{});
    }
  }
}

/// Two sheets of oxygen atoms, which two domains take one each. A sheet's own atoms are `spacing` nm apart.
Frame makeTwoSheets(float spacing, float gap) {
  Frame frame{{{{8, 0, 0}, {0, 8, 0}, {0, 0, 16}}}};
  for (const float z : {4.0F, 4 + gap}) {
    for (const float x : {0.0F, spacing})
      frame.positions.insert(frame.positions.end(), {{x, 0, z}, {x, spacing, z}});
  }
  return frame;
}

System makeOxygenSystem(std::size_t count) {
  const System& water = getMovingWater().system;
  return {water.interactions, std::vector(count, water.charges[0]), std::vector(count, water.species[0])};
}

std::int64_t countRecords(const std::vector<PhaseRecord>& records, Phase phase, Locality locality) {
  return std::ranges::count_if(records, [&](const PhaseRecord& record) {
    return record.phase == phase && record.locality == locality;
  });
}

TEST(Localities, WorkAndTimersFollowListsThatEmptyAndFillAgain) {
  const System system = makeOxygenSystem(8);
  // Only non-local pairs; only local ones; none; both. Then the same backwards.
  const Motion motion(
      {makeTwoSheets(4, 0.5), makeTwoSheets(0.5, 6), makeTwoSheets(4, 6), makeTwoSheets(0.5, 0.5)});
  for (Device* device : test::getTestDevices()) {
    for (const Configuration& configuration : listAllModes(2)) {
      SCOPED_TRACE(formatLabel(*device, configuration));
      const auto stepper = makeStepper(system, motion, {&device, 1}, configuration);
      for (int time = 0; time < 7; ++time) {
        SCOPED_TRACE(time);
        stepper->requestSearch();
        for (const int domain : {0, 1}) stepper->getEngine(domain)->timeline().setEnabled(true);
        stepper->launch(time, Output::Forces);
        std::vector<PhaseRecord> records;
        for (const int domain : {0, 1}) {
          Timeline& timeline = stepper->getEngine(domain)->timeline();
          std::ranges::move(timeline.take(), std::back_inserter(records));
          timeline.setEnabled(false);
        }
        expectMatchesReference(*stepper, system, motion, time);

        const int halos = time % 3 == 0 ? 1 : 0;
        const bool hostSearch = configuration.engine.search == SearchMode::Host;
        const bool isResident = configuration.engine.data == DataMode::Resident;
        if (time > 0) {
          EXPECT_EQ(countRecords(records, Phase::AtomDataH2d, Locality::Local),
                    isResident && !hostSearch ? 0 : 2);
        }
        EXPECT_EQ(countRecords(records, Phase::PairlistH2d, Locality::NonLocal), hostSearch ? halos : 0);
        EXPECT_EQ(countRecords(records, Phase::Force, Locality::NonLocal), halos);
        EXPECT_EQ(countRecords(records, Phase::FD2h, Locality::NonLocal), isResident ? 0 : halos);
        EXPECT_EQ(countRecords(records, Phase::HaloFD2d, Locality::NonLocal), isResident ? halos : 0);
        for (const PhaseRecord& record : records) {
          EXPECT_GE(record.interval.durationUs, 0);
          EXPECT_TRUE(record.kind != WorkKind::Copy || record.bytes > 0) << getName(record.phase);
        }
      }
    }
  }
}

TEST(Localities, DomainsMayBeEmpty) {
  for (const std::size_t atoms : {0, 1, 2}) {
    const System system = makeOxygenSystem(atoms);
    Frame frame = makeTwoSheets(0.5, 0.5);
    frame.positions.resize(atoms);
    const Motion motion = Motion::jittered(frame);
    for (Device* device : test::getTestDevices()) {
      for (const int domains : {1, 4}) {
        for (const Configuration& configuration : listAllModes(domains)) {
          SCOPED_TRACE(fmt::format("{} atoms, {}", atoms, formatLabel(*device, configuration)));
          const auto stepper = makeStepper(system, motion, {&device, 1}, configuration);
          for (int time = 0; time < 3; ++time) stepper->launch(time, Output::Forces);
          expectMatchesReference(*stepper, system, motion, 2);
        }
      }
    }
  }
}

}  // namespace
}  // namespace pairbench
