// Several domains with every term, on atoms that move and change domain.
#include <gtest/gtest.h>

#include "datasets/load.h"
#include "harness/verify/frame_verifier.h"
#include "tests/cases/examples.h"
#include "tests/cases/random_system.h"
#include "tests/support/support.h"
#include "tests/verify/device_check.h"

namespace pairbench::test {
namespace {

/// Returns four jittered frames. Before the third, the system jumps farther than any list's buffer.
std::vector<Frame> makeFramesWithJump(const Frame& first) {
  const Motion jitter = Motion::jittered(first);
  std::vector<Frame> frames{jitter.frame(0), jitter.frame(1), jitter.frame(2), jitter.frame(3)};
  for (Frame& frame : std::span(frames).subspan(2)) {
    for (Vec3f& position : frame.positions)
      position = {position[0] + 0.75F, position[1] - 0.5F, position[2] + 0.25F};
  }
  return frames;
}

/// Returns the number of replayed steps.
std::int64_t expectLastStepMatchesReference(Device* device, const System& system,
                                            const std::vector<Frame>& frames,
                                            const reference::ReferenceResult& expected,
                                            const Configuration& configuration) {
  SCOPED_TRACE(formatOptions(*device, configuration));
  const Motion motion(frames);
  const auto stepper = makeDeviceStepper(device, system, motion, configuration);
  for (int time = 0; time < std::ssize(frames); ++time) stepper->launch(time, Output::Forces);
  Forces launched = stepper->gatherResult();
  std::vector<Forces> results = collectStepOutputs(*stepper, std::ssize(frames) - 1).results;
  results.push_back(std::move(launched));
  const reference::Verdict verdict = reference::judge(system, frames.back(), expected, results);
  EXPECT_TRUE(verdict.passed) << verdict.reason;
  return stepper->getCounts().replays;
}

/// A GPU runs every file in every configuration, and a CPU device one configuration for each file, in turn.
TEST(Domains, EveryGoldenFileMatchesTheReferenceWithEveryTermAfterAReplay) {
  std::vector<Configuration> configurations;
  for (const HaloMode halo : {HaloMode::Device, HaloMode::Host}) {
    for (const DataMode data : {DataMode::Resident, DataMode::Offload}) {
      for (const int domains : {2, 3, 8}) configurations.push_back({domains, {.data = data, .halo = halo}});
    }
  }
  for (std::size_t index = 0; const std::string& file : listGoldenFiles()) {
    SCOPED_TRACE(file);
    LoadedSystem loaded = loadSystem(file);
    const std::vector<Frame> frames = makeFramesWithJump(loaded.frame(0));
    Random random(1);
    if (!loaded.system.oneFourPairs || loaded.system.oneFourPairs->empty())
      loaded.system.oneFourPairs = drawOneFourPairs(random, loaded.system, frames);
    selectTerms(kEveryTerm, frames[0].box, loaded.system);
    const reference::ReferenceResult expected = reference::compute(loaded.system, frames.back());
    const auto inTurn = std::span(configurations).subspan(index++ % configurations.size(), 1);
    for (Device* device : getTestDevices()) {
      for (const Configuration& configuration : isGpu(*device) ? std::span(configurations) : inTurn)
        EXPECT_GE(expectLastStepMatchesReference(device, loaded.system, frames, expected, configuration), 1);
    }
  }
}

TEST(Domains, MayBeEmptyWithEveryTerm) {
  const LoadedSystem water = loadSystem(getGoldenFilePath("water"));
  for (const std::size_t atomCount : {0, 1, 6}) {
    System system{water.system.interactions, water.system.charges, water.system.species};
    Frame frame = water.frame(0);
    system.charges.resize(atomCount);
    system.species.resize(atomCount);
    frame.positions.resize(atomCount);
    system.oneFourPairs.emplace();
    if (atomCount == 6) {
      system.exclusions = {{0, 1}, {0, 2}, {1, 2}, {3, 4}, {3, 5}, {4, 5}};
      system.oneFourPairs = {{{0, 3}, 0.2, 1e-3, 1e-6}};
    }
    selectTerms(kEveryTerm, frame.box, system);
    const std::vector<Frame> frames = makeFramesWithJump(frame);
    const reference::ReferenceResult expected = reference::compute(system, frames.back());
    for (Device* device : getTestDevices()) {
      for (const DataMode data : {DataMode::Resident, DataMode::Offload})
        expectLastStepMatchesReference(device, system, frames, expected, {8, {.data = data}});
    }
  }
}

TEST(Domains, MayBeThinnerThanTheHaloAndHaveManyLinks) {
  const LoadedSystem loaded = loadSystem(getGoldenFilePath("water-moving"));
  const Motion motion(loaded.cell.frames);
  for (Device* device : getTestDevices())
    expectStepsMatchReference(*device, loaded.system, motion, 2, {27, {.data = DataMode::Resident}});
}

TEST(Domains, ComputeTheOtherTermsWithoutTheShortRangeTerm) {
  LoadedSystem loaded = loadSystem(getGoldenFilePath("exclusions"));
  const std::vector<Frame> frames = makeFramesWithJump(loaded.frame(0));
  Random random(1);
  loaded.system.oneFourPairs = drawOneFourPairs(random, loaded.system, frames);
  for (const Terms& terms : {kOneFourOnly, kReciprocalOnly}) {
    selectTerms(terms, frames[0].box, loaded.system);
    for (Device* device : getTestDevices())
      expectStepsMatchReference(*device, loaded.system, Motion(frames), 3, {3, {.data = DataMode::Resident}});
  }
}

}  // namespace
}  // namespace pairbench::test
