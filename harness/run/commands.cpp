#include "harness/run/commands.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <tuple>
#include <utility>

#include "harness/common/errors.h"
#include "harness/common/rank_monitor.h"

namespace pairbench {

void requireSingleRank(const std::string& command) {
  if (Ranks::world().size() > 1) {
    throw InputError(
        fmt::format("`{}` runs in one process: only `run` and `accept` use several ranks", command));
  }
}

int runTimingCommand(RunRequest request, const ReportOptions& reportOptions, std::string commandLine) {
  Ranks& ranks = Ranks::world();
  const RankMonitor monitor(ranks);
  const bool isRoot = ranks.rank() == 0;
  if (int& domains = request.options.configuration.domains; domains == 1) domains = ranks.size();
  const CommandOutputs outputs({.inputs = {request.system},
                                .reports = isRoot ? reportOptions : ReportOptions{},
                                .directories = {request.devices.dumpDirectory}});
  validateDeviceNames(request.devices.names);
  checkRunUsage(request, ranks.size());

  reports::Result result = reports::startResult(std::move(commandLine));
  ranks.waitForAllRanks();  // a usage error on any rank aborts the job before a file changes
  outputs.beginWork(result);
  ranks.waitForAllRanks();  // a device error on any rank aborts it only after earlier results are replaced
  result.runs.push_back(Runner().executeRun(request));
  result.complete = true;
  return ranks.broadcast(isRoot ? outputs.publish(result) : 0);
}

int runOverviewCommand(const DeviceSelection& devices, const std::optional<Tiling>& tiling,
                       const ReportOptions& reportOptions, std::string commandLine) {
  requireSingleRank("pairbench");
  const CommandOutputs outputs({.reports = reportOptions, .directories = {devices.dumpDirectory}});
  RunRequest request{.load = {.tiling = tiling.value_or(Tiling{})}, .devices = devices};
  request.options.stopping.timeLimit = 0.5;
  validateDeviceNames(devices.names);
  checkRunUsage(request);

  reports::Result result = reports::startResult(std::move(commandLine));
  outputs.beginWork(result);
  Runner runner;
  std::vector<Device*> opened;
  // The first run raises the same error again, and records it.
  std::ignore =
      captureError([&] { std::ranges::copy(runner.openDevices(devices), std::back_inserter(opened)); });
  // 81,000 atoms saturate a GPU, and a slow GPU still completes a pair-list lifetime in about a second.
  if (!tiling && !opened.empty() && opened.front()->info().kind == DeviceKind::Gpu) {
    request.load.tiling = {{3, 3, 3}};
  }

  for (const int domains : {1, 2}) {
    request.load.terms = parseTerms(domains == 1 ? "all" : "short-range");
    for (const SearchMode search : {SearchMode::Device, SearchMode::Host}) {
      request.options.configuration.domains = domains;
      request.options.configuration.engine.search = search;
      // The reference has only one configuration, and an error would recur in every run.
      if (!result.runs.empty() && (opened.empty() || result.runs.back().error)) break;
      result.runs.push_back(runner.executeRun(request));
    }
  }
  result.complete = true;
  return outputs.publish(result);
}

}  // namespace pairbench
