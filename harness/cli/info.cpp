#include <memory>

#include "harness/cli/options.h"
#include "harness/tools/inventory_commands.h"

namespace pairbench::cli {
namespace {

Action declareInfo(CLI::App& app) {
  struct Options {
    std::string system = "water";
    LoadOptions load;
    InventoryOutputs outputs;
  };
  auto options = std::make_shared<Options>();
  addSystemArgument(app, options->system);
  addLoadOptions(app, options->load);
  addPathOption(app, "--json", options->outputs.json, "Write the summary as JSON; - is standard output");
  addPrometheusOption(app, options->outputs.prometheus);
  return [options] { return runInfoCommand(options->system, options->load, options->outputs); };
}

const Command kInfoCommand("info", "Describe and validate a system", declareInfo);

}  // namespace
}  // namespace pairbench::cli
