// Google Benchmark with checked flags, and with --benchmark_out written through the output layer.
#pragma once

#include <benchmark/benchmark.h>

#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "harness/output/command_outputs.h"

namespace pairbench {

/// When the library prints its own table. OnRequest: only if a flag affects that table.
enum class LibraryTable { Always, OnRequest };

/// The library has global state, so a process can create only one session.
class BenchmarkSession {
 public:
  using Body = std::function<void(benchmark::State&)>;

  /// Adds the library's outputs to `plan`. Throws InputError for an unknown flag, a bad value or an invalid
  /// output. The output files stay unchanged until the first benchmark starts, which calls
  /// CommandOutputs::beginWork(initial).
  BenchmarkSession(std::vector<std::string> flags, OutputPlan plan, reports::Result initial = {});
  BenchmarkSession(const BenchmarkSession&) = delete;
  BenchmarkSession& operator=(const BenchmarkSession&) = delete;
  ~BenchmarkSession() { benchmark::ClearRegisteredBenchmarks(); }

  benchmark::internal::Benchmark* addBenchmark(const std::string& name, Body body);
  /// Returns false if the benchmarks were only listed. Throws InputError if the filter matches none.
  bool runBenchmarks(LibraryTable table = LibraryTable::Always);
  /// Writes --benchmark_out. Throws if that or the library's console output failed.
  void writeReport() const;

  [[nodiscard]] const CommandOutputs& outputs() const { return outputs_; }

 private:
  std::string reportPath_;
  bool hasMachineReadableDisplay_;  // JSON or CSV on standard output
  bool hasDisplayFlag_;
  CommandOutputs outputs_;
  reports::Result initial_;
  /// The library truncates its output file at once and ignores write errors, so it writes here instead.
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> reportBuffer_{nullptr, std::fclose};
  bool hasStarted_ = false;
};

}  // namespace pairbench
