#include <utility>

#include "harness/common/errors.h"
#include "harness/run/benchmark_session.h"
#include "harness/run/commands.h"
#include "harness/verify/usage_check.h"
#include "reports/analysis/side_by_side.h"
#include "reports/analysis/verdict.h"

namespace pairbench {
namespace {

/// One benchmark iteration is one whole run, which applies its own stopping criteria.
void measureCase(benchmark::State& state, Runner& runner, RunRequest request, reports::Result& result) {
  request.reportsForceError = true;
  while (state.KeepRunning()) {
    const reports::Run& run = result.runs.emplace_back(runner.executeRun(request));
    if (const reports::Verdict verdict = reports::evaluateVerdict(run); !verdict.passed) {
      state.SkipWithError(verdict.reason.c_str());
      return;
    }
    state.SetIterationTime(run.stepUs * 1e-6);
    state.counters["atoms"] = static_cast<double>(run.atoms);
    state.counters["device_us"] = run.deviceUs.value_or(0);
    state.counters["ns_per_day"] = run.nsPerDay.value_or(0);
  }
}

}  // namespace

int runSweepCommand(const std::vector<SweepCase>& cases, std::vector<std::string> benchmarkFlags,
                    const ReportOptions& reportOptions, std::string commandLine) {
  requireSingleRank("sweep");
  OutputPlan plan{.reports = reportOptions};
  for (const SweepCase& entry : cases) {
    validateDeviceNames(entry.request.devices.names);
    plan.inputs.push_back(entry.request.system);
    plan.directories.push_back(entry.request.devices.dumpDirectory);
  }
  benchmark::SetDefaultTimeUnit(benchmark::kMicrosecond);  // --benchmark_time_unit overrides it
  reports::Result result = reports::startResult(std::move(commandLine));
  BenchmarkSession session(std::move(benchmarkFlags), std::move(plan), result);
  requireAnyValidCase(cases, [](const SweepCase& entry) { checkRunUsage(entry.request); });

  Runner runner;
  for (const SweepCase& entry : cases) {
    const auto measure = [&](benchmark::State& state) { measureCase(state, runner, entry.request, result); };
    session.addBenchmark(entry.name, measure)->UseManualTime()->Iterations(1);
  }
  if (!session.runBenchmarks(LibraryTable::OnRequest)) return 0;
  result.sideBySide = reports::compareModels(result);
  result.complete = true;
  result.error = captureError([&] { session.writeReport(); });
  if (result.error) printError(*result.error);
  return session.outputs().publish(result);
}

}  // namespace pairbench
