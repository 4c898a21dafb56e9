// A mock libcuda.so.1 with three GPUs, of which 0 and 1 are peers. Copies and fills complete at once, and
// kernels do nothing. It enforces two rules of the real driver: a call needs the context that owns its
// objects, and a kernel must opt in to large shared memory.
#include <cuda.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

struct CUctx_st {
  int device = 0;
  std::set<CUcontext> peers{};
};
struct CUgraph_st {
  std::vector<std::function<void()>> commands;
};
struct CUgraphExec_st : CUgraph_st {};
struct CUstream_st {
  CUcontext context = nullptr;
  CUgraph capture = nullptr;
};
struct CUevent_st {
  CUcontext context = nullptr;
  unsigned flags = 0;
};
struct CUfunc_st {
  int dynamicSharedLimit = 48 << 10;
};

namespace {

constexpr int kMaxSharedBytes = 227 << 10;
std::array<CUctx_st, 3> primaryContexts = {{{0}, {1}, {2}}};
thread_local CUcontext currentContext = nullptr;

/// Memory is a shared mapping of an anonymous file, so that another process can open it.
struct Allocation {
  std::size_t bytes = 0;
  int file = -1;
  int device = 0;
  CUmemorytype type = CU_MEMORYTYPE_DEVICE;
};
struct ExportedMemory {
  std::size_t bytes;
  pid_t process;
  int file;
};
std::mutex allocationMutex;
std::map<CUdeviceptr, Allocation> allocations;

/// Aborts, because destructors ignore the status of a call.
CUresult requireContext(CUcontext expected) {
  if (expected == nullptr || currentContext != expected) std::abort();
  return CUDA_SUCCESS;
}
CUresult requireAnyContext() { return requireContext(currentContext); }

bool isDefaultStream(CUstream stream) { return std::bit_cast<std::uintptr_t>(stream) <= 2; }
CUcontext getContext(CUstream stream) { return isDefaultStream(stream) ? currentContext : stream->context; }

CUresult enqueue(CUstream stream, const std::function<void()>& command) {
  if (!isDefaultStream(stream) && stream->capture != nullptr) {
    stream->capture->commands.push_back(command);
  } else {
    command();
  }
  return requireContext(getContext(stream));
}

CUresult mapMemory(void** memory, Allocation allocation) {
  requireAnyContext();
  allocation.device = currentContext->device;
  *memory = mmap(nullptr, allocation.bytes, PROT_READ | PROT_WRITE, MAP_SHARED, allocation.file, 0);
  if (*memory == MAP_FAILED) return CUDA_ERROR_MAP_FAILED;
  const std::scoped_lock lock(allocationMutex);
  allocations[std::bit_cast<CUdeviceptr>(*memory)] = allocation;
  return CUDA_SUCCESS;
}

CUresult allocateMemory(void** memory, std::size_t bytes, CUmemorytype type) {
  if (bytes > std::size_t{1} << 33) return CUDA_ERROR_OUT_OF_MEMORY;
  const int file = memfd_create("mock", MFD_CLOEXEC);
  if (ftruncate(file, static_cast<off_t>(bytes)) != 0) return CUDA_ERROR_OUT_OF_MEMORY;
  return mapMemory(memory, {.bytes = bytes, .file = file, .type = type});
}

CUresult freeMemory(void* memory) {
  const std::scoped_lock lock(allocationMutex);
  const Allocation allocation = allocations.extract(std::bit_cast<CUdeviceptr>(memory)).mapped();
  munmap(memory, allocation.bytes);
  close(allocation.file);
  if (requireAnyContext(); allocation.device != currentContext->device) std::abort();
  return CUDA_SUCCESS;
}

/// Writes an output parameter.
template <class Value, class Source>
CUresult returnValue(Value* output, Source value) {
  *output = value;
  return CUDA_SUCCESS;
}

/// For handles that are never dereferenced.
template <class Handle>
CUresult returnHandle(Handle* handle) {
  *handle = reinterpret_cast<Handle>(currentContext);
  return requireAnyContext();
}

}  // namespace

