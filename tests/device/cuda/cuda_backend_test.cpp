// Tests of the CUDA back end that run on a GPU, and on the mock driver, which executes no kernel.
#include <gmock/gmock.h>

#include <cstring>
#include <filesystem>
#include <thread>

#include "engine/device/cuda/driver.h"
#include "engine/device/cuda/ptx_parameters.h"
#include "engine/device/discovery.h"
#include "engine/device/shared_library.h"
#include "support/errors.h"
#include "tests/device/test_kernels.h"
#include "tests/support/support.h"

namespace pairbench::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(PtxParameters, HaveTheSizesOfTheSourceTypes) {
  if (const std::string error = getCudaCompilerError(); !error.empty()) GTEST_SKIP() << error;
  const std::string ptx = compileForCuda("sizes", R"(
struct Mixed { double a; char b[13]; };
extern "C" __global__ void scalarsAndMore(Mixed a, float4 b, const float* __restrict__ c) {}
extern "C" __global__ void scalars(bool a, short b, int c, float d, double e, unsigned long long f) {}
extern "C" __global__ void none() {}
)",
                                         90)
                              .ptx;
  EXPECT_THAT(cuda::parseParameterSizes(ptx, "scalars"), ElementsAre(1, 2, 4, 4, 8, 8));
  EXPECT_THAT(cuda::parseParameterSizes(ptx, "scalarsAndMore"), ElementsAre(24, 16, 8));
  EXPECT_THAT(cuda::parseParameterSizes(ptx, "none"), ElementsAre());
  EXPECT_THROW(cuda::parseParameterSizes(ptx, "scalar"), DeviceError);
  EXPECT_THAT(cuda::parseParameterSizes(".entry k(\n.param .u64 .ptr .global .align 16 k_param_0\n)", "k"),
              ElementsAre(8));
}

class CudaBackend : public testing::Test {
 protected:
  void SetUp() override {
    if (const std::string error = getCudaCompilerError(); !error.empty()) GTEST_SKIP() << error;
    const DeviceList list = listDevices(Backend::Cuda);
    if (!list.devices.empty()) return;
    ASSERT_EQ(std::getenv("PAIRBENCH_MOCK_CUDA"), nullptr) << list.unavailable.at(0).reason;
    GTEST_SKIP() << list.unavailable.at(0).reason;
  }

  [[nodiscard]] std::unique_ptr<Device> openCudaDevice() const {
    return openDevice("cuda:0", {.cacheDirectory = cacheDirectory.path()});
  }

  /// Calls every function of the device interface, and checks the current context after each.
  void expectContextIsPreserved() const;

  TemporaryDirectory cacheDirectory;
};

CUcontext getCurrentContext() {
  CUcontext context = nullptr;
  CUDA_CALL(cuCtxGetCurrent, &context);
  return context;
}

