#include "harness/tools/result_commands.h"

#include <utility>

#include "harness/common/errors.h"
#include "harness/verify/usage_check.h"
#include "reports/analysis/verdict.h"
#include "reports/io/host_file.h"
#include "reports/io/json.h"
#include "reports/record/format.h"
#include "support/input_file.h"

namespace pairbench {
namespace {

int evaluateStoredResults(const ComparisonRequest& request, decltype(reports::compareResults) evaluate,
                          std::string commandLine) {
  OutputPlan plan{
      .inputs = request.resultFiles, .reports = request.outputs, .jsonKind = FileKind::DerivedResult};
  for (const std::string& path : {request.baselineFile, request.hostFile}) {
    if (!path.empty()) requireInputExists(plan.inputs.emplace_back(path));
  }
  const CommandOutputs outputs(std::move(plan));
  if (request.resultFiles.empty()) throw InputError("name one or more result files, as --json writes them");
  requireAnyValidCase(request.resultFiles, requireInputExists);

  reports::Result result = reports::startResult(std::move(commandLine));
  outputs.invalidateExistingReports(result);
  const auto error = captureError([&] {
    reports::Criteria criteria = request.criteria;
    if (!request.baselineFile.empty()) criteria.baseline = reports::readBaseline(request.baselineFile);
    if (!request.hostFile.empty()) criteria.expectedHosts = reports::readHosts(request.hostFile);
    result = evaluate(result, reports::readResults(request.resultFiles), criteria);
  });
  if (!error) return outputs.publish(result);
  printError(*error);
  result.error = error;
  outputs.invalidateExistingReports(result);
  return toExitStatus(error->kind);
}

}  // namespace

int runCompareCommand(const ComparisonRequest& request, std::string commandLine) {
  return evaluateStoredResults(request, reports::compareResults, std::move(commandLine));
}

int runReportCommand(ComparisonRequest request, std::string commandLine) {
  ReportOptions& paths = request.outputs;
  if ((paths.html + paths.markdown + paths.json + paths.csv + paths.junit + paths.trace + paths.prometheus +
       paths.failedHosts)
          .empty()) {
    throw InputError("name the page to write, as in `pairbench report result.json -o report.html`");
  }
  if (paths.detail != reports::Detail::Verbose) paths.detail = reports::Detail::Verdict;
  return evaluateStoredResults(request, reports::aggregateResults, std::move(commandLine));
}

int runSchemaCommand() {
  CommandOutputs(OutputPlan{}).print(reports::generateResultSchema());
  return 0;
}

int runBaselineCommand(const std::vector<std::string>& resultFiles, const std::string& outputPath) {
  const CommandOutputs outputs({.inputs = resultFiles, .files = {{outputPath, FileKind::Baseline}}});
  std::vector<reports::Result> results;
  for (auto& [file, result] : reports::readResults(resultFiles)) {
    if (const reports::Verdict verdict = reports::evaluateVerdict(result); !verdict.passed) {
      throw InputError(
          reports::sanitizeText(file + " did not pass, so it cannot be trusted: " + verdict.reason));
    }
    results.push_back(std::move(result));
  }
  outputs.writeFile(outputPath, reports::toJson(reports::makeBaseline(results)));
  return 0;
}

}  // namespace pairbench
