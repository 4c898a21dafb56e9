#include "engine/device/opencl/opencl_stream.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/device/backends.h"
#include "engine/device/stream_validator.h"
#include "support/clock.h"
#include "support/errors.h"

namespace pairbench::opencl {
namespace {

bool isCommandComplete(Context& context, const RecordedCommand& command) {
  context.blocker.unblockAll();
  const auto status =
      OPENCL_QUERY(cl_int, clGetEventInfo, command.flushAndGetEvent(), CL_EVENT_COMMAND_EXECUTION_STATUS);
  if (status < 0) throwError(status, "an enqueued command");
  return status == CL_COMPLETE;
}

void waitOnHost(Context& context, const RecordedCommand& command) {
  context.blocker.unblockAll();
  while (context.pollToWait && !isCommandComplete(context, command)) {
  }
  cl_event handle = command.flushAndGetEvent();
  OPENCL_CALL(clWaitForEvents, 1, &handle);
}

struct OpenClEvent final : Event {
  explicit OpenClEvent(Context& owner) : context(owner) {}
  bool isComplete() override { return isCommandComplete(context, marker); }
  void wait() override { waitOnHost(context, marker); }

  Context& context;
  RecordedCommand marker;
};

/// From the start of the first command to the end of the last, as the driver recorded them.
struct TimedCommands {
  Shared<cl_event> first;
  double firstEnqueuedUs = 0;
  RecordedCommand last;
};

struct OpenClTimer final : Timer {
  explicit OpenClTimer(Context& owner) : context(owner) {}

  Interval read() override {
    waitOnHost(context, commands.last);
    const auto getTimestamp = [](const Shared<cl_event>& event, cl_profiling_info parameter) {
      return OPENCL_QUERY(cl_ulong, clGetEventProfilingInfo, event.get(), parameter);
    };
    context.clock.addSample(commands.firstEnqueuedUs,
                            getTimestamp(commands.first, CL_PROFILING_COMMAND_QUEUED));
    const cl_ulong start = getTimestamp(commands.first, CL_PROFILING_COMMAND_START);
    const cl_ulong end = std::max(start, getTimestamp(commands.last.event, CL_PROFILING_COMMAND_END));
    return {context.clock.convertToHostUs(start), 1e-3 * static_cast<double>(end - start)};
  }

  Context& context;
  TimedCommands commands;
};

cl_mem getMemoryHandle(const Region& region) {
  return region.buffer != nullptr ? static_cast<OpenClBuffer*>(region.buffer)->memory.get() : nullptr;
}

class OpenClStream final : public Stream {
 public:
  OpenClStream(Context& context, Owned<cl_command_queue> queue, bool isBorrowed)
      : context_(context), queue_(std::move(queue)), isBorrowed_(isBorrowed) {
    context_.queues.push_back(queue_.get());
  }
  ~OpenClStream() override {
    if (!isBorrowed_) {
      context_.blocker.unblockAll();
      clFinish(queue_.get());
    }
    context_.queues.erase(std::ranges::find(context_.queues, queue_.get()));
  }

  void upload(Region to, const void* from) override {
    prepareCopy(to, from);
    enqueue([&](cl_event* event) {
      OPENCL_CALL(clEnqueueWriteBuffer, queue_.get(), getMemoryHandle(to), CL_FALSE, to.offset, to.bytes,
                  from, 0, nullptr, event);
    });
  }

  void download(void* to, Region from) override {
    prepareCopy(from, to);
    enqueue([&](cl_event* event) {
      OPENCL_CALL(clEnqueueReadBuffer, queue_.get(), getMemoryHandle(from), CL_FALSE, from.offset, from.bytes,
                  to, 0, nullptr, event);
    });
  }

  void copy(Region to, Region from) override {
    validator_.checkCopy(to, from);
    enqueue([&](cl_event* event) {
      OPENCL_CALL(clEnqueueCopyBuffer, queue_.get(), getMemoryHandle(from), getMemoryHandle(to), from.offset,
                  to.offset, to.bytes, 0, nullptr, event);
    });
  }

  void fill(Region to, std::uint32_t word) override {
    validator_.checkFill(to);
    enqueue([&](cl_event* event) {
      OPENCL_CALL(clEnqueueFillBuffer, queue_.get(), getMemoryHandle(to), &word, sizeof word, to.offset,
                  to.bytes, 0, nullptr, event);
    });
  }

  void launch(Kernel& kernel, LaunchShape shape, const std::vector<Argument>& arguments) override {
    validator_.checkLaunch(kernel, shape, arguments);
    auto& target = static_cast<OpenClKernel&>(kernel);
    requireArgumentCount(kernel, target.parameterCount, arguments.size());
    for (cl_uint i = 0; i < arguments.size(); ++i) {
      cl_mem memory = getMemoryHandle(arguments[i].region);
      const bool isBuffer = memory != nullptr || arguments[i].value.empty();
      const std::span<const std::byte> value =
          isBuffer ? std::as_bytes(std::span(&memory, 1)) : arguments[i].value;
      const cl_int status = clSetKernelArg(target.handle.get(), i, value.size(), value.data());
      if (status == CL_INVALID_ARG_SIZE) {
        throw std::logic_error(
            fmt::format("parameter {} of kernel {} does not match its argument of {} bytes", i, target.symbol,
                        value.size()));
      }
      if (status != CL_SUCCESS) throwError(status, fmt::format("clSetKernelArg {} of {}", i, target.symbol));
    }
    const std::size_t local = shape.groupSize;
    const std::size_t global = shape.groups * local;
    if (target.lastLaunch.event) waitForOtherQueue(target.lastLaunch);
    enqueue([&](cl_event* event) {
      const cl_int status = clEnqueueNDRangeKernel(queue_.get(), target.handle.get(), 1, nullptr, &global,
                                                   &local, 0, nullptr, event);
      if (status != CL_SUCCESS) throwError(status, "clEnqueueNDRangeKernel of " + target.symbol);
    });
    if (context_.serializeLaunches) target.lastLaunch = enqueueMarker();
  }

