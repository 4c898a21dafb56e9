#include "reports/analysis/scaling.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "reports/analysis/verdict.h"
#include "reports/record/keys.h"

namespace pairbench::reports {
namespace {

int countDistinctDevices(const Configuration& configuration) {
  std::set<std::string> devices;
  for (const DeviceRecord& device : configuration.devices)
    devices.insert(device.uuid.empty() ? device.id : device.uuid);
  return std::max(1, static_cast<int>(devices.size()));
}

/// The settings that stay fixed in a series, as if `run` had `domains` domains in one process.
std::string makeSeriesKey(const Run& run, ScalingKind kind, int domains) {
  Configuration fixed = run.configuration;
  fixed.domains = domains;
  fixed.ranks = 1;
  std::string key = run.version;
  std::set<std::string> models;
  for (const DeviceRecord& device : fixed.devices) models.insert(makeModelKey(device));
  for (const std::string& model : models) key += '\n' + model;
  if (kind == ScalingKind::Weak) {
    key += fmt::format("\n{}", static_cast<double>(run.atoms) / run.configuration.domains);
    fixed.system.tile = {1, 1, 1};
    fixed.system.physics = removePmeGrids(fixed.system);
  }
  return key + '\n' + makeWorkloadKey(fixed);
}

void keepFasterRun(const Run*& kept, const Run* candidate) {
  if (kept == nullptr || candidate->stepUs < kept->stepUs) kept = candidate;
}

ScalingSeries makeScalingSeries(const std::map<int, const Run*>& runsByDomains) {
  const Run& first = *runsByDomains.begin()->second;
  const auto computeRate = [](const Run& run) { return static_cast<double>(run.atoms) / run.stepUs; };
  ScalingSeries series;
  for (const auto& [domains, run] : runsByDomains) {
    const int deviceCount = countDistinctDevices(run->configuration);
    const double speedup = computeRate(*run) / computeRate(first);
    series.push_back(
        {run, deviceCount, speedup, speedup * countDistinctDevices(first.configuration) / deviceCount});
  }
  return series;
}

}  // namespace

std::string removePmeGrids(const SystemRecord& system) {
  std::string physics = system.physics;
  for (const std::string& grid : {system.pmeGrid, system.ljPmeGrid}) {
    if (const std::size_t offset = physics.find(grid); offset != std::string::npos)
      physics.erase(offset, grid.size());
  }
  return physics;
}

std::vector<MedianRun> selectMedianRuns(const Result& result) {
  std::map<std::array<std::string, 3>, std::size_t> groupIndices;
  std::vector<std::vector<const Run*>> groups;
  for (const Run& run : result.runs) {
    if (run.steps <= 0 || !isPositiveFinite(run.stepUs)) continue;
    const auto [entry, inserted] = groupIndices.try_emplace(
        {makeModelKey(run.configuration), run.version, makeWorkloadKey(run.configuration)}, groups.size());
    if (inserted) groups.emplace_back();
    groups[entry->second].push_back(&run);
  }
  std::vector<MedianRun> medians;
  for (std::vector<const Run*>& group : groups) {
    std::ranges::sort(group, {}, &Run::stepUs);
    medians.push_back({group[group.size() / 2], std::ssize(group)});
  }
  return medians;
}

std::vector<ScalingSeries> findScalingSeries(const Result& result, ScalingKind kind) {
  // Runs that a key does not tell apart, such as box shapes of equal volume, are represented by the fastest.
  std::map<std::string, const Run*> singleDomainRuns;
  std::map<std::string, std::size_t> groupIndices;
  std::vector<std::map<int, const Run*>> groups;
  for (const auto& [run, groupSize] : selectMedianRuns(result)) {
    const Configuration& configuration = run->configuration;
    if (run->atoms <= 0 || configuration.domains < 1 || !evaluateVerdict(*run).passed) continue;
    if (configuration.domains == 1) {
      keepFasterRun(singleDomainRuns[makeSeriesKey(*run, kind, 1)], run);
      continue;
    }
    const int deviceCount = countDistinctDevices(configuration);
    const std::string key = fmt::format("{}\n{} {}", makeSeriesKey(*run, kind, 2), configuration.ranks > 1,
                                        deviceCount == configuration.domains ? 0 : deviceCount);
    const auto [entry, inserted] = groupIndices.try_emplace(key, groups.size());
    if (inserted) groups.emplace_back();
    keepFasterRun(groups[entry->second][configuration.domains], run);
  }
  std::vector<ScalingSeries> allSeries;
  for (std::map<int, const Run*>& group : groups) {
    const auto single = singleDomainRuns.find(makeSeriesKey(*group.begin()->second, kind, 1));
    if (single != singleDomainRuns.end()) group[1] = single->second;
    if (group.size() > 1) allSeries.push_back(makeScalingSeries(group));
  }
  return allSeries;
}

}  // namespace pairbench::reports
