#include "harness/run/step_passes.h"

#include <algorithm>

#include "support/clock.h"

namespace pairbench {
namespace {

// Multiples of StoppingCriteria::timeLimit.
constexpr double kMinWarmUp = 0.1;
constexpr double kMaxWarmUp = 0.5;
constexpr double kMinTimedPass = 0.1;
constexpr int kMaxTimedPass = 3;

constexpr std::int64_t kMinStepsForNoise = 100;
// Bounds the profiling pass, in which a step takes about 100 us however small the system is.
constexpr std::int64_t kMaxTimedSteps = 5000;
constexpr std::int64_t kMaxProfiledSteps = 2 * kMaxTimedSteps;

}  // namespace

Output StepPasses::selectOutput(std::int64_t step) const {
  return energyInterval_ > 0 && step % energyInterval_ == 0 ? Output::ForcesAndEnergies : Output::Forces;
}

void StepPasses::warmUp() {
  progress_.update(0, "compiling");
  // A driver may defer compilation to a kernel's first launch, so both outputs run before the clock starts.
  stepper_.launch(nextStep_++, selectOutput(0));
  stepper_.launch(nextStep_++, selectOutput(1));
  stepper_.finish();

  const Stopwatch clock;
  const std::int64_t firstStep = nextStep_;
  for (bool isWarm = false, hasSearched = false; !isWarm;) {
    hasSearched = stepper_.isSearchDue() || hasSearched;
    stepper_.launch(nextStep_, selectOutput(nextStep_));
    ++nextStep_;
    const double limitFraction = clock.seconds() / criteria_.timeLimit;
    progress_.update(limitFraction / kMaxWarmUp, "warming up");
    isWarm = broadcastDecision(limitFraction >= (hasSearched ? kMinWarmUp : kMaxWarmUp));
  }
  stepper_.saveCheckpoint();
  const double stepsPerSecond = static_cast<double>(nextStep_ - firstStep) / clock.seconds();
  stepsPerTimeLimit_ =
      ranks_.broadcast(static_cast<int>(std::clamp(stepsPerSecond * criteria_.timeLimit, 1.0, 1e9)));
}

bool StepPasses::shouldStop(const StepSeries& wallTime, double elapsedSeconds) const {
  const std::int64_t stepCount = wallTime.stepCount();
  if (elapsedSeconds >= criteria_.timeLimit || stepCount >= kMaxTimedSteps) return true;
  const std::int64_t stepsAfterNextLifetime = stepCount + stepCount / wallTime.lifetimeCount();
  if (stepsAfterNextLifetime > kMaxTimedPass * stepsPerTimeLimit_) return true;
  return elapsedSeconds >= kMinTimedPass * criteria_.timeLimit && stepCount >= kMinStepsForNoise &&
         wallTime.lifetimeCount() >= StepSeries::kMinLifetimesForNoise &&
         100 * wallTime.computeNoise() <= criteria_.noisePercent;
}

TimedPass StepPasses::measureSteps() {
  TimedPass pass;
  stepper_.restart();
  const StepCounts before = stepper_.getCounts();
  const std::int64_t maxSteps = criteria_.steps.value_or(kMaxTimedPass * stepsPerTimeLimit_);
  const auto expectedSteps = static_cast<double>(criteria_.steps.value_or(stepsPerTimeLimit_));

  const Stopwatch clock;
  double recordedUs = 0;
  // Returns the wall time since its previous call, without host motion.
  const auto takeElapsedUs = [&] {
    const double motionUs = stepper_.getCounts().hostMotionUs - before.hostMotionUs;
    const double elapsedUs = clock.microseconds() - motionUs - recordedUs;
    recordedUs += elapsedUs;
    return elapsedUs;
  };
  for (nextStep_ = 0; nextStep_ < maxSteps; ++nextStep_) {
    const bool isSearchStep = stepper_.isSearchDue();
    if (isSearchStep && nextStep_ > 0 && !criteria_.steps &&
        broadcastDecision(shouldStop(pass.wallTime, clock.seconds()))) {
      break;
    }
    stepper_.launch(nextStep_, selectOutput(nextStep_));
    pass.wallTime.addStep(takeElapsedUs(), isSearchStep);
    progress_.update(static_cast<double>(nextStep_) / expectedSteps, "timing");
  }
  pass.endedMidLifetime = !criteria_.steps && !stepper_.isSearchDue();
  stepper_.finish();
  pass.wallTime.extendLastStep(takeElapsedUs());

  const StepCounts after = stepper_.getCounts();
  pass.counts = {after.steps - before.steps, after.searches - before.searches, after.prunes - before.prunes,
                 after.replays - before.replays, after.hostMotionUs - before.hostMotionUs};
  return pass;
}

std::int64_t StepPasses::advanceToOldestLists() {
  const std::int64_t endStep = nextStep_ + stepsPerTimeLimit_;
  for (; nextStep_ < endStep && !stepper_.isSearchDue(); ++nextStep_) {
    stepper_.launch(nextStep_, selectOutput(nextStep_));
  }
  return nextStep_ - 1;
}

void StepPasses::profileSteps(std::int64_t stepCount, std::span<const int> domainDevices,
                              Breakdown& breakdown) {
  const auto enableTimers = [&](bool enabled) {
    for (int domain = 0; domain < std::ssize(domainDevices); ++domain) {
      if (Engine* engine = stepper_.getEngine(domain)) engine->timeline().setEnabled(enabled);
    }
  };
  // Timeline::take() waits for the step but reads no report, so searches and replays match the timed pass.
  const auto profileCall = [&](bool isSearchStep, const auto& call) {
    const double motionUs = stepper_.getCounts().hostMotionUs;
    const Stopwatch clock;
    call();
    ProfiledStep step{
        {clock.startUs(), clock.microseconds()}, stepper_.getCounts().hostMotionUs - motionUs, isSearchStep};
    for (int domain = 0; domain < std::ssize(domainDevices); ++domain) {
      if (Engine* engine = stepper_.getEngine(domain)) {
        step.domains.push_back({domain, domainDevices[domain], engine->timeline().take()});
      }
    }
    return step;
  };

  stepper_.restart();
  enableTimers(true);
  for (nextStep_ = 0; nextStep_ < stepCount; ++nextStep_) {
    const bool isSearchStep = stepper_.isSearchDue();
    if (isSearchStep && nextStep_ >= kMaxProfiledSteps) break;
    breakdown.addStep(
        profileCall(isSearchStep, [&] { stepper_.launch(nextStep_, selectOutput(nextStep_)); }));
    progress_.update(static_cast<double>(nextStep_) / static_cast<double>(stepCount), "profiling");
  }
  breakdown.extendLastStep(profileCall(false, [&] { stepper_.finish(); }));
  enableTimers(false);
}

MeanStepTimes StepPasses::repeatSteps(double seconds) {
  // Ranks agree only between batches of about 20 ms, so that the broadcast does not slow the steps.
  const auto batchSize =
      1 + static_cast<std::int64_t>(0.02 * static_cast<double>(stepsPerTimeLimit_) / criteria_.timeLimit);
  progress_.update(1, "measuring power");
  stepper_.restart();
  const double initialMotionUs = stepper_.getCounts().hostMotionUs;
  const Stopwatch clock;
  for (nextStep_ = 0; nextStep_ % batchSize != 0 || !broadcastDecision(clock.seconds() >= seconds);
       ++nextStep_) {
    stepper_.launch(nextStep_, selectOutput(nextStep_));
  }
  stepper_.finish();
  const auto stepCount = static_cast<double>(nextStep_);
  return {clock.seconds() / stepCount,
          1e-6 * (stepper_.getCounts().hostMotionUs - initialMotionUs) / stepCount};
}

}  // namespace pairbench
