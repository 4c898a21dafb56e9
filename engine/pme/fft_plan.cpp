// The choice of radices, passes and work-groups for the FFT.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "engine/model/errors.h"
#include "engine/pme/launch_plan.h"
#include "engine/pme/plan_arithmetic.h"

namespace pairbench::pme {
namespace {

constexpr std::size_t kComplexBytes = 8;

/// Returns the fewest radices whose product is `size`, with the smallest sum among those, in ascending order.
std::vector<int> factorIntoRadices(int size) {
  if (size <= kMaxRadix) return {size};
  const auto getCost = [](const std::vector<int>& radices) {
    return std::pair(radices.size(), std::reduce(radices.begin(), radices.end()));
  };
  std::vector<int> best;
  for (int radix = 2; radix <= kMaxRadix; ++radix) {
    if (size % radix != 0) continue;
    std::vector<int> radices = factorIntoRadices(size / radix);
    radices.push_back(radix);
    if (best.empty() || getCost(radices) < getCost(best)) best = radices;
  }
  std::ranges::sort(best);
  return best;
}

/// The first stage along z accesses the real grid in runs of size / radix words, which should be whole
/// sectors.
std::vector<int> chooseRowRadices(int size) {
  std::vector<int> radices = factorIntoRadices(size);
  const auto aligned = std::ranges::find_if(radices, [&](int radix) { return size / radix % 8 == 0; });
  if (aligned != radices.end()) std::rotate(radices.begin(), aligned, aligned + 1);
  return radices;
}

FftAxis makeFftAxis(const std::vector<int>& radices) {
  FftAxis axis{.size = 1, .stageCount = static_cast<uint>(radices.size())};
  for (int stage = static_cast<int>(radices.size()) - 1; stage >= 0; --stage) {
    axis.stages[stage] = {.radix = static_cast<uint>(radices[stage]), .stride = axis.size};
    axis.size *= radices[stage];
  }
  axis.blockPitch = axis.stages[0].stride | 1;
  return axis;
}

/// Sets the offsets into the tables of twiddle factors and of moduli. Equal stages along y and z share
/// theirs.
void assignTableOffsets(FftLayout& layout) {
  uint twiddleCount = 0;
  uint modulusCount = 0;
  for (FftAxis* axis : {&layout.x, &layout.y, &layout.z}) {
    axis->modulusOffset = std::exchange(modulusCount, modulusCount + axis->size);
    for (uint stage = 0; stage < axis->stageCount; ++stage) {
      FftStage& current = axis->stages[stage];
      const FftStage& alongY = layout.y.stages[stage];
      const bool isShared =
          axis == &layout.z && current.radix == alongY.radix && current.stride == alongY.stride;
      current.twiddleOffset =
          isShared ? alongY.twiddleOffset
                   : std::exchange(twiddleCount, twiddleCount + current.radix * current.stride);
    }
  }
}

int countSlots(const FftAxis& axis) { return axis.stages[0].radix * axis.blockPitch; }

/// Returns the most butterflies that a stage has in one line.
int countMaxButterflies(const FftAxis& axis) {
  return axis.size / std::ranges::min(std::span(axis.stages, axis.stageCount), {}, &FftStage::radix).radix;
}

/// Returns the work-items that a compute unit holds without spilling registers.
int getItemsPerUnit(const FftAxis& axis) {
  const uint maxRadix = std::ranges::max(std::span(axis.stages, axis.stageCount), {}, &FftStage::radix).radix;
  return maxRadix <= 16 ? 1024 : 896;
}

/// Returns a shape whose work-groups take `taskCount` tasks in the fewest rounds of at most `maxGroupSize`.
KernelShape makeFftShape(const DeviceLimits& limits, int groupCount, int taskCount, int maxGroupSize,
                         int itemsPerUnit, std::size_t sharedBytes) {
  if (sharedBytes > limits.maxSharedBytes) {
    throw InputError(
        fmt::format("one line of the PME grid needs {} bytes of shared memory, but the device has {}",
                    sharedBytes, limits.maxSharedBytes));
  }
  if (!limits.isGpu) return {{static_cast<std::size_t>(groupCount), 1, limits.maxSharedBytes}};
  const int roundCount = divideRoundingUp(taskCount, std::min(maxGroupSize, limits.maxGroupSize));
  const int groupSize = roundUpToMultiple(divideRoundingUp(taskCount, roundCount), kWarpSize);
  return {{static_cast<std::size_t>(groupCount), groupSize, sharedBytes, limits.hasOverlappedLaunch},
          std::max(itemsPerUnit / groupSize, 1)};
}

/// Returns how many lines of `slotCount` elements a work-group takes: a power of two, up to 16.
int chooseLinesPerGroup(const DeviceLimits& limits, int lineCount, int slotCount) {
  const std::size_t maxBytes = std::min<std::size_t>(limits.maxSharedBytes, 56 << 10);
  int count = lineCount >= 16 * 4 * limits.computeUnitCount ? 16 : 8;
  while (count > 1 && count * slotCount * kComplexBytes > maxBytes) count /= 2;
  return count;
}

KernelShape makeColumnShape(const DeviceLimits& limits, const FftAxis& axis, int columnCount,
                            int columnsPerGroup) {
  return makeFftShape(limits, divideRoundingUp(columnCount, columnsPerGroup),
                      columnsPerGroup * countMaxButterflies(axis), 512, getItemsPerUnit(axis),
                      columnsPerGroup * countSlots(axis) * kComplexBytes);
}

/// Returns the radices along y, with an even one first, if work-groups should transform whole planes.
std::optional<std::vector<int>> findPlaneRadices(const DeviceLimits& limits, const GridSize& size,
                                                 int linePitch) {
  std::vector<int> radices = factorIntoRadices(size[1]);
  const auto even = std::ranges::find_if(radices, [](int radix) { return radix % 2 == 0; });
  const bool fits = size[1] / 2 * linePitch * kComplexBytes <= limits.maxSharedBytes;
  // If a second round of planes leaves many compute units idle, two more passes are faster.
  const bool isBalanced = size[0] <= limits.computeUnitCount || size[0] >= 1.4 * limits.computeUnitCount;
  if (!limits.isGpu || !fits || !isBalanced || radices.size() < 2 || even == radices.end()) return {};
  std::rotate(radices.begin(), even, even + 1);
  return radices;
}

}  // namespace

FftPlan planFft(const DeviceLimits& limits, const GridSize& size, bool isDispersion) {
  FftPlan plan{.code = getCodeOptions(limits)};
  FftLayout& layout = plan.layout;
  layout.modePitch = getModePitch(size);
  layout.clearsGrid = !isTransformInPlace(size);
  layout.isDispersion = isDispersion;
  layout.x = makeFftAxis(factorIntoRadices(size[0]));
  layout.z = makeFftAxis(chooseRowRadices(size[2]));
  layout.linePitch = (countSlots(layout.z) + 2) | 1;  // planes use two extra slots
  const auto planeRadices = findPlaneRadices(limits, size, layout.linePitch);
  plan.usesPlanes = planeRadices.has_value();
  layout.y = makeFftAxis(planeRadices.value_or(factorIntoRadices(size[1])));
  assignTableOffsets(layout);

  const int lineCount = divideRoundingUp(size[0] * size[1], 2);
  const int linesPerGroup =
      plan.usesPlanes ? size[1] / 2 : chooseLinesPerGroup(limits, lineCount, layout.linePitch);
  const int planeTaskCount = plan.usesPlanes ? (size[2] / 2 + 1) * countMaxButterflies(layout.y) : 0;
  layout.linesPerGroup = linesPerGroup;
  plan.rows = makeFftShape(limits, divideRoundingUp(lineCount, linesPerGroup),
                           std::max(linesPerGroup * countMaxButterflies(layout.z), planeTaskCount),
                           plan.usesPlanes ? 800 : 512,
                           std::min(getItemsPerUnit(layout.y), getItemsPerUnit(layout.z)),
                           linesPerGroup * layout.linePitch * kComplexBytes);

  const int yColumnCount = size[0] * layout.modePitch;
  const int xColumnCount = size[1] * layout.modePitch;
  layout.yColumnsPerGroup = chooseLinesPerGroup(limits, yColumnCount, countSlots(layout.y));
  layout.xColumnsPerGroup = chooseLinesPerGroup(limits, xColumnCount, countSlots(layout.x));
  plan.yColumns = makeColumnShape(limits, layout.y, yColumnCount, layout.yColumnsPerGroup);
  plan.xColumns = makeColumnShape(limits, layout.x, xColumnCount, layout.xColumnsPerGroup);
  LaunchShape& convolution = plan.xColumns.launch;
  const std::size_t energyBytes =
      EnergySumCount * (EnergyPartCount * sizeof(double) + convolution.groupSize * sizeof(float));
  convolution.dynamicSharedBytes = std::max(convolution.dynamicSharedBytes, energyBytes);
  return plan;
}

}  // namespace pairbench::pme
