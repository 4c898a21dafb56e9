// The interface to a compute device. Every failure throws DeviceError, naming the call and the cause.
// Objects must not outlive their Device. A Buffer or PinnedMemory may be freed while commands use it: the
// free then synchronises every stream, or the driver defers it until the commands complete. That covers only
// the streams of its own Device: the commands of a peer or of another process must be complete.
// No call changes the calling thread's current CUDA context.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pairbench {

enum class Backend { Cuda, OpenCl };
enum class DeviceVendor { Nvidia, Amd, Intel, Other };
enum class DeviceKind { Gpu, Cpu, Other };

/// How OpenCL kernels reach subgroups: through the Khronos extensions, or the builtins of AMD's compiler.
enum class SubgroupApi { None, Khronos, AmdGcn };

/// What the resident work-groups of one compute unit share.
struct UnitLimits {
  int threads = 2048;
  int groups = 16;
  int registers = 65536;  // of 32 bits
  std::size_t sharedBytes = 65536;
  std::size_t reservedBytesPerGroup = 0;  // of sharedBytes, by the driver

  bool operator==(const UnitLimits&) const = default;
};

struct Capabilities {
  bool inlinePtx = false;         // 32-lane warps with shuffles, votes and float atomics, through PTX
  bool vectorAtomics = false;     // one atomic instruction adds four floats
  bool uniformRegisters = false;  // with inlinePtx: a warp can keep a value once for all its lanes
  bool doublePrecision = false;
  bool streamPriorities = false;
  int computeUnits = 1;
  std::size_t memoryBytes = 0;
  std::size_t maxBufferBytes = 0;
  // Limits of one work-group (CUDA: block). The defaults are what every supported GPU has.
  int maxGroupSize = 256;
  std::size_t maxStaticSharedBytes = 32768;  // shared (OpenCL: local) arrays of a fixed size
  std::size_t maxSharedBytes = 32768;        // static plus dynamic: CUDA's opt-in maximum
  bool overlappedLaunch = false;             // supports LaunchShape::overlapsPrevious
  UnitLimits unit{};
  // For devices without inlinePtx.
  SubgroupApi subgroupApi = SubgroupApi::None;
  int subgroupWidth = 0;      // 16, 32 or 64, or 0 if kernels should not use subgroups
  bool floatAtomics = false;  // the subgroupApi has a native atomic addition of floats in global memory
};

struct DeviceInfo {
  std::string id;  // "cuda:0", "opencl:1"
  std::string name;
  Backend backend = Backend::OpenCl;
  DeviceVendor vendor = DeviceVendor::Other;
  DeviceKind kind = DeviceKind::Other;
  std::string driver;
  std::string uuid, pciAddress;  // empty if unknown; same format in both back ends
  bool integrated = false;       // a GPU whose memory is the host's
  Capabilities capabilities;
};

/// A back end's own handle: a CUdeviceptr, CUstream or CUcontext, or a cl_mem, cl_command_queue, cl_context
/// or cl_device_id.
using NativeHandle = void*;

struct NativeContext {
  Backend backend = Backend::OpenCl;
  NativeHandle context = nullptr;  // CUcontext or cl_context
  NativeHandle device = nullptr;   // cl_device_id; unused on CUDA
};

/// Base of the objects that own a driver's resource.
class Resource {
 public:
  Resource() = default;
  Resource(const Resource&) = delete;
  Resource& operator=(const Resource&) = delete;
  virtual ~Resource() = default;
};

/// Device memory, not initialised. A size of zero is allowed.
class Buffer : public Resource {
 public:
  [[nodiscard]] virtual std::size_t bytes() const = 0;
  /// The device pointer of the first byte, or the cl_mem.
  [[nodiscard]] virtual NativeHandle getNativeHandle() const = 0;
};

/// Page-locked host memory, for copies that overlap other work.
class PinnedMemory : public Resource {
 public:
  [[nodiscard]] virtual std::span<std::byte> bytes() = 0;
  /// The same memory as a kernel argument, or null if kernels cannot access host memory.
  [[nodiscard]] virtual Buffer* getDeviceView() = 0;
};

/// A part of a buffer, in bytes.
struct Region {
  Buffer* buffer = nullptr;
  std::size_t offset = 0;
  std::size_t bytes = 0;
};
inline Region getFullRegion(Buffer& buffer) { return {&buffer, 0, buffer.bytes()}; }

