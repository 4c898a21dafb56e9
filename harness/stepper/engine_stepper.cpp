#include <optional>
#include <stdexcept>

#include "harness/stepper/implementations.h"
#include "harness/stepper/position_feeder.h"
#include "harness/stepper/result_gather.h"

namespace pairbench {
namespace {

/// Steps that may run unconfirmed with resident data. It is fixed, so that no decision depends on timing.
constexpr int kReportLag = 2;

/// Returns each domain's device, or null if the domain is on another rank.
std::vector<Device*> assignDevices(std::span<Device* const> devices, int domainCount, const Ranks* ranks) {
  std::vector<Device*> assigned(domainCount);
  if (ranks != nullptr) {
    assigned[ranks->rank()] = devices[ranks->nodeLocalRank() % devices.size()];
  } else {
    for (int domain = 0; domain < domainCount; ++domain) assigned[domain] = devices[domain % devices.size()];
  }
  return assigned;
}

class EngineStepper final : public Stepper {
 public:
  EngineStepper(const System& system, const Motion& motion, std::span<Device* const> domainDevices,
                const Configuration& configuration, const Ranks* ranks)
      : atomCount_(system.atomCount()),
        ranks_(ranks),
        domains_(system, domainDevices, configuration.engine, ranks),
        feeder_(motion, domains_, domainDevices),
        controller_(makeStepController(
            domains_, [this](std::int64_t time) { return feeder_.writePositions(time); }, configuration.lists,
            configuration.engine.data == DataMode::Resident ? kReportLag : 0)),
        scheduleAtRestart_(controller_.schedule()) {}

  void launch(std::int64_t time, Output output) override {
    controller_.launch(time, output);
    latestOutput_ = output;
  }
  void finish() override { controller_.finish(); }

  Forces gatherResult() override {
    finish();
    if (!latestOutput_) throw std::logic_error("no step was launched");
    return gatherForces(domains_, atomCount_, *latestOutput_, ranks_);
  }

  void restart() override { controller_.restart(scheduleAtRestart_); }
  void saveCheckpoint() override {
    finish();
    scheduleAtRestart_ = controller_.schedule();
    requestSearch();
  }

  [[nodiscard]] bool isSearchDue() const override { return controller_.isSearchDue(); }
  void requestSearch() override { controller_.requestSearch(); }
  [[nodiscard]] StepCounts getCounts() const override {
    return {controller_.totals(), feeder_.hostMotionUs()};
  }
  [[nodiscard]] const StepReport& getLatestReport() const override { return controller_.latestReport(); }
  [[nodiscard]] ListBuffers getLatestBuffers() const override { return controller_.latestBuffers(); }
  Engine* getEngine(int domain) override { return domains_.getEngine(domain); }
  [[nodiscard]] std::set<Transport> getUsedTransports() const override {
    return domains_.getUsedTransports();
  }

 private:
  std::size_t atomCount_;
  const Ranks* ranks_;
  DomainSet domains_;
  PositionFeeder feeder_;
  StepController controller_;
  ListSchedule scheduleAtRestart_;
  std::optional<Output> latestOutput_;
};

}  // namespace

std::unique_ptr<Stepper> makeEngineStepper(const System& system, const Motion& motion,
                                           std::span<Device* const> devices,
                                           const Configuration& configuration, Ranks* ranks) {
  return std::make_unique<EngineStepper>(system, motion, assignDevices(devices, configuration.domains, ranks),
                                         configuration, ranks);
}

}  // namespace pairbench
