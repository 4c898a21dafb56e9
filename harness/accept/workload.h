// What the acceptance test runs. Baselines are keyed by these sizes, so changing one invalidates them.
#pragma once

#include <string>

#include "datasets/load.h"
#include "harness/accept/accept.h"
#include "harness/stepper/stepper.h"
#include "harness/verify/frame_verifier.h"

namespace pairbench::accept {

struct WorkloadSize {
  Tiling tiling;
  int stepsPerPass = 0;
};
/// `anyGpu` is false if every device under test is a CPU.
WorkloadSize selectWorkloadSize(const Settings& settings, bool anyGpu);

struct ProbeSize {
  std::size_t copyMebibytes = 0;
  std::size_t launchCount = 0;
  std::size_t sweepMebibytes = 0;  // for the device memory bandwidth; far larger than a GPU's caches
};
ProbeSize selectProbeSize(const DeviceInfo& device);

/// Returns how many load segments fill `stageSeconds`, if each is followed by a probe round of
/// `roundSeconds`.
int selectSegmentCount(double stageSeconds, double roundSeconds);

/// Selects all the force terms, so that a step includes the PME mesh.
LoadOptions makeLoadOptions(const Tiling& tiling);

/// Returns the `work` string of the kernel rate measurements. Stored baselines use it as a key.
std::string makeWorkloadKey(const LoadedSystem& system, int stepsPerPass);

/// The steps that every device of a node computes. It is immutable, so their threads share it.
class Workload : public Resource {
 public:
  /// Computes the reference forces. Throws InputError if the system has coincident atoms or no pair in range.
  Workload(LoadedSystem system, int stepCount);

  LoadedSystem loaded;
  int stepsPerPass;
  Motion motion;
  FrameVerifier lastStepReference;
};

}  // namespace pairbench::accept
