// Microbenchmarks of single components. docs/benchmarking.md describes the suite.
#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <string>

#include "datasets/io/files.h"
#include "datasets/load.h"
#include "harness/common/devices.h"
#include "harness/common/errors.h"
#include "harness/motion/motion_selection.h"
#include "harness/run/benchmark_session.h"
#include "harness/stepper/stepper.h"
#include "reference/reference.h"
#include "support/clock.h"

namespace pairbench {
namespace {

constexpr std::array kTiles{1, 3, 7};
constexpr double kFrozenBuffer = 0.02;  // nm

/// An engine configuration, and the phases whose durations are summed.
struct EngineCase {
  const char* name;
  std::vector<Phase> phases;
  std::string system = "water";
  PhysicsOverrides physics;
  EngineOptions engine;
  Output output = Output::Forces;
  bool searchesEveryStep = false;
  int domains = 1;  // the phases are those of the first
};

std::vector<EngineCase> listEngineCases() {
  return {
      {.name = "partition",
       .phases = {Phase::Partition},
       .engine = {.data = DataMode::Resident},
       .searchesEveryStep = true,
       .domains = 2},
      {.name = "force/ewald", .phases = {Phase::Force}},
      {.name = "force/reaction_field", .phases = {Phase::Force}, .physics = {.coulomb = "reaction-field"}},
      {.name = "force/force_switch",
       .phases = {Phase::Force},
       .physics = {.vdw = "force-switch", .vdwSwitch = 0.8}},
      {.name = "force/lj_pme", .phases = {Phase::Force}, .physics = {.vdw = "ewald"}},
      {.name = "force/energy", .phases = {Phase::ForceEnergy}, .output = Output::ForcesAndEnergies},
      {.name = "force/deterministic", .phases = {Phase::Force}, .engine = {.deterministic = true}},
      {.name = "force/scalar_atomics", .phases = {Phase::Force}, .engine = {.vectorAtomics = false}},
      {.name = "force/peptide", .phases = {Phase::Force}, .system = "peptide"},
      {.name = "force/argon", .phases = {Phase::Force}, .system = "argon"},
      {.name = "convert_and_reduce", .phases = {Phase::XConvert, Phase::Clear, Phase::FReduce}},
      {.name = "prune", .phases = {Phase::Prune}, .searchesEveryStep = true},
      {.name = "search/device_with_prune",
       .phases = {Phase::Search, Phase::Prune},
       .searchesEveryStep = true},
      {.name = "search/host",
       .phases = {Phase::Search},
       .engine = {.search = SearchMode::Host},
       .searchesEveryStep = true},
  };
}

/// $PAIRBENCH_DEVICE, or the best device.
std::span<Device* const> getBenchmarkDevice() {
  // Never closed: a driver may already have shut down when static objects are destroyed.
  static const DeviceSet* const opened = [] {
    const char* name = std::getenv("PAIRBENCH_DEVICE");
    return new DeviceSet({name != nullptr ? name : "auto"});
  }();
  if (opened->devices().empty())
    throw std::runtime_error("PAIRBENCH_DEVICE must name a CUDA or OpenCL device");
  return opened->devices().first(1);
}

LoadOptions makeLoadOptions(const benchmark::State& state) {
  const auto count = static_cast<int>(state.range(0));
  return {.tiling = {{count, count, count}}};
}

/// Force kernels run on frozen atoms with kFrozenBuffer. Searches use the automatic buffers of moving water.
void timeEngine(benchmark::State& state, const EngineCase& entry) {
  const LoadedSystem loaded = loadSystem(entry.system, {makeLoadOptions(state).tiling, entry.physics});
  const Motion motion =
      selectMotion(loaded, entry.searchesEveryStep ? MotionMode::Auto : MotionMode::Frozen).motion;
  Configuration configuration{.domains = entry.domains, .engine = entry.engine};
  if (!entry.searchesEveryStep) configuration.lists.innerBuffer = kFrozenBuffer;
  const auto stepper = makeStepper(loaded.system, motion, getBenchmarkDevice(), configuration);

  std::int64_t time = 0;
  stepper->launch(time++, entry.output);
  for (const Stopwatch warmUp; warmUp.seconds() < 0.2;) stepper->launch(time++, entry.output);
  stepper->saveCheckpoint();
  Timeline& timeline = stepper->getEngine(0)->timeline();
  timeline.setEnabled(true);
  while (state.KeepRunning()) {
    if (entry.searchesEveryStep) stepper->restart();
    stepper->launch(time++, entry.output);
    double us = 0;
    for (const PhaseRecord& record : timeline.take()) {
      if (std::ranges::count(entry.phases, record.phase) > 0) us += record.interval.durationUs;
    }
    state.SetIterationTime(us * 1e-6);
  }
  state.SetLabel(getBenchmarkDevice().front()->info().name);
  state.counters["atoms"] = static_cast<double>(loaded.system.atomCount());
}

void timeReference(benchmark::State& state) {
  const LoadedSystem loaded = loadSystem("water", makeLoadOptions(state));
  const Frame frame = loaded.frame(0);
  while (state.KeepRunning()) benchmark::DoNotOptimize(reference::compute(loaded.system, frame));
}

void timeTiling(benchmark::State& state) {
  while (state.KeepRunning()) benchmark::DoNotOptimize(loadSystem("water", makeLoadOptions(state)).frame(0));
}

void timeLoading(benchmark::State& state) {
  const LoadedSystem loaded = loadSystem("water", makeLoadOptions(state));
  const auto path =
      std::filesystem::temp_directory_path() / fmt::format("pairbench-benchmark-{}.h5", getpid());
  writeSystemFile(path, {.system = loaded.system, .trajectory = {.frames = {loaded.frame(0)}}});
  while (state.KeepRunning()) benchmark::DoNotOptimize(loadSystem(path));
  std::filesystem::remove(path);
}

void addBenchmarks(BenchmarkSession& session) {
  const auto addTiled = [&session](const char* name, BenchmarkSession::Body body) {
    auto* added = session.addBenchmark(name, std::move(body))->ArgName("tile")->Unit(benchmark::kMicrosecond);
    for (const int tile : kTiles) added->Arg(tile);
    return added;
  };
  for (const EngineCase& entry : listEngineCases()) {
    // Iterations are fixed, because the library would otherwise run until the timed phases alone, which may
    // be a small part of a step, reach its minimum time.
    addTiled(entry.name, [entry](benchmark::State& state) { timeEngine(state, entry); })
        ->UseManualTime()
        ->Iterations(entry.searchesEveryStep ? 20 : 100);
  }
  addTiled("reference", timeReference)->UseRealTime();
  addTiled("load/built_in", timeTiling)->UseRealTime();
  addTiled("load/file", timeLoading)->UseRealTime();
}

void runSuite(std::vector<std::string> flags) {
  if (std::ranges::count(flags, "--help") > 0) {
    fmt::print(
        "Usage: pairbench_benchmarks [--benchmark_list_tests] [--benchmark_filter=REGEX] "
        "[--benchmark_out=FILE] ...\n"
        "Takes Google Benchmark's flags. $PAIRBENCH_DEVICE selects the device.\n");
    return;
  }
  BenchmarkSession session(std::move(flags), {});
  addBenchmarks(session);
  if (session.runBenchmarks()) session.writeReport();
}

}  // namespace
}  // namespace pairbench

int main(int argc, char** argv) {
  const auto error = pairbench::captureError([&] { pairbench::runSuite({argv + 1, argv + argc}); });
  if (error) pairbench::printError(*error);
  return error ? pairbench::toExitStatus(error->kind) : 0;
}
