#include "engine/device/cuda/cuda_stream.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "support/errors.h"

namespace pairbench::cuda {
namespace {

struct CudaTimer final : Timer {
  explicit CudaTimer(Context& owner)
      : context(owner),
        start(owner.createEvent(CU_EVENT_DEFAULT)),
        stop(owner.createEvent(CU_EVENT_DEFAULT)) {}

  Interval read() override {
    constexpr double kResolutionUs = 0.5;
    requireUsage(stopped, "Timer::read() was called before Stream::stopTimer()");
    const ContextScope scope = context.unblockAndMakeCurrent();
    CUDA_CALL(cuEventSynchronize, stop.get());
    const double elapsedUs = getElapsedUs(start.get(), stop.get());
    const double durationUs =
        std::max(elapsedUs - context.timerOverheadUs(), std::min(elapsedUs, kResolutionUs));
    return {clockReference->hostUs + getElapsedUs(clockReference->event.get(), start.get()) +
                (elapsedUs - durationUs) / 2,
            durationUs};
  }

  Context& context;
  Owned<CUevent> start, stop;
  std::shared_ptr<const ClockReference> clockReference;
  bool stopped = false;
};

CUdeviceptr getDeviceAddress(const Buffer* buffer) {
  return buffer != nullptr ? static_cast<const CudaBuffer*>(buffer)->address() : 0;
}

bool isPointer(const Argument& argument) {
  return argument.region.buffer != nullptr || argument.value.empty();
}

/// cuLaunchKernel reads one value for each of the kernel's parameters, whatever the caller has passed.
void requireMatchingArguments(const CudaKernel& kernel, const std::vector<Argument>& arguments) {
  requireArgumentCount(kernel, kernel.parameterSizes.size(), arguments.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::size_t size = isPointer(arguments[i]) ? sizeof(CUdeviceptr) : arguments[i].value.size();
    if (size != kernel.parameterSizes[i]) {
      throw std::logic_error(fmt::format("parameter {} of kernel {} has {} bytes, but its argument has {}", i,
                                         kernel.symbol, kernel.parameterSizes[i], size));
    }
  }
}

/// A kernel must opt in to more than 48 kB of shared memory. The limit only grows, so graphs stay valid.
void raiseDynamicSharedLimit(Context& context, CudaKernel& kernel, std::size_t bytes) {
  const ContextScope scope = context.unblockAndMakeCurrent();
  const CUresult result = getDriver().cuFuncSetAttribute(
      kernel.function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, static_cast<int>(bytes));
  if (result != CUDA_SUCCESS) {
    throwError(result,
               fmt::format("cuFuncSetAttribute of {} with dynamicSharedBytes {}", kernel.symbol, bytes));
  }
  kernel.dynamicSharedLimit = bytes;
}

}  // namespace

std::unique_ptr<Timer> createTimer(Context& context) { return std::make_unique<CudaTimer>(context); }

/// A launch is followed by its arguments, each as a size and that many bytes.
struct CudaStream::Command {
  enum class Kind : std::uint64_t { Upload, Download, Copy, Fill, Launch };

