#include <memory>

#include "harness/cli/options.h"
#include "harness/tools/result_commands.h"

namespace pairbench::cli {
namespace {

Action declareBaseline(CLI::App& app) {
  auto resultFiles = std::make_shared<std::vector<std::string>>();
  auto output = std::make_shared<std::string>("-");
  app.add_option("RESULT", *resultFiles, "JSON results of accept, run or sweep")->required();
  addPathOption(app, "-o,--output", *output, "The baseline; - is standard output")->capture_default_str();
  return [=] { return runBaselineCommand(*resultFiles, *output); };
}

const Command kBaselineCommand("baseline",
                               "Create a baseline from the median measurements of trusted results",
                               declareBaseline);

}  // namespace
}  // namespace pairbench::cli
