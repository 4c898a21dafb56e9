// Opens the devices that --device names.
#pragma once

#include <compare>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/device/device.h"

namespace pairbench {

struct DeviceSelection {
  std::string names = "auto";  // one name, or several separated by commas or plus signs
  bool buildLog = false;       // print the kernel compiler's messages
  std::string dumpDirectory;   // receives kernel source and PTX; empty to disable

  auto operator<=>(const DeviceSelection&) const = default;
};

/// Throws InputError for a malformed name. Loads no driver.
void validateDeviceNames(const std::string& names);
/// Whether `names` selects the CPU reference.
bool selectsReference(const std::string& names);

/// Assigns devices to the ranks of a host round-robin: from the list, or else from all devices of the best
/// model.
DeviceSelection selectDeviceForRank(DeviceSelection selection, int nodeLocalRank);

/// Owns the selected devices. The set is empty for `reference`.
class DeviceSet {
 public:
  /// Throws InputError for a malformed name, and DeviceError if a device is missing or cannot be opened.
  explicit DeviceSet(const DeviceSelection& selection);

  [[nodiscard]] std::span<Device* const> devices() const { return pointers_; }

 private:
  std::vector<std::unique_ptr<Device>> owned_;
  std::vector<Device*> pointers_;
};

}  // namespace pairbench
