#include "tests/device/doubles/recording_device.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <optional>

#include "engine/device/pinned_ranges.h"
#include "engine/device/stream_validator.h"
#include "support/clock.h"

namespace pairbench::test {
namespace {

using Bytes = std::vector<std::byte>;

ScheduleModel::Range getHostRange(std::span<const std::byte> memory) {
  const auto begin = getAddress(memory.data());
  return {nullptr, begin, begin + memory.size()};
}

/// A command's use of pinned memory, until the host knows that it is finished.
struct PinnedAccess {
  ScheduleModel::Command command;
  std::span<std::byte> memory;
  Bytes hostSnapshot;
  Bytes written;  // by the command, if anything
};

}  // namespace

struct RecordingDevice::State {
  Device& real;
  bool mappedMemory;
  std::unique_ptr<Stream> realStream = real.createStream("recorded", StreamPriority::Normal);
  ScheduleModel schedule;
  PinnedRanges pinned;
  std::vector<PinnedAccess> pinnedAccesses;

  void detectHostWrites() {
    for (const PinnedAccess& use : pinnedAccesses) {
      if (std::memcmp(use.memory.data(), use.hostSnapshot.data(), use.hostSnapshot.size()) == 0) continue;
      schedule.races.insert("the host writes what " + use.command.description + " uses");
    }
  }

  void recordHostWait(const ScheduleModel::Point& point) {
    detectHostWrites();
    schedule.recordHostWait(point);
    const auto isComplete = [this](const PinnedAccess& use) {
      return schedule.isCompleteOnHost(use.command);
    };
    for (const PinnedAccess& use : pinnedAccesses) {
      if (isComplete(use)) std::ranges::copy(use.written, use.memory.begin());
    }
    std::erase_if(pinnedAccesses, isComplete);
    for (PinnedAccess& use : pinnedAccesses)
      std::memcpy(use.hostSnapshot.data(), use.memory.data(), use.hostSnapshot.size());
  }

  /// Host memory as a command sees it, with what earlier commands wrote there.
  [[nodiscard]] Bytes getVisibleContent(std::span<const std::byte> memory) const {
    Bytes content(memory.begin(), memory.end());
    const ScheduleModel::Range requested = getHostRange(memory);
    for (const PinnedAccess& use : pinnedAccesses) {
      const std::uintptr_t start = getHostRange(use.memory).begin;
      const std::uintptr_t begin = std::max(requested.begin, start);
      const std::uintptr_t end = std::min(requested.end, start + use.written.size());
      if (begin < end)
        std::memcpy(&content[begin - requested.begin], &use.written[begin - start], end - begin);
    }
    return content;
  }

  void recordPinnedAccess(const ScheduleModel::Command& command, std::span<std::byte> memory, Access access,
                          Bytes written = {}) {
    detectHostWrites();
    schedule.recordAccess(command, getHostRange(memory), access);
    if (pinned.contains(memory.data(), memory.size())) {
      pinnedAccesses.push_back({command, memory, Bytes(memory.begin(), memory.end()), std::move(written)});
    } else {
      std::ranges::copy(written, memory.begin());  // Its lifetime is unknown, so it cannot be written later.
    }
  }

  /// Reveals a host copy from pinned memory that a download has not yet filled, by its content.
  void detectStaleCopy(std::span<const std::byte> memory) {
    for (const PinnedAccess& use : pinnedAccesses) {
      const bool isStale = !use.written.empty() && use.written != use.hostSnapshot &&
                           use.memory.data() != memory.data() && std::ranges::equal(memory, use.hostSnapshot);
      if (isStale) schedule.races.insert("the host copies what " + use.command.description + " writes");
    }
  }

  void uploadNow(const Region& to, std::span<const std::byte> memory) const {
    const Bytes content = getVisibleContent(memory);
    realStream->upload(to, content.data());
    realStream->synchronize();
  }

