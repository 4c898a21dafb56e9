// Runs the steps of a motion on a whole system, on engines or on the CPU reference.
#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <span>

#include "engine/domain/domain_set.h"
#include "harness/motion/motion.h"
#include "harness/stepper/configuration.h"

namespace pairbench {

class Ranks;

struct StepCounts : StepTotals {
  double hostMotionUs = 0;  // host time spent computing coordinates
};

/// A step is identified by its time, which is its index in the motion. Times may come in any order.
class Stepper : public Resource {
 public:
  /// Starts a step. With resident data it returns while that step and the one before it still
  /// run; otherwise the step is confirmed on return. Giving the latest time again repeats that step on the
  /// same lists, for another output.
  virtual void launch(std::int64_t time, Output output) = 0;
  /// Waits until every step is confirmed, replaying from the first invalid one.
  virtual void finish() = 0;
  /// Finishes, and returns the latest step's output in the system's atom order: `force`, with the energies
  /// and virial if requested, or only `pairCounts`. With several ranks, only rank 0 gets the result.
  [[nodiscard]] virtual Forces gatherResult() = 0;

  /// Finishes, and discards the lists and the observed displacements, so that the same times give the same
  /// searches and prunes as on a new stepper, or as after the latest saveCheckpoint().
  virtual void restart() = 0;
  /// Restarts, but keeps what the schedule has learnt of the motion so far, for later restarts too.
  virtual void saveCheckpoint() = 0;
  /// Whether launching a new time now would search.
  [[nodiscard]] virtual bool isSearchDue() const = 0;
  /// Makes the next launch search.
  virtual void requestSearch() = 0;

  [[nodiscard]] virtual StepCounts getCounts() const = 0;
  /// Of the latest confirmed step.
  [[nodiscard]] virtual const StepReport& getLatestReport() const = 0;
  /// Of the latest search.
  [[nodiscard]] virtual ListBuffers getLatestBuffers() const = 0;
  /// Null for the reference, and for a domain on another rank.
  [[nodiscard]] virtual Engine* getEngine(int domain) = 0;
  /// Between this process's domains and any others, in all steps so far.
  [[nodiscard]] virtual std::set<Transport> getUsedTransports() const { return {}; }

  [[nodiscard]] Forces compute(std::int64_t time, Output output) {
    launch(time, output);
    return gatherResult();
  }
};

/// Domain d runs on devices[d % size]; with no devices, the CPU reference runs. With `ranks`, each rank has
/// one domain, and all ranks must make the same calls. The motion, the devices and the ranks must outlive the
/// stepper, and for the reference the system (tiled) too.
std::unique_ptr<Stepper> makeStepper(const System& system, const Motion& motion,
                                     std::span<Device* const> devices, const Configuration& configuration,
                                     Ranks* ranks = nullptr);

}  // namespace pairbench
