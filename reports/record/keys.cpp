#include "reports/record/keys.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

namespace pairbench::reports {
namespace {

/// "1 step", "1,000 steps". Does not call formatCount(), whose output may change.
std::string makeCountKey(int count, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

}  // namespace

std::string makeModelKey(const DeviceRecord& device) {
  return fmt::format("{} ({})", device.name, device.backend);
}

std::string makeModelKey(const Configuration& configuration) {
  std::map<std::string, int> deviceCounts;
  for (const DeviceRecord& device : configuration.devices) ++deviceCounts[makeModelKey(device)];
  std::vector<std::string> terms;
  terms.reserve(deviceCounts.size());
  for (const auto& [model, count] : deviceCounts)
    terms.push_back(count == 1 ? model : fmt::format("{} x {}", count, model));
  return fmt::format("{}", fmt::join(terms, " + "));
}

std::string makeWorkloadKey(const Configuration& configuration) {
  const Configuration& c = configuration;
  std::string key = fmt::format("system {}, tile {}, {}", c.system.checksum, fmt::join(c.system.tile, "x"),
                                makeCountKey(c.domains, "domain"));
  if (c.ranks > 1) key += " on " + makeCountKey(c.ranks, "rank");
  if (!c.streams.empty()) key += ", " + c.streams + (c.streams == "single" ? " stream" : " streams");
  if (!c.search.empty()) key += ", " + c.search + " search";
  if (!c.data.empty()) key += ", " + c.data + " data";
  if (!c.motion.empty()) key += ", " + c.motion + " motion";
  if (c.overridesHalo()) key += ", " + c.halo + " halo";
  if (c.deterministic) key += ", deterministic";
  if (!c.vectorAtomics) key += ", no vector atomics";
  if (c.energyInterval == 1) key += ", energies every step";
  if (c.energyInterval > 1) key += ", energies every " + makeCountKey(c.energyInterval, "step");
  if (c.bufferNm) key += fmt::format(", buffer {} nm", *c.bufferNm);
  if (c.searchInterval) key += ", search within " + makeCountKey(*c.searchInterval, "step");
  return key + ", " + c.system.physics;
}

std::string makeDeviceKey(const DeviceRecord& device) {
  return device.pciAddress.empty() ? device.id : device.id + " at " + device.pciAddress;
}

std::string makeDeviceKey(const Configuration& configuration) {
  std::string key;
  for (const DeviceRecord& device : configuration.devices) key += (key.empty() ? "" : "+") + device.id;
  return key;
}

MeasurementKey makeMeasurementKey(const std::string& model, const Measurement& measurement) {
  return {model, measurement.name, measurement.work, measurement.unit, measurement.higherIsBetter};
}

}  // namespace pairbench::reports
