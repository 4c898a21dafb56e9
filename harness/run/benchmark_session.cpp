#include "harness/run/benchmark_session.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <iostream>
#include <limits>
#include <optional>
#include <sstream>
#include <utility>

#include "support/errors.h"
#include "support/input_file.h"

namespace pairbench {
namespace {

constexpr int kMaxRepetitions = 10'000;

/// Follows the library: the last `flag=value` wins, and the default is the environment variable.
std::optional<std::string> findFlagValue(const std::vector<std::string>& flags, const std::string& flag,
                                         const char* variable) {
  std::optional<std::string> value;
  if (const char* text = std::getenv(variable)) value = text;
  for (const std::string& argument : flags) {
    if (argument.starts_with(flag + "=")) value = argument.substr(flag.size() + 1);
  }
  return value;
}

void checkRepetitions(const std::string& text) {
  int count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || *end != '\0' || count < 1 || count > kMaxRepetitions) {
    throw InputError(
        fmt::format("--benchmark_repetitions: '{}' is not an integer from 1 to {}", text, kMaxRepetitions));
  }
}

void initializeLibrary(std::vector<std::string> flags) {
  static std::string programName = "pairbench";  // the library keeps a pointer to it
  std::vector<char*> argv{programName.data()};
  for (std::string& flag : flags) argv.push_back(flag.data());
  auto argc = static_cast<int>(argv.size());
  // For a bad value the library calls this help callback, and would then exit with status 0.
  benchmark::Initialize(&argc, argv.data(), [] {
    throw InputError(
        "a --benchmark_ flag has a bad value: formats are console, json and csv, units ns, us, ms and s");
  });
  if (argc > 1) throw InputError(fmt::format("unknown option or bad value: {}", argv[1]));
}

OutputPlan addLibraryOutputs(OutputPlan plan, const std::string& reportPath, bool usesStandardOutput) {
  plan.benchmarkReport = reportPath;
  if (usesStandardOutput) plan.files.push_back({"-"});
  return plan;
}

/// Whether a flag affects the library's table, as opposed to selecting benchmarks or writing --benchmark_out.
bool hasDisplayFlag(const std::vector<std::string>& flags) {
  return findFlagValue(flags, "--benchmark_format", "BENCHMARK_FORMAT") ||
         std::ranges::any_of(flags, [](const std::string& flag) {
           return !flag.starts_with("--benchmark_filter") && !flag.starts_with("--benchmark_out");
         });
}

/// Forwards to the library's reporter, if there is one, without its warning that the library is a debug
/// build. Distributions build it so, and it does not affect times that are measured outside the library.
class DisplayReporter final : public benchmark::BenchmarkReporter {
 public:
  explicit DisplayReporter(BenchmarkReporter* target) : target_(target) {}

  bool ReportContext(const Context& context) override {
    if (target_ == nullptr) return true;
    std::stringstream messages;
    target_->SetOutputStream(&GetOutputStream());
    target_->SetErrorStream(&messages);
    const bool proceeds = target_->ReportContext(context);
    target_->SetErrorStream(&std::cerr);
    for (std::string line; std::getline(messages, line);) {
      if (line.find("built as DEBUG") == std::string::npos) std::cerr << line << '\n';
    }
    return proceeds;
  }
  void ReportRuns(const std::vector<Run>& runs) override {
    if (target_ != nullptr) target_->ReportRuns(runs);
  }
  void Finalize() override {
    if (target_ != nullptr) target_->Finalize();
  }

 private:
  BenchmarkReporter* target_;
};

std::string getDescriptorPath(std::FILE* file) { return fmt::format("/proc/self/fd/{}", fileno(file)); }

}  // namespace

BenchmarkSession::BenchmarkSession(std::vector<std::string> flags, OutputPlan plan, reports::Result initial)
    : reportPath_(findFlagValue(flags, "--benchmark_out", "BENCHMARK_OUT").value_or("")),
      hasMachineReadableDisplay_(
          findFlagValue(flags, "--benchmark_format", "BENCHMARK_FORMAT").value_or("console") != "console"),
      hasDisplayFlag_(hasDisplayFlag(flags)),
      outputs_(addLibraryOutputs(std::move(plan), reportPath_, hasMachineReadableDisplay_)),
      initial_(std::move(initial)) {
  checkRepetitions(findFlagValue(flags, "--benchmark_repetitions", "BENCHMARK_REPETITIONS").value_or("1"));
  if (!reportPath_.empty()) {
    reportBuffer_.reset(fdopen(memfd_create("benchmark_out", MFD_CLOEXEC), "r"));
    if (!reportBuffer_) throw DeviceError("cannot create a memory file for --benchmark_out");
    flags.push_back("--benchmark_out=" + getDescriptorPath(reportBuffer_.get()));
  }
  initializeLibrary(std::move(flags));
}

benchmark::internal::Benchmark* BenchmarkSession::addBenchmark(const std::string& name, Body body) {
  return benchmark::RegisterBenchmark(name.c_str(), [this, body = std::move(body)](benchmark::State& state) {
    if (!std::exchange(hasStarted_, true)) outputs_.beginWork(initial_);
    body(state);
  });
}

bool BenchmarkSession::runBenchmarks(LibraryTable table) {
  // The library owns its default reporter.
  DisplayReporter display(
      table == LibraryTable::Always || hasDisplayFlag_ ? benchmark::CreateDefaultDisplayReporter() : nullptr);
  if (outputs_.usesStandardOutput() && !hasMachineReadableDisplay_) display.SetOutputStream(&std::cerr);
  if (benchmark::RunSpecifiedBenchmarks(&display) == 0) {
    throw InputError("--benchmark_filter matches no benchmark; --benchmark_list_tests lists their names");
  }
  return hasStarted_;
}

void BenchmarkSession::writeReport() const {
  if (reportBuffer_) {
    outputs_.writeFile(reportPath_, readInput(getDescriptorPath(reportBuffer_.get()),
                                              std::numeric_limits<std::size_t>::max()));
  }
  if (!std::cout.flush()) throw DeviceError("cannot write to standard output");
}

}  // namespace pairbench
