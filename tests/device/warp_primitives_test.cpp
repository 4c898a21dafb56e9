// Each form of the warp primitives against a model on the host.
#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "engine/pairlist/programs.h"
#include "tests/device/conformance_fixture.h"
#include "tests/device/warp_forms.h"

namespace pairbench::test {
namespace {

constexpr std::uint32_t kLaneCount = 32;
constexpr std::uint32_t kWarpCount = 8;
constexpr std::uint32_t kWorkItemCount = 37;
using WarpWords = std::array<std::uint32_t, kLaneCount>;

// Warp w runs 1 + w % 3 rounds, and odd warps take another branch, so two warps of one subgroup diverge.
constexpr std::string_view kPrimitivesSource = R"(
KERNEL(WARPS * BatchSize, 1) applyPrimitives(GLOBAL uint* words, GLOBAL ForceSum* sums, uint workItemCount) {
  SHARED WarpScratch scratches[WARPS];
  SHARED ScatterScratch scatterScratches[WARPS];
  SHARED uint exchanged[WARPS][BatchSize];
  const uint warp = getWarpIndex();
  const uint globalWarp = GROUP_ID * WARPS + warp;
  LOCAL WarpScratch* scratch = &scratches[warp];
  uint value = words[GLOBAL_ID];
  ROLLED for (uint round = 0; round <= globalWarp % 3; ++round) {
    value += warpBallot(value & 4, scratch);
    value += warpMatchAny(value >> 8 & 31, scratch);
    value += 3 * shuffleWord(value, value >> 12 & 31, scratch);
    // PoCL takes long to compile a conditional barrier.
    if (globalWarp % 2 || !NATIVE_WARPS) value += globalWarp % 2 * 5 * shuffleWordXor(value, 19, scratch);
    value += 7 * shuffleWordXor(value, 5, scratch);
    value += warpInclusiveSum(value, scratch);
    exchanged[warp][LANE] = value;
    syncWarp();
    value += 9 * exchanged[warp][31 - LANE];
    syncWarp();
    const float4 bytes = makeFloat4(value & 255, value >> 8 & 255, value >> 16 & 255, value >> 24);
    value += (uint)sumOverFourLanes(bytes, scratch);
    syncWarp();
  }
  words[GLOBAL_ID] = value;
  ROLLED for (uint item = warp; item < workItemCount; item += WARPS) {
    const Vector force = {(float)item, (float)(LANE % 2), 2};
    scatterForces(sums, LANE % 2, force, true, &scatterScratches[warp]);
    if (warpHasWork(LANE == 20) && LANE == 20) addAtomically(sums + 3, 1);
  }
})";

/// Adds getAddend(words, lane) to every lane at once.
template <class Function>
void addToLanes(WarpWords& words, const Function& getAddend) {
  const WarpWords before = words;
  for (std::uint32_t lane = 0; lane < kLaneCount; ++lane) words[lane] += getAddend(before, lane);
}

template <class Predicate>
std::uint32_t computeLaneMask(const WarpWords& words, const Predicate& predicate) {
  std::uint32_t mask = 0;
  for (std::uint32_t lane = 0; lane < kLaneCount; ++lane) mask |= predicate(words[lane]) ? 1U << lane : 0;
  return mask;
}

void applyRoundOnHost(WarpWords& words, bool isOddWarp) {
  using Words = const WarpWords&;
  addToLanes(words, [](Words w, auto) { return computeLaneMask(w, [](auto x) { return (x & 4) != 0; }); });
  addToLanes(words, [](Words w, auto k) {
    return computeLaneMask(w, [&](auto x) { return ((x ^ w[k]) >> 8 & 31) == 0; });
  });
  addToLanes(words, [](Words w, auto k) { return 3 * w[w[k] >> 12 & 31]; });
  if (isOddWarp) addToLanes(words, [](Words w, auto k) { return 5 * w[k ^ 19]; });
  addToLanes(words, [](Words w, auto k) { return 7 * w[k ^ 5]; });
  addToLanes(words, [](Words w, auto k) { return std::reduce(w.begin(), w.begin() + k + 1); });
  addToLanes(words, [](Words w, auto k) { return 9 * w[31 - k]; });
  addToLanes(words, [](Words w, auto k) {
    std::uint32_t sum = 0;
    for (std::uint32_t other = 0; other < 4; ++other) sum += w[k ^ other] >> 8 * (k % 4) & 255;
    return sum;
  });
}

void expectPrimitivesMatchHost(Device& device, const DeviceInfo& info) {
  const WarpSetup setup = chooseWarpSetup(info, {});
  const GroupShape shape = fitGroupShape(info.capabilities, {.warps = 4, .registers = 64});
  const std::uint32_t groupCount = kWarpCount / shape.warps;
  Kernel& kernel = device.compile("primitives", buildWarpKernelHeader(setup, shape).append(kPrimitivesSource))
                       .getKernel("applyPrimitives");
  std::array<WarpWords, kWarpCount> expected{};
  std::mt19937 random(1);
  for (WarpWords& words : expected) std::ranges::generate(words, std::ref(random));
  auto actual = expected;
  std::array<float, 8> sums{};
  const auto wordBuffer = device.createBuffer(sizeof actual);
  const auto sumBuffer = device.createBuffer(sizeof sums);
  const auto stream = device.createStream("test", StreamPriority::Normal);
  stream->upload(getFullRegion(*wordBuffer), actual.data());
  stream->fill(getFullRegion(*sumBuffer), 0);
  stream->launch(
      kernel, {groupCount, shape.warps * static_cast<int>(kLaneCount)},
      {writes(getFullRegion(*wordBuffer)), accumulates(getFullRegion(*sumBuffer)), byValue(kWorkItemCount)});
  stream->download(actual.data(), getFullRegion(*wordBuffer));
  stream->download(sums.data(), getFullRegion(*sumBuffer));
  stream->synchronize();

  for (std::uint32_t warp = 0; warp < kWarpCount; ++warp) {
    for (std::uint32_t round = 0; round <= warp % 3; ++round) applyRoundOnHost(expected[warp], warp % 2 == 1);
    EXPECT_EQ(actual[warp], expected[warp]) << "warp " << warp;
  }
  // Every group processes each item once, and 16 lanes add to each of the two slots.
  const auto itemCount = static_cast<float>(groupCount * kWorkItemCount);
  const float indexSum = itemCount * (kWorkItemCount - 1) / 2;
  EXPECT_THAT(sums, testing::ElementsAre(16 * indexSum, 0, 32 * itemCount, itemCount, 16 * indexSum,
                                         16 * itemCount, 32 * itemCount, 0));
}

TEST_P(Conformance, WarpPrimitivesMatchTheHostInEveryForm) {
  if (DeviceInfo info = device.info(); info.capabilities.inlinePtx) {
    expectPrimitivesMatchHost(device, info);
    info.capabilities.vectorAtomics = false;
    expectPrimitivesMatchHost(device, info);
  }
  for (const int width : {0, 16, 32, 64}) {
    SCOPED_TRACE(testing::Message() << "subgroup width " << width);
    std::optional<DeviceInfo> info = describeWithSubgroupWidth(device.info(), width);
    if (!info) continue;
    if (width == 32) info->capabilities.floatAtomics = false;  // as on gfx1030
    expectPrimitivesMatchHost(device, *info);
  }
}

}  // namespace
}  // namespace pairbench::test
