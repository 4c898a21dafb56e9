// Device models side by side, and scaling over domains.
#include <gtest/gtest.h>

#include "reports/analysis/scaling.h"
#include "reports/analysis/side_by_side.h"
#include "reports/analysis/verdict.h"
#include "reports/io/json.h"
#include "reports/io/output_formats.h"
#include "support/errors.h"
#include "tests/reports/sample_results.h"

namespace pairbench::reports::test {
namespace {

/// The force phase has half of `stepUs`, in two localities, and the copy always 10 µs.
Result makeModelRunResult(const std::string& model, double stepUs, const std::string& version = "0.2.0") {
  Result result = makeRunResult(stepUs);
  result.version = version;
  reports::Run& run = result.runs[0];
  run.configuration.devices[0].name = model;
  run.timeStepPs = 0.002;
  run.energyPerStepJ = 500e-6 * stepUs;
  run.phases = {{"force", 0, "local", Activity::Kernel, 10, 4 * stepUs},
                {"force", 0, "nonlocal", Activity::Kernel, 10, stepUs},
                {"x_h2d", 0, "local", Activity::Copy, 10, 100}};
  return result;
}

double getSpeedup(const std::vector<RelativeMeasurement>& values, const char* name, const char* work = "") {
  const RelativeMeasurement* value = findRelativeMeasurement(values, name, work);
  return value == nullptr ? 0 : value->speedup.value_or(0);
}

TEST(SideBySide, GivesTheSpeedupOfEachPhaseOverTheFirstModel) {
  const std::vector<Result> inputs = {makeModelRunResult("Old", 200), makeModelRunResult("New", 80)};
  for (const Result& result : {runCompare(inputs), runReport(inputs), runReport({runCompare(inputs)})}) {
    EXPECT_EQ(evaluateVerdict(result).reason, "");
    EXPECT_EQ(toJson(parseResult(toJson(result), "test")), toJson(result));
    ASSERT_EQ(result.sideBySide.size(), 2);
    const ModelResult& entry = result.sideBySide[1];
    EXPECT_EQ(entry.model, "New (cuda)");
    EXPECT_DOUBLE_EQ(getSpeedup(entry.measurements, "step_us"), 2.5);
    EXPECT_DOUBLE_EQ(getSpeedup(entry.measurements, "energy_per_step"), 2.5);
    EXPECT_DOUBLE_EQ(getSpeedup(entry.phases, "force"), 2.5);
    EXPECT_DOUBLE_EQ(getSpeedup(entry.phases, "x_h2d"), 1);
    EXPECT_DOUBLE_EQ(entry.phases[0].measurement.value, 40);
    for (const std::string& text : {toText(result), toHtml(result)}) {
      for (const char* expected : {"2.50×", "2,160", "2 fs", "40.0 mJ", "the short-range terms"})
        EXPECT_TRUE(containsText(text, expected)) << expected << '\n' << text;
    }
  }
}

TEST(SideBySide, NeedsTheSameWorkAndPassingRuns) {
  Result other = makeModelRunResult("New", 80);
  other.runs[0].configuration.system.tile = {2, 2, 2};
  EXPECT_THROW(runCompare({makeModelRunResult("Old", 200), other}), InputError);
  other = makeModelRunResult("New", 80);
  other.runs[0].verification.checks[0].outcome = Outcome::Failed;
  const Result result = runCompare({makeModelRunResult("Old", 200), other});
  EXPECT_TRUE(result.sideBySide.empty());
  EXPECT_EQ(getExitStatus(result), 1);
}

TEST(SideBySide, AnOlderResultOfAnotherModelIsStaleOnlyAmongExpectedHosts) {
  std::vector<Result> inputs = {makeModelRunResult("Old", 200), makeModelRunResult("New", 80)};
  inputs[0].started = "2025-01-01";
  inputs[1].started = "2027-01-01";
  EXPECT_EQ(getExitStatus(runCompare(inputs)), 0);
  EXPECT_EQ(getExitStatus(runCompare(inputs, {.expectedHosts = {"node"}})), 1);
}

TEST(SideBySide, ANewerVersionMayBeFasterButNotSlower) {
  const Result improved =
      runCompare({makeModelRunResult("A", 200, "0.9.0"), makeModelRunResult("A", 100, "0.10.0")});
  EXPECT_EQ(getExitStatus(improved), 0);
  EXPECT_TRUE(containsText(toText(improved), "A (cuda), version 0.10.0"));
  const Result regressed =
      runCompare({makeModelRunResult("A", 100, "0.9.0"), makeModelRunResult("A", 200, "0.10.0")});
  EXPECT_EQ(getExitStatus(regressed), 1);
  EXPECT_EQ(regressed.sideBySide.size(), 2);
}

TEST(SideBySide, TakesTheMedianOfEachModelsAcceptanceTests) {
  const Result result =
      runCompare({makeAcceptResult("a1", 99), makeAcceptResult("a2", 101),
                  makeAcceptResult("b1", 150, "Model B"), makeAcceptResult("b2", 150, "Model B")});
  EXPECT_EQ(getExitStatus(result), 0);
  ASSERT_EQ(result.sideBySide.size(), 2);
  EXPECT_DOUBLE_EQ(getSpeedup(result.sideBySide[1].measurements, "kernel_rate", "water"), 1.5);
}

void addScalingRun(Result& result, int tile, int domains, int deviceCount, double stepUs) {
  reports::Run& run = result.runs.emplace_back(makeRunResult(stepUs).runs[0]);
  Configuration& configuration = run.configuration;
  run.atoms = std::int64_t{3000} * tile;
  configuration.domains = domains;
  configuration.system.tile = {tile, 1, 1};
  configuration.system.pmeGrid = std::to_string(28 * tile) + "x28x28";
  configuration.system.physics = "PME grid " + configuration.system.pmeGrid;
  configuration.devices.resize(deviceCount, makeGpu());
  for (int i = 0; i < deviceCount; ++i) configuration.devices[i].id = "cuda:" + std::to_string(i);
}

std::vector<std::vector<double>> listEfficiencies(const Result& result, ScalingKind kind) {
  std::vector<std::vector<double>> efficiencies;
  for (const ScalingSeries& series : findScalingSeries(result, kind)) {
    efficiencies.emplace_back();
    for (const ScalingPoint& point : series) efficiencies.back().push_back(point.efficiency);
  }
  return efficiencies;
}

TEST(Scaling, EfficiencyIsPerDevice) {
  Result result{.complete = true};
  addScalingRun(result, 4, 1, 1, 512);
  addScalingRun(result, 4, 4, 4, 256);
  addScalingRun(result, 4, 2, 2, 256);
  addScalingRun(result, 4, 2, 1, 2048);
  EXPECT_EQ(listEfficiencies(result, ScalingKind::Strong),
            (std::vector<std::vector<double>>{{1, 1, 0.5}, {1, 0.25}}));
  EXPECT_TRUE(findScalingSeries(result, ScalingKind::Weak).empty());
  EXPECT_TRUE(containsText(toText(result), "Strong scaling"));
  EXPECT_TRUE(containsText(toHtml(result), "Strong scaling: parallel efficiency"));
}

TEST(Scaling, WeakSeriesKeepTheAtomsPerDomainWhileTheGridGrows) {
  Result result{.complete = true};
  addScalingRun(result, 1, 1, 1, 128);
  addScalingRun(result, 2, 2, 2, 128);
  addScalingRun(result, 4, 4, 4, 256);
  addScalingRun(result, 8, 8, 8, 100);
  result.runs.back().verification.checks[0].outcome = Outcome::Failed;
  addScalingRun(result, 16, 16, 16, 100);
  result.runs.back().configuration.data = "resident";
  EXPECT_EQ(listEfficiencies(result, ScalingKind::Weak), (std::vector<std::vector<double>>{{1, 1, 0.5}}));
  EXPECT_TRUE(findScalingSeries(result, ScalingKind::Strong).empty());
}

}  // namespace
}  // namespace pairbench::reports::test
