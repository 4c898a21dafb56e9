#include <memory>

#include "harness/cli/options.h"
#include "harness/run/commands.h"

namespace pairbench::cli {
namespace {

Action declareOverview(CLI::App& app) {
  struct Options {
    DeviceSelection devices;
    std::optional<Tiling> tiling;
    ReportOptions outputs{.detail = reports::Detail::Overview};
  };
  auto options = std::make_shared<Options>();
  addTileOption(app, options->tiling, "Repeat the water along each box vector (default: 3 on a GPU, else 1)");
  addDeviceOptions(app, options->devices);
  addOutputOptions(app, options->outputs);
  addTraceOption(app, options->outputs);
  return [options] {
    return runOverviewCommand(options->devices, options->tiling, options->outputs, getCommandLine());
  };
}

const Command kOverviewCommand("", "Verify and time the built-in water", declareOverview);

}  // namespace
}  // namespace pairbench::cli
