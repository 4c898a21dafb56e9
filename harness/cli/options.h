// Option groups that several commands share. Each target must outlive the parser.
#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "datasets/load.h"
#include "harness/cli/command.h"
#include "harness/run/runner.h"
#include "harness/tools/result_commands.h"
#include "harness/verify/force_request.h"

namespace pairbench::cli {

/// Rejects an empty value, such as an unset shell variable, which would silently disable the option.
CLI::Validator requireNonEmpty();
/// Accepts a number from `min` to `max`. Unlike CLI::Range, it rejects NaN.
CLI::Validator requireRange(double min, double max);

/// Adds a case-insensitive option. `names` lists the enumerators in order, and must outlive the parser.
template <class Enum>
CLI::Option* addEnumOption(CLI::App& app, const std::string& flag, Enum& target,
                           std::span<const std::string_view> names, const std::string& help) {
  const auto assign = [&target, names](const std::string& name) {
    target = static_cast<Enum>(std::ranges::find(names, name) - names.begin());
  };
  return app.add_option_function<std::string>(flag, assign, help)
      ->transform(CLI::IsMember(std::vector<std::string>(names.begin(), names.end()), CLI::ignore_case))
      ->default_str(std::string(names[static_cast<std::size_t>(target)]));
}

/// `target` is a Tiling or an optional one.
template <class Target>
void addTileOption(CLI::App& app, Target& target, const std::string& help) {
  app.add_option_function<std::string>(
         "--tile", [&target](const std::string& text) { target = parseTiling(text); }, help)
      ->type_name("N|NxNxN");
}

/// The positional SYSTEM. `target` is a string or a vector of strings, and its value is the default.
template <class Target>
void addSystemArgument(CLI::App& app, Target& target) {
  app.add_option("SYSTEM", target, "A system file, or a built-in: water, peptide, argon")
      ->capture_default_str();
}

CLI::Option* addPathOption(CLI::App& app, const std::string& flag, std::string& path,
                           const std::string& help);

/// --coulomb, --vdw, --cutoff, --vdw-cutoff, --vdw-switch and --ewald-rtol.
void addPhysicsOptions(CLI::App& app, PhysicsOverrides& physics);
/// --tile, the physics options, --terms and the --pme- options.
void addLoadOptions(CLI::App& app, LoadOptions& options);
/// --device, --build-log and --dump-kernels.
void addDeviceOptions(CLI::App& app, DeviceSelection& selection);
CLI::Option* addPrometheusOption(CLI::App& app, std::string& path);
/// --json, --csv, --junit, --markdown, --html, --prometheus and --verbose.
void addOutputOptions(CLI::App& app, ReportOptions& outputs);
void addTraceOption(CLI::App& app, ReportOptions& outputs);
void addFailedHostsOption(CLI::App& app, ReportOptions& outputs);

/// The options that `forces` and `verify` share.
void addForceOptions(CLI::App& app, ForceRequest& request);
/// The options of `run` that `sweep` takes as lists: all except the system and the outputs.
void addRunOptions(CLI::App& app, RunRequest& request);
/// The options that `compare` and `report` share.
void addComparisonOptions(CLI::App& app, ComparisonRequest& request);

}  // namespace pairbench::cli
