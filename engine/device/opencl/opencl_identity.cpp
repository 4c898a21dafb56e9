#include "engine/device/opencl/opencl_identity.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <map>

#include "engine/device/backends.h"

namespace pairbench::opencl {
namespace {

constexpr std::size_t kDomainDigitCount = 4;

/// Returns the sorted addresses of the AMD GPUs whose address ends with `suffix`, such as ":02:00.0".
std::vector<std::string> listAmdGpuAddresses(const std::filesystem::path& pciDirectory,
                                             std::string_view suffix) {
  std::vector<std::string> addresses;
  std::error_code ignoredError;
  for (const auto& entry : std::filesystem::directory_iterator(pciDirectory, ignoredError)) {
    const std::string address = entry.path().filename();
    if (!address.ends_with(suffix)) continue;
    std::string vendorId;
    std::string classCode;
    std::ifstream(entry.path() / "vendor") >> vendorId;
    std::ifstream(entry.path() / "class") >> classCode;
    const bool isBridge = classCode.starts_with("0x06");
    if (vendorId == "0x1002" && !isBridge) addresses.push_back(address);
  }
  std::ranges::sort(addresses);
  return addresses;
}

}  // namespace

void readIdentity(DeviceInfo& info, const PropertyReader& readProperty) {
  constexpr unsigned kHostUnifiedMemory = 0x1035;
  constexpr unsigned kUuidKhr = 0x106A;
  constexpr unsigned kBusInfoKhr = 0x410F;
  constexpr unsigned kTopologyAmd = 0x4037;
  constexpr unsigned kBoardNameAmd = 0x4038;
  const auto readArray = [&](unsigned name, auto& values) {
    return readProperty(name, std::as_writable_bytes(std::span(values)));
  };
  const bool isAmd = info.vendor == DeviceVendor::Amd;
  if (std::array<unsigned, 1> unified{}; readArray(kHostUnifiedMemory, unified))
    info.integrated = unified[0] != 0;
  if (std::array<unsigned char, 16> uuid{}; readArray(kUuidKhr, uuid))
    info.uuid = formatUuid(uuid, info.vendor);
  if (std::array<char, 256> name{}; isAmd && readArray(kBoardNameAmd, name) && name[0] != '\0')
    info.name.assign(name.begin(), std::ranges::find(name, '\0'));
  if (std::array<unsigned, 4> pci{}; readArray(kBusInfoKhr, pci)) {
    info.pciAddress = formatPciAddress(pci[0], pci[1], pci[2], pci[3]);
  } else if (std::array<unsigned char, 24> topology{}; isAmd && readArray(kTopologyAmd, topology)) {
    // cl_device_topology_amd ends with the bus, the device and the function.
    info.pciAddress = formatPciAddress(0, topology[21], topology[22], topology[23]).substr(kDomainDigitCount);
  }
}

void resolvePciDomains(std::span<DeviceInfo> devices, const std::filesystem::path& pciDirectory,
                       std::string_view visibleDevices) {
  std::map<std::string, std::vector<DeviceInfo*>> devicesBySuffix;
  for (DeviceInfo& device : devices) {
    if (device.pciAddress.starts_with(':')) devicesBySuffix[device.pciAddress].push_back(&device);
  }
  const bool inPciOrder =
      std::string_view("0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15").starts_with(visibleDevices);
  for (const auto& [suffix, group] : devicesBySuffix) {
    std::vector<std::string> addresses = listAmdGpuAddresses(pciDirectory, suffix);
    // A container may hide the directory.
    if (addresses.empty()) addresses.push_back(std::string(kDomainDigitCount, '0') + suffix);
    // Partitions of one GPU share its address.
    if (addresses.size() == 1) {
      for (DeviceInfo* device : group) device->pciAddress = addresses[0];
      continue;
    }
    const bool matches = inPciOrder && addresses.size() == group.size();
    for (std::size_t index = 0; index < group.size(); ++index)
      group[index]->pciAddress = matches ? addresses[index] : "";
  }
}

}  // namespace pairbench::opencl
