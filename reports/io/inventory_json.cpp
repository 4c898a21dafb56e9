#include "reports/io/inventory_json.h"

#include <nlohmann/json.hpp>

namespace pairbench::reports {
namespace {

using nlohmann::ordered_json;

ordered_json toStringOrNull(const std::string& text) {
  return text.empty() ? ordered_json() : ordered_json(text);
}

template <class Value>
ordered_json toValueOrNull(const std::optional<Value>& value) {
  return value ? ordered_json(*value) : ordered_json();
}

std::string dumpInventory(const ordered_json& json) {
  return json.dump(2, ' ', false, ordered_json::error_handler_t::replace) + '\n';
}

}  // namespace

std::string toJson(const DeviceListing& listing) {
  ordered_json json = {{"default", toStringOrNull(listing.defaultDevice.value_or(DeviceRecord{}).id)},
                       {"devices", ordered_json::array()},
                       {"unavailable", ordered_json::array()}};
  for (const ListedDevice& device : listing.devices) {
    const DeviceRecord& record = device.record;
    ordered_json entry = {{"id", record.id},
                          {"name", record.name},
                          {"kind", record.kind},
                          {"backend", record.backend},
                          {"vendor", device.vendor},
                          {"driver", record.driver},
                          {"uuid", toStringOrNull(record.uuid)},
                          {"pci_address", toStringOrNull(record.pciAddress)},
                          {"compute_units", device.computeUnits},
                          {"memory_bytes", record.memoryBytes},
                          {"max_buffer_bytes", device.maxBufferBytes}};
    for (const DeviceCapability& capability : device.capabilities) {
      entry[capability.key] = capability.isSupported;
    }
    json["devices"].push_back(entry);
  }
  for (const auto& [backend, reason] : listing.unavailable) {
    json["unavailable"].push_back({{"backend", backend}, {"reason", reason}});
  }
  return dumpInventory(json);
}

std::string toJson(const SystemSummary& summary) {
  ordered_json contact;
  if (summary.contact) {
    contact = {{"distance_nm", summary.contact->distanceNm}, {"atoms", summary.contact->atoms}};
  }
  return dumpInventory({{"name", summary.system.name},
                        {"checksum", summary.system.checksum},
                        {"atoms", summary.atomCount},
                        {"tile", summary.system.tile},
                        {"types", summary.typeCount},
                        {"net_charge", summary.netCharge},
                        {"exclusions", summary.exclusionCount},
                        {"one_four_pairs", toValueOrNull(summary.oneFourPairCount)},
                        {"physics", summary.system.physics},
                        {"terms", summary.system.terms},
                        {"pme_grid", summary.system.pmeGrid},
                        {"pme_order", toValueOrNull(summary.system.pmeOrder)},
                        {"lj_pme_grid", summary.system.ljPmeGrid},
                        {"lj_pme_order", toValueOrNull(summary.system.ljPmeOrder)},
                        {"box_nm", summary.box},
                        {"density_per_nm3", summary.density},
                        {"closest_contact", contact},
                        {"frames", summary.frameCount},
                        {"stored_answer", toValueOrNull(summary.storedForcesSource)},
                        {"device_bytes", summary.deviceBytes},
                        {"notes", summary.notes}});
}

}  // namespace pairbench::reports
