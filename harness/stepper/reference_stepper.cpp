#include <fmt/format.h>

#include <optional>
#include <utility>

#include "engine/model/errors.h"
#include "harness/stepper/implementations.h"
#include "reference/reference.h"
#include "support/clock.h"

namespace pairbench {
namespace {

/// It keeps no lists, so every step counts as a search.
class ReferenceStepper final : public Stepper {
 public:
  ReferenceStepper(const System& system, const Motion& motion, bool deterministic)
      : system_(system),
        motion_(motion),
        threads_(deterministic ? reference::Threads::One : reference::Threads::All) {}

  void launch(std::int64_t time, Output output) override {
    output_ = output;
    ++counts_.steps;
    if (time_ == time) return;
    ++counts_.searches;
    const Stopwatch motionTime;
    const Frame frame = motion_.frame(time);
    counts_.hostMotionUs += motionTime.microseconds();
    reference::ReferenceResult computed = reference::compute(system_, frame, threads_);
    if (computed.coincident) {
      throw InputError(fmt::format("atoms {} and {} are at the same position and interact",
                                   computed.coincident->front(), computed.coincident->back()));
    }
    forces_ = std::move(computed.forces);
    time_ = time;
  }

  Forces gatherResult() override {
    if (output_ == Output::PairCounts) return {.pairCounts = forces_.pairCounts};
    if (output_ == Output::Forces) return {.force = forces_.force};
    return {forces_.force, forces_.energyCoulomb, forces_.energyVdw, forces_.virial};
  }

  void finish() override {}
  void restart() override { time_.reset(); }
  void saveCheckpoint() override { time_.reset(); }
  [[nodiscard]] bool isSearchDue() const override { return true; }
  void requestSearch() override { time_.reset(); }
  [[nodiscard]] StepCounts getCounts() const override { return counts_; }
  [[nodiscard]] const StepReport& getLatestReport() const override { return report_; }
  [[nodiscard]] ListBuffers getLatestBuffers() const override { return {}; }
  Engine* getEngine(int /*domain*/) override { return nullptr; }

 private:
  const System& system_;
  const Motion& motion_;
  reference::Threads threads_;
  std::optional<std::int64_t> time_;
  Output output_ = Output::Forces;
  Forces forces_;
  StepCounts counts_;
  StepReport report_;
};

}  // namespace

std::unique_ptr<Stepper> makeReferenceStepper(const System& system, const Motion& motion,
                                              bool deterministic) {
  return std::make_unique<ReferenceStepper>(system, motion, deterministic);
}

}  // namespace pairbench