/// Accumulate is an atomic update, which may overlap other atomic updates. Write may also read.
enum class Access { Read, Write, Accumulate };

/// A kernel argument: a value, or a buffer. The kernel always gets the start of the buffer; the region
/// and the access only declare what it uses, so that tests can check a schedule for races.
struct Argument {
  Region region;
  Access access = Access::Read;
  std::span<const std::byte> value;  // used when region.buffer is null; empty for a null pointer
};
inline Argument reads(Region region) { return {region, Access::Read, {}}; }
inline Argument writes(Region region) { return {region, Access::Write, {}}; }
inline Argument accumulates(Region region) { return {region, Access::Accumulate, {}}; }
template <class T>
Argument byValue(const T& value) {
  return {{}, Access::Read, std::as_bytes(std::span(&value, 1))};
}

class Kernel : public Resource {
 public:
  [[nodiscard]] virtual const std::string& name() const = 0;
};

class Program : public Resource {
 public:
  /// Owned by the program.
  [[nodiscard]] virtual Kernel& getKernel(const std::string& name) = 0;
};

/// A point in a stream. Waiting for or polling one that was never recorded throws std::logic_error.
class Event : public Resource {
 public:
  [[nodiscard]] virtual bool isComplete() = 0;
  virtual void wait() = 0;
};

/// Microseconds. The start is on std::chrono::steady_clock, so host and device work share one timeline.
struct Interval {
  double startUs = 0;
  double durationUs = 0;
};

/// Times the commands between Stream::startTimer and stopTimer. It can be used again once it is read.
class Timer : public Resource {
 public:
  /// Waits until the timed commands complete.
  [[nodiscard]] virtual Interval read() = 0;
};

struct LaunchShape {
  std::size_t groups = 1;
  int groupSize = 32;
  /// Size of a CUDA kernel's `extern __shared__` array. OpenCL ignores it: there the kernel declares a static
  /// array instead. The total for a group is limited by Capabilities::maxSharedBytes.
  std::size_t dynamicSharedBytes = 0;
  /// CUDA's programmatic dependent launch: the kernel may start before the stream's previous kernel ends, and
  /// must execute `griddepcontrol.wait` before it accesses that kernel's memory. Requires
  /// Capabilities::overlappedLaunch. OpenCL ignores it.
  bool overlapsPrevious = false;
};

/// An in-order queue. No call waits for the device, except synchronize(). An empty copy, fill or launch
/// throws std::logic_error, and so do arguments that do not match a kernel's parameters. Host memory must not
/// be modified until its copy completes.
class Stream : public Resource {
 public:
  virtual void upload(Region to, const void* from) = 0;
  virtual void download(void* to, Region from) = 0;
  /// Copies between buffers. The regions have equal sizes and do not overlap. Either may belong to a peer:
  /// see Device::enablePeerAccess().
  virtual void copy(Region to, Region from) = 0;
  virtual void fill(Region to, std::uint32_t word) = 0;
  virtual void launch(Kernel& kernel, LaunchShape shape, const std::vector<Argument>& arguments) = 0;

  /// `event` belongs to this stream's Device.
  virtual void record(Event& event) = 0;
  /// Later commands wait for the event's latest record. The event may belong to any other CUDA device, or to
  /// an OpenCL device in the same context.
  virtual void waitFor(Event& event) = 0;

  /// Timers do not nest, and enclose at least one command.
  virtual void startTimer(Timer& timer) = 0;
  virtual void stopTimer(Timer& timer) = 0;

  /// Hints that the commands up to the next flush() are likely to repeat exactly, so that the back end may
  /// submit them as one graph. Any call but a copy, fill or launch also ends the batch.
  virtual void beginBatch() = 0;
  /// Keeps later commands from starting until the next flush(), so that timers exclude the host's launch
  /// latency. For a few dozen commands at most. Any wait, poll or allocation unblocks all the device's
  /// streams.
  virtual void blockUntilFlush() = 0;
  /// Submits all enqueued commands to the device.
  virtual void flush() = 0;
  virtual void synchronize() = 0;

  /// The CUstream or cl_command_queue. Call flush() before enqueuing on it directly.
  [[nodiscard]] virtual NativeHandle getNativeHandle() const = 0;
};

