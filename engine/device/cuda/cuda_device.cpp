#include <fmt/format.h>

#include <array>
#include <bit>
#include <map>

#include "engine/device/backends.h"
#include "engine/device/cuda/cuda_interop.h"
#include "engine/device/cuda/cuda_stream.h"
#include "engine/device/cuda/nvrtc_compiler.h"
#include "engine/device/cuda/ptx_parameters.h"
#include "engine/device/program_cache.h"
#include "support/errors.h"

namespace pairbench {
namespace cuda {
namespace {

CUdevice getDeviceHandle(int index) {
  CUdevice device = 0;
  CUDA_CALL(cuDeviceGet, &device, index);
  return device;
}

int getAttribute(CUdevice device, CUdevice_attribute attribute) {
  int value = 0;
  CUDA_CALL(cuDeviceGetAttribute, &value, attribute, device);
  return value;
}

Compiler createCompiler(CUdevice device) {
  return {10 * getAttribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
              getAttribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
          getDriver().cudaVersion};
}

UnitLimits queryUnitLimits(CUdevice device) {
  return {
      getAttribute(device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
      getAttribute(device, CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR),
      getAttribute(device, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR),
      static_cast<std::size_t>(
          getAttribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)),
      static_cast<std::size_t>(getAttribute(device, CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK))};
}

DeviceInfo queryDeviceInfo(int index) {
  const CUdevice device = getDeviceHandle(index);
  const Compiler compiler = createCompiler(device);
  const auto formatVersion = [](int version) {
    return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
  };
  std::array<char, 256> name{};
  CUDA_CALL(cuDeviceGetName, name.data(), name.size() - 1, device);
  CUuuid uuid{};
  CUDA_CALL(cuDeviceGetUuid, &uuid, device);
  std::size_t memoryBytes = 0;
  CUDA_CALL(cuDeviceTotalMem, &memoryBytes, device);

  const std::string versions = fmt::format("CUDA {}, NVRTC {}", formatVersion(getDriver().cudaVersion),
                                           formatVersion(compiler.version()));
  return {.id = fmt::format("cuda:{}", index),
          .name = name.data(),
          .backend = Backend::Cuda,
          .vendor = DeviceVendor::Nvidia,
          .kind = DeviceKind::Gpu,
          .driver =
              getDriver().release.empty() ? versions : fmt::format("{} ({})", getDriver().release, versions),
          .uuid = formatUuid(std::bit_cast<std::array<unsigned char, 16>>(uuid), DeviceVendor::Nvidia),
          .pciAddress = formatPciAddress(getAttribute(device, CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID),
                                         getAttribute(device, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID),
                                         getAttribute(device, CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID), 0),
          .integrated = getAttribute(device, CU_DEVICE_ATTRIBUTE_INTEGRATED) != 0,
          .capabilities = {
              .inlinePtx = compiler.targetArchitecture() >= 70,
              .vectorAtomics = compiler.targetArchitecture() >= 90 && compiler.version() >= 12010,
              .uniformRegisters = compiler.targetArchitecture() >= 75,
              .doublePrecision = true,
              .streamPriorities = getAttribute(device, CU_DEVICE_ATTRIBUTE_STREAM_PRIORITIES_SUPPORTED) != 0,
              .computeUnits = getAttribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
              .memoryBytes = memoryBytes,
              .maxBufferBytes = memoryBytes,
              .maxGroupSize = getAttribute(device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
              .maxStaticSharedBytes = static_cast<std::size_t>(
                  getAttribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)),
              .maxSharedBytes = static_cast<std::size_t>(
                  getAttribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)),
              // Graph capture supports it from CUDA 12.3 on.
              .overlappedLaunch = compiler.targetArchitecture() >= 90 && getDriver().cudaVersion >= 12030,
              .unit = queryUnitLimits(device)}};
}

class CudaDeviceMemory final : public CudaBuffer {
 public:
  CudaDeviceMemory(Context& context, std::size_t bytes, std::size_t& allocatedBytes)
      : CudaBuffer(&context, allocate(context, bytes, allocatedBytes), bytes),
        context_(context),
        allocatedBytes_(allocatedBytes) {
    allocatedBytes_ += bytes;
  }
  ~CudaDeviceMemory() override {
    if (bytes() == 0) return;
    allocatedBytes_ -= bytes();
    for (CudaStream* stream : context_.streams) stream->releaseMemory(*this);
    const ContextScope scope(context_.handle(), std::nothrow);
    getDriver().cuMemFree(address());
  }

