#include "engine/step_controller.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

#include "datasets/load.h"
#include "engine/model/errors.h"
#include "tests/support/support.h"

namespace pairbench {
namespace {

/// Follows the engine's contract for one atom on a line, whose position at each time is given.
class FakeEngine {
 public:
  explicit FakeEngine(std::vector<double> positions) : positions_(std::move(positions)) {}

  std::int64_t launchStep(std::int64_t time, const Step& step) {
    EXPECT_TRUE(step.search || !requiresSearch_);
    StepReport report = reports_.empty() ? StepReport{} : reports_.back();
    if (step.search) {
      xAtSearch_ = positions_[time];
      report = {.valid = report.valid || requiresSearch_, .maxApproach = step.search->outer};
    } else {
      report.listAge += step.isRepeat ? 0 : 1;
    }
    report.approach = 2 * std::abs(positions_[time] - xAtSearch_);
    report.valid = report.valid && report.approach <= report.maxApproach;
    requiresSearch_ = false;
    reports_.push_back(report);
    times_.push_back(time);
    return std::ssize(reports_) - 1;
  }

  StepReport readReport(std::int64_t number) {
    EXPECT_GE(number, std::ssize(reports_) - Engine::kReportsKept);
    requiresSearch_ = !reports_[number].valid;
    if (reports_[number].valid) confirmedTimes.push_back(times_[number]);
    return reports_[number];
  }

  std::vector<std::int64_t> confirmedTimes;

 private:
  std::vector<double> positions_;
  std::vector<StepReport> reports_;
  std::vector<std::int64_t> times_;
  double xAtSearch_ = 0;
  bool requiresSearch_ = true;
};

TEST(StepController, ConfirmsEveryStepOnceAndInOrderAtAnyLag) {
  std::int64_t replayCount = 0;
  for (unsigned seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    std::vector<double> positions{0};
    while (positions.size() < 200) positions.push_back(positions.back() + (random() % 20 == 0 ? 1.0 : 0.005));
    FakeEngine engine(positions);
    const int lag = static_cast<int>(seed % Engine::kReportsKept);
    StepController controller(
        ListSchedule(1, {}),
        [&](std::int64_t time, const Step& step) { return engine.launchStep(time, step); },
        [&](std::int64_t number) { return engine.readReport(number); }, lag);

    std::vector<std::int64_t> expectedTimes;
    for (std::int64_t time = 0; time < std::ssize(positions); time += random() % 8 == 0 ? 0 : 1) {
      controller.launch(time);
      expectedTimes.push_back(time);
      ASSERT_GE(controller.totals().steps, std::ssize(expectedTimes) - lag);
    }
    controller.finish();
    EXPECT_EQ(engine.confirmedTimes, expectedTimes);
    replayCount += controller.totals().replays;
  }
  EXPECT_GT(replayCount, 100);
}

TEST(StepController, RejectsALagThatTheEngineCannotSupport) {
  const System system = loadSystem("argon").system;
  const auto writePositions = [](std::int64_t) { return Box{}; };
  Engine offload(*test::getTestDevices().front(), system.interactions);
  Engine resident(*test::getTestDevices().front(), system.interactions, {.data = DataMode::Resident});
  EXPECT_THROW(StepController(offload, writePositions, {}, 1), InputError);
  EXPECT_THROW(StepController(resident, writePositions, {}, -1), InputError);
  EXPECT_THROW(StepController(resident, writePositions, {}, Engine::kReportsKept), InputError);
  EXPECT_NO_THROW(StepController(resident, writePositions, {}, Engine::kReportsKept - 1));
}

}  // namespace
}  // namespace pairbench
