// The state that the objects of one CUDA device share.
#pragma once

#include <bit>
#include <functional>
#include <memory>
#include <new>
#include <type_traits>
#include <vector>

#include "engine/device/cuda/driver.h"
#include "engine/device/device.h"
#include "engine/device/pinned_ranges.h"
#include "engine/device/stream_blocker.h"

namespace pairbench::cuda {

/// Owns a driver handle. Errors from freeing it are ignored: they repeat an earlier call's sticky error.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, std::function<void(Handle)>>;

/// Makes a context current on this thread, and restores the caller's context on destruction. Every driver
/// call that uses a context is inside such a scope. A nested scope costs one cuCtxGetCurrent.
class [[nodiscard]] ContextScope {
 public:
  explicit ContextScope(CUcontext context) : ContextScope(context, std::nothrow) {
    check(result_, "cuCtxSetCurrent");
  }
  /// For destructors.
  ContextScope(CUcontext context, std::nothrow_t) : result_(getDriver().cuCtxGetCurrent(&previous_)) {
    mustRestore_ = result_ == CUDA_SUCCESS && previous_ != context;
    if (mustRestore_) result_ = getDriver().cuCtxSetCurrent(context);
  }
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;
  // cuCtxSetCurrent replaces only the top of the thread's context stack, and null pops it.
  ~ContextScope() {
    if (mustRestore_) getDriver().cuCtxSetCurrent(previous_);
  }

 private:
  CUcontext previous_ = nullptr;  // declared before result_, whose initialiser writes it
  CUresult result_;
  bool mustRestore_ = false;
};

/// A completed event, and its time on the host's clock.
struct ClockReference {
  Owned<CUevent> event;
  double hostUs = 0;
};

class CudaStream;

class Context {
 public:
  /// Uses the primary context of `device` if `borrowed` is null.
  Context(CUdevice device, CUcontext borrowed);

  [[nodiscard]] CUcontext handle() const { return handle_.get(); }
  ContextScope makeCurrent() const { return ContextScope(handle()); }
  /// Precedes a driver call that may synchronise with the device.
  ContextScope unblockAndMakeCurrent() {
    blocker.unblockAll();
    return makeCurrent();
  }

  /// `destroy` is the driver function that frees `resource`.
  template <class Handle, class Destroy>
  [[nodiscard]] Owned<Handle> takeOwnership(Handle resource, Destroy destroy) const {
    return {resource, [context = handle(), destroy](Handle owned) {
              const ContextScope scope(context, std::nothrow);
              destroy(owned);
            }};
  }
  [[nodiscard]] Owned<CUevent> createEvent(unsigned flags) const;
  [[nodiscard]] Owned<CUstream> createStream(StreamPriority priority) const;
  /// Allocates at least one byte, mapped into the device's address space.
  [[nodiscard]] Owned<std::byte*> allocatePinned(std::size_t bytes);
  [[nodiscard]] CUdeviceptr getDevicePointer(std::byte* pinnedMemory) const;

  /// Blocks `stream` until blocker.unblockAll().
  void blockStream(CUstream stream);
  /// Returns a recent reference. cuEventElapsedTime gives float milliseconds, too coarse for long intervals.
  [[nodiscard]] std::shared_ptr<const ClockReference> getClockReference();
  /// The elapsed time between two consecutive events, with no command between them.
  [[nodiscard]] double timerOverheadUs() const { return timerOverheadUs_; }

 private:
  void measureTimerOverhead();

  Owned<CUcontext> handle_;
  Owned<std::byte*> releaseCounter_;  // the sequence number of the latest block that was released
  CUdeviceptr releaseCounterAddress_ = 0;
  std::uint32_t blockCount_ = 0;
  Owned<CUstream> clockStream_;
  std::shared_ptr<const ClockReference> clockReference_;
  double timerOverheadUs_ = 0;

 public:
  StreamBlocker blocker;  // its destructor writes releaseCounter_, so it is declared later
  PinnedRanges pinned;
  std::vector<CudaStream*> streams;
};

/// Requires the events' context to be current.
double getElapsedUs(CUevent start, CUevent stop);

/// The device of `context`. CUdevice values are the indices of the devices.
CUdevice getContextDevice(CUcontext context);

/// Device memory, or the device's view of pinned memory. `owner` is null for borrowed memory.
class CudaBuffer : public Buffer {
 public:
  CudaBuffer(const Context* owner, CUdeviceptr address, std::size_t bytes)
      : owner_(owner), address_(address), bytes_(bytes) {}

  [[nodiscard]] std::size_t bytes() const override { return bytes_; }
  [[nodiscard]] CUdeviceptr address() const { return address_; }
  [[nodiscard]] NativeHandle getNativeHandle() const override {
    return std::bit_cast<NativeHandle>(address_);
  }
  [[nodiscard]] const Context* owner() const { return owner_; }

 private:
  const Context* owner_;
  CUdeviceptr address_;
  std::size_t bytes_;
};

struct CudaEvent final : Event {
  CudaEvent(Context& owner, Owned<CUevent> event) : context(owner), handle(std::move(event)) {}

  [[nodiscard]] CUevent getRecordedHandle() const;
  bool isComplete() override;
  void wait() override;

  Context& context;
  Owned<CUevent> handle;
  bool recorded = false;
};

struct CudaKernel final : Kernel {
  [[nodiscard]] const std::string& name() const override { return symbol; }

  std::string symbol;
  CUfunction function = nullptr;
  std::vector<std::size_t> parameterSizes;  // bytes
  std::size_t dynamicSharedLimit = 0;       // the bytes set with cuFuncSetAttribute
  bool wasLaunched = false;
};

}  // namespace pairbench::cuda