 private:
  static CUdeviceptr allocate(Context& context, std::size_t bytes, std::size_t allocatedBytes) {
    if (bytes == 0) return 0;
    const ContextScope scope = context.unblockAndMakeCurrent();
    CUdeviceptr address = 0;
    const CUresult result = getDriver().cuMemAlloc(&address, bytes);
    if (result != CUDA_SUCCESS)
      throwError(result, fmt::format("cuMemAlloc of {} bytes, with {} in use,", bytes, allocatedBytes));
    return address;
  }

  Context& context_;
  std::size_t& allocatedBytes_;
};

class CudaPinnedMemory final : public PinnedMemory {
 public:
  CudaPinnedMemory(Context& context, std::size_t size)
      : context_(context),
        memory_(context.allocatePinned(size)),
        view_(&context, context.getDevicePointer(memory_.get()), size) {
    context_.pinned.add(bytes());
  }
  ~CudaPinnedMemory() override {
    for (CudaStream* stream : context_.streams) {
      stream->releaseMemory(view_);
      stream->releaseMemory(bytes());
    }
    context_.pinned.remove(bytes());
  }

  std::span<std::byte> bytes() override { return {memory_.get(), view_.bytes()}; }
  Buffer* getDeviceView() override { return &view_; }

 private:
  Context& context_;
  Owned<std::byte*> memory_;
  CudaBuffer view_;
};

class CudaProgram final : public Program {
 public:
  CudaProgram(Context& context, std::string ptx, const std::string& image)
      : context_(context), ptx_(std::move(ptx)) {
    const ContextScope scope = context_.unblockAndMakeCurrent();
    CUmodule module = nullptr;
    CUDA_CALL(cuModuleLoadData, &module, image.c_str());
    module_ = context_.takeOwnership(module, getDriver().cuModuleUnload);
  }

  Kernel& getKernel(const std::string& name) override {
    CudaKernel& kernel = kernels_[name];
    if (kernel.function != nullptr) return kernel;
    const ContextScope scope = context_.unblockAndMakeCurrent();
    CUfunction function = nullptr;
    const CUresult result = getDriver().cuModuleGetFunction(&function, module_.get(), name.c_str());
    if (result != CUDA_SUCCESS) throwError(result, "cuModuleGetFunction of " + name);
    kernel.symbol = name;
    kernel.parameterSizes = parseParameterSizes(ptx_, name);
    kernel.function = function;
    return kernel;
  }

 private:
  Context& context_;
  std::string ptx_;
  Owned<CUmodule> module_;
  std::map<std::string, CudaKernel> kernels_;
};

/// A cached binary is the PTX, which declares the kernels' parameters, a null byte and the image.
class CudaProgramBuilder final : public ProgramBuilder {
 public:
  CudaProgramBuilder(Context& context, CUdevice device)
      : context_(context), compiler_(createCompiler(device)) {}

  [[nodiscard]] std::string_view getSourceExtension() const override { return "cu"; }
  [[nodiscard]] std::optional<std::string> describeCompiler(const std::string& /*source*/) const override {
    return compiler_.describe() + ", PTX and image";
  }

  BuildResult compileSource(std::string_view name, const std::string& source, bool verbose) override {
    context_.blocker.unblockAll();
    const CudaBuild build = compiler_.compile(name, source, verbose);
    BuildResult result{nullptr, build.log, build.ptx + '\0' + build.image};
    result.dumpFiles["ptx"] = build.ptx;
    if (build.image != build.ptx) result.dumpFiles["cubin"] = build.image;
    result.program = loadBinary(name, source, result.binary);
    return result;
  }

