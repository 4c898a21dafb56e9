#include "harness/accept/accept.h"

#include <map>
#include <memory>

#include "harness/cli/options.h"

namespace pairbench::cli {
namespace {

Action declareAccept(CLI::App& app) {
  constexpr double kMaxSeconds = 31 * 86400;
  const auto parseDuration = [](double minSeconds) {
    const std::map<std::string, double> units = {{"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
    return (CLI::AsNumberWithUnit(units) & requireRange(minSeconds, kMaxSeconds)).description("");
  };
  auto options = std::make_shared<accept::CommandOptions>();
  accept::Settings& settings = options->settings;
  addSystemArgument(app, settings.system);
  addEnumOption(app, "--level", settings.level, accept::kLevelNames,
                "A passive check of the sensors, or a test of 10 seconds, 3 minutes or 1 hour");
  app.add_option_function<double>(
         "--duration", [&settings](double seconds) { settings.seconds = seconds; },
         "Override the level's duration: 90s, 30m or 8h")
      ->type_name("TIME")
      ->transform(parseDuration(0.1));
  app.add_option("--device", settings.devices,
                 "Test only these: cuda:N or opencl:N, or the GPUs of cuda or opencl")
      ->type_name("NAME,...")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_option_function<int>(
         "--expect-devices", [&settings](int count) { settings.expectedDeviceCount = count; },
         "Fail unless a node has exactly this many GPUs")
      ->check(requireRange(1, 1024));
  app.add_option("--baseline", options->baselineFile,
                 "Compare measurements with this baseline or trusted result")
      ->type_name("FILE")
      ->check(requireNonEmpty());
  app.add_option_function<double>(
         "--max-slowdown", [&settings](double percent) { settings.maxSlowdownPercent = percent; },
         "The limit for every measurement; by default 5 for kernels, 20 for copies and 100 for launches")
      ->type_name("PERCENT")
      ->check(requireRange(0, 1000));
  app.add_option("--hang-timeout", settings.hangTimeoutSeconds,
                 "Fail a device that is unresponsive for this long")
      ->type_name("TIME")
      ->transform(parseDuration(1))
      ->capture_default_str();
  app.add_option("--memory", settings.memoryPercent, "The share of a GPU's free memory to test")
      ->type_name("PERCENT")
      ->check(requireRange(0, 95))
      ->capture_default_str();
  addTileOption(app, settings.tiling,
                "Repeat the system along each box vector; for water on a GPU the default is 5");
  app.add_option("--results-dir", options->resultsDirectory,
                 std::string("Each node writes HOST.json there; under srun or mpirun the default is ") +
                     accept::kDefaultResultsDirectory)
      ->type_name("DIRECTORY")
      ->check(requireNonEmpty());
  app.add_option("--host-name", options->hostName, "This node's name in results")
      ->type_name("NAME")
      ->check(requireNonEmpty());
  app.add_flag("--allow-mixed", settings.allowMixed,
               "Under MPI, only warn of a node whose GPUs or driver differ from the rest");
  addOutputOptions(app, options->outputs);
  addFailedHostsOption(app, options->outputs);
  return [options] { return accept::runCommand(*options, getCommandLine()); };
}

const Command kAcceptCommand(
    "accept", "Test the correctness, speed and health of every GPU of a node or, under MPI, a fleet",
    declareAccept);

}  // namespace
}  // namespace pairbench::cli
