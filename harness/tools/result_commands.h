// The commands that read stored results. Each returns the exit status.
#pragma once

#include <string>
#include <vector>

#include "harness/output/command_outputs.h"
#include "reports/analysis/compare.h"

namespace pairbench {

struct ComparisonRequest {
  std::vector<std::string> resultFiles;
  std::string baselineFile, hostFile;  // empty if not given
  reports::Criteria criteria;          // its baseline and hosts are read from those files
  ReportOptions outputs;
};

int runCompareCommand(const ComparisonRequest& request, std::string commandLine);
int runReportCommand(ComparisonRequest request, std::string commandLine);
/// `pairbench report --schema`.
int runSchemaCommand();
int runBaselineCommand(const std::vector<std::string>& resultFiles, const std::string& outputPath);

}  // namespace pairbench