  Kind kind{};
  CUdeviceptr device = 0;
  void* host = nullptr;
  const CudaKernel* kernel = nullptr;
  std::size_t count = 0;   // bytes, or groups
  std::uint32_t word = 0;  // the fill value, or the group size
  std::uint32_t argumentCount = 0;
  std::uint32_t dynamicSharedBytes = 0;
  std::uint32_t overlapsPrevious = 0;  // a bool would add padding
  CUdeviceptr source = 0;
};

CudaStream::CudaStream(Context& context, StreamPriority priority)
    : context_(context), handle_(context.createStream(priority)) {
  context_.streams.push_back(this);
}

CudaStream::CudaStream(Context& context, CUstream borrowed)
    : context_(context), handle_(borrowed, [](CUstream) {}), isBorrowed_(true) {}

CudaStream::~CudaStream() {
  if (isBorrowed_) return;
  synchronizeAndEvictGraphs(0, 0);
  std::erase(context_.streams, this);
}

void CudaStream::appendBytes(const void* bytes, std::size_t count) {
  encoded_.append(static_cast<const char*>(bytes), count);
}

void CudaStream::finishCommand(bool maySynchronize) {
  static_assert(std::has_unique_object_representations_v<Command>, "padding would make equal batches differ");
  ++commandCount_;
  maySynchronize_ |= maySynchronize;
  if (!isBatching_) submit();
}

// Only a buffer of this context evicts the graphs that copy or fill it when it is freed.
void CudaStream::addCopiedBuffer(const Buffer* buffer) {
  usedAddresses_.push_back(getAddress(buffer));
  usesForeignMemory_ |= static_cast<const CudaBuffer*>(buffer)->owner() != &context_;
}

void CudaStream::enqueueCopy(const Command& command, const Region& region) {
  appendBytes(&command, sizeof command);
  addCopiedBuffer(region.buffer);
  usedAddresses_.push_back(getAddress(command.host));
  finishCommand(!context_.pinned.contains(command.host, region.bytes));
}

void CudaStream::upload(Region to, const void* from) {
  validator_.checkCopy(to);
  enqueueCopy({Command::Kind::Upload, getDeviceAddress(to.buffer) + to.offset, const_cast<void*>(from),
               nullptr, to.bytes},
              to);
}

void CudaStream::download(void* to, Region from) {
  validator_.checkCopy(from);
  enqueueCopy({Command::Kind::Download, getDeviceAddress(from.buffer) + from.offset, to, nullptr, from.bytes},
              from);
}

void CudaStream::copy(Region to, Region from) {
  validator_.checkCopy(to, from);
  const Command command{.kind = Command::Kind::Copy,
                        .device = getDeviceAddress(to.buffer) + to.offset,
                        .count = to.bytes,
                        .source = getDeviceAddress(from.buffer) + from.offset};
  appendBytes(&command, sizeof command);
  addCopiedBuffer(to.buffer);
  addCopiedBuffer(from.buffer);
  finishCommand(false);
}

void CudaStream::fill(Region to, std::uint32_t word) {
  validator_.checkFill(to);
  const Command command{
      Command::Kind::Fill, getDeviceAddress(to.buffer) + to.offset, nullptr, nullptr, to.bytes, word};
  appendBytes(&command, sizeof command);
  addCopiedBuffer(to.buffer);
  finishCommand(false);
}

void CudaStream::launch(Kernel& kernel, LaunchShape shape, const std::vector<Argument>& arguments) {
  validator_.checkLaunch(kernel, shape, arguments);
  auto& cudaKernel = static_cast<CudaKernel&>(kernel);
  requireMatchingArguments(cudaKernel, arguments);
  if (shape.dynamicSharedBytes > cudaKernel.dynamicSharedLimit)
    raiseDynamicSharedLimit(context_, cudaKernel, shape.dynamicSharedBytes);
  const Command command{.kind = Command::Kind::Launch,
                        .kernel = &cudaKernel,
                        .count = shape.groups,
                        .word = static_cast<std::uint32_t>(shape.groupSize),
                        .argumentCount = static_cast<std::uint32_t>(arguments.size()),
                        .dynamicSharedBytes = static_cast<std::uint32_t>(shape.dynamicSharedBytes),
                        .overlapsPrevious = shape.overlapsPrevious};
  appendBytes(&command, sizeof command);
  for (const Argument& argument : arguments) {
    const CUdeviceptr address = getDeviceAddress(argument.region.buffer);
    std::span<const std::byte> value = argument.value;
    if (isPointer(argument)) {
      value = std::as_bytes(std::span(&address, 1));
      usedAddresses_.push_back(getAddress(argument.region.buffer));
    }
    const std::size_t size = value.size();
    appendBytes(&size, sizeof size);
    appendBytes(value.data(), size);
  }
  // A kernel's first launch may load its code or grow the stacks, and both wait for the device.
  finishCommand(!std::exchange(cudaKernel.wasLaunched, true));
}

// The arguments are in parameters_.
void CudaStream::launchKernel(const Command& command) {
  const auto groups = static_cast<unsigned>(command.count);
  CUresult result = CUDA_SUCCESS;
  if (command.overlapsPrevious != 0) {
    CUlaunchAttribute attribute{};
    attribute.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
    attribute.value.programmaticStreamSerializationAllowed = 1;
    const CUlaunchConfig config{groups,        1,          1, command.word, 1, 1, command.dynamicSharedBytes,
                                handle_.get(), &attribute, 1};
    result = getDriver().cuLaunchKernelEx(&config, command.kernel->function, parameters_.data(), nullptr);
  } else {
    result =
        getDriver().cuLaunchKernel(command.kernel->function, groups, 1, 1, command.word, 1, 1,
                                   command.dynamicSharedBytes, handle_.get(), parameters_.data(), nullptr);
  }
  if (result != CUDA_SUCCESS) throwError(result, "cuLaunchKernel of " + command.kernel->symbol);
}

void CudaStream::submitIndividually() {
  char* next = encoded_.data();
  const auto readNext = [&next](auto& value) {
    std::memcpy(static_cast<void*>(&value), next, sizeof value);
    next += sizeof value;
  };
  Command::Kind previousKind = Command::Kind::Launch;
  for (int i = 0; i < commandCount_; ++i) {
    Command command;
    readNext(command);
    switch (command.kind) {
      case Command::Kind::Upload:
        CUDA_CALL(cuMemcpyHtoDAsync, command.device, command.host, command.count, handle_.get());
        break;
      case Command::Kind::Download:
        CUDA_CALL(cuMemcpyDtoHAsync, command.host, command.device, command.count, handle_.get());
        break;
      case Command::Kind::Copy:
        // With unified addressing, the driver infers the device of each pointer.
        CUDA_CALL(cuMemcpyAsync, command.device, command.source, command.count, handle_.get());
        break;
      case Command::Kind::Fill:
        CUDA_CALL(cuMemsetD32Async, command.device, command.word, command.count / 4, handle_.get());
        break;
      case Command::Kind::Launch: {
        parameters_.resize(command.argumentCount);
        for (void*& parameter : parameters_) {
          std::size_t size = 0;
          readNext(size);
          parameter = std::exchange(next, next + size);
        }
        // A graph allows a programmatic dependency only between two kernels.
        if (previousKind != Command::Kind::Launch) command.overlapsPrevious = 0;
        launchKernel(command);
      }
    }
    previousKind = command.kind;
  }
}

// The graph runs at the priority of the stream that launches it.
Owned<CUgraphExec> CudaStream::captureGraph() {
  const auto endCapture = [this](CUresult& result) {
    CUgraph graph = nullptr;
    result = getDriver().cuStreamEndCapture(handle_.get(), &graph);
    return context_.takeOwnership(graph, getDriver().cuGraphDestroy);
  };
  CUresult result = CUDA_SUCCESS;
  CUDA_CALL(cuStreamBeginCapture, handle_.get(), CU_STREAM_CAPTURE_MODE_RELAXED);
  try {
    submitIndividually();
  } catch (const DeviceError&) {
    endCapture(result);
    throw;
  }
  const Owned<CUgraph> graph = endCapture(result);
  check(result, "cuStreamEndCapture");
  CUgraphExec executable = nullptr;
  CUDA_CALL(cuGraphInstantiateWithFlags, &executable, graph.get(), 0);
  return context_.takeOwnership(executable, getDriver().cuGraphExecDestroy);
}

void CudaStream::submit() {
  constexpr std::size_t kMaxCachedBatches = 1024;
  if (commandCount_ == 0) return;
  const ContextScope scope = context_.makeCurrent();
  const auto clear = [](CudaStream* stream) {
    stream->encoded_.clear();
    stream->usedAddresses_.clear();
    stream->commandCount_ = 0;
    stream->maySynchronize_ = false;
    stream->usesForeignMemory_ = false;
  };
  const std::unique_ptr<CudaStream, decltype(clear)> clearOnExit(this, clear);

  if (maySynchronize_) context_.blocker.unblockAll();
  if (commandCount_ == 1 || maySynchronize_ || usesForeignMemory_) return submitIndividually();
  if (graphs_.size() >= kMaxCachedBatches) {
    std::erase_if(graphs_, [](const auto& entry) { return !entry.second.executable; });
    if (graphs_.size() >= kMaxCachedBatches / 2) graphs_.clear();
  }
  const auto [entry, isNew] = graphs_.try_emplace(encoded_);
  if (isNew) return submitIndividually();
  Graph& graph = entry->second;
  if (!graph.executable) {
    context_.blocker.unblockAll();
    graph = {captureGraph(), usedAddresses_};
  }
  CUDA_CALL(cuGraphLaunch, graph.executable.get(), handle_.get());
}

void CudaStream::endBatch() {
  isBatching_ = false;
  submit();
}

void CudaStream::record(Event& event) {
  const ContextScope scope = context_.makeCurrent();

  endBatch();
  auto& cudaEvent = static_cast<CudaEvent&>(event);
  requireUsage(&cudaEvent.context == &context_, "record() got an Event of another Device");
  CUDA_CALL(cuEventRecord, cudaEvent.handle.get(), handle_.get());
  cudaEvent.recorded = true;
}

void CudaStream::waitFor(Event& event) {
  const ContextScope scope = context_.makeCurrent();

  endBatch();
  CUDA_CALL(cuStreamWaitEvent, handle_.get(), static_cast<CudaEvent&>(event).getRecordedHandle(), 0);
}

void CudaStream::startTimer(Timer& timer) {
  validator_.checkStartTimer();
  const ContextScope scope = context_.makeCurrent();

  endBatch();
  auto& cudaTimer = static_cast<CudaTimer&>(timer);
  cudaTimer.stopped = false;
  cudaTimer.clockReference = context_.getClockReference();
  CUDA_CALL(cuEventRecord, cudaTimer.start.get(), handle_.get());
}

void CudaStream::stopTimer(Timer& timer) {
  validator_.checkStopTimer();
  const ContextScope scope = context_.makeCurrent();

  endBatch();
  auto& cudaTimer = static_cast<CudaTimer&>(timer);
  requireUsage(cudaTimer.clockReference != nullptr,
               "stopTimer() got a Timer that was not passed to startTimer()");
  CUDA_CALL(cuEventRecord, cudaTimer.stop.get(), handle_.get());
  cudaTimer.stopped = true;
}

void CudaStream::beginBatch() {
  submit();
  isBatching_ = !isBorrowed_;
}

void CudaStream::blockUntilFlush() {
  if (isBorrowed_) return;
  endBatch();
  static_cast<void>(context_.getClockReference());  // It cannot be renewed while a stream is blocked.
  context_.blockStream(handle_.get());
  isBlocked_ = true;
}

void CudaStream::flush() {
  endBatch();
  if (std::exchange(isBlocked_, false)) context_.blocker.unblockAll();
}

void CudaStream::synchronize() {
  flush();
  const ContextScope scope = context_.unblockAndMakeCurrent();
  CUDA_CALL(cuStreamSynchronize, handle_.get());
}

void CudaStream::synchronizeAndEvictGraphs(std::uintptr_t begin, std::uintptr_t end) noexcept {
  try {
    synchronize();
  } catch (const DeviceError&) {
    context_.blocker.unblockAll();  // The error is sticky, so the next call that can throw reports it.
  }
  std::erase_if(graphs_, [&](const auto& entry) {
    return std::ranges::any_of(entry.second.usedAddresses,
                               [&](std::uintptr_t used) { return begin <= used && used < end; });
  });
}

void CudaStream::releaseMemory(const Buffer& memory) noexcept {
  synchronizeAndEvictGraphs(getAddress(&memory), getAddress(&memory) + 1);
}

void CudaStream::releaseMemory(std::span<const std::byte> pinnedMemory) noexcept {
  synchronizeAndEvictGraphs(getAddress(pinnedMemory.data()),
                            getAddress(pinnedMemory.data()) + pinnedMemory.size());
}

}  // namespace pairbench::cuda