  [[nodiscard]] Bytes downloadNow(const Region& from) const {
    Bytes content(from.bytes);
    realStream->download(content.data(), from);
    realStream->synchronize();
    return content;
  }
};

namespace {

using RecorderState = RecordingDevice::State;

/// Device memory, or with `host` set, a copy of pinned memory that is updated around each launch.
struct RecordedBuffer final : Buffer {
  RecordedBuffer(RecorderState& recorder, const Device& owner, std::shared_ptr<Buffer> memory)
      : state(recorder), device(&owner), real(std::move(memory)) {}
  ~RecordedBuffer() override {
    if (real.use_count() == 1) state.schedule.eraseAccesses({real.get(), 0, bytes()});
  }
  [[nodiscard]] std::size_t bytes() const override { return real->bytes(); }
  [[nodiscard]] NativeHandle getNativeHandle() const override { return real->getNativeHandle(); }

  RecorderState& state;
  const Device* device;
  std::shared_ptr<Buffer> real;  // shared with imports
  std::byte* host = nullptr;
};

struct RecordedPinnedMemory final : PinnedMemory {
  RecordedPinnedMemory(RecorderState& recorder, const Device& owner, std::size_t size)
      : state(recorder), memory(size) {
    state.pinned.add(memory);
    if (state.mappedMemory) view.emplace(state, owner, state.real.createBuffer(size)).host = memory.data();
  }
  ~RecordedPinnedMemory() override {
    PinnedRanges freed;
    freed.add(memory);
    std::erase_if(state.pinnedAccesses, [&](const PinnedAccess& use) {
      return freed.contains(use.memory.data(), use.memory.size());
    });
    state.schedule.eraseAccesses(getHostRange(memory));
    state.pinned.remove(memory);
  }
  std::span<std::byte> bytes() override { return memory; }
  Buffer* getDeviceView() override { return view ? &*view : nullptr; }

  RecorderState& state;
  Bytes memory;
  std::optional<RecordedBuffer> view;
};

struct RecordedEvent final : Event {
  RecordedEvent(RecorderState& recorder, const Device& owner) : state(recorder), device(&owner) {}
  [[nodiscard]] const ScheduleModel::Point& getRecordedPoint() const {
    if (exported != nullptr) return exported->getRecordedPoint();
    if (!point) throw std::logic_error("an event was used before it was recorded");
    return *point;
  }
  bool isComplete() override {
    wait();
    return true;
  }
  void wait() override { state.recordHostWait(getRecordedPoint()); }

  RecorderState& state;
  const Device* device;
  std::optional<ScheduleModel::Point> point;
  const RecordedEvent* exported = nullptr;  // of an imported event
};

struct RecordedTimer final : Timer {
  RecordedTimer(RecorderState& recorder, const Device& owner) : end(recorder, owner) {}
  Interval read() override {
    end.wait();
    return interval;
  }

  RecordedEvent end;
  Interval interval;
};

/// A handle holds the address of the exported object.
class RecordedIpc final : public Ipc {
 public:
  RecordedIpc(RecorderState& state, const Device& device) : state_(state), device_(device) {}

  IpcHandle exportBuffer(Buffer& buffer) override { return makeHandle(buffer, buffer.bytes()); }
  std::unique_ptr<Buffer> importBuffer(const IpcHandle& handle) override {
    return std::make_unique<RecordedBuffer>(state_, device_, getExported<RecordedBuffer>(handle).real);
  }
  std::unique_ptr<Event> createExportableEvent() override {
    return std::make_unique<RecordedEvent>(state_, device_);
  }
  IpcHandle exportEvent(Event& event) override { return makeHandle(event, 0); }
  std::unique_ptr<Event> importEvent(const IpcHandle& handle) override {
    auto event = std::make_unique<RecordedEvent>(state_, device_);
    event->exported = &getExported<RecordedEvent>(handle);
    return event;
  }

 private:
  using AddressBytes = std::array<const Resource*, sizeof(IpcHandle::opaque) / sizeof(void*)>;

  static IpcHandle makeHandle(const Resource& object, std::size_t bytes) {
    return {std::bit_cast<decltype(IpcHandle::opaque)>(AddressBytes{&object}), bytes};
  }
  template <class T>
  static const T& getExported(const IpcHandle& handle) {
    return dynamic_cast<const T&>(*std::bit_cast<AddressBytes>(handle.opaque).front());
  }