// Defines the exported function `symbol`. The asm label avoids the declarations and macros of cuda.h.
#define MOCK_FUNCTION(symbol, ...)                  \
  CUresult mock_##symbol(__VA_ARGS__) asm(#symbol); \
  CUresult mock_##symbol(__VA_ARGS__)
#define MOCK_NO_OP(symbol)               \
  CUresult mock_##symbol() asm(#symbol); \
  CUresult mock_##symbol() { return requireAnyContext(); }

MOCK_FUNCTION(cuInit) { return CUDA_SUCCESS; }
// NVRTC asks for private tables of the driver.
MOCK_FUNCTION(cuGetExportTable) { return CUDA_ERROR_NOT_SUPPORTED; }
MOCK_FUNCTION(cuDriverGetVersion, int* version) { return returnValue(version, 13000); }
MOCK_FUNCTION(cuGetErrorName, CUresult, const char** name) { return returnValue(name, "MOCK_ERROR"); }
MOCK_FUNCTION(cuGetErrorString, CUresult, const char** text) { return returnValue(text, "mock error"); }

MOCK_FUNCTION(cuDeviceGet, CUdevice* device, int index) { return returnValue(device, index); }
MOCK_FUNCTION(cuDeviceGetCount, int* count) { return returnValue(count, 3); }
MOCK_FUNCTION(cuDeviceGetName, char* name) { return returnValue(name, 'M'); }
MOCK_FUNCTION(cuDeviceGetUuid_v2) { return CUDA_SUCCESS; }
MOCK_FUNCTION(cuDeviceTotalMem_v2, std::size_t* bytes) { return returnValue(bytes, std::size_t{1} << 33); }
MOCK_FUNCTION(cuDeviceGetAttribute, int* value, CUdevice_attribute attribute) {
  std::map<int, int> values = {{CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 9},
                               {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 2},
                               {CU_DEVICE_ATTRIBUTE_IPC_EVENT_SUPPORTED, 1},
                               {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 2048},
                               {CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, 32},
                               {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, 65536},
                               {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 228 << 10},
                               {CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK, 1024},
                               {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1024},
                               {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 48 << 10},
                               {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, kMaxSharedBytes}};
  return returnValue(value, values[attribute]);
}

MOCK_FUNCTION(cuDevicePrimaryCtxRetain, CUcontext* context, CUdevice device) {
  return returnValue(context, &primaryContexts.at(device));
}
MOCK_FUNCTION(cuDevicePrimaryCtxRelease_v2) { return CUDA_SUCCESS; }
MOCK_FUNCTION(cuCtxGetCurrent, CUcontext* context) { return returnValue(context, currentContext); }
MOCK_FUNCTION(cuCtxSetCurrent, CUcontext context) { return returnValue(&currentContext, context); }
MOCK_FUNCTION(cuCtxCreate_v2, CUcontext* context) {
  return returnValue(context, currentContext = new CUctx_st);
}
MOCK_FUNCTION(cuCtxDestroy_v2, CUcontext context) {
  if (currentContext == context) currentContext = nullptr;
  delete context;
  return CUDA_SUCCESS;
}

MOCK_FUNCTION(cuCtxGetDevice, CUdevice* device) { return returnValue(device, currentContext->device); }
MOCK_FUNCTION(cuDeviceCanAccessPeer, int* canAccess, CUdevice device, CUdevice peer) {
  return returnValue(canAccess, device + peer == 1);
}
MOCK_FUNCTION(cuCtxEnablePeerAccess, CUcontext peer) {
  if (currentContext->device + peer->device != 1) return CUDA_ERROR_INVALID_DEVICE;
  return currentContext->peers.insert(peer).second ? CUDA_SUCCESS : CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
}

