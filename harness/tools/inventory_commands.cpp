#include "harness/tools/inventory_commands.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "datasets/model/contacts.h"
#include "engine/device/discovery.h"
#include "engine/engine.h"
#include "engine/model/box_geometry.h"
#include "harness/common/device_record.h"
#include "harness/common/errors.h"
#include "harness/output/command_outputs.h"
#include "harness/verify/system_record.h"
#include "reports/io/inventory_json.h"
#include "reports/io/prometheus.h"
#include "reports/text/device_listing.h"
#include "reports/text/system_summary.h"

namespace pairbench {
namespace {

reports::DeviceListing makeDeviceListing(const DeviceList& list) {
  reports::DeviceListing listing;
  for (const DeviceInfo& device : list.devices) {
    const Capabilities& capabilities = device.capabilities;
    reports::ListedDevice& entry = listing.devices.emplace_back();
    entry.record = makeDeviceRecord(device);
    entry.kindLabel = getName(device.kind);
    entry.vendor = getName(device.vendor);
    entry.computeUnits = capabilities.computeUnits;
    entry.maxBufferBytes = capabilities.maxBufferBytes;
    entry.capabilities = {
        {"double_precision", "double precision", capabilities.doublePrecision},
        {"warp_shuffles", "warp shuffles", capabilities.inlinePtx || capabilities.subgroupWidth > 0},
        {"vector_atomics", "vector atomics", capabilities.vectorAtomics},
        {"stream_priorities", "stream priorities", capabilities.streamPriorities}};
  }
  for (const auto& [backend, reason] : list.unavailable) {
    listing.unavailable.push_back({std::string(getName(backend)), reason});
  }
  const auto isUsable = [](const DeviceInfo& device) { return device.capabilities.doublePrecision; };
  if (std::ranges::any_of(list.devices, isUsable)) {
    listing.defaultDevice = makeDeviceRecord(chooseDevice("auto", list));
  }
  return listing;
}

/// Throws InputError if two interacting atoms coincide.
reports::SystemSummary summarizeSystem(const LoadedSystem& loaded) {
  const System& system = loaded.system;
  const Frame frame = loaded.frame(0);
  reports::SystemSummary summary{.system = makeSystemRecord(loaded)};
  summary.atomCount = system.atomCount();
  summary.exclusionCount = getUniqueExclusions(system).size();
  if (system.oneFourPairs) summary.oneFourPairCount = system.oneFourPairs->size();
  summary.frameCount = loaded.frameCount();
  summary.typeCount = system.interactions.typeCount;
  summary.netCharge = std::reduce(system.charges.begin(), system.charges.end());
  summary.box = frame.box;
  summary.density = static_cast<double>(system.atomCount()) / computeVolume(frame.box);
  if (const auto contact = findClosestContact(system, frame)) {
    if (contact->distance == 0) {
      throw InputError(fmt::format("{}: atoms {} and {} are at the same position, and are not excluded",
                                   loaded.name, contact->atoms[0], contact->atoms[1]));
    }
    summary.contact = {contact->atoms, contact->distance};
  }
  if (const auto& times = loaded.cell.times; times.size() > 1) {
    summary.timeRangePs = {times.front(), times.back()};
  }
  if (loaded.stored) summary.storedForcesSource = loaded.stored->source;
  summary.deviceBytes =
      Engine::estimateDeviceBytes(system.atomCount(), summary.density, system.interactions, {});
  if (!loaded.missingTermsNote.empty()) summary.notes.push_back(loaded.missingTermsNote);
  return summary;
}

}  // namespace

int runDevicesCommand(const InventoryOutputs& paths) {
  const CommandOutputs outputs({.files = {{paths.json}, {paths.prometheus}}});
  const reports::DeviceListing listing = makeDeviceListing(listDevices());
  outputs.print(reports::toText(listing));
  outputs.writeFile(paths.json, reports::toJson(listing));
  outputs.writeFile(paths.prometheus, reports::toPrometheus(listing, paths.prometheus));
  return listing.devices.empty() ? toExitStatus(reports::ErrorKind::Device) : 0;
}

int runInfoCommand(const std::string& system, const LoadOptions& options, const InventoryOutputs& paths) {
  const CommandOutputs outputs({.inputs = {system}, .files = {{paths.json}, {paths.prometheus}}});
  const reports::SystemSummary summary = summarizeSystem(loadSystem(system, options));
  if (!outputs.usesStandardOutput()) outputs.print(reports::toText(summary));
  outputs.writeFile(paths.json, reports::toJson(summary));
  outputs.writeFile(paths.prometheus, reports::toPrometheus(summary, paths.prometheus));
  return 0;
}

}  // namespace pairbench
