#include "harness/accept/workload.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "harness/accept/kernel_revision.h"
#include "harness/motion/motion_selection.h"
#include "support/errors.h"

namespace pairbench::accept {

WorkloadSize selectWorkloadSize(const Settings& settings, bool anyGpu) {
  const Tiling defaultTiling = anyGpu && settings.system == "water" ? Tiling{{5, 5, 5}} : Tiling{};
  return {settings.tiling.value_or(defaultTiling), anyGpu ? 64 : 4};
}

ProbeSize selectProbeSize(const DeviceInfo& device) {
  if (device.kind == DeviceKind::Cpu) return {1, 20, 1};
  const std::size_t maxSweepBytes =
      std::min(device.capabilities.memoryBytes / 16, device.capabilities.maxBufferBytes);
  return {64, 1000, std::clamp<std::size_t>(std::bit_floor(maxSweepBytes >> 20), 1, 1024)};
}

int selectSegmentCount(double stageSeconds, double roundSeconds) {
  constexpr double kMinCount = 7;
  constexpr double kMaxCount = 199;  // so that the telemetry holds every round
  // The devices idle during a round, so rounds take at most 4 % of a long stage.
  const double periodSeconds = std::max(1.0, 25 * roundSeconds);
  return static_cast<int>(std::clamp(stageSeconds / periodSeconds, kMinCount, kMaxCount));
}

LoadOptions makeLoadOptions(const Tiling& tiling) { return {.tiling = tiling, .terms = parseTerms("all")}; }

std::string makeWorkloadKey(const LoadedSystem& system, int stepsPerPass) {
  return reports::appendKernelRevision(fmt::format("system {:.8} {}, {} deterministic steps", system.checksum,
                                                   toString(system.tiling), stepsPerPass),
                                       kKernelRevision);
}

Workload::Workload(LoadedSystem system, int stepCount)
    : loaded(std::move(system)),
      stepsPerPass(stepCount),
      motion(selectMotion(loaded, MotionMode::Auto).motion),
      lastStepReference(loaded.system, motion.frame(stepCount - 1)) {
  if (!lastStepReference.hasReferenceForces())
    throw InputError(fmt::format("{} cannot test a device: it has coincident atoms", loaded.name));
  if (lastStepReference.pairsInRange() == 0)
    throw InputError(fmt::format("{} cannot test a device: it has no pair within the cutoff", loaded.name));
}

}  // namespace pairbench::accept
