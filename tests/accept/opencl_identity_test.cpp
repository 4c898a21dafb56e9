// The identity of OpenCL GPUs, with a mock of ROCm's answers and a fake sysfs tree.
#include "engine/device/opencl/opencl_identity.h"

#include <gmock/gmock.h>

#include <cstring>

#include "tests/accept/file_tree.h"

namespace pairbench::test {
namespace {

/// ROCm answers neither the bus-info nor the UUID query.
DeviceInfo readRocmIdentity(char bus, const std::string& boardName = "AMD Instinct MI300A") {
  std::string topology(24, '\0');
  topology[21] = bus;
  const std::map<unsigned, std::string> properties = {
      {0x1035, std::string("\1\0\0\0", 4)}, {0x4037, topology}, {0x4038, boardName + '\0'}};
  DeviceInfo info{.name = "gfx942:sramecc+:xnack-", .vendor = DeviceVendor::Amd};
  opencl::readIdentity(info, [&](unsigned name, std::span<std::byte> value) {
    if (!properties.contains(name) || properties.at(name).size() > value.size()) return false;
    std::memcpy(value.data(), properties.at(name).data(), properties.at(name).size());
    return true;
  });
  return info;
}

TEST(OpenClIdentity, AmdGpuIsNamedAfterItsBoard) {
  const DeviceInfo info = readRocmIdentity(2);
  EXPECT_EQ(info.name, "AMD Instinct MI300A");
  EXPECT_TRUE(info.integrated);
  EXPECT_EQ(info.uuid, "");
  EXPECT_EQ(readRocmIdentity(2, "").name, "gfx942:sramecc+:xnack-");
}

TEST(OpenClIdentity, GpusThatDifferOnlyByPciDomainAreNeverConfused) {
  const TemporaryDirectory directory;
  writeFileTree(directory.path(), {{"0000:02:00.0/vendor", "0x1002\n"},
                                   {"0001:02:00.0/vendor", "0x1002\n"},
                                   {"0002:02:00.0/vendor", "0x15b3\n"},
                                   {"0003:02:00.0/vendor", "0x1002\n"},
                                   {"0003:02:00.0/class", "0x060400\n"},
                                   {"0007:03:00.0/vendor", "0x1002\n"}});
  const auto resolveAddresses = [&](std::string_view buses, std::string_view visibleDevices = "") {
    std::vector<DeviceInfo> devices;
    for (const char bus : buses) devices.push_back(readRocmIdentity(static_cast<char>(bus - '0')));
    opencl::resolvePciDomains(devices, directory.path(), visibleDevices);
    std::string addresses;
    for (const DeviceInfo& device : devices) addresses += device.pciAddress + ";";
    return addresses;
  };
  EXPECT_EQ(resolveAddresses("223"), "0000:02:00.0;0001:02:00.0;0007:03:00.0;");
  EXPECT_EQ(resolveAddresses("22", "0,1"), "0000:02:00.0;0001:02:00.0;");
  EXPECT_EQ(resolveAddresses("22", "1,0"), ";;");
  EXPECT_EQ(resolveAddresses("23"), ";0007:03:00.0;");
  EXPECT_EQ(resolveAddresses("9"), "0000:09:00.0;") << "a container may hide the tree";
}

}  // namespace
}  // namespace pairbench::test
