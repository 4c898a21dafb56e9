#include <fmt/format.h>

#include <list>
#include <memory>

#include "harness/cli/options.h"
#include "harness/run/commands.h"
#include "support/errors.h"

namespace pairbench::cli {
namespace {

constexpr std::size_t kMaxSweepCases = 10'000;

/// An option of `run`, and its list of values.
struct SweepAxis {
  std::string name;
  bool isFlag = false;
  CLI::Option* option = nullptr;
  std::vector<std::string> values;
};

struct SweepOptions {
  std::vector<std::string> systems;
  std::list<SweepAxis> axes;
  ReportOptions outputs;
};

void addSweepAxes(CLI::App& app, std::list<SweepAxis>& axes) {
  CLI::App runParser;
  runParser.set_help_flag();
  RunRequest unused;
  addRunOptions(runParser, unused);
  for (const CLI::Option* original : runParser.get_options()) {
    SweepAxis& axis =
        axes.emplace_back(SweepAxis{original->get_lnames().front(), original->get_expected_max() == 0});
    if (axis.isFlag) {
      axis.option = app.add_flag("--" + axis.name, original->get_description());
    } else {
      axis.option = app.add_option("--" + axis.name, axis.values, original->get_description())
                        ->delimiter(',')
                        ->allow_extra_args(false)
                        ->type_name(original->get_type_name());
    }
    axis.option->group(original->get_group());
  }
}

/// Returns the Cartesian product, in which the first option varies slowest. `run`'s parser checks each case.
std::vector<SweepCase> expandSweepCases(const SweepOptions& options) {
  struct CaseArguments {
    std::string system, name;
    std::vector<std::string> arguments;
  };
  std::vector<CaseArguments> combinations;
  combinations.reserve(options.systems.size());
  for (const std::string& system : options.systems) combinations.push_back({system, system});
  for (const SweepAxis& axis : options.axes) {
    if (axis.option->count() == 0) continue;
    if (combinations.size() * axis.values.size() > kMaxSweepCases) {
      throw InputError(fmt::format("too many combinations: the limit is {}", kMaxSweepCases));
    }
    std::vector<CaseArguments> extended;
    for (const CaseArguments& combination : combinations) {
      for (const std::string& value : axis.isFlag ? std::vector<std::string>{""} : axis.values) {
        CaseArguments& next = extended.emplace_back(combination);
        next.name += "/" + axis.name + (axis.isFlag ? "" : ":" + value);
        // CLI::App::parse() expects the arguments in reverse order.
        if (!axis.isFlag) next.arguments.push_back(value);
        next.arguments.push_back("--" + axis.name);
      }
    }
    combinations = std::move(extended);
  }

  std::vector<SweepCase> cases;
  for (CaseArguments& combination : combinations) {
    SweepCase& entry = cases.emplace_back(SweepCase{combination.name, {.system = combination.system}});
    CLI::App runParser;
    addRunOptions(runParser, entry.request);
    try {
      runParser.parse(combination.arguments);
    } catch (const CLI::ParseError& error) {
      throw InputError(error.what());
    }
  }
  return cases;
}

Action declareSweep(CLI::App& app) {
  auto options = std::make_shared<SweepOptions>();
  options->systems = {"water"};
  addSystemArgument(app, options->systems);
  addSweepAxes(app, options->axes);
  addOutputOptions(app, options->outputs);
  addTraceOption(app, options->outputs);
  app.allow_extras();
  app.footer(
      "Options take comma-separated lists. Join devices that share one system's domains with +: "
      "cuda:0+cuda:1.\n"
      "With --terms all, each run's total force error is shown beside its time.\n"
      "Google Benchmark's flags work too: --benchmark_filter=REGEX, --benchmark_repetitions=N,\n"
      "--benchmark_list_tests, --benchmark_out=FILE, --benchmark_format=console|json|csv.");
  return [options, &app] {
    return runSweepCommand(expandSweepCases(*options), app.remaining(), options->outputs, getCommandLine());
  };
}

const Command kSweepCommand("sweep", "Time every combination of comma-separated option values", declareSweep);

}  // namespace
}  // namespace pairbench::cli