  void record(Event& event) override {
    auto& target = static_cast<OpenClEvent&>(event);
    requireUsage(&target.context == &context_, "record() got an Event of another Device");
    target.marker = enqueueMarker();
  }

  void waitFor(Event& event) override { waitForOtherQueue(static_cast<OpenClEvent&>(event).marker); }

  void startTimer(Timer& timer) override {
    validator_.checkStartTimer();
    timed_ = static_cast<OpenClTimer&>(timer).commands = {};
  }

  void stopTimer(Timer& timer) override {
    validator_.checkStopTimer();
    static_cast<OpenClTimer&>(timer).commands = std::exchange(timed_, {});
  }

  void beginBatch() override {}

  void blockUntilFlush() override {
    if (isBorrowed_ || !context_.blocker.isEnabled()) return;
    const Shared<cl_event> releaseEvent = OPENCL_CREATE(clCreateUserEvent, context_.handle.get());
    context_.blocker.addBlock([releaseEvent] { clSetUserEventStatus(releaseEvent.get(), CL_COMPLETE); });
    isBlocked_ = true;
    enqueueBarrier(releaseEvent.get());
  }

  void flush() override {
    if (std::exchange(isBlocked_, false)) context_.blocker.unblockAll();
    OPENCL_CALL(clFlush, queue_.get());
  }

  void synchronize() override {
    isBlocked_ = false;
    context_.blocker.unblockAll();
    if (context_.pollToWait) waitOnHost(context_, enqueueMarker());
    OPENCL_CALL(clFinish, queue_.get());
  }

  [[nodiscard]] NativeHandle getNativeHandle() const override { return queue_.get(); }

 private:
  void prepareCopy(const Region& region, const void* host) {
    validator_.checkCopy(region);
    if (context_.blocker.isBlocking() && !context_.pinned.contains(host, region.bytes))
      context_.blocker.unblockAll();
  }

  /// An event costs time, so only timed commands get one.
  template <class Command>
  void enqueue(const Command& command) {
    if (!validator_.isTimerRunning()) return command(nullptr);
    const double enqueuedUs = getSteadyClockUs();
    cl_event event = nullptr;
    command(&event);
    timed_.last = {Owned<cl_event>(event), queue_};
    if (timed_.first) return;
    timed_.first = timed_.last.event;
    timed_.firstEnqueuedUs = enqueuedUs;
  }

  RecordedCommand enqueueMarker() {
    cl_event event = nullptr;
    OPENCL_CALL(clEnqueueMarkerWithWaitList, queue_.get(), 0, nullptr, &event);
    return {Owned<cl_event>(event), queue_};
  }

  void waitForOtherQueue(const RecordedCommand& command) {
    if (command.queue != queue_) enqueueBarrier(command.flushAndGetEvent());
  }

  void enqueueBarrier(cl_event event) {
    OPENCL_CALL(clEnqueueBarrierWithWaitList, queue_.get(), 1, &event, nullptr);
  }

  Context& context_;
  Shared<cl_command_queue> queue_;
  bool isBorrowed_;
  StreamValidator validator_;
  TimedCommands timed_;
  bool isBlocked_ = false;
};

}  // namespace

cl_event RecordedCommand::flushAndGetEvent() const {
  requireUsage(event != nullptr, "an Event or Timer was used before Stream::record() or stopTimer()");
  OPENCL_CALL(clFlush, queue.get());
  return event.get();
}

void ClockMapping::addSample(double hostUs, cl_ulong queuedNs) {
  constexpr double kMaxRelativeDrift = 1e-4;
  hostUs_ = deviceNs_
                ? std::max(hostUs, convertToHostUs(queuedNs) - kMaxRelativeDrift * std::abs(hostUs - hostUs_))
                : hostUs;
  deviceNs_ = queuedNs;
}

double ClockMapping::convertToHostUs(cl_ulong deviceNs) const {
  return hostUs_ + 1e-3 * static_cast<double>(static_cast<std::int64_t>(deviceNs - deviceNs_.value_or(0)));
}

std::unique_ptr<Stream> createStream(Context& context) {
  return std::make_unique<OpenClStream>(
      context,
      OPENCL_CREATE(clCreateCommandQueue, context.handle.get(), context.device, CL_QUEUE_PROFILING_ENABLE),
      false);
}

std::unique_ptr<Stream> borrowStream(Context& context, cl_command_queue queue) {
  const NativeContext owner = getOpenClStreamContext(queue);
  if (owner.context != context.handle.get() || owner.device != context.device)
    throw InputError("the cl_command_queue belongs to another OpenCL context or device");
  const auto properties =
      OPENCL_QUERY(cl_command_queue_properties, clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES);
  if ((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0)
    throw InputError("the cl_command_queue has CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, but must be in-order");
  OPENCL_CALL(clRetainCommandQueue, queue);
  return std::make_unique<OpenClStream>(context, Owned<cl_command_queue>(queue), true);
}

std::unique_ptr<Event> createEvent(Context& context) { return std::make_unique<OpenClEvent>(context); }
std::unique_ptr<Timer> createTimer(Context& context) { return std::make_unique<OpenClTimer>(context); }

}  // namespace pairbench::opencl
