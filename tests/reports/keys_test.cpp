// Stored results and baselines are matched by these strings. If a test here fails, fix the code.
#include "reports/record/keys.h"

#include <gtest/gtest.h>

namespace pairbench::reports {
namespace {

TEST(StoredKeys, Model) {
  const DeviceRecord h100{.id = "cuda:0", .name = "NVIDIA H100 80GB HBM3", .backend = "cuda"};
  const DeviceRecord mi300{.id = "opencl:1", .name = "gfx942", .backend = "opencl"};
  EXPECT_EQ(makeModelKey(h100), "NVIDIA H100 80GB HBM3 (cuda)");
  EXPECT_EQ(makeModelKey(makeReferenceDeviceRecord()), "double-precision reference (reference)");
  EXPECT_EQ(makeModelKey(Configuration{.devices = {h100, mi300, h100}}),
            "2 x NVIDIA H100 80GB HBM3 (cuda) + gfx942 (opencl)");
}

TEST(StoredKeys, Device) {
  const DeviceRecord withAddress{.id = "cuda:0", .pciAddress = "0000:19:00.0"};
  const DeviceRecord withoutAddress{.id = "opencl:1"};
  EXPECT_EQ(makeDeviceKey(withAddress), "cuda:0 at 0000:19:00.0");
  EXPECT_EQ(makeDeviceKey(withoutAddress), "opencl:1");
  EXPECT_EQ(makeDeviceKey(Configuration{.devices = {withAddress, withoutAddress}}), "cuda:0+opencl:1");
}

TEST(StoredKeys, Workload) {
  Configuration configuration{.system = {"water", "45de358e", {1, 2, 3}, "PHYSICS"}};
  EXPECT_EQ(makeWorkloadKey(configuration), "system 45de358e, tile 1x2x3, 1 domain, PHYSICS");

  configuration.streams = "single";
  configuration.energyInterval = 1;
  configuration.searchInterval = 1;
  EXPECT_EQ(makeWorkloadKey(configuration),
            "system 45de358e, tile 1x2x3, 1 domain, single stream, energies every step, "
            "search within 1 step, PHYSICS");

  const Configuration allOptions{.system = configuration.system,
                                 .domains = 4,
                                 .ranks = 2,
                                 .streams = "dual",
                                 .search = "device",
                                 .data = "offload",
                                 .motion = "frozen",
                                 .deterministic = true,
                                 .vectorAtomics = false,
                                 .energyInterval = 1000,
                                 .bufferNm = 0.15,
                                 .searchInterval = 1234567,
                                 .kernel = "not part of the key"};
  EXPECT_EQ(makeWorkloadKey(allOptions),
            "system 45de358e, tile 1x2x3, 4 domains on 2 ranks, dual streams, device search, offload data, "
            "frozen motion, deterministic, no vector atomics, energies every 1,000 steps, buffer 0.15 nm, "
            "search within 1,234,567 steps, PHYSICS");
}

}  // namespace
}  // namespace pairbench::reports
