#include <memory>

#include "harness/cli/options.h"
#include "harness/run/commands.h"

namespace pairbench::cli {
namespace {

Action declareRun(CLI::App& app) {
  auto request = std::make_shared<RunRequest>();
  auto outputs = std::make_shared<ReportOptions>();
  addSystemArgument(app, request->system);
  addRunOptions(app, *request);
  addOutputOptions(app, *outputs);
  addTraceOption(app, *outputs);
  return [=] { return runTimingCommand(*request, *outputs, getCommandLine()); };
}

const Command kRunCommand("run", "Time and verify steps in one configuration", declareRun);

}  // namespace
}  // namespace pairbench::cli
