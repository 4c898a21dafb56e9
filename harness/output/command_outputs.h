// The one owner of a command's output files. docs/ci.md#output-files states its guarantees.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/output/file_kind.h"
#include "reports/record/result.h"
#include "reports/text/text.h"

namespace pairbench {

/// Where each format of a result goes. An empty path is not requested, and "-" is standard output.
struct ReportOptions {
  std::string json, csv, junit, markdown, html, trace, prometheus, failedHosts;
  reports::Detail detail = reports::Detail::Normal;  // of the printed tables
};

struct OutputPath {
  std::string path;
  FileKind kind = FileKind::Other;
};

/// Every path that a command reads or writes. Empty paths are ignored.
struct OutputPlan {
  std::vector<std::string> inputs;
  ReportOptions reports;
  FileKind jsonKind = FileKind::Result;  // of reports.json
  std::vector<OutputPath> files;         // outputs that are no format of the result, such as -o
  std::vector<std::string> directories;  // created by beginWork()
  std::string nodeResult;                // this node's own JSON result; beginWork() creates its directory
  std::string benchmarkReport;           // --benchmark_out; beginWork() empties it
};

/// Use in three steps: construct it and check all other arguments; call beginWork(); call publish().
class CommandOutputs {
 public:
  /// Changes no file. Throws InputError if an output cannot be written, is the same file as an input or
  /// another output, or would replace a file that canReplace() protects.
  explicit CommandOutputs(OutputPlan plan);

  /// Replaces every result file with `initial`, marked incomplete, so that no earlier pass outlives a process
  /// that is killed. Call it after the last usage check and before any device is opened.
  void beginWork(const reports::Result& initial) const;
  /// Like beginWork(), but creates no file. For commands that produce no report if their input is rejected.
  /// Removes the list of failed hosts, which has no way to say that no host was evaluated.
  void invalidateExistingReports(const reports::Result& result) const;
  /// Writes `result`, marked incomplete, to the JSON file. Streams get only the final result.
  void savePartialResult(const reports::Result& result) const;
  /// Writes `result` unchanged to OutputPlan::nodeResult, if there is one.
  void saveNodeResult(const reports::Result& result) const;
  /// Writes every format, prints the tables (to standard error if an output takes standard output), and
  /// returns the exit status. Every file is attempted before the first write error is thrown.
  [[nodiscard]] int publish(const reports::Result& result) const;

  /// Writes one of OutputPlan::files, or the benchmark report. An empty `path` is ignored.
  void writeFile(const std::string& path, std::string_view bytes) const;
  /// Prints text for the user: to standard output, or to standard error if an output takes standard output.
  void print(const std::string& text) const;
  [[nodiscard]] bool usesStandardOutput() const { return usesStandardOutput_; }

 private:
  OutputPlan plan_;
  bool usesStandardOutput_ = false;
};

}  // namespace pairbench
