#include <cstdlib>
#include <sstream>
#include <stdexcept>

#include "engine/device/discovery.h"
#include "tests/support/support.h"

namespace pairbench::test {

const std::vector<std::string>& getDeviceIds() {
  static const std::vector<std::string> ids = [] {
    std::vector<std::string> found;
    if (const char* requestedIds = std::getenv("PAIRBENCH_TEST_DEVICES")) {
      std::istringstream list(requestedIds);
      for (std::string name; std::getline(list, name, ',');) found.push_back(chooseDevice(name).id);
    } else {
      for (const DeviceInfo& device : listDevices().devices) {
        if (device.capabilities.doublePrecision) found.push_back(device.id);
      }
    }
    if (found.empty()) throw std::runtime_error("no device to test: `pairbench devices` says why");
    return found;
  }();
  return ids;
}

const std::vector<Device*>& getTestDevices() {
  // Never closed: a driver may already have shut down when static objects are destroyed.
  static const auto* const opened = [] {
    auto* list = new std::vector<Device*>;
    for (const std::string& id : getDeviceIds()) list->push_back(openDevice(id).release());
    return list;
  }();
  return *opened;
}

}  // namespace pairbench::test
