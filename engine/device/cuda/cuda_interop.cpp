#include "engine/device/cuda/cuda_interop.h"

#include <fmt/format.h>

#include <array>

#include "engine/device/backends.h"
#include "engine/device/cuda/cuda_stream.h"
#include "support/errors.h"

namespace pairbench {
namespace cuda {
namespace {

/// All zero for an address that the driver does not know.
struct PointerAttributes {
  unsigned memoryType = 0;
  unsigned isManaged = 0;
  int deviceIndex = 0;
  CUdeviceptr devicePointer = 0;  // the address in the current context
  CUdeviceptr rangeStart = 0;
  std::size_t rangeBytes = 0;
};

PointerAttributes queryPointerAttributes(CUdeviceptr address) {
  PointerAttributes result;
  std::array names = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,      CU_POINTER_ATTRIBUTE_IS_MANAGED,
                      CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,   CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
                      CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  std::array<void*, names.size()> values = {&result.memoryType,    &result.isManaged,  &result.deviceIndex,
                                            &result.devicePointer, &result.rangeStart, &result.rangeBytes};
  CUDA_CALL(cuPointerGetAttributes, names.size(), names.data(), values.data(), address);
  return result;
}

class ImportedBuffer final : public CudaBuffer {
 public:
  ImportedBuffer(Context& context, CUdeviceptr address, std::size_t bytes)
      : CudaBuffer(&context, address, bytes), context_(context) {}
  ~ImportedBuffer() override {
    for (CudaStream* stream : context_.streams) stream->releaseMemory(*this);
    const ContextScope scope(context_.handle(), std::nothrow);
    getDriver().cuIpcCloseMemHandle(address());
  }

 private:
  Context& context_;
};

class CudaIpc final : public Ipc {
 public:
  explicit CudaIpc(Context& context) : context_(context) {}

  IpcHandle exportBuffer(Buffer& buffer) override {
    const auto& memory = static_cast<const CudaBuffer&>(buffer);
    requireUsage(memory.owner() == &context_ && memory.bytes() > 0,
                 "exportBuffer() got a Buffer that is empty, borrowed or of another Device");
    const ContextScope scope = context_.unblockAndMakeCurrent();
    CUipcMemHandle handle{};
    CUDA_CALL(cuIpcGetMemHandle, &handle, memory.address());
    return {std::bit_cast<OpaqueBytes>(handle), memory.bytes()};
  }

