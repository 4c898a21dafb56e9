// Repeats the workload's steps in deterministic mode and compares force checksums between passes.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/accept/memory_pattern_test.h"
#include "harness/accept/step_statistics.h"
#include "harness/accept/watchdog.h"
#include "harness/accept/workload.h"

namespace pairbench::accept {

struct StepMismatch {
  int step = 0, listAge = 0;
  double timeUs = 0;  // on the steady clock
  std::string description;
};

struct PassResult {
  PassTiming timing;
  int comparedStepCount = 0, mismatchCount = 0;
  int loadedSweepCount = 0;
  std::optional<StepMismatch> firstMismatch;
};

class StressLoop {
 public:
  /// The engine and the memory pattern together occupy up to `memoryBytes`.
  StressLoop(Device& device, const Workload& workload, std::size_t memoryBytes);

  /// Runs the workload's steps and compares each with the first pass. Each step is followed by
  /// `sweepsPerStep` loaded sweeps of the memory pattern, on average.
  PassResult runPass(Heartbeat& heartbeat, double sweepsPerStep = 0);
  /// Runs a pass with a new engine, allocated in another part of device memory.
  PassResult runRelocatedPass(Heartbeat& heartbeat, double sweepsPerStep);
  /// Compares the latest pass's last step with the reference, and then the non-deterministic kernels at the
  /// same frame. Call it after runPass().
  [[nodiscard]] reports::Verification verifyForces(Heartbeat& heartbeat);

  /// Allocates the pattern on the first call, which must follow runPass().
  MemoryPatternTest& getMemoryTest();

 private:
  struct StepRecord {
    int listAge = 0;
    std::uint32_t checksum = 0;
    double timeUs = 0;
  };
  struct PassRecord {
    std::vector<StepRecord> steps;
    PassTiming timing;
    int loadedSweepCount = 0;
  };

  [[nodiscard]] std::unique_ptr<Stepper> createStepper(bool deterministic) const;
  PassRecord runSteps(Heartbeat& heartbeat, double sweepsPerStep);

  Device* device_;
  const Workload& workload_;
  std::size_t memoryBytes_;
  Kernel& checksumKernel_;
  std::unique_ptr<Buffer> checksums_;
  std::unique_ptr<PinnedMemory> hostChecksums_;
  std::unique_ptr<Stepper> stepper_;
  std::unique_ptr<MemoryPatternTest> memoryTest_;
  double pendingSweeps_ = 0;  // the fraction that is carried to the next step
  bool engineIsNew_ = true;
  // A new engine replays steps while its lists grow, so it can search at other steps than a reused engine.
  std::optional<PassRecord> expectedForNewEngine_, expectedForReusedEngine_;
};

}  // namespace pairbench::accept
