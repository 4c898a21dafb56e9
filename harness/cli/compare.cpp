#include <memory>

#include "harness/cli/options.h"
#include "harness/tools/result_commands.h"

namespace pairbench::cli {
namespace {

Action declareCompare(CLI::App& app) {
  auto request = std::make_shared<ComparisonRequest>();
  addComparisonOptions(app, *request);
  return [request] { return runCompareCommand(*request, getCommandLine()); };
}

const Command kCompareCommand(
    "compare", "Find regressions against a baseline or bad nodes in a fleet, or show GPU models side by side",
    declareCompare);

}  // namespace
}  // namespace pairbench::cli