  RecorderState& state_;
  const Device& device_;
};

void requireAccess(bool hasAccess, const char* use) {
  if (!hasAccess)
    throw std::logic_error(std::string(use) + " belongs to a device that the stream cannot access");
}

class RecordedStream final : public Stream {
 public:
  RecordedStream(RecorderState& state, const RecordingDevice& device, std::string_view name)
      : state_(state),
        device_(device),
        schedule_(state.schedule),
        id_(schedule_.addStream(std::string(name))) {}

  void upload(Region to, const void* from) override {
    validator_.checkCopy(to);
    const ScheduleModel::Command command = schedule_.enqueue(id_, "upload");
    const std::span source(static_cast<std::byte*>(const_cast<void*>(from)), to.bytes);
    if (!schedule_.droppedWait.empty()) state_.detectStaleCopy(source);
    state_.uploadNow(getRealRegion(to), source);
    state_.recordPinnedAccess(command, source, Access::Read);
    recordRegionAccess(command, to, Access::Write);
  }

  void download(void* to, Region from) override {
    validator_.checkCopy(from);
    const ScheduleModel::Command command = schedule_.enqueue(id_, "download");
    uploadMappedBytes(from);
    recordRegionAccess(command, from, Access::Read);
    state_.recordPinnedAccess(command, {static_cast<std::byte*>(to), from.bytes}, Access::Write,
                              state_.downloadNow(getRealRegion(from)));
  }

  void copy(Region to, Region from) override {
    validator_.checkCopy(to, from);
    const ScheduleModel::Command command = schedule_.enqueue(id_, "copy");
    for (const Region& region : {to, from})
      requireAccess(device_.canAccess(getRecordedBuffer(region).device), "a buffer of a copy");
    uploadMappedBytes(from);
    state_.realStream->copy(getRealRegion(to), getRealRegion(from));
    recordRegionAccess(command, from, Access::Read);
    recordRegionAccess(command, to, Access::Write);
  }

  void fill(Region to, std::uint32_t word) override {
    validator_.checkFill(to);
    state_.realStream->fill(getRealRegion(to), word);
    recordRegionAccess(schedule_.enqueue(id_, "fill"), to, Access::Write);
  }

  void launch(Kernel& kernel, LaunchShape shape, const std::vector<Argument>& arguments) override {
    validator_.checkLaunch(kernel, shape, arguments);
    const ScheduleModel::Command command = schedule_.enqueueKernel(id_, kernel.name());
    std::vector<Argument> realArguments = arguments;
    for (Argument& argument : realArguments) {
      if (argument.region.buffer == nullptr) continue;
      requireAccess(getRecordedBuffer(argument.region).device == &device_, "a kernel's buffer");
      uploadMappedBytes(argument.region);
      argument.region = getRealRegion(argument.region);
    }
    state_.realStream->launch(kernel, shape, realArguments);
    for (const Argument& argument : arguments) {
      if (argument.region.buffer != nullptr) recordRegionAccess(command, argument.region, argument.access);
    }
  }

  void record(Event& event) override {
    requireAccess(static_cast<RecordedEvent&>(event).device == &device_, "an event to record");
    static_cast<RecordedEvent&>(event).point = schedule_.getCurrentPoint(id_);
  }
  void waitFor(Event& event) override {
    requireAccess(device_.canAccess(static_cast<RecordedEvent&>(event).device), "an event to wait for");
    schedule_.recordStreamWait(id_, static_cast<RecordedEvent&>(event).getRecordedPoint());
  }
  void startTimer(Timer& timer) override {
    validator_.checkStartTimer();
    static_cast<RecordedTimer&>(timer).interval.startUs = getSteadyClockUs();
  }
  void stopTimer(Timer& timer) override {
    validator_.checkStopTimer();
    auto& recorded = static_cast<RecordedTimer&>(timer);
    recorded.interval.durationUs = getSteadyClockUs() - recorded.interval.startUs;
    record(recorded.end);
  }
  void beginBatch() override {}
  void blockUntilFlush() override {}
  void flush() override {}
  void synchronize() override { state_.recordHostWait(schedule_.getCurrentPoint(id_)); }
  [[nodiscard]] NativeHandle getNativeHandle() const override { return state_.realStream->getNativeHandle(); }

