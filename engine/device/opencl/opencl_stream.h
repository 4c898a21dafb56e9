#pragma once

#include <optional>
#include <vector>

#include "engine/device/device.h"
#include "engine/device/opencl/opencl_api.h"
#include "engine/device/pinned_ranges.h"
#include "engine/device/stream_blocker.h"

namespace pairbench::opencl {

/// Converts device timestamps to host time. A command's QUEUED timestamp follows a reading of the host's
/// clock, so each such pair is a lower bound on the offset. The largest bound is kept, minus the possible
/// drift.
class ClockMapping {
 public:
  void addSample(double hostUs, cl_ulong queuedNs);
  [[nodiscard]] double convertToHostUs(cl_ulong deviceNs) const;

 private:
  double hostUs_ = 0;
  std::optional<cl_ulong> deviceNs_;
};

/// The event of an enqueued command.
struct RecordedCommand {
  Shared<cl_event> event;
  Shared<cl_command_queue> queue;

  /// Without the flush, a wait on the host or on another queue might never return.
  [[nodiscard]] cl_event flushAndGetEvent() const;
};

/// The state that the objects of one OpenCL device share.
struct Context {
  cl_device_id device = nullptr;
  Owned<cl_context> handle;
  bool pollToWait = false;  // the driver's own waits may sleep
  // PoCL before version 6 aborts if one kernel runs on two queues at once, with different grids.
  bool serializeLaunches = false;
  StreamBlocker blocker;
  PinnedRanges pinned;
  ClockMapping clock;
  std::vector<cl_command_queue> queues;  // of the streams that exist
};

struct OpenClBuffer : Buffer {
  [[nodiscard]] std::size_t bytes() const override { return size; }
  [[nodiscard]] NativeHandle getNativeHandle() const override { return memory.get(); }

  Owned<cl_mem> memory;
  std::size_t size = 0;
};

struct OpenClKernel final : Kernel {
  [[nodiscard]] const std::string& name() const override { return symbol; }

  std::string symbol;
  Owned<cl_kernel> handle;
  std::size_t parameterCount = 0;
  RecordedCommand lastLaunch;  // kept only with serializeLaunches
};

std::unique_ptr<Stream> createStream(Context& context);
std::unique_ptr<Stream> borrowStream(Context& context, cl_command_queue queue);
std::unique_ptr<Event> createEvent(Context& context);
std::unique_ptr<Timer> createTimer(Context& context);

}  // namespace pairbench::opencl
