// The accept command: signals, result files, and the verdict over MPI ranks.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "harness/accept/accept.h"
#include "harness/accept/launch.h"
#include "harness/accept/speed_log.h"
#include "harness/accept/workload.h"
#include "harness/common/errors.h"
#include "harness/common/ranks.h"
#include "reports/analysis/compare.h"
#include "reports/io/json.h"
#include "support/clock.h"
#include "support/errors.h"
#include "support/output_file.h"

namespace pairbench::accept {
namespace {

std::atomic<bool> signalReceived = false;

/// The handlers stay installed, because a batch system and a launcher may both forward a signal.
void installSignalHandlers() {
  struct sigaction action {};
  action.sa_handler = [](int) { signalReceived = true; };
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

/// Returns the host name of every rank, in rank order. Collective.
std::vector<std::string> gatherHostNames(Ranks& ranks, const std::string& localHost) {
  using NameBuffer = std::array<char, kMaxHostNameBytes + 1>;
  NameBuffer localName{};
  localHost.copy(localName.data(), kMaxHostNameBytes);
  std::vector<NameBuffer> names(ranks.size());
  ranks.allGather(std::as_bytes(std::span(localName)), std::as_writable_bytes(std::span(names)));
  std::vector<std::string> hosts;
  hosts.reserve(names.size());
  for (const NameBuffer& name : names) hosts.emplace_back(name.data());
  return hosts;
}

/// Percent-encodes `host`, so that different hosts get different files, all inside `directory`. Returns an
/// empty path if `directory` is empty.
std::string makeNodeResultPath(const std::string& directory, const std::string& host) {
  if (directory.empty()) return {};
  std::string name;
  for (const unsigned char character : host) {
    const bool unreserved = std::isalnum(character) != 0 || character == '_' ||
                            (!name.empty() && (character == '-' || character == '.'));
    name += unreserved ? std::string(1, static_cast<char>(character)) : fmt::format("%{:02X}", character);
  }
  return std::filesystem::path(directory) / (name + ".json");
}

/// Throws InputError for an invalid option, and reads the baseline into `options.settings`.
void validateOptions(CommandOptions& options, const std::string& host) {
  if (host.size() > kMaxHostNameBytes)
    throw InputError(
        fmt::format("the host name has {} bytes; the limit is {}", host.size(), kMaxHostNameBytes));
  Settings& settings = options.settings;
  for (const std::string& name : settings.devices) parseBackend(name);
  if (settings.level == Level::Health) {
    if (settings.seconds || !options.baselineFile.empty() || settings.maxSlowdownPercent) {
      throw InputError(
          "--level health measures no speed, so it takes no --baseline, --max-slowdown or --duration");
    }
    return;
  }
  validateLoadOptions(settings.system, readNamedSystem(settings.system),
                      makeLoadOptions(settings.tiling.value_or(Tiling{})));
  if (!options.baselineFile.empty()) settings.baseline = reports::readBaseline(options.baselineFile);
}

/// Unconnected tasks would overwrite each other's reports, and the last node's would look like the fleet's.
/// A Prometheus file is exempt, because it belongs in a directory of the node.
void requireReportPerNode(const CommandOptions& options, const std::string& host) {
  const ReportOptions& outputs = options.outputs;
  const std::string shortName = host.substr(0, host.find('.'));
  for (const std::string& path :
       {outputs.json, outputs.csv, outputs.junit, outputs.markdown, outputs.html, outputs.failedHosts}) {
    if (path.empty() || isOutputStream(path) || path.find(shortName) != std::string::npos) continue;
    throw InputError(fmt::format(
        "every node would write {0}, because the tasks are not an MPI job: put the host name in the path, or "
        "leave it out and run `pairbench report {1}/*.json` afterwards",
        path, options.resultsDirectory));
  }
}

/// Tests this node and saves its results. The JSON output stays partial, because under MPI it stands for the
/// fleet.
NodeOutcome testAndSaveNode(const reports::Result& initial, const Settings& settings,
                            const CommandOutputs& outputs, bool usesMpi) {
  // A transient file system error must not end a running test.
  const auto savePartialResult = [&outputs](const reports::Result& result) {
    for (const auto save : {&CommandOutputs::savePartialResult, &CommandOutputs::saveNodeResult}) {
      if (const auto error = captureError([&] { (outputs.*save)(result); })) printError(*error);
    }
  };
  NodeOutcome node = testNode(initial, settings, {}, signalReceived, {savePartialResult, [usesMpi] {
                                                                        if (usesMpi)
                                                                          Ranks::world().pollKeepalives();
                                                                      }});
  if (const auto error = captureError([&] { outputs.saveNodeResult(node.result); });
      error && !node.result.error)
    node.result.error = error;
  return node;
}

/// Returns the fleet's result on rank 0. `localJson` is empty on a rank that tested no host. A host that
/// sends no result fails. Collective.
reports::Result gatherFleetResult(const reports::Result& initial, const std::string& localJson,
                                  const std::vector<std::string>& hosts, const Settings& settings,
                                  double elapsedSeconds) {
  // Gather timeout: the remaining planned duration plus 5 x hangTimeoutSeconds, or 5 s after a signal. A
  // keepalive from a node that is still testing restarts it.
  const double timeoutSeconds =
      signalReceived
          ? 5
          : std::max(0.0, settings.getPlannedSeconds() - elapsedSeconds) + 5 * settings.hangTimeoutSeconds;
  const std::vector<std::optional<std::string>> texts = Ranks::world().gather(localJson, timeoutSeconds);
  std::vector<reports::StoredResult> nodes;
  for (std::size_t rank = 0; rank < texts.size(); ++rank) {
    if (texts[rank].value_or("").empty()) continue;
    const std::string source = fmt::format("rank {}", rank);
    nodes.push_back({source, reports::parseResult(*texts[rank], source)});
  }
  reports::Criteria criteria{.maxSlowdownPercent = settings.maxSlowdownPercent, .expectedHosts = hosts};
  criteria.allowMixed = settings.allowMixed;
  criteria.maxAgeHours = INFINITY;  // All results are from this job, whatever the nodes' clocks say.
  criteria.comparePeers =
      settings.maxSlowdownPercent || std::ranges::any_of(nodes, [](const reports::StoredResult& node) {
        return !std::ranges::all_of(node.result.acceptances, hasUnrepeatableTimings);
      });
  return reports::aggregateResults(initial, std::move(nodes), criteria);
}

}  // namespace

int runCommand(CommandOptions options, const std::string& commandText) {
  const Stopwatch clock;
  const Launch launch = detectLaunch();
  // Unconnected tasks never initialise MPI, so that one node's crash cannot end the others.
  const bool usesMpi = launch.mode == LaunchMode::Mpi;
  const int rank = usesMpi ? Ranks::world().rank() : 0;
  // The first task on each host tests all its devices.
  if (launch.mode == LaunchMode::Independent && launch.nodeLocalIndex > 0) return 0;

  reports::Result initial = reports::startResult(commandText);
  if (!launch.nodeName.empty()) initial.host = launch.nodeName;
  if (!options.hostName.empty()) initial.host = options.hostName;
  const bool savesNodeResult =
      launch.mode != LaunchMode::Single || (launch.isSrunTask && access(".", W_OK) == 0);
  if (savesNodeResult && options.resultsDirectory.empty())
    options.resultsDirectory = kDefaultResultsDirectory;
  validateOptions(options, initial.host);
  if (launch.mode == LaunchMode::Independent) requireReportPerNode(options, initial.host);
  OutputPlan plan{.inputs = {options.settings.system, options.baselineFile}};
  if (rank == 0) plan.reports = options.outputs;
  plan.nodeResult = makeNodeResultPath(options.resultsDirectory, initial.host);
  const CommandOutputs outputs(std::move(plan));

  // This collective follows all usage checks, so a usage error on any rank leaves every file unchanged.
  std::vector<std::string> hosts =
      usesMpi ? gatherHostNames(Ranks::world(), initial.host) : std::vector{initial.host};
  const bool testsHost = std::ranges::find(hosts, initial.host) - hosts.begin() == rank;
  std::ranges::sort(hosts);
  hosts.erase(std::ranges::unique(hosts).begin(), hosts.end());
  installSignalHandlers();
  NodeOutcome node;
  if (testsHost) {
    reports::Result partial = initial;
    if (usesMpi) partial.expectedHosts = hosts;
    outputs.beginWork(partial);
    node = testAndSaveNode(initial, options.settings, outputs, usesMpi);
  }

  const reports::Result result =
      usesMpi ? gatherFleetResult(initial, testsHost ? reports::toJson(node.result) : "", hosts,
                                  options.settings, clock.seconds())
              : node.result;
  int status = 0;
  const auto publishResult = [&] { status = rank == 0 ? outputs.publish(result) : 0; };
  if (!node.hasDetachedThreads) {
    publishResult();
    return status;
  }
  // Exit handlers could block in the driver, so neither a return nor an exception may reach main().
  const std::optional<reports::Error> error = captureError(publishResult);
  if (error) {
    printError(*error);
    status = 3;  // as for the hang
  }
  std::fflush(nullptr);
  Ranks::shutDown(status, error.has_value());
  std::_Exit(status);
}

}  // namespace pairbench::accept