 private:
  static RecordedBuffer& getRecordedBuffer(const Region& region) {
    return static_cast<RecordedBuffer&>(*region.buffer);
  }
  static Region getRealRegion(const Region& region) {
    return {getRecordedBuffer(region).real.get(), region.offset, region.bytes};
  }
  /// Empty for device memory.
  static std::span<std::byte> getMappedBytes(const Region& region) {
    std::byte* host = getRecordedBuffer(region).host;
    return host != nullptr ? std::span(host + region.offset, region.bytes) : std::span<std::byte>();
  }

  void uploadMappedBytes(const Region& region) {
    if (const auto mapped = getMappedBytes(region); !mapped.empty())
      state_.uploadNow(getRealRegion(region), mapped);
  }

  void recordRegionAccess(const ScheduleModel::Command& command, const Region& region, Access access) {
    if (const auto mapped = getMappedBytes(region); !mapped.empty()) {
      state_.recordPinnedAccess(command, mapped, access,
                                access == Access::Read ? Bytes() : state_.downloadNow(getRealRegion(region)));
    } else {
      schedule_.recordAccess(
          command, {getRealRegion(region).buffer, region.offset, region.offset + region.bytes}, access);
    }
  }

  RecorderState& state_;
  const RecordingDevice& device_;
  ScheduleModel& schedule_;
  int id_;
  StreamValidator validator_;
};

}  // namespace

RecordingDevice::RecordingDevice(Device& real, bool mappedMemory) : state_(new State{real, mappedMemory}) {}
RecordingDevice::RecordingDevice(const RecordingDevice& sibling, DeviceLink link)
    : state_(sibling.state_),
      link_(link),
      ipc_(link == DeviceLink::Ipc ? std::make_unique<RecordedIpc>(*state_, *this) : nullptr) {}
RecordingDevice::~RecordingDevice() = default;

bool RecordingDevice::enablePeerAccess(const Device& peer) {
  if (link_ == DeviceLink::Peer) peers_.insert(&peer);
  return canAccess(&peer);
}

ScheduleModel& RecordingDevice::schedule() { return state_->schedule; }

void RecordingDevice::recordHostAccess(std::span<const std::byte> memory, Access access) {
  state_->schedule.recordHostAccess(getHostRange(memory), access);
}

const DeviceInfo& RecordingDevice::info() const { return state_->real.info(); }
std::size_t RecordingDevice::allocatedBytes() const { return state_->real.allocatedBytes(); }

std::unique_ptr<Buffer> RecordingDevice::createBuffer(std::size_t bytes) {
  return std::make_unique<RecordedBuffer>(*state_, *this, state_->real.createBuffer(bytes));
}
std::unique_ptr<PinnedMemory> RecordingDevice::createPinnedMemory(std::size_t bytes) {
  return std::make_unique<RecordedPinnedMemory>(*state_, *this, bytes);
}
std::unique_ptr<Stream> RecordingDevice::createStream(std::string_view name, StreamPriority /*priority*/) {
  return std::make_unique<RecordedStream>(*state_, *this, name);
}
std::unique_ptr<Event> RecordingDevice::createEvent() {
  return std::make_unique<RecordedEvent>(*state_, *this);
}
std::unique_ptr<Timer> RecordingDevice::createTimer() {
  return std::make_unique<RecordedTimer>(*state_, *this);
}
NativeContext RecordingDevice::getNativeContext() const { return state_->real.getNativeContext(); }
std::unique_ptr<Buffer> RecordingDevice::borrowBuffer(NativeHandle memory, std::size_t bytes) {
  return std::make_unique<RecordedBuffer>(*state_, *this, state_->real.borrowBuffer(memory, bytes));
}
std::unique_ptr<Stream> RecordingDevice::borrowStream(NativeHandle /*stream*/) {
  return std::make_unique<RecordedStream>(*state_, *this, "borrowed");
}
Program& RecordingDevice::compile(std::string_view name, const std::string& source) {
  return state_->real.compile(name, source);
}

}  // namespace pairbench::test
