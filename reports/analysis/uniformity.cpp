#include "reports/analysis/uniformity.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <map>
#include <set>
#include <tuple>

#include "reports/analysis/hosts.h"
#include "reports/record/derived.h"
#include "reports/record/format.h"
#include "reports/record/keys.h"
#include "reports/record/parse.h"
#include "support/statistics.h"

namespace pairbench::reports {
namespace {

/// A value that at most one node in this many has is a fault. A more frequent one can be a second batch.
constexpr std::size_t kRareNodeRatio = 10;
/// GPUs at the front and the rear of one chassis differ by less.
constexpr double kMaxTemperatureExcessC = 20;

using NodeTests = std::vector<const Acceptance*>;
using TestsByHost = std::map<std::string, NodeTests>;

struct NodeAttribute {
  const char* name;
  /// The node's values, each with the devices that have it. An empty value is unknown.
  std::function<std::map<std::string, std::set<std::string>>(const NodeTests&)> collectValues;
};

NodeAttribute makeDeviceAttribute(const char* name, std::function<std::string(const Acceptance&)> getValue) {
  return {name, [getValue = std::move(getValue)](const NodeTests& tests) {
            std::map<std::string, std::set<std::string>> values;
            for (const Acceptance* test : tests) values[getValue(*test)].insert(test->device.id);
            return values;
          }};
}

/// A device that was tested repeatedly, or through two back ends, counts once.
std::size_t countDevices(const NodeTests& tests) {
  std::map<std::string, std::set<std::string>> idsByBackend;
  std::size_t count = 0;
  for (const Acceptance* test : tests) {
    std::set<std::string>& ids = idsByBackend[test->device.backend];
    ids.insert(test->device.id);
    count = std::max(count, ids.size());
  }
  return count;
}

/// Without a majority, the most frequent value is the expected one if `warnsWithoutMajority`.
void checkAttribute(const TestsByHost& nodes, const NodeAttribute& attribute, Outcome rareOutcome,
                    bool warnsWithoutMajority, std::vector<Check>& checks) {
  std::map<std::string, std::map<std::string, std::set<std::string>>> valuesByHost;
  std::map<std::string, std::size_t> nodeCounts;
  for (const auto& [host, tests] : nodes) {
    auto values = attribute.collectValues(tests);
    values.erase("");
    for (const auto& [value, devices] : values) ++nodeCounts[value];
    if (!values.empty()) valuesByHost[host] = std::move(values);
  }
  const std::size_t nodeCount = valuesByHost.size();
  if (nodeCounts.size() < 2) return;
  // Ties go to the larger count, the newer version or the higher limit.
  const auto& [expected, expectedCount] =
      *std::ranges::max_element(nodeCounts, [](const auto& a, const auto& b) {
        return a.second != b.second ? a.second < b.second : strverscmp(a.first.c_str(), b.first.c_str()) < 0;
      });
  const bool hasMajority = 2 * expectedCount > nodeCount;
  if (!hasMajority && !warnsWithoutMajority) return;
  for (const auto& [host, values] : valuesByHost) {
    for (const auto& [value, devices] : values) {
      const std::size_t count = nodeCounts[value];
      if (value == expected || 2 * count > nodeCount) continue;
      const bool isRare = hasMajority && (count == 1 || kRareNodeRatio * count <= nodeCount);
      std::string location;
      if (values.size() > 1) {
        for (const std::string& device : devices) appendItem(location, device);
        location.insert(0, " on ");
      }
      checks.push_back(makeHostCheck(host, isRare ? rareOutcome : Outcome::Warning,
                                     fmt::format("{}{}, against {} on {} of {} nodes", value, location,
                                                 expected, expectedCount, nodeCount),
                                     attribute.name));
    }
  }
}

std::string findMainModel(const NodeTests& tests) {
  std::map<std::string, int> counts;
  for (const Acceptance* test : tests) ++counts[test->device.name];
  return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
}

void checkTemperatures(const TestsByHost& nodes, std::vector<Check>& checks) {
  const auto getTemperature = [](const Acceptance* test) {
    return parseQuantity(findHealthValue(*test, "peak_temperature"));
  };
  std::vector<double> temperatures;
  for (const auto& [host, tests] : nodes) {
    for (const Acceptance* test : tests) {
      if (const auto temperature = getTemperature(test)) temperatures.push_back(temperature->value);
    }
  }
  if (temperatures.empty()) return;
  const double median = computeMedian(std::move(temperatures));
  for (const auto& [host, tests] : nodes) {
    const auto getValue = [&](const Acceptance* test) {
      return getTemperature(test).value_or(Quantity{}).value;
    };
    const Acceptance* hottest = *std::ranges::max_element(tests, {}, getValue);
    if (getValue(hottest) < median + kMaxTemperatureExcessC) continue;
    checks.push_back(makeHostCheck(host, Outcome::Warning,
                                   fmt::format("{:.0f} °C on {}, against a median of {:.0f} °C",
                                               getValue(hottest), hottest->device.id, median),
                                   "peak temperature"));
  }
}

}  // namespace

std::vector<Check> checkUniformity(std::span<const Acceptance> tests, Outcome rareOutcome) {
  TestsByHost nodes;
  for (const Acceptance& test : tests) nodes[test.host].push_back(&test);
  std::vector<Check> checks;
  if (nodes.size() < 2) return checks;
  checkAttribute(nodes,
                 makeDeviceAttribute("GPU model", [](const Acceptance& test) { return test.device.name; }),
                 rareOutcome, /*warnsWithoutMajority=*/false, checks);

  // The other attributes depend on the model, so they are compared between nodes with the same main model.
  std::map<std::string, TestsByHost> nodesByModel;
  for (auto& [host, nodeTests] : nodes) nodesByModel[findMainModel(nodeTests)][host] = nodeTests;
  const NodeAttribute deviceCount{
      "GPU count", [](const NodeTests& nodeTests) {
        return std::map<std::string, std::set<std::string>>{{std::to_string(countDevices(nodeTests)), {}}};
      }};
  const auto makeHealthAttribute = [](const char* name, const char* reading) {
    return makeDeviceAttribute(name,
                               [reading](const Acceptance& test) { return findHealthValue(test, reading); });
  };
  const std::vector<NodeAttribute> deviceAttributes = {
      makeDeviceAttribute("driver", [](const Acceptance& test) { return test.device.driver; }),
      makeHealthAttribute("VBIOS", "vbios"), makeHealthAttribute("power limit", "power_limit")};
  for (auto& [model, peers] : nodesByModel) {
    checkAttribute(peers, deviceCount, rareOutcome, /*warnsWithoutMajority=*/true, checks);
    const auto isOtherModel = [&mainModel = model](const Acceptance* test) {
      return test->device.name != mainModel;
    };
    for (auto& [host, nodeTests] : peers) std::erase_if(nodeTests, isOtherModel);
    for (const NodeAttribute& attribute : deviceAttributes)
      checkAttribute(peers, attribute, rareOutcome, /*warnsWithoutMajority=*/true, checks);
    checkTemperatures(peers, checks);
  }
  return checks;
}

std::vector<DeviceGroup> groupDevices(const Result& result) {
  // The device ids of each host, by model, driver, VBIOS and power limit.
  std::map<std::array<std::string, 4>, std::map<std::string, std::set<std::string>>> members;
  const auto addDevice = [&](const std::string& host, const DeviceRecord& device, std::string vbios = "",
                             std::string powerLimit = "") {
    members[{makeModelKey(device), device.driver, std::move(vbios), std::move(powerLimit)}][host].insert(
        device.id + device.uuid);
  };
  for (const Acceptance& test : result.acceptances)
    addDevice(test.host, test.device, findHealthValue(test, "vbios"), findHealthValue(test, "power_limit"));
  for (const Run& run : result.runs) {
    for (const DeviceRecord& device : run.configuration.devices) addDevice(getHost(run, result), device);
  }
  for (const Verification& verification : result.verifications) {
    if (verification.device) addDevice(getHost(verification, result), *verification.device);
  }
  std::vector<DeviceGroup> groups;
  for (const auto& [key, idsByHost] : members) {
    DeviceGroup& group =
        groups.emplace_back(DeviceGroup{key[0], key[1], key[2], key[3], 0, std::ssize(idsByHost)});
    for (const auto& [host, ids] : idsByHost) group.deviceCount += std::ssize(ids);
  }
  std::ranges::stable_sort(groups, std::greater{}, &DeviceGroup::deviceCount);
  return groups;
}

}  // namespace pairbench::reports
