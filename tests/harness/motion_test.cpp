#include "harness/motion/motion.h"

#include <gtest/gtest.h>

#include <cmath>

#include "datasets/model/contacts.h"
#include "harness/motion/device_motion.h"
#include "harness/motion/motion_selection.h"
#include "tests/support/support.h"

namespace pairbench {
namespace {

double findMaxDisplacement(const Motion& motion, int from, int steps) {
  const Frame before = motion.frame(from);
  const Frame after = motion.frame(from + steps);
  double largest = 0;
  for (std::size_t atom = 0; atom < before.positions.size(); ++atom) {
    const Vec3f& a = before.positions[atom];
    const Vec3f& b = after.positions[atom];
    largest = std::max<double>(largest, std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]));
  }
  return largest;
}

TEST(Motion, PlaysTiledFramesForwardAndBackward) {
  const LoadedSystem loaded = loadSystem("datasets/systems/water-moving.h5", {.tiling = {{2, 1, 3}}});
  const Motion motion = selectMotion(loaded, MotionMode::Auto).motion;
  EXPECT_EQ(motion.name(), "frames");
  for (const auto& [step, frame] : {std::pair{0, 0}, {7, 7}, {20, 20}, {21, 19}, {40, 0}, {43, 3}}) {
    EXPECT_EQ(motion.frame(step).positions, loaded.frame(frame).positions) << step;
    EXPECT_EQ(motion.box(step), loaded.frame(frame).box) << step;
  }
  EXPECT_EQ(selectMotion(loaded, MotionMode::Frozen).motion.frame(9).positions, loaded.frame(0).positions);
}

TEST(Motion, UnwrapsFramesAndUsesJitterForDistantFrames) {
  LoadedSystem loaded = loadSystem("datasets/systems/water-moving.h5");
  Frame& fifth = loaded.cell.frames[5];
  fifth.positions[7][0] += static_cast<float>(fifth.box[0][0]);
  const Motion unwrapped = selectMotion(loaded, MotionMode::Auto).motion;
  EXPECT_EQ(unwrapped.name(), "frames");
  EXPECT_LT(findMaxDisplacement(unwrapped, 4, 1), 0.02);

  loaded.cell.frames = {loaded.cell.frames[0], loaded.cell.frames[20]};
  const SelectedMotion sparse = selectMotion(loaded, MotionMode::Auto);
  EXPECT_EQ(sparse.motion.name(), "jitter");
  EXPECT_EQ(sparse.notes.size(), 1U);
}

TEST(Motion, JitterMovesAsFarAsTheBenchmarkWaterFromAnyStep) {
  const LoadedSystem water = loadSystem("water");
  const Motion recorded(water.cell.frames);
  const Motion jitter = Motion::jittered(water.frame(0));
  for (const int steps : {1, 4, 10, 20, 50, 100}) {
    const double expected = findMaxDisplacement(recorded, 0, steps);
    for (const int from : {0, 137, 1'000'000}) {
      EXPECT_NEAR(findMaxDisplacement(jitter, from, steps) / expected, 1, 0.2)
          << steps << " steps from " << from;
    }
  }
}

TEST(Motion, JitterKeepsAtomsApart) {
  const LoadedSystem peptide = loadSystem("peptide");
  const Motion jitter = Motion::jittered(peptide.frame(0));
  const double closest = findClosestContact(peptide.system, peptide.frame(0)).value().distance;
  for (int step = 0; step < 200; step += 7) {
    EXPECT_GT(findClosestContact(peptide.system, jitter.frame(step)).value().distance, 0.5 * closest) << step;
  }
}

TEST(Motion, DeviceMatchesHostBitForBit) {
  const LoadedSystem loaded = loadSystem("datasets/systems/water-moving.h5");
  const Tiling tiling{{2, 3, 1}};
  const std::vector<std::int32_t> selectedAtoms{6173, 0, 1029, 17, 3000};
  for (const Motion& motion :
       {Motion(loaded.cell.frames, tiling), Motion::jittered(loaded.frame(0), tiling)}) {
    for (Device* device : test::getTestDevices()) {
      const auto stream = device->createStream("test", StreamPriority::Normal);
      const auto positions = device->createBuffer(motion.atomCount() * sizeof(Vec3f));
      const auto atoms = device->createBuffer(std::span(selectedAtoms).size_bytes());
      stream->upload(getFullRegion(*atoms), selectedAtoms.data());
      DeviceMotion onDevice(*device, motion, *stream);
      const auto computeOnDevice = [&](std::int64_t step, Region region, Region list) {
        std::vector<Vec3f> values(region.bytes / sizeof(Vec3f));
        onDevice.launch(*stream, step, region, list);
        stream->download(values.data(), region);
        stream->synchronize();
        return values;
      };
      for (const std::int64_t step : {0L, 33L, 5'000'000'001L}) {
        EXPECT_EQ(computeOnDevice(step, getFullRegion(*positions), {}), motion.frame(step).positions);
        std::vector<Vec3f> expected(selectedAtoms.size());
        motion.write(step, selectedAtoms, expected);
        EXPECT_EQ(computeOnDevice(step, {positions.get(), 24, std::span(expected).size_bytes()},
                                  getFullRegion(*atoms)),
                  expected);
      }
    }
  }
}

}  // namespace
}  // namespace pairbench
