#include "reports/text/device_listing.h"

#include <fmt/format.h>

#include "reports/record/format.h"
#include "reports/text/section.h"

namespace pairbench::reports {

std::string toText(const DeviceListing& listing) {
  Section table{.title = "Devices",
                .columns = {{"device"},
                            {"name"},
                            {"kind"},
                            {"vendor"},
                            {"units", ColumnKind::Number},
                            {"memory", ColumnKind::Number},
                            {"PCI"},
                            {"UUID"}}};
  for (const ListedDevice& device : listing.devices) {
    const DeviceRecord& record = device.record;
    table.rows.push_back(
        {record.id, record.name, device.kindLabel, device.vendor, std::to_string(device.computeUnits),
         formatByteSize(static_cast<double>(record.memoryBytes)), record.pciAddress, record.uuid});
    std::string supported;
    for (const DeviceCapability& capability : device.capabilities) {
      if (capability.isSupported) appendItem(supported, capability.label);
    }
    table.notes.push_back(fmt::format("{} driver: {}", record.id, record.driver));
    table.notes.push_back(
        fmt::format("{} has: {}", record.id, supported.empty() ? "no optional capability" : supported));
  }
  for (const auto& [backend, reason] : listing.unavailable) {
    table.notes.push_back(fmt::format("{} is unavailable: {}", backend, reason));
  }
  if (const auto& device = listing.defaultDevice) {
    table.notes.push_back(fmt::format("--device auto selects {}{}.", device->id,
                                      device->kind == "cpu" ? ", which is a CPU" : ""));
  }
  return toText(table);
}

}  // namespace pairbench::reports
