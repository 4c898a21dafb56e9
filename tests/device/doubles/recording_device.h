// A device wrapper that detects data races in a schedule.
#pragma once

#include <memory>
#include <set>
#include <span>

#include "engine/device/device.h"
#include "tests/device/doubles/schedule_model.h"

namespace pairbench::test {

/// How a RecordingDevice can reach its siblings. With Ipc, a thread stands for each process.
enum class DeviceLink { None, Peer, Ipc };

/// Runs each command immediately on a real device, and records its ordering in a ScheduleModel.
///
/// Host accesses to pinned memory make no API call, so they are detected indirectly. A change to memory that
/// an incomplete command uses is a race. A command's writes become visible only when the host has waited for
/// it, so an early read returns stale data.
class RecordingDevice final : public Device {
 public:
  /// With `mappedMemory`, kernels can access pinned memory even if the real device's cannot.
  RecordingDevice(Device& real, bool mappedMemory);
  /// Another device in the same ScheduleModel. With DeviceLink::None, or without enablePeerAccess(), it
  /// throws std::logic_error if it is given another device's buffer or event. A kernel never takes another's
  /// buffer.
  RecordingDevice(const RecordingDevice& sibling, DeviceLink link);
  ~RecordingDevice() override;

  [[nodiscard]] ScheduleModel& schedule();
  /// Records an access by the test itself.
  void recordHostAccess(std::span<const std::byte> memory, Access access);

  [[nodiscard]] const DeviceInfo& info() const override;
  [[nodiscard]] std::size_t allocatedBytes() const override;
  std::unique_ptr<Buffer> createBuffer(std::size_t bytes) override;
  std::unique_ptr<PinnedMemory> createPinnedMemory(std::size_t bytes) override;
  std::unique_ptr<Stream> createStream(std::string_view name, StreamPriority priority) override;
  std::unique_ptr<Event> createEvent() override;
  std::unique_ptr<Timer> createTimer() override;
  [[nodiscard]] NativeContext getNativeContext() const override;
  /// The buffer's accesses are not related to those of another Buffer with the same memory.
  std::unique_ptr<Buffer> borrowBuffer(NativeHandle memory, std::size_t bytes) override;
  /// Returns a new recorded stream.
  std::unique_ptr<Stream> borrowStream(NativeHandle stream) override;
  bool enablePeerAccess(const Device& peer) override;
  Ipc* getIpc() override { return ipc_.get(); }
  [[nodiscard]] bool canAccess(const Device* owner) const { return owner == this || peers_.contains(owner); }
  Program& compile(std::string_view name, const std::string& source) override;

  struct State;

 private:
  std::shared_ptr<State> state_;
  DeviceLink link_ = DeviceLink::None;
  std::set<const Device*> peers_;
  std::unique_ptr<Ipc> ipc_;
};

}  // namespace pairbench::test