void CudaBackend::expectContextIsPreserved() const {
  CUcontext expected = getCurrentContext();
#define EXPECT_PRESERVES_CONTEXT(...) \
  __VA_ARGS__;                        \
  EXPECT_EQ(getCurrentContext(), expected) << "after " #__VA_ARGS__

  EXPECT_PRESERVES_CONTEXT(auto device = openCudaDevice());
  EXPECT_PRESERVES_CONTEXT(auto buffer = device->createBuffer(64));
  EXPECT_PRESERVES_CONTEXT(auto host = device->createPinnedMemory(64));
  EXPECT_PRESERVES_CONTEXT(auto stream = device->createStream("test", StreamPriority::High));
  EXPECT_PRESERVES_CONTEXT(auto event = device->createEvent());
  EXPECT_PRESERVES_CONTEXT(auto timer = device->createTimer());
  EXPECT_PRESERVES_CONTEXT(Program& program = device->compile("test", getTestKernelSource()));
  EXPECT_PRESERVES_CONTEXT(Kernel& kernel = program.getKernel("affine"));
  const Region region = getFullRegion(*buffer);
  const Affine map{1, 1, 16};
  // Unbatched commands; then a batch that is submitted, captured as a graph, and replayed.
  for (int iteration = 0; iteration < 4; ++iteration) {
    EXPECT_PRESERVES_CONTEXT(stream->blockUntilFlush());
    EXPECT_PRESERVES_CONTEXT(stream->startTimer(*timer));
    EXPECT_PRESERVES_CONTEXT(if (iteration > 0) stream->beginBatch());
    EXPECT_PRESERVES_CONTEXT(stream->upload(region, host->bytes().data()));
    EXPECT_PRESERVES_CONTEXT(stream->fill(region, 1));
    EXPECT_PRESERVES_CONTEXT(
        stream->launch(kernel, {1, 32, 16}, {reads(region), writes(region), byValue(map)}));
    EXPECT_PRESERVES_CONTEXT(stream->download(host->bytes().data(), region));
    EXPECT_PRESERVES_CONTEXT(if (iteration % 2 == 0) stream->flush());
    EXPECT_PRESERVES_CONTEXT(stream->stopTimer(*timer));
    EXPECT_PRESERVES_CONTEXT(stream->record(*event));
    EXPECT_PRESERVES_CONTEXT(stream->waitFor(*event));
    EXPECT_PRESERVES_CONTEXT(static_cast<void>(event->isComplete()));
    EXPECT_PRESERVES_CONTEXT(event->wait());
    EXPECT_PRESERVES_CONTEXT(static_cast<void>(timer->read()));
    EXPECT_PRESERVES_CONTEXT(stream->synchronize());
  }
  EXPECT_PRESERVES_CONTEXT(stream->copy({buffer.get(), 0, 4}, {buffer.get(), 4, 4}));
  EXPECT_PRESERVES_CONTEXT(device->borrowBuffer(buffer->getNativeHandle(), 64).reset());
  EXPECT_PRESERVES_CONTEXT(device->borrowStream(nullptr)->record(*event));
  EXPECT_PRESERVES_CONTEXT(EXPECT_TRUE(device->enablePeerAccess(*openDevice(device->getNativeContext()))));
  EXPECT_PRESERVES_CONTEXT({
    const auto scope = makeContextCurrent(device->getNativeContext());
    EXPECT_EQ(getCurrentContext(), device->getNativeContext().context);
  });
  EXPECT_PRESERVES_CONTEXT(
      EXPECT_THROW(static_cast<void>(device->createBuffer(std::size_t{1} << 50)), DeviceError));
  EXPECT_PRESERVES_CONTEXT(EXPECT_THROW(device->createEvent()->wait(), std::logic_error));
  EXPECT_PRESERVES_CONTEXT(buffer.reset());
  EXPECT_PRESERVES_CONTEXT(host.reset());
  EXPECT_PRESERVES_CONTEXT(event.reset());
  EXPECT_PRESERVES_CONTEXT(timer.reset());
  EXPECT_PRESERVES_CONTEXT(stream.reset());
  EXPECT_PRESERVES_CONTEXT(device.reset());
#undef EXPECT_PRESERVES_CONTEXT
}

TEST_F(CudaBackend, LeavesAThreadWithoutAContext) {
  std::jthread([this] {
    ASSERT_EQ(getCurrentContext(), nullptr);
    EXPECT_THROW(getStreamContext(Backend::Cuda, nullptr), InputError);
    expectContextIsPreserved();
  }).join();
}

TEST_F(CudaBackend, PreservesTheCallersOwnContext) {
  const SharedLibrary driver("libcuda.so.1");
  CUcontext context = nullptr;
  ASSERT_EQ(driver.find<CUresult (*)(CUcontext*, unsigned, CUdevice)>("cuCtxCreate_v2")(&context, 0, 0),
            CUDA_SUCCESS);
  ASSERT_EQ(getCurrentContext(), context);
  expectContextIsPreserved();
  {
    const auto device = openDevice(getStreamContext(Backend::Cuda, nullptr));
    EXPECT_EQ(device->getNativeContext().context, context);
    const auto stream = device->createStream("test", StreamPriority::Normal);
    EXPECT_THAT([&] { return openCudaDevice()->borrowStream(stream->getNativeHandle()); },
                ThrowsMessage<InputError>(HasSubstr("another CUDA context")));
  }
  EXPECT_EQ(driver.find<CUresult (*)(CUcontext)>("cuCtxDestroy_v2")(context), CUDA_SUCCESS);
}

std::uint32_t downloadWord(Stream& stream, Buffer& buffer) {
  std::uint32_t word = 0;
  stream.download(&word, {&buffer, 0, sizeof word});
  stream.synchronize();
  return word;
}

