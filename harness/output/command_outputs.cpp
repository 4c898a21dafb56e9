#include "harness/output/command_outputs.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <exception>
#include <filesystem>
#include <functional>
#include <set>
#include <stdexcept>
#include <utility>

#include "reports/analysis/verdict.h"
#include "reports/io/host_file.h"
#include "reports/io/json.h"
#include "reports/io/output_formats.h"
#include "reports/io/prometheus.h"
#include "support/errors.h"
#include "support/output_file.h"

namespace pairbench {
namespace {

namespace fs = std::filesystem;

struct ReportTarget {
  std::string path;
  std::function<std::string(const reports::Result&)> serialize;
  FileKind kind = FileKind::Other;
};

std::vector<ReportTarget> listReportTargets(const OutputPlan& plan) {
  const ReportOptions& paths = plan.reports;
  using reports::Detail;
  using reports::Result;
  const Detail markdownDetail = paths.detail == Detail::Verdict ? Detail::Normal : paths.detail;
  std::vector<ReportTarget> targets{
      {paths.json, [](const Result& result) { return reports::toJson(result); }, plan.jsonKind},
      {paths.csv, reports::toCsv},
      {paths.junit, reports::toJunit},
      {paths.markdown, [=](const Result& result) { return reports::toMarkdown(result, markdownDetail); }},
      {paths.html, reports::toHtml},
      {paths.trace, reports::toTrace},
      {paths.prometheus,
       [&paths](const Result& result) { return reports::toPrometheus(result, paths.prometheus); }},
      {paths.failedHosts, reports::formatFailedHosts}};
  std::erase_if(targets, [](const ReportTarget& target) { return target.path.empty(); });
  return targets;
}

reports::Result markIncomplete(reports::Result result) {
  result.complete = false;
  return result;
}

/// Continues after a failure, so that one bad path does not lose the other formats. Returns the first error.
std::exception_ptr writeReports(const std::vector<ReportTarget>& targets, const reports::Result& result,
                                bool toStreams) {
  std::exception_ptr firstError;
  for (const ReportTarget& target : targets) {
    try {
      if (isOutputStream(target.path) == toStreams) writeOutput(target.path, target.serialize(result));
    } catch (const std::exception&) {
      if (!firstError) firstError = std::current_exception();
    }
  }
  return firstError;
}

/// Compares inodes, so symbolic links, hard links and redirected descriptors are all detected.
void checkNotAnInput(const std::string& output, const std::vector<std::string>& inputs) {
  const fs::path file = output == "-" ? "/dev/stdout" : output;
  std::error_code ignored;
  if (!fs::is_regular_file(file, ignored)) return;
  for (const std::string& input : inputs) {
    if (fs::equivalent(file, input == "-" ? "/dev/stdin" : input, ignored)) {
      throw InputError(fmt::format("{} is an input, and the output {} would overwrite it", input, output));
    }
  }
}

/// The HDF5 library needs a seekable file.
void checkNotAStream(const OutputPath& output) {
  if (!isOutputStream(output.path)) return;
  throw InputError(fmt::format("{} cannot go to {}: name a regular file", describeFileKind(output.kind),
                               output.path == "-" ? "standard output" : output.path));
}

void checkReplaceable(const OutputPath& output) {
  std::error_code ignored;
  if (!fs::is_regular_file(output.path, ignored)) return;
  const FileKind existing = detectFileKind(output.path);
  if (canReplace(existing, output.kind)) return;
  throw InputError(fmt::format(
      "the output {} is {}, and would be replaced by {}: name another output path, or remove the file",
      output.path, describeFileKind(existing), describeFileKind(output.kind)));
}

void checkCanCreateDirectory(const fs::path& directory) {
  fs::path ancestor = fs::absolute(directory);
  for (std::error_code ignored; !fs::exists(ancestor, ignored);) ancestor = ancestor.parent_path();
  if (!fs::is_directory(ancestor) || access(ancestor.c_str(), W_OK | X_OK) != 0) {
    throw InputError(fmt::format("cannot write into {}: {} is not a writable directory", directory.string(),
                                 ancestor.string()));
  }
}

}  // namespace

CommandOutputs::CommandOutputs(OutputPlan plan) : plan_(std::move(plan)) {
  plan_.files.push_back({plan_.benchmarkReport});
  std::vector<OutputPath> outputs = plan_.files;
  for (const ReportTarget& target : listReportTargets(plan_)) outputs.push_back({target.path, target.kind});
  if (!plan_.nodeResult.empty()) {
    const fs::path directory = fs::absolute(plan_.nodeResult).parent_path();
    plan_.directories.push_back(directory);
    if (std::error_code ignored; fs::is_directory(directory, ignored)) {
      outputs.push_back({plan_.nodeResult, FileKind::Result});
    }
  }
  std::erase(plan_.directories, "");
  std::erase_if(outputs, [](const OutputPath& output) { return output.path.empty(); });

  std::set<fs::path> usedPaths;
  for (const std::string& directory : plan_.directories) {
    checkCanCreateDirectory(directory);
    usedPaths.insert(fs::weakly_canonical(fs::absolute(directory)));
  }
  for (const OutputPath& output : outputs) {
    checkNotAnInput(output.path, plan_.inputs);
    if (output.kind == FileKind::System || output.kind == FileKind::Forces) {
      checkNotAStream(output);
    }
    checkWritable(output.path);
    if (findOutputDescriptor(output.path) == STDOUT_FILENO) {
      if (std::exchange(usesStandardOutput_, true)) {
        throw InputError("two outputs would both go to standard output");
      }
    } else if (!isOutputStream(output.path)) {
      if (!usedPaths.insert(resolveOutputPath(output.path)).second) {
        throw InputError("two outputs would both go to " + output.path);
      }
      checkReplaceable(output);
    }
  }
}

void CommandOutputs::beginWork(const reports::Result& initial) const {
  const reports::Result partial = markIncomplete(initial);
  const std::exception_ptr error = writeReports(listReportTargets(plan_), partial, /*toStreams=*/false);
  if (!plan_.benchmarkReport.empty() && !isOutputStream(plan_.benchmarkReport)) {
    writeOutput(plan_.benchmarkReport, "");
  }
  for (const std::string& directory : plan_.directories) fs::create_directories(directory);
  saveNodeResult(partial);
  if (error) std::rethrow_exception(error);
}

void CommandOutputs::invalidateExistingReports(const reports::Result& result) const {
  std::vector<ReportTarget> targets = listReportTargets(plan_);
  if (const std::string& hostList = plan_.reports.failedHosts;
      !hostList.empty() && !isOutputStream(hostList)) {
    fs::remove(resolveOutputPath(hostList));
  }
  std::erase_if(targets, [](const ReportTarget& target) { return !fs::exists(target.path); });
  if (const auto error = writeReports(targets, markIncomplete(result), /*toStreams=*/false)) {
    std::rethrow_exception(error);
  }
}

void CommandOutputs::savePartialResult(const reports::Result& result) const {
  if (plan_.reports.json.empty() || isOutputStream(plan_.reports.json)) return;
  writeOutput(plan_.reports.json, reports::toJson(markIncomplete(result)));
}

void CommandOutputs::saveNodeResult(const reports::Result& result) const {
  if (!plan_.nodeResult.empty()) writeOutput(plan_.nodeResult, reports::toJson(result));
}

int CommandOutputs::publish(const reports::Result& result) const {
  const std::vector<ReportTarget> targets = listReportTargets(plan_);
  // Files are written first, because a closed pipe ends the process with SIGPIPE.
  const std::exception_ptr fileError = writeReports(targets, result, /*toStreams=*/false);
  print(reports::toText(result, plan_.reports.detail));
  const std::exception_ptr streamError = writeReports(targets, result, /*toStreams=*/true);
  if (fileError || streamError) std::rethrow_exception(fileError ? fileError : streamError);
  return reports::getExitStatus(result);
}

void CommandOutputs::writeFile(const std::string& path, std::string_view bytes) const {
  if (path.empty()) return;
  if (std::ranges::count(plan_.files, path, &OutputPath::path) == 0) {
    throw std::logic_error(path + " is not in the output plan");
  }
  writeOutput(path, bytes);
}

void CommandOutputs::print(const std::string& text) const {
  if (usesStandardOutput_) {
    std::fputs(text.c_str(), stderr);
  } else {
    writeOutput("-", text);
  }
}

}  // namespace pairbench