  std::unique_ptr<Buffer> importBuffer(const IpcHandle& handle) override {
    requireUsage(handle.bytes > 0, "importBuffer() got an IpcHandle that is not from exportBuffer()");
    const ContextScope scope = context_.unblockAndMakeCurrent();
    CUdeviceptr address = 0;
    CUDA_CALL(cuIpcOpenMemHandle, &address, std::bit_cast<CUipcMemHandle>(handle.opaque),
              CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
    return std::make_unique<ImportedBuffer>(context_, address, handle.bytes);
  }

  std::unique_ptr<Event> createExportableEvent() override {
    context_.blocker.unblockAll();
    return std::make_unique<CudaEvent>(context_,
                                       context_.createEvent(CU_EVENT_INTERPROCESS | CU_EVENT_DISABLE_TIMING));
  }

  IpcHandle exportEvent(Event& event) override {
    const ContextScope scope = context_.unblockAndMakeCurrent();
    CUipcEventHandle handle{};
    CUDA_CALL(cuIpcGetEventHandle, &handle, static_cast<CudaEvent&>(event).handle.get());
    return {std::bit_cast<OpaqueBytes>(handle), 0};
  }

  std::unique_ptr<Event> importEvent(const IpcHandle& handle) override {
    requireUsage(handle.bytes == 0, "importEvent() got the IpcHandle of a Buffer");
    const ContextScope scope = context_.unblockAndMakeCurrent();
    CUevent opened = nullptr;
    CUDA_CALL(cuIpcOpenEventHandle, &opened, std::bit_cast<CUipcEventHandle>(handle.opaque));
    auto event =
        std::make_unique<CudaEvent>(context_, context_.takeOwnership(opened, getDriver().cuEventDestroy));
    event->recorded = true;  // Another process's records are not visible here.
    return event;
  }

 private:
  using OpaqueBytes = decltype(IpcHandle::opaque);

  Context& context_;
};

bool enableAccessFrom(CUcontext context, CUcontext peer) {
  int canAccess = 0;
  CUDA_CALL(cuDeviceCanAccessPeer, &canAccess, getContextDevice(context), getContextDevice(peer));
  if (canAccess == 0) return false;
  const ContextScope scope(context);
  const CUresult result = getDriver().cuCtxEnablePeerAccess(peer, 0);
  if (result == CUDA_ERROR_TOO_MANY_PEERS || result == CUDA_ERROR_PEER_ACCESS_UNSUPPORTED) return false;
  if (result != CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED) check(result, "cuCtxEnablePeerAccess");
  return true;
}

}  // namespace

std::unique_ptr<Buffer> borrowBuffer(Context& context, CUdevice device, NativeHandle memory,
                                     std::size_t bytes) {
  if (bytes == 0) return std::make_unique<CudaBuffer>(nullptr, 0, 0);
  const auto address = std::bit_cast<CUdeviceptr>(memory);
  const ContextScope scope = context.makeCurrent();
  const PointerAttributes pointer = queryPointerAttributes(address);
  if (pointer.memoryType == CU_MEMORYTYPE_DEVICE && pointer.isManaged == 0 && pointer.deviceIndex != device) {
    throw InputError(
        fmt::format("pointer {} is memory of cuda:{}, not of cuda:{}", memory, pointer.deviceIndex, device));
  }
  if (pointer.memoryType == 0 || pointer.devicePointer != address) {
    throw InputError(fmt::format("pointer {} is not memory that cuda:{} can access", memory, device));
  }
  if (const std::size_t available = pointer.rangeStart + pointer.rangeBytes - address; bytes > available) {
    throw InputError(fmt::format("the allocation ends {} bytes after pointer {}, but {} bytes are required",
                                 available, memory, bytes));
  }
  return std::make_unique<CudaBuffer>(nullptr, address, bytes);
}

std::unique_ptr<Stream> borrowStream(Context& context, NativeHandle stream) {
  const ContextScope scope = context.makeCurrent();
  if (const NativeContext owner = getCudaStreamContext(stream); owner.context != context.handle()) {
    throw InputError(fmt::format("CUstream {} belongs to another CUDA context, on cuda:{}", stream,
                                 findCudaDeviceIndex(owner)));
  }
  return std::make_unique<CudaStream>(context, static_cast<CUstream>(stream));
}

bool enablePeerAccess(CUcontext context, CUcontext peer) {
  return getContextDevice(context) == getContextDevice(peer) ||
         (enableAccessFrom(context, peer) && enableAccessFrom(peer, context));
}

std::unique_ptr<Ipc> createIpc(Context& context) { return std::make_unique<CudaIpc>(context); }

}  // namespace cuda

int findCudaDeviceIndex(const NativeContext& context) {
  return cuda::getContextDevice(static_cast<CUcontext>(context.context));
}

std::unique_ptr<Resource> makeCudaContextCurrent(NativeHandle context) {
  struct CurrentContext final : Resource {
    explicit CurrentContext(CUcontext handle) : scope(handle) {}
    cuda::ContextScope scope;
  };
  return std::make_unique<CurrentContext>(static_cast<CUcontext>(context));
}

NativeContext getCudaStreamContext(NativeHandle stream) {
  CUcontext context = nullptr;
  const CUresult result = cuda::getDriver().cuStreamGetCtx(static_cast<CUstream>(stream), &context);
  if (result == CUDA_ERROR_INVALID_CONTEXT || result == CUDA_ERROR_INVALID_HANDLE) {
    throw InputError(fmt::format(
        "CUstream {} is invalid, or is a default stream of a thread that has no current CUDA context",
        stream));
  }
  cuda::check(result, "cuStreamGetCtx");
  return {Backend::Cuda, context};
}

}  // namespace pairbench