/// Identifies a Buffer or an Event to another process on the node. It is trivially copyable: send it as
/// bytes.
struct IpcHandle {
  std::array<std::byte, 64> opaque{};
  std::uint64_t bytes = 0;  // the size of a buffer
};

/// CUDA's inter-process communication. A handle cannot be imported by the process that exported it, and the
/// exported object must outlive the imported ones. An import throws DeviceError if, for example, the
/// exporting GPU is not visible or is not a peer.
class Ipc : public Resource {
 public:
  /// `buffer` is from this Device's createBuffer(), and is not empty.
  [[nodiscard]] virtual IpcHandle exportBuffer(Buffer& buffer) = 0;
  [[nodiscard]] virtual std::unique_ptr<Buffer> importBuffer(const IpcHandle& handle) = 0;

  [[nodiscard]] virtual std::unique_ptr<Event> createExportableEvent() = 0;
  /// `event` is from createExportableEvent().
  [[nodiscard]] virtual IpcHandle exportEvent(Event& event) = 0;
  /// A wait applies to the latest record() that any process has called by then, and to nothing if there is
  /// none. So the recording process must notify the waiting one after each record(), for example with a
  /// message.
  [[nodiscard]] virtual std::unique_ptr<Event> importEvent(const IpcHandle& handle) = 0;
};

enum class StreamPriority { Normal, High };

/// Used from one thread at a time, which need not be the one that opened it.
class Device : public Resource {
 public:
  [[nodiscard]] virtual const DeviceInfo& info() const = 0;
  /// The total size of the existing buffers.
  [[nodiscard]] virtual std::size_t allocatedBytes() const = 0;

  [[nodiscard]] virtual std::unique_ptr<Buffer> createBuffer(std::size_t bytes) = 0;
  [[nodiscard]] virtual std::unique_ptr<PinnedMemory> createPinnedMemory(std::size_t bytes) = 0;
  [[nodiscard]] virtual std::unique_ptr<Stream> createStream(std::string_view name,
                                                             StreamPriority priority) = 0;
  [[nodiscard]] virtual std::unique_ptr<Event> createEvent() = 0;
  [[nodiscard]] virtual std::unique_ptr<Timer> createTimer() = 0;

  [[nodiscard]] virtual NativeContext getNativeContext() const = 0;
  /// Wraps `bytes` of the caller's memory, at any device pointer or from the start of a cl_mem. Throws
  /// InputError unless this device can access all of them. Neither this call nor the destructor synchronises,
  /// so the caller keeps the memory until the commands complete. allocatedBytes() does not count it.
  [[nodiscard]] virtual std::unique_ptr<Buffer> borrowBuffer(NativeHandle memory, std::size_t bytes) = 0;
  /// Wraps the caller's CUstream (null, CU_STREAM_LEGACY and CU_STREAM_PER_THREAD included) or in-order
  /// cl_command_queue. Throws InputError if it belongs to another context or device. The destructor does not
  /// synchronise, and may run after the caller has destroyed the stream. beginBatch() and blockUntilFlush()
  /// do nothing on it.
  [[nodiscard]] virtual std::unique_ptr<Stream> borrowStream(NativeHandle stream) = 0;

  /// Lets this device's streams copy to and from the buffers of `peer` directly, and wait for its events.
  /// Returns false if that is impossible; the caller then stages the data through the host. It is possible
  /// between CUDA devices with peer access or on one GPU, and between OpenCL devices in one context. It may
  /// be called again.
  [[nodiscard]] virtual bool enablePeerAccess(const Device& peer) = 0;
  /// Owned by the device. Null if it has no inter-process communication, as on OpenCL.
  [[nodiscard]] virtual Ipc* getIpc() = 0;

  /// Compiles kernel source as CUDA C++ or OpenCL C 1.2, with denormals
  /// flushed and NaN kept. The device keeps the program, so the same source compiles once.
  /// OpenCL has no launch bounds, so on NVIDIA GPUs it takes a register limit from a source line
  /// `#define MAX_REGISTERS n`. With SubgroupApi::Khronos, `#define REQUIRES_OPENCL_C_3` selects OpenCL
  /// C 3.0.
  [[nodiscard]] virtual Program& compile(std::string_view name, const std::string& source) = 0;
};

}  // namespace pairbench
