// The commands that time steps. Each publishes its result and returns the exit status.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/output/command_outputs.h"
#include "harness/run/runner.h"

namespace pairbench {

/// `pairbench run`.
int runTimingCommand(RunRequest request, const ReportOptions& reportOptions, std::string commandLine);

/// `pairbench` without a command: times the built-in water. If `tiling` is empty, the device kind decides.
int runOverviewCommand(const DeviceSelection& devices, const std::optional<Tiling>& tiling,
                       const ReportOptions& reportOptions, std::string commandLine);

struct SweepCase {
  std::string name;  // the benchmark name, which --benchmark_filter matches
  RunRequest request;
};

/// `pairbench sweep`. `benchmarkFlags` go to Google Benchmark, so a process can call it only once.
int runSweepCommand(const std::vector<SweepCase>& cases, std::vector<std::string> benchmarkFlags,
                    const ReportOptions& reportOptions, std::string commandLine);

/// Throws InputError under an MPI launcher, where every rank would repeat the work and write the same files.
void requireSingleRank(const std::string& command);

}  // namespace pairbench