TEST_F(CudaBackend, BorrowsInteriorPointersAndDefaultStreams) {
  const auto device = openCudaDevice();
  const auto buffer = device->createBuffer(64);
  auto* pointer = static_cast<std::byte*>(buffer->getNativeHandle()) + 12;
  const auto interior = device->borrowBuffer(pointer, 52);
  std::uint32_t expected = 0;
  for (CUstream handle : {CUstream{}, CU_STREAM_LEGACY, CU_STREAM_PER_THREAD}) {
    const auto stream = device->borrowStream(handle);
    stream->fill({buffer.get(), 12, 4}, ++expected);
    EXPECT_EQ(downloadWord(*stream, *interior), expected);
  }
  EXPECT_THAT([&] { return device->borrowBuffer(pointer, 53); },
              ThrowsMessage<InputError>(HasSubstr("ends 52 bytes after")));
  EXPECT_THAT([&] { return device->borrowBuffer(&expected, 4); },
              ThrowsMessage<InputError>(HasSubstr("not memory that cuda:0 can access")));
  EXPECT_NO_THROW(device->borrowBuffer(device->createPinnedMemory(64)->bytes().data(), 64).reset());
}

TEST_F(CudaBackend, CopiesBetweenPeersAndReportsPairsWithoutAccess) {
  const std::vector<DeviceInfo> devices = listDevices(Backend::Cuda).devices;
  if (devices.size() < 2) GTEST_SKIP() << "there is only one GPU";
  const auto device = openCudaDevice();
  const auto buffer = device->createBuffer(4);
  const auto stream = device->createStream("test", StreamPriority::Normal);
  for (std::uint32_t index = 1; index < devices.size(); ++index) {
    const auto peer = openDevice(devices[index].id);
    const auto peerBuffer = peer->createBuffer(4);
    EXPECT_THAT([&] { return device->borrowBuffer(peerBuffer->getNativeHandle(), 4); },
                ThrowsMessage<InputError>(HasSubstr("memory of " + peer->info().id)));
    const bool hasAccess = device->enablePeerAccess(*peer);
    EXPECT_EQ(peer->enablePeerAccess(*device), hasAccess);
    if (std::getenv("PAIRBENCH_MOCK_CUDA") != nullptr) {
      EXPECT_EQ(hasAccess, index == 1);
    }
    if (!hasAccess) continue;
    const auto peerStream = peer->createStream("peer", StreamPriority::Normal);
    const auto ready = peer->createEvent();
    peerStream->fill(getFullRegion(*peerBuffer), index);
    peerStream->record(*ready);
    stream->waitFor(*ready);
    stream->copy(getFullRegion(*buffer), getFullRegion(*peerBuffer));
    EXPECT_EQ(downloadWord(*stream, *buffer), index);
  }
}

// The test runs itself as the importing process, which finds the handles through PAIRBENCH_IPC_HANDLES.
TEST_F(CudaBackend, SharesBuffersAndEventsWithAnotherProcess) {
  const auto device = openCudaDevice();
  Ipc* ipc = device->getIpc();
  if (ipc == nullptr) GTEST_SKIP() << "cuda:0 has no IPC";
  const auto stream = device->createStream("test", StreamPriority::Normal);
  std::array<IpcHandle, 2> handles;
  if (const char* path = std::getenv("PAIRBENCH_IPC_HANDLES")) {
    std::memcpy(static_cast<void*>(handles.data()), readFile(path).data(), sizeof handles);
    const auto imported = ipc->importBuffer(handles[0]);
    ASSERT_EQ(imported->bytes(), 8);
    stream->waitFor(*ipc->importEvent(handles[1]));
    stream->copy({imported.get(), 0, 4}, {imported.get(), 4, 4});
    stream->synchronize();
    return;
  }
  const auto earlierAllocation = device->createBuffer(8);
  const auto buffer = device->createBuffer(8);
  const auto ready = ipc->createExportableEvent();
  handles = {ipc->exportBuffer(*buffer), ipc->exportEvent(*ready)};
  EXPECT_THROW(static_cast<void>(ipc->importBuffer(handles[0])), DeviceError);
  EXPECT_THROW(static_cast<void>(ipc->exportEvent(*device->createEvent())), DeviceError);
  stream->fill({buffer.get(), 0, 4}, 0);
  stream->fill({buffer.get(), 4, 4}, 42);
  stream->record(*ready);
  writeFile(cacheDirectory / "handles", {reinterpret_cast<const char*>(handles.data()), sizeof handles});
  const SubprocessResult importer = runCommand(
      {std::filesystem::read_symlink("/proc/self/exe"), "--gtest_filter=*.SharesBuffersAndEvents*"},
      {"PAIRBENCH_IPC_HANDLES=" + cacheDirectory / "handles"});
  ASSERT_EQ(importer.status, 0) << importer.out;
  EXPECT_EQ(downloadWord(*stream, *buffer), 42);
}

