#include <memory>

#include "harness/cli/options.h"
#include "harness/tools/result_commands.h"

namespace pairbench::cli {
namespace {

Action declareReport(CLI::App& app) {
  auto request = std::make_shared<ComparisonRequest>();
  addComparisonOptions(app, *request);
  addTraceOption(app, request->outputs);
  addPathOption(app, "-o,--output", request->outputs.html, "The HTML page")->excludes("--html");
  const CLI::Option* schema =
      app.add_flag("--schema")->description("Print the JSON Schema of results")->excludes("RESULT");
  return [request, schema] {
    return schema->count() > 0 ? runSchemaCommand() : runReportCommand(*request, getCommandLine());
  };
}

const Command kReportCommand("report", "Write one self-contained HTML page from any results", declareReport);

}  // namespace
}  // namespace pairbench::cli