  std::unique_ptr<Program> loadBinary(std::string_view /*name*/, const std::string& /*source*/,
                                      const std::string& binary) override {
    const std::size_t separator = binary.find('\0');
    return std::make_unique<CudaProgram>(context_, binary.substr(0, separator), binary.substr(separator + 1));
  }

 private:
  Context& context_;
  Compiler compiler_;
};

class CudaDevice final : public Device {
 public:
  CudaDevice(DeviceInfo info, CUdevice device, DeviceOptions options, CUcontext borrowedContext)
      : info_(std::move(info)),
        device_(device),
        context_(device, borrowedContext),
        ipc_(getAttribute(device, CU_DEVICE_ATTRIBUTE_IPC_EVENT_SUPPORTED) != 0 ? createIpc(context_)
                                                                                : nullptr),
        programs_(info_, std::move(options), std::make_unique<CudaProgramBuilder>(context_, device)) {}

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }
  [[nodiscard]] std::size_t allocatedBytes() const override { return allocatedBytes_; }

  std::unique_ptr<Buffer> createBuffer(std::size_t bytes) override {
    return std::make_unique<CudaDeviceMemory>(context_, bytes, allocatedBytes_);
  }
  std::unique_ptr<PinnedMemory> createPinnedMemory(std::size_t bytes) override {
    return std::make_unique<CudaPinnedMemory>(context_, bytes);
  }
  std::unique_ptr<Stream> createStream(std::string_view /*name*/, StreamPriority priority) override {
    context_.blocker.unblockAll();
    return std::make_unique<CudaStream>(context_, priority);
  }
  std::unique_ptr<Event> createEvent() override {
    return std::make_unique<CudaEvent>(context_, context_.createEvent(CU_EVENT_DISABLE_TIMING));
  }
  std::unique_ptr<Timer> createTimer() override { return cuda::createTimer(context_); }

  [[nodiscard]] NativeContext getNativeContext() const override { return {Backend::Cuda, context_.handle()}; }
  std::unique_ptr<Buffer> borrowBuffer(NativeHandle memory, std::size_t bytes) override {
    return cuda::borrowBuffer(context_, device_, memory, bytes);
  }
  std::unique_ptr<Stream> borrowStream(NativeHandle stream) override {
    return cuda::borrowStream(context_, stream);
  }
  bool enablePeerAccess(const Device& peer) override {
    const NativeContext peerContext = peer.getNativeContext();
    context_.blocker.unblockAll();
    return peerContext.backend == Backend::Cuda &&
           cuda::enablePeerAccess(context_.handle(), static_cast<CUcontext>(peerContext.context));
  }
  Ipc* getIpc() override { return ipc_.get(); }

  Program& compile(std::string_view name, const std::string& source) override {
    return programs_.getProgram(name, source);
  }

 private:
  DeviceInfo info_;
  CUdevice device_;
  Context context_;
  std::unique_ptr<Ipc> ipc_;
  std::size_t allocatedBytes_ = 0;
  ProgramCache programs_;
};

}  // namespace
}  // namespace cuda

DeviceList listCudaDevices() {
  int count = 0;
  CUDA_CALL(cuDeviceGetCount, &count);
  if (count == 0) throw DeviceError("the NVIDIA driver has no GPU");
  DeviceList list;
  for (int index = 0; index < count; ++index) {
    try {
      list.devices.push_back(cuda::queryDeviceInfo(index));
    } catch (const DeviceError& error) {
      list.unavailable.push_back({Backend::Cuda, fmt::format("cuda:{}: {}", index, error.what())});
    }
  }
  return list;
}

std::unique_ptr<Device> openCudaDevice(const DeviceInfo& info, int index, const DeviceOptions& options,
                                       NativeHandle context) {
  return std::make_unique<cuda::CudaDevice>(info, cuda::getDeviceHandle(index), options,
                                            static_cast<CUcontext>(context));
}

}  // namespace pairbench
