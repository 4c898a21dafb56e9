#include "harness/accept/stress_loop.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "harness/accept/kernel_program.h"
#include "support/clock.h"

namespace pairbench::accept {
namespace {

/// Returns the time (µs) of the latest force kernel. Earlier ones since the last call were invalid and
/// replayed.
double takeForceKernelUs(Timeline& timeline) {
  double durationUs = 0;
  for (const PhaseRecord& record : timeline.take()) {
    if (record.phase == Phase::Force) durationUs = record.interval.durationUs;
  }
  return durationUs;
}

}  // namespace

StressLoop::StressLoop(Device& device, const Workload& workload, std::size_t memoryBytes)
    : device_(&device),
      workload_(workload),
      memoryBytes_(memoryBytes),
      checksumKernel_(getAcceptKernel(device, "checksumWords")),
      checksums_(device.createBuffer(workload.stepsPerPass * sizeof(std::uint32_t))),
      hostChecksums_(device.createPinnedMemory(checksums_->bytes())),
      stepper_(createStepper(true)) {}

std::unique_ptr<Stepper> StressLoop::createStepper(bool deterministic) const {
  Configuration configuration;
  configuration.engine = {
      .streams = StreamMode::Single, .data = DataMode::Resident, .deterministic = deterministic};
  return makeStepper(workload_.loaded.system, workload_.motion, std::span(&device_, 1), configuration);
}

StressLoop::PassRecord StressLoop::runSteps(Heartbeat& heartbeat, double sweepsPerStep) {
  stepper_->restart();
  const std::int64_t initialReplayCount = stepper_->getCounts().replays;
  Engine& engine = *stepper_->getEngine(0);
  Stream& stream = engine.stream(Locality::Local);
  PassRecord pass;
  engine.timeline().setEnabled(true);
  stream.fill(getFullRegion(*checksums_), 0);
  for (int step = 0; step < workload_.stepsPerPass; ++step) {
    heartbeat.reportProgress();
    const Stopwatch stepClock;
    stepper_->launch(step, Output::Forces);
    // On the engine's stream, the sweeps do not disturb its timers, and run while the host prepares the next
    // step.
    pendingSweeps_ += sweepsPerStep;
    const int sweepCount = static_cast<int>(pendingSweeps_);
    for (int sweep = 0; sweep < sweepCount; ++sweep) memoryTest_->enqueueLoadedSweep(stream);
    stream.flush();
    pendingSweeps_ -= sweepCount;
    pass.loadedSweepCount += sweepCount;
    stepper_->finish();  // Only confirmed forces enter the checksum.
    pass.steps.push_back({.listAge = stepper_->getLatestReport().listAge, .timeUs = getSteadyClockUs()});
    const double kernelUs = takeForceKernelUs(engine.timeline());
    const Region forces = engine.deviceForces();
    stream.launch(checksumKernel_, getGridStrideShape(*device_),
                  {reads(forces), byValue(static_cast<std::uint32_t>(forces.offset / 4)),
                   byValue(static_cast<std::uint32_t>(forces.bytes / 4)),
                   accumulates(getFullRegion(*checksums_)), byValue(step)});
    pass.timing.steps.push_back({kernelUs, stepClock.seconds()});
  }
  engine.timeline().setEnabled(false);
  stream.download(hostChecksums_->bytes().data(), getFullRegion(*checksums_));
  stream.synchronize();
  for (std::size_t step = 0; step < pass.steps.size(); ++step)
    std::memcpy(&pass.steps[step].checksum, &hostChecksums_->bytes()[4 * step], 4);
  pass.timing.replayCount = stepper_->getCounts().replays - initialReplayCount;
  return pass;
}

PassResult StressLoop::runPass(Heartbeat& heartbeat, double sweepsPerStep) {
  const PassRecord pass = runSteps(heartbeat, sweepsPerStep);
  PassResult result{.timing = pass.timing, .loadedSweepCount = pass.loadedSweepCount};
  if (engineIsNew_) removeSetupTime(result.timing, /*includesCompilation=*/!expectedForNewEngine_);
  std::optional<PassRecord>& expectedPass =
      std::exchange(engineIsNew_, false) ? expectedForNewEngine_ : expectedForReusedEngine_;
  if (!expectedPass && expectedForNewEngine_ &&
      expectedForNewEngine_->timing.replayCount == pass.timing.replayCount)
    expectedPass = expectedForNewEngine_;
  if (!expectedPass) {
    expectedPass = pass;
    return result;
  }
  for (int step = 0; step < workload_.stepsPerPass; ++step) {
    const StepRecord& actual = pass.steps[step];
    const StepRecord& expected = expectedPass->steps[step];
    ++result.comparedStepCount;
    if (actual.listAge == expected.listAge && actual.checksum == expected.checksum) continue;
    if (result.mismatchCount++ > 0) continue;
    result.firstMismatch = {
        step, actual.listAge, actual.timeUs,
        actual.listAge != expected.listAge
            ? fmt::format("expected list age {}", expected.listAge)
            : fmt::format("checksum {:08x}, expected {:08x}", actual.checksum, expected.checksum)};
  }
  return result;
}

PassResult StressLoop::runRelocatedPass(Heartbeat& heartbeat, double sweepsPerStep) {
  getMemoryTest().freeBlock();
  // An engine allocates as it runs, so the previous one keeps its memory until the pass is over.
  std::unique_ptr<Stepper> previousStepper = std::exchange(stepper_, createStepper(true));
  engineIsNew_ = true;
  PassResult result = runPass(heartbeat, sweepsPerStep);
  previousStepper.reset();
  getMemoryTest().reallocateBlock();
  return result;
}

reports::Verification StressLoop::verifyForces(Heartbeat& heartbeat) {
  const reports::Verification initial = makeVerificationRecord(workload_.loaded, std::span(&device_, 1));
  const int lastStep = workload_.stepsPerPass - 1;
  reports::Verification worst = workload_.lastStepReference.verifyStep(initial, *stepper_, lastStep);
  heartbeat.reportProgress();
  keepWorstVerification(worst,
                        workload_.lastStepReference.verifyStep(initial, *createStepper(false), lastStep));
  return worst;
}

MemoryPatternTest& StressLoop::getMemoryTest() {
  if (memoryTest_) return *memoryTest_;
  // A block is at least as large as the engine, so that a relocated engine fits into one freed block.
  constexpr std::size_t kMaxBlockBytes = std::size_t{1} << 32;
  const std::size_t engineBytes = device_->allocatedBytes();
  const std::size_t patternBytes = memoryBytes_ - std::min(memoryBytes_, engineBytes);
  const std::size_t blockBytes = std::min({std::max(engineBytes, patternBytes / 256), kMaxBlockBytes,
                                           device_->info().capabilities.maxBufferBytes});
  memoryTest_ = std::make_unique<MemoryPatternTest>(*device_, patternBytes, blockBytes);
  return *memoryTest_;
}

}  // namespace pairbench::accept
