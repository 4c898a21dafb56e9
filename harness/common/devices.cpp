#include "harness/common/devices.h"

#include <algorithm>
#include <iostream>
#include <tuple>

#include "engine/device/discovery.h"
#include "support/errors.h"
#include "support/strings.h"

namespace pairbench {
namespace {

/// Returns lower-case names without spaces.
std::vector<std::string> splitDeviceNames(const std::string& list) {
  std::vector<std::string> names(1);
  for (const char character : toLowercase(list)) {
    if (character == ',' || character == '+') {
      names.emplace_back();
    } else if (character != ' ') {
      names.back() += character;
    }
  }
  return names;
}

}  // namespace

bool selectsReference(const std::string& names) {
  return std::ranges::count(splitDeviceNames(names), "reference") > 0;
}

void validateDeviceNames(const std::string& names) {
  const std::vector<std::string> list = splitDeviceNames(names);
  if (!selectsReference(names)) {
    for (const std::string& name : list) std::ignore = parseBackend(name);
  } else if (list.size() > 1) {
    throw InputError("--device " + names + ": the reference cannot be combined with other devices");
  }
}

DeviceSelection selectDeviceForRank(DeviceSelection selection, int nodeLocalRank) {
  std::vector<std::string> names = splitDeviceNames(selection.names);
  if (names.size() == 1 && !selectsReference(names[0]) && names[0].find(':') == std::string::npos) {
    const DeviceInfo best = chooseDevice(names[0]);
    names.clear();
    for (const DeviceInfo& device : listDevices(best.backend).devices) {
      if (device.name == best.name) names.push_back(device.id);
    }
  }
  selection.names = names[nodeLocalRank % names.size()];
  return selection;
}

DeviceSet::DeviceSet(const DeviceSelection& selection) {
  validateDeviceNames(selection.names);
  if (selectsReference(selection.names)) return;
  const DeviceOptions options{.buildLog = selection.buildLog ? &std::cerr : nullptr,
                              .dumpDirectory = selection.dumpDirectory};
  for (const std::string& name : splitDeviceNames(selection.names)) {
    pointers_.push_back(owned_.emplace_back(openDevice(name, options)).get());
  }
}

}  // namespace pairbench
