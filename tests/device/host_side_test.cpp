// The parts of the device layer that need no device.
#include <gmock/gmock.h>

#include <atomic>
#include <filesystem>
#include <future>
#include <thread>

#include "engine/device/backends.h"
#include "engine/device/kernel_cache.h"
#include "engine/device/stream_blocker.h"
#include "support/errors.h"
#include "tests/device/test_kernels.h"
#include "tests/support/support.h"

namespace pairbench::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

DeviceInfo makeDeviceInfo(const std::string& id, DeviceKind kind, int computeUnits,
                          bool doublePrecision = true) {
  return {.id = id,
          .name = "model",
          .backend = id.starts_with("cuda") ? Backend::Cuda : Backend::OpenCl,
          .kind = kind,
          .capabilities = {.doublePrecision = doublePrecision, .computeUnits = computeUnits}};
}

TEST(DeviceSelection, PrefersGpusThenCudaThenSize) {
  const DeviceList list{
      {makeDeviceInfo("cuda:0", DeviceKind::Gpu, 10), makeDeviceInfo("cuda:1", DeviceKind::Gpu, 20),
       makeDeviceInfo("opencl:0", DeviceKind::Cpu, 256), makeDeviceInfo("opencl:1", DeviceKind::Gpu, 40),
       makeDeviceInfo("opencl:2", DeviceKind::Gpu, 80, false)}};
  EXPECT_EQ(chooseDevice("auto", list).id, "cuda:1");
  EXPECT_EQ(chooseDevice("OpenCL", list).id, "opencl:1");
  EXPECT_EQ(chooseDevice("opencl:0", list).id, "opencl:0");
  EXPECT_THAT([&] { chooseDevice("opencl:2", list); },
              ThrowsMessage<DeviceError>(HasSubstr("double precision")));
  EXPECT_THAT([&] { chooseDevice("cuda:2", list); },
              ThrowsMessage<DeviceError>(HasSubstr("cuda:1 is model")));
}

TEST(DeviceSelection, DistinguishesAnInvalidNameFromAMissingDevice) {
  const DeviceList list{{}, {{Backend::Cuda, "no driver"}}};
  for (const char* name : {"", "gpu", "cuda:", "cuda:-1", "cuda:1x", "cuda:99999999999", "auto:0"}) {
    EXPECT_THROW(chooseDevice(name, list), InputError) << name;
  }
  EXPECT_THAT([&] { chooseDevice("auto", list); }, ThrowsMessage<DeviceError>(HasSubstr("no driver")));
}

TEST(DeviceIdentifier, MatchesTheFormatsOfNvmlAndSysfs) {
  const std::array<unsigned char, 16> bytes = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 255};
  EXPECT_EQ(formatUuid(bytes, DeviceVendor::Nvidia), "GPU-00010203-0405-0607-0809-0a0b0c0d0eff");
  EXPECT_EQ(formatUuid(std::array<unsigned char, 16>{}, DeviceVendor::Amd), "");
  EXPECT_EQ(formatPciAddress(1, 0x3b, 0, 0), "0001:3b:00.0");
}

TEST(KernelCache, MissesOnADifferentKeyOrACorruptEntry) {
  const TemporaryDirectory directory;
  const KernelCache cache(directory.path());
  DeviceInfo device = makeDeviceInfo("cuda:0", DeviceKind::Gpu, 1);
  const std::string key = KernelCache::makeKey(device, "options", "source");
  const std::string binary("bin\0ary", 7);
  cache.store(key, binary);
  ASSERT_EQ(cache.load(key), binary);
  EXPECT_FALSE(cache.load(KernelCache::makeKey(device, "other options", "source")));
  EXPECT_FALSE(cache.load(KernelCache::makeKey(device, "options", "other source")));
  device.driver = "newer";
  EXPECT_FALSE(cache.load(KernelCache::makeKey(device, "options", "source")));

  const std::filesystem::path file = *std::filesystem::directory_iterator(directory.path());
  const std::string original = readFile(file);
  for (std::size_t i = 0; i < original.size(); ++i) {
    writeFile(file, original.substr(0, i));
    EXPECT_FALSE(cache.load(key)) << "truncated to " << i;
    std::string changed = original;
    changed[i] ^= 1;
    writeFile(file, changed);
    EXPECT_FALSE(cache.load(key)) << "changed at " << i;
  }
}

TEST(KernelCache, WorksWithoutAWritableDirectory) {
  const TemporaryDirectory directory;
  writeFile(directory / "file", "");
  const KernelCache cache(directory / "file/cache");
  cache.store("key", "binary");
  EXPECT_FALSE(cache.load("key"));
}

TEST(KernelCache, ConcurrentWritersNeverExposePartialEntries) {
  const TemporaryDirectory directory;
  const auto storeAndLoad = [&](char letter) {
    const KernelCache cache(directory / "cache");
    for (int i = 0; i < 20; ++i) {
      cache.store("key", std::string(50'000, letter));
      const std::string found = cache.load("key").value_or("missing");
      ASSERT_EQ(found, std::string(50'000, found[0]));
    }
  };
  const std::jthread other(storeAndLoad, 'a');
  storeAndLoad('b');
}

TEST(StreamBlocker, UnblocksOnTimeoutAndThenDisablesItself) {
  StreamBlocker blocker;
  int timeoutCount = 0;
  for (; blocker.isEnabled(); ++timeoutCount) {
    const auto released = std::make_shared<std::promise<void>>();
    auto future = released->get_future();
    blocker.addBlock([released] { released->set_value(); });
    ASSERT_EQ(future.wait_for(std::chrono::seconds(60)), std::future_status::ready);
  }
  EXPECT_EQ(timeoutCount, StreamBlocker::kMaxTimeouts);
}

TEST(Nvrtc, CompilesWithoutAGpu) {
  // Every test that needs NVRTC skips on this condition, so this one failure covers them all.
  const std::string error = getCudaCompilerError();
  ASSERT_TRUE(error.empty() || !PAIRBENCH_REQUIRE_CUDA) << "PAIRBENCH_REQUIRE_CUDA is ON, but " << error;
  if (!error.empty()) GTEST_SKIP() << error;
  const CudaBuild exact = compileForCuda("test", getTestKernelSource(), 80);
  EXPECT_EQ(exact.image.substr(1, 3), "ELF");
  EXPECT_THAT(exact.ptx, HasSubstr(".target sm_80"));
  EXPECT_THAT(exact.log, HasSubstr("registers"));
  const CudaBuild future = compileForCuda("ptx", getPtxTestKernelSource(false), 990);
  EXPECT_EQ(future.image, future.ptx);
  EXPECT_THAT(compileForCuda("ptx", getPtxTestKernelSource(true), 90).ptx,
              HasSubstr("red.global.add.v4.f32"));
  EXPECT_THAT([] { compileForCuda("bad", "nonsense_type x;", 80); },
              ThrowsMessage<DeviceError>(HasSubstr("nonsense_type")));
  EXPECT_THAT([] { compileForCuda("old", "", 20); }, ThrowsMessage<DeviceError>(HasSubstr("capability 2.0")));
}

}  // namespace
}  // namespace pairbench::test