TEST_F(CudaBackend, ChecksArgumentsOfCompiledAndOfCachedPrograms) {
  for (const char* origin : {"compiled", "cached"}) {
    SCOPED_TRACE(origin);
    const auto device = openCudaDevice();
    Kernel& kernel = device->compile("test", getTestKernelSource()).getKernel("affine");
    ASSERT_FALSE(std::filesystem::is_empty(cacheDirectory.path()));
    const auto stream = device->createStream("test", StreamPriority::Normal);
    const auto launch = [&](const std::vector<Argument>& arguments) {
      stream->launch(kernel, {}, arguments);
    };
    const Argument null;
    EXPECT_NO_THROW(launch({null, null, byValue(Affine{})}));
    EXPECT_THAT(
        [&] {
          launch({null, null});
        },
        ThrowsMessage<std::logic_error>("kernel affine takes 3 arguments, but the launch passes 2"));
    EXPECT_THAT(
        [&] {
          launch({null, null, byValue(1.0)});
        },
        ThrowsMessage<std::logic_error>("parameter 2 of kernel affine has 12 bytes, but its argument has 8"));
  }
}

TEST_F(CudaBackend, OverlappedLaunchesSeeThePreviousKernelsWrites) {
  const auto device = openCudaDevice();
  if (!device->info().capabilities.overlappedLaunch) GTEST_SKIP() << "cuda:0 lacks overlappedLaunch";
  Kernel& kernel = device
                       ->compile("overlap", R"(
extern "C" __global__ void increment(volatile unsigned* word) {
  asm volatile("griddepcontrol.launch_dependents;");
  asm volatile("griddepcontrol.wait;" ::: "memory");
  if (threadIdx.x == 0) *word = *word + 1;
})")
                       .getKernel("increment");
  const auto buffer = device->createBuffer(4);
  const auto stream = device->createStream("test", StreamPriority::Normal);
  // The later batches run as a graph.
  for (int batch = 0; batch < 4; ++batch) {
    stream->beginBatch();
    stream->fill(getFullRegion(*buffer), 0);
    for (int i = 0; i < 5; ++i)
      stream->launch(kernel, {.overlapsPrevious = true}, {writes(getFullRegion(*buffer))});
    ASSERT_NO_THROW(stream->flush());
    std::uint32_t word = 0;
    stream->download(&word, getFullRegion(*buffer));
    stream->synchronize();
    if (std::getenv("PAIRBENCH_MOCK_CUDA") == nullptr) {
      EXPECT_EQ(word, 5) << "batch " << batch;
    }
  }
}

TEST_F(CudaBackend, OptsInToDynamicSharedMemoryUpToTheLimit) {
  const auto device = openCudaDevice();
  const std::size_t limit = device->info().capabilities.maxSharedBytes;
  Kernel& kernel = device->compile("shared", getSharedMemoryKernelSource(16)).getKernel("reverse");
  const auto buffer = device->createBuffer(64);
  const auto stream = device->createStream("test", StreamPriority::Normal);
  const auto launch = [&](std::size_t bytes) {
    stream->launch(kernel, {.dynamicSharedBytes = bytes}, {writes(getFullRegion(*buffer))});
    stream->synchronize();
  };
  for (const std::size_t bytes : {std::size_t{64}, limit, std::size_t{128}}) EXPECT_NO_THROW(launch(bytes));
  EXPECT_THAT([&] { launch(limit + 1024); },
              ThrowsMessage<DeviceError>(HasSubstr(std::to_string(limit + 1024))));
  EXPECT_NO_THROW(launch(limit));
}

}  // namespace
}  // namespace pairbench::test
