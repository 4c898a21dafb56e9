#include "engine/device/cuda/cuda_context.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <limits>

#include "engine/device/stream_validator.h"
#include "support/clock.h"

namespace pairbench::cuda {

double getElapsedUs(CUevent start, CUevent stop) {
  float milliseconds = 0;
  CUDA_CALL(cuEventElapsedTime, &milliseconds, start, stop);
  return 1e3 * milliseconds;
}

CUdevice getContextDevice(CUcontext context) {
  const ContextScope scope(context);
  CUdevice device = 0;
  CUDA_CALL(cuCtxGetDevice, &device);
  return device;
}

CUevent CudaEvent::getRecordedHandle() const {
  requireUsage(recorded, "an Event was used before Stream::record()");
  return handle.get();
}

bool CudaEvent::isComplete() {
  const ContextScope scope = context.unblockAndMakeCurrent();
  const CUresult result = getDriver().cuEventQuery(getRecordedHandle());
  if (result != CUDA_ERROR_NOT_READY) check(result, "cuEventQuery");
  return result == CUDA_SUCCESS;
}

void CudaEvent::wait() {
  const ContextScope scope = context.unblockAndMakeCurrent();
  CUDA_CALL(cuEventSynchronize, getRecordedHandle());
}

// The primary context is shared with a host program that uses the CUDA runtime. Its waits spin by default.
Context::Context(CUdevice device, CUcontext borrowed) : handle_(borrowed, [](CUcontext) {}) {
  if (borrowed == nullptr) {
    CUcontext context = nullptr;
    CUDA_CALL(cuDevicePrimaryCtxRetain, &context, device);
    handle_ = {context, [device](CUcontext) { getDriver().cuDevicePrimaryCtxRelease(device); }};
  }
  releaseCounter_ = allocatePinned(sizeof blockCount_);
  std::fill_n(releaseCounter_.get(), sizeof blockCount_, std::byte{});
  releaseCounterAddress_ = getDevicePointer(releaseCounter_.get());
  clockStream_ = createStream(StreamPriority::Normal);
  measureTimerOverhead();
}

Owned<CUevent> Context::createEvent(unsigned flags) const {
  const ContextScope scope = makeCurrent();
  CUevent event = nullptr;
  CUDA_CALL(cuEventCreate, &event, flags);
  return takeOwnership(event, getDriver().cuEventDestroy);
}

Owned<CUstream> Context::createStream(StreamPriority priority) const {
  const ContextScope scope = makeCurrent();
  int lowestPriority = 0;
  int highestPriority = 0;
  CUDA_CALL(cuCtxGetStreamPriorityRange, &lowestPriority, &highestPriority);
  CUstream stream = nullptr;
  CUDA_CALL(cuStreamCreateWithPriority, &stream, CU_STREAM_NON_BLOCKING,
            priority == StreamPriority::High ? highestPriority : lowestPriority);
  return takeOwnership(stream, getDriver().cuStreamDestroy);
}

Owned<std::byte*> Context::allocatePinned(std::size_t bytes) {
  const ContextScope scope = unblockAndMakeCurrent();
  void* memory = nullptr;
  const CUresult result = getDriver().cuMemHostAlloc(&memory, std::max<std::size_t>(bytes, 1),
                                                     CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
  if (result != CUDA_SUCCESS) throwError(result, fmt::format("cuMemHostAlloc of {} bytes", bytes));
  return takeOwnership(static_cast<std::byte*>(memory), getDriver().cuMemFreeHost);
}

CUdeviceptr Context::getDevicePointer(std::byte* pinnedMemory) const {
  const ContextScope scope = makeCurrent();
  CUdeviceptr address = 0;
  CUDA_CALL(cuMemHostGetDevicePointer, &address, pinnedMemory, 0);
  return address;
}

void Context::blockStream(CUstream stream) {
  if (!blocker.isEnabled()) return;
  const ContextScope scope = makeCurrent();
  const std::uint32_t sequenceNumber = ++blockCount_;
  auto* counter = reinterpret_cast<std::uint32_t*>(releaseCounter_.get());
  blocker.addBlock([counter, sequenceNumber] { std::atomic_ref(*counter).store(sequenceNumber); });
  // The comparison is cyclic, so the counter may wrap. Some virtual GPUs lack this call, and are not blocked.
  const CUresult result = getDriver().cuStreamWaitValue32(stream, releaseCounterAddress_, sequenceNumber,
                                                          CU_STREAM_WAIT_VALUE_GEQ);
  if (result != CUDA_ERROR_NOT_SUPPORTED) check(result, "cuStreamWaitValue32");
}

void Context::measureTimerOverhead() {
  constexpr int kSampleCount = 8;
  const ContextScope scope = makeCurrent();
  const Owned<CUevent> start = createEvent(CU_EVENT_DEFAULT);
  const Owned<CUevent> stop = createEvent(CU_EVENT_DEFAULT);
  timerOverheadUs_ = std::numeric_limits<double>::infinity();
  for (int i = 0; i < kSampleCount; ++i) {
    blockStream(clockStream_.get());
    CUDA_CALL(cuEventRecord, start.get(), clockStream_.get());
    CUDA_CALL(cuEventRecord, stop.get(), clockStream_.get());
    blocker.unblockAll();
    CUDA_CALL(cuEventSynchronize, stop.get());
    timerOverheadUs_ = std::min(timerOverheadUs_, getElapsedUs(start.get(), stop.get()));
  }
}

std::shared_ptr<const ClockReference> Context::getClockReference() {
  constexpr double kMaxAgeUs = 2e6;  // float milliseconds resolve 0.12 µs at this age
  constexpr int kSampleCount = 4;
  // Streams can share a hardware queue, so clockStream_ might not run while another stream is blocked.
  if (clockReference_ && (blocker.isBlocking() || getSteadyClockUs() - clockReference_->hostUs < kMaxAgeUs)) {
    return clockReference_;
  }
  const ContextScope scope = unblockAndMakeCurrent();
  double minRoundTripUs = std::numeric_limits<double>::infinity();
  for (int i = 0; i < kSampleCount; ++i) {
    Owned<CUevent> event = createEvent(CU_EVENT_DEFAULT);
    const double beforeUs = getSteadyClockUs();
    CUDA_CALL(cuEventRecord, event.get(), clockStream_.get());
    CUDA_CALL(cuEventSynchronize, event.get());
    const double afterUs = getSteadyClockUs();
    if (afterUs - beforeUs >= minRoundTripUs) continue;
    minRoundTripUs = afterUs - beforeUs;
    clockReference_ = std::make_shared<ClockReference>(ClockReference{std::move(event), afterUs});
  }
  return clockReference_;
}

}  // namespace pairbench::cuda
