#include <memory>

#include "harness/cli/options.h"
#include "harness/tools/inventory_commands.h"

namespace pairbench::cli {
namespace {

Action declareDevices(CLI::App& app) {
  auto paths = std::make_shared<InventoryOutputs>();
  addPathOption(app, "--json", paths->json, "Write the list as JSON; - is standard output");
  addPrometheusOption(app, paths->prometheus);
  return [paths] { return runDevicesCommand(*paths); };
}

const Command kDevicesCommand("devices", "List the devices, and why any back end is unavailable",
                              declareDevices);

}  // namespace
}  // namespace pairbench::cli
