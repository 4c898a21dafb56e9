#include "harness/cli/options.h"

#include <fmt/format.h>

namespace pairbench::cli {
namespace {

void addEngineOptions(CLI::App& app, Configuration& configuration) {
  constexpr const char* kGroup = "Engine";
  EngineOptions& engine = configuration.engine;
  app.add_option("--domains", configuration.domains, "The number of spatial domains")
      ->check(requireRange(1, kMaxDomains))
      ->capture_default_str()
      ->group(kGroup);
  addEnumOption(app, "--streams", engine.streams, kStreamModeNames,
                "One stream; separate local, non-local and PME streams; or those with priorities")
      ->group(kGroup);
  addEnumOption(app, "--search", engine.search, kSearchModeNames, "Where the pair search runs")
      ->group(kGroup);
  addEnumOption(app, "--data", engine.data, kDataModeNames,
                "Copy coordinates and forces on each step, or keep them on the device")
      ->group(kGroup);
  app.add_option_function<std::string>(
         "--halo",
         [&engine](const std::string& name) {
           engine.halo = name == getName(HaloMode::Host) ? HaloMode::Host : HaloMode::Device;
         },
         "Exchange halos through the host, or from device to device (default: device with resident data)")
      ->transform(CLI::IsMember(std::vector<std::string>(kHaloModeNames.begin(), kHaloModeNames.end()),
                                CLI::ignore_case))
      ->group(kGroup);
  app.add_option("--buffer", configuration.lists.innerBuffer,
                 "The inner pair list's buffer: its rlist minus the cut-off, nm (default: automatic)")
      ->check(requireRange(0, 2))
      ->group(kGroup);
  app.add_option("--search-interval", configuration.lists.searchInterval,
                 "nstlist: the maximum pair-list lifetime, in steps (default: automatic)")
      ->check(requireRange(1, 10'000))
      ->group(kGroup);
  app.add_flag("--deterministic", engine.deterministic, "Make forces bitwise reproducible")->group(kGroup);
  app.add_flag_callback(
         "--no-vector-atomics", [&engine] { engine.vectorAtomics = false; },
         "Accumulate forces with scalar atomics, as GPUs before Hopper do")
      ->group(kGroup);
}

void addTermOptions(CLI::App& app, LoadOptions& options) {
  constexpr const char* kGroup = "Force terms";
  PmeSettings& pme = options.pme;
  app.add_option_function<std::string>(
         "--terms", [&options](const std::string& text) { options.terms = parseTerms(text); },
         "short-range, reciprocal (PME), one-four, several of them joined by +, or all")
      ->default_str("short-range")
      ->group(kGroup);
  app.add_option("--pme-spacing", pme.spacing,
                 "The maximum PME grid spacing (default: the file's grid, or 0.12)")
      ->type_name("NM")
      ->check(requireNonEmpty())
      ->group(kGroup);
  app.add_option_function<std::string>(
         "--pme-grid", [&pme](const std::string& text) { pme.size = parseGridSize(text); },
         "PME grid points along each vector of the tiled box")
      ->type_name("N|NxNxN")
      ->group(kGroup);
  app.add_option("--pme-order", pme.order, "The PME interpolation order, 4 to 6 (default: the file's, or 4)")
      ->check(requireNonEmpty())
      ->group(kGroup);
}

}  // namespace

CLI::Validator requireNonEmpty() {
  return {[](const std::string& text) { return text.empty() ? "the value is empty" : ""; }, ""};
}

CLI::Validator requireRange(double min, double max) {
  const auto check = [min, max](const std::string& text) {
    double value = 0;
    const bool isValid = CLI::detail::lexical_cast(text, value) && value >= min && value <= max;
    return isValid ? std::string() : fmt::format("'{}' is not a number from {} to {}", text, min, max);
  };
  return {check, ""};
}

CLI::Option* addPathOption(CLI::App& app, const std::string& flag, std::string& path,
                           const std::string& help) {
  return app.add_option(flag, path, help)->type_name("FILE")->check(requireNonEmpty());
}

void addPhysicsOptions(CLI::App& app, PhysicsOverrides& physics) {
  const auto addOverride = [&app](const std::string& flag, auto& target, const std::string& help) {
    app.add_option(flag, target, help)->check(requireNonEmpty())->group("Physics overrides");
  };
  addOverride("--coulomb", physics.coulomb, "ewald (or pme), reaction-field, cutoff or none");
  addOverride("--vdw", physics.vdw,
              "cutoff, force-switch, potential-switch, charmm-force-switch, charmm-potential-switch, "
              "lammps-force-switch or ewald (LJ-PME)");
  addOverride("--cutoff", physics.cutoff, "Both cut-offs (rcoulomb and rvdw), nm");
  addOverride("--vdw-cutoff", physics.vdwCutoff, "The Lennard-Jones cut-off (rvdw), nm");
  addOverride("--vdw-switch", physics.vdwSwitch, "Where Lennard-Jones switching starts (rvdw-switch), nm");
  addOverride("--ewald-rtol", physics.ewaldRtol, "erfc(beta * cut-off), which sets the Ewald beta");
}

void addLoadOptions(CLI::App& app, LoadOptions& options) {
  addTileOption(app, options.tiling, "Repeat the system along each box vector");
  addPhysicsOptions(app, options.physics);
  addTermOptions(app, options);
}

void addDeviceOptions(CLI::App& app, DeviceSelection& selection) {
  app.add_option(
         "--device", selection.names,
         "auto, cuda, cuda:N, opencl, opencl:N or reference; domains share a list such as cuda:0,cuda:1")
      ->capture_default_str()
      ->group("Device");
  app.add_flag("--build-log", selection.buildLog, "Print the kernel compiler's messages")->group("Device");
  addPathOption(app, "--dump-kernels", selection.dumpDirectory, "Write each kernel's source and PTX there")
      ->type_name("DIRECTORY")
      ->group("Device");
}

CLI::Option* addPrometheusOption(CLI::App& app, std::string& path) {
  return addPathOption(app, "--prometheus", path, "Metrics for node_exporter's textfile collector");
}

void addOutputOptions(CLI::App& app, ReportOptions& outputs) {
  addPathOption(app, "--json", outputs.json, "The whole result; - is standard output")->group("Output");
  addPathOption(app, "--csv", outputs.csv, "A table for spreadsheets")->group("Output");
  addPathOption(app, "--junit", outputs.junit, "JUnit XML, for CI")->group("Output");
  addPathOption(app, "--markdown", outputs.markdown, "A summary, for CI")->group("Output");
  addPathOption(app, "--html", outputs.html, "One self-contained page")->group("Output");
  addPrometheusOption(app, outputs.prometheus)->group("Output");
  app.add_flag_callback(
         "--verbose", [&outputs] { outputs.detail = reports::Detail::Verbose; },
         "Print every run's phases, and every record's checks")
      ->group("Output");
}

void addFailedHostsOption(CLI::App& app, ReportOptions& outputs) {
  addPathOption(app, "--failed-hosts", outputs.failedHosts, "The hosts that did not pass, one on each line")
      ->group("Output");
}

void addTraceOption(CLI::App& app, ReportOptions& outputs) {
  addPathOption(app, "--trace", outputs.trace, "A timeline of the first steps, for Perfetto")
      ->group("Output");
}

void addForceOptions(CLI::App& app, ForceRequest& request) {
  app.add_option("--tolerance", request.toleranceFactor, "A factor for the default tolerances")
      ->check(requireRange(1e-12, 1e12))
      ->capture_default_str();
  addLoadOptions(app, request.load);
  addDeviceOptions(app, request.devices);
  addEngineOptions(app, request.configuration);
  addOutputOptions(app, request.outputs);
}

void addRunOptions(CLI::App& app, RunRequest& request) {
  RunOptions& options = request.options;
  addLoadOptions(app, request.load);
  addDeviceOptions(app, request.devices);
  addEngineOptions(app, options.configuration);
  addEnumOption(app, "--motion", options.motion, kMotionModeNames,
                "auto replays MD frames forward and back, or jitters a single frame; frozen keeps frame 0")
      ->group("Steps");
  const auto addNumber = [&app](const std::string& flag, auto& target, const std::string& help, double min,
                                double max) {
    return app.add_option(flag, target, help)->check(requireRange(min, max))->group("Steps");
  };
  addNumber("--steps", options.stopping.steps,
            "Timed steps (default: whole pair-list lifetimes, until --noise or --time-limit is reached)", 1,
            1e9);
  addNumber("--energy-interval", options.energyInterval, "nstcalcenergy: steps between energies; 0 is never",
            0, 1e9)
      ->capture_default_str();
  addNumber("--dt", options.timeStepPs, "The time step behind ns/day, ps (default: the system's, or 0.002)",
            1e-6, 1)
      ->type_name("PS");
  addNumber("--time-limit", options.stopping.timeLimit,
            "Seconds of timed steps, unless --noise is reached first", 0.001, 86'400)
      ->capture_default_str();
  addNumber("--noise", options.stopping.noisePercent,
            "The target standard error of the step time, in percent", 0, 100)
      ->capture_default_str();
}

void addComparisonOptions(CLI::App& app, ComparisonRequest& request) {
  app.add_option("RESULT", request.resultFiles, "Files written by --json; - is standard input")
      ->type_name("FILE");
  addPathOption(
      app, "--baseline", request.baselineFile,
      "A trusted result or baseline. Without it, devices of one model are compared with each other");
  app.add_option("--max-slowdown", request.criteria.maxSlowdownPercent,
                 "How much longer the same workload may take: by default 5, but 20 for copies and 100 for "
                 "launch latency")
      ->check(requireRange(0, 1e6))
      ->type_name("PERCENT");
  addPathOption(app, "--expect-hosts", request.hostFile, "A host file; each host in it must have a result");
  app.add_option("--max-age", request.criteria.maxAgeHours,
                 "Fail a result that started more than HOURS before the newest one")
      ->check(requireRange(0, 1e9))
      ->type_name("HOURS")
      ->capture_default_str();
  app.add_flag(
      "--allow-mixed", request.criteria.allowMixed,
      "Only warn of a node whose GPU model, count, driver, VBIOS or power limit differs from the rest");
  addOutputOptions(app, request.outputs);
  addFailedHostsOption(app, request.outputs);
}

}  // namespace pairbench::cli