MOCK_FUNCTION(cuMemAlloc_v2, void** memory, std::size_t bytes) {
  return allocateMemory(memory, bytes, CU_MEMORYTYPE_DEVICE);
}
MOCK_FUNCTION(cuMemHostAlloc, void** memory, std::size_t bytes) {
  return allocateMemory(memory, bytes, CU_MEMORYTYPE_HOST);
}
MOCK_FUNCTION(cuMemFree_v2, void* memory) { return freeMemory(memory); }
MOCK_FUNCTION(cuMemFreeHost, void* memory) { return freeMemory(memory); }
MOCK_FUNCTION(cuIpcCloseMemHandle, void* memory) { return freeMemory(memory); }
MOCK_FUNCTION(cuIpcGetMemHandle, CUipcMemHandle* handle, CUdeviceptr address) {
  const std::scoped_lock lock(allocationMutex);
  const ExportedMemory exported{allocations.at(address).bytes, getpid(), allocations.at(address).file};
  std::memcpy(handle, &exported, sizeof exported);
  return requireAnyContext();
}
MOCK_FUNCTION(cuIpcOpenMemHandle_v2, void** memory, CUipcMemHandle handle) {
  ExportedMemory exported{};
  std::memcpy(&exported, &handle, sizeof exported);
  if (exported.process == getpid()) return CUDA_ERROR_INVALID_CONTEXT;
  const std::string path =
      "/proc/" + std::to_string(exported.process) + "/fd/" + std::to_string(exported.file);
  return mapMemory(memory, {exported.bytes, open(path.c_str(), O_RDWR | O_CLOEXEC)});
}
MOCK_FUNCTION(cuPointerGetAttributes, unsigned count, const CUpointer_attribute* names, void** values,
              CUdeviceptr address) {
  const std::scoped_lock lock(allocationMutex);
  const auto next = allocations.upper_bound(address);
  if (next == allocations.begin()) return CUDA_SUCCESS;
  const auto& [start, allocation] = *std::prev(next);
  if (address >= start + allocation.bytes) return CUDA_SUCCESS;
  for (unsigned i = 0; i < count; ++i) {
    if (names[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE) *static_cast<unsigned*>(values[i]) = allocation.type;
    if (names[i] == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL) *static_cast<int*>(values[i]) = allocation.device;
    if (names[i] == CU_POINTER_ATTRIBUTE_DEVICE_POINTER) *static_cast<CUdeviceptr*>(values[i]) = address;
    if (names[i] == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR) *static_cast<CUdeviceptr*>(values[i]) = start;
    if (names[i] == CU_POINTER_ATTRIBUTE_RANGE_SIZE) *static_cast<std::size_t*>(values[i]) = allocation.bytes;
  }
  return CUDA_SUCCESS;
}
MOCK_FUNCTION(cuMemHostGetDevicePointer_v2, CUdeviceptr* address, void* memory) {
  *address = reinterpret_cast<CUdeviceptr>(memory);
  return requireAnyContext();
}

MOCK_FUNCTION(cuModuleLoadData, CUmodule* module, const char* image) {
  return std::strncmp(image, "\177ELF", 4) == 0 ? returnHandle(module) : CUDA_ERROR_INVALID_IMAGE;
}
MOCK_FUNCTION(cuModuleGetFunction, CUfunction* function, CUmodule, const char* name) {
  static std::map<std::string, CUfunc_st> functions;
  *function = &(functions[name] = {});
  return requireAnyContext();
}
MOCK_FUNCTION(cuFuncSetAttribute, CUfunction function, CUfunction_attribute attribute, int value) {
  if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || value > kMaxSharedBytes) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  function->dynamicSharedLimit = value;
  return requireAnyContext();
}
MOCK_FUNCTION(cuLaunchKernel, CUfunction function, int, int, int, int, int, int, int sharedBytes) {
  return sharedBytes > function->dynamicSharedLimit ? CUDA_ERROR_INVALID_VALUE : requireAnyContext();
}

