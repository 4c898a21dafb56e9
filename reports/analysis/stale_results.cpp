#include "reports/analysis/stale_results.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "reports/analysis/measurements.h"
#include "reports/analysis/merge.h"
#include "reports/record/parse.h"
#include "support/statistics.h"

namespace pairbench::reports {
namespace {

std::optional<double> parseTimestampHours(const std::string& text) {
  const std::optional<double> seconds = parseTimestamp(text);
  return seconds ? std::optional(*seconds / 3600) : std::nullopt;
}

/// What one input holds for one host.
struct HostContribution {
  Source source;
  std::optional<double> startedHours;
  std::set<std::pair<std::string, MeasurementKey>> measurements;  // by device
};

/// A merged result does not record which source gave which measurement, so the oldest of a host's counts.
std::vector<HostContribution> collectContributions(std::span<const StoredResult> inputs) {
  std::vector<HostContribution> contributions;
  for (const StoredResult& input : inputs) {
    std::map<std::string, HostContribution> byHost;
    for (const Source& source : getOriginalSources(input)) {
      const HostContribution contribution{source, parseTimestampHours(source.started)};
      const auto [entry, inserted] = byHost.try_emplace(source.host, contribution);
      if (contribution.startedHours < entry->second.startedHours) entry->second = contribution;
    }
    for (const Comparison& comparison : collectMeasurements(input.result)) {
      // Timings can name hosts other than the result's.
      const auto [entry, inserted] = byHost.try_emplace(comparison.host);
      if (inserted) {
        entry->second = {{.file = input.file, .host = comparison.host, .started = input.result.started},
                         parseTimestampHours(input.result.started)};
      }
      entry->second.measurements.emplace(comparison.device, makeMeasurementKey(comparison));
    }
    for (auto& [host, contribution] : byHost) contributions.push_back(std::move(contribution));
  }
  return contributions;
}

/// The latest start time. A minority of times in the future comes from wrong clocks, and is capped.
double findNewestHours(const std::vector<HostContribution>& contributions,
                       std::optional<double> currentHours) {
  std::vector<double> times;
  for (const HostContribution& contribution : contributions) {
    if (contribution.startedHours) times.push_back(*contribution.startedHours);
  }
  if (times.empty()) return 0;
  const double newest = std::ranges::max(times);
  return currentHours && computeMedian(times) <= *currentHours ? std::min(newest, *currentHours) : newest;
}

}  // namespace

std::vector<Check> checkStaleResults(std::span<const StoredResult> inputs, const std::string& currentTime,
                                     double maxAgeHours, Outcome outcome, AgeReference reference) {
  const std::vector<HostContribution> contributions = collectContributions(inputs);
  const double newestHours = findNewestHours(contributions, parseTimestampHours(currentTime));
  std::map<std::string, double> newestHoursByModel;
  for (const HostContribution& contribution : contributions) {
    const double hours = std::min(newestHours, contribution.startedHours.value_or(-INFINITY));
    for (const auto& [device, key] : contribution.measurements) {
      double& modelHours = newestHoursByModel.try_emplace(key.model, hours).first->second;
      modelHours = std::max(modelHours, hours);
    }
  }
  const auto computeAgeHours = [&](const HostContribution& contribution) {
    if (!contribution.startedHours) return 0.0;
    if (reference == AgeReference::AllResults || contribution.measurements.empty())
      return newestHours - *contribution.startedHours;
    double ageHours = 0;
    for (const auto& [device, key] : contribution.measurements)
      ageHours = std::max(ageHours, newestHoursByModel.at(key.model) - *contribution.startedHours);
    return ageHours;
  };
  std::set<std::string> oldHosts;
  std::map<std::string, decltype(HostContribution::measurements)>
      recentByHost;  // of hosts with an old result
  for (const HostContribution& contribution : contributions) {
    if (computeAgeHours(contribution) > maxAgeHours) oldHosts.insert(contribution.source.host);
  }
  for (const HostContribution& contribution : contributions) {
    if (!oldHosts.contains(contribution.source.host) || computeAgeHours(contribution) > maxAgeHours) continue;
    recentByHost[contribution.source.host].insert(contribution.measurements.begin(),
                                                  contribution.measurements.end());
  }
  std::vector<Check> checks;
  for (const HostContribution& contribution : contributions) {
    const Source& source = contribution.source;
    const std::string subject = source.host.empty() ? source.file : source.host;
    if (!contribution.startedHours && !source.started.empty()) {
      checks.push_back(
          {.name = subject,
           .outcome = outcome,
           .detail = fmt::format("{}: started (\"{}\") is not an ISO 8601 time", source.file, source.started),
           .host = source.host});
    }
    const double ageHours = computeAgeHours(contribution);
    if (ageHours <= maxAgeHours) continue;
    const auto recent = recentByHost.find(source.host);
    if (recent != recentByHost.end() && std::ranges::includes(recent->second, contribution.measurements))
      continue;
    checks.push_back({subject, outcome,
                      fmt::format("{} is stale: it started at {}, {:.1f} h before the newest result "
                                  "(--max-age is {} h)",
                                  source.file, source.started, ageHours, maxAgeHours),
                      ageHours, maxAgeHours, "h", source.host});
  }
  return checks;
}

}  // namespace pairbench::reports