MOCK_FUNCTION(cuLaunchKernelEx, const CUlaunchConfig* config, CUfunction function) {
  const bool isValid =
      config->numAttrs == 1 && config->attrs->id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION &&
      config->hStream != nullptr && static_cast<int>(config->sharedMemBytes) <= function->dynamicSharedLimit;
  return isValid ? requireAnyContext() : CUDA_ERROR_INVALID_VALUE;
}

#define MOCK_COPY(symbol)                                                                 \
  MOCK_FUNCTION(symbol, void* to, const void* from, std::size_t bytes, CUstream stream) { \
    return enqueue(stream, [=] { std::memcpy(to, from, bytes); });                        \
  }
MOCK_COPY(cuMemcpyAsync)
MOCK_COPY(cuMemcpyDtoHAsync_v2)
MOCK_COPY(cuMemcpyHtoDAsync_v2)
MOCK_FUNCTION(cuMemsetD32Async, unsigned* to, unsigned word, std::size_t count, CUstream stream) {
  return enqueue(stream, [=] { std::fill_n(to, count, word); });
}

#define MOCK_DESTROY(symbol, Handle)     \
  MOCK_FUNCTION(symbol, Handle handle) { \
    delete handle;                       \
    return requireAnyContext();          \
  }
MOCK_DESTROY(cuEventDestroy_v2, CUevent)
MOCK_DESTROY(cuGraphDestroy, CUgraph)
MOCK_DESTROY(cuGraphExecDestroy, CUgraphExec)
MOCK_DESTROY(cuStreamDestroy_v2, CUstream)

MOCK_FUNCTION(cuEventCreate, CUevent* event, unsigned flags) {
  return returnValue(event, new CUevent_st{currentContext, flags});
}
MOCK_FUNCTION(cuEventRecord, CUevent event, CUstream stream) {
  return event->context == getContext(stream) ? requireContext(event->context) : CUDA_ERROR_INVALID_HANDLE;
}
MOCK_FUNCTION(cuIpcGetEventHandle, CUipcEventHandle*, CUevent event) {
  return (event->flags & CU_EVENT_INTERPROCESS) != 0 ? requireContext(event->context)
                                                     : CUDA_ERROR_INVALID_HANDLE;
}
MOCK_FUNCTION(cuIpcOpenEventHandle, CUevent* event) {
  return mock_cuEventCreate(event, CU_EVENT_INTERPROCESS);
}

MOCK_FUNCTION(cuStreamCreateWithPriority, CUstream* stream) {
  return returnValue(stream, new CUstream_st{currentContext});
}
MOCK_FUNCTION(cuStreamGetCtx, CUstream stream, CUcontext* context) {
  return getContext(stream) != nullptr ? returnValue(context, getContext(stream))
                                       : CUDA_ERROR_INVALID_CONTEXT;
}
MOCK_FUNCTION(cuStreamSynchronize, CUstream stream) { return requireContext(getContext(stream)); }
MOCK_FUNCTION(cuStreamWaitEvent, CUstream stream) { return requireContext(getContext(stream)); }
MOCK_FUNCTION(cuStreamBeginCapture_v2, CUstream stream) {
  return returnValue(&stream->capture, new CUgraph_st);
}
MOCK_FUNCTION(cuStreamEndCapture, CUstream stream, CUgraph* graph) {
  return returnValue(graph, std::exchange(stream->capture, nullptr));
}
MOCK_FUNCTION(cuGraphInstantiateWithFlags, CUgraphExec* executable, CUgraph graph) {
  return returnValue(executable, new CUgraphExec_st{*graph});
}
MOCK_FUNCTION(cuGraphLaunch, CUgraphExec executable, CUstream stream) {
  for (const auto& command : executable->commands) command();
  return requireContext(getContext(stream));
}

MOCK_NO_OP(cuCtxGetStreamPriorityRange)
MOCK_NO_OP(cuEventElapsedTime)
MOCK_NO_OP(cuEventQuery)
MOCK_NO_OP(cuEventSynchronize)
MOCK_NO_OP(cuModuleUnload)
MOCK_NO_OP(cuStreamWaitValue32_v2)
