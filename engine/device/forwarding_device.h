#pragma once

#include "engine/device/device.h"

namespace pairbench {

/// Passes every call to another device. A decorator overrides only the calls that it changes.
class ForwardingDevice : public Device {
 public:
  explicit ForwardingDevice(Device& target) : target_(target) {}

  [[nodiscard]] const DeviceInfo& info() const override { return target_.info(); }
  [[nodiscard]] std::size_t allocatedBytes() const override { return target_.allocatedBytes(); }
  std::unique_ptr<Buffer> createBuffer(std::size_t bytes) override { return target_.createBuffer(bytes); }
  std::unique_ptr<PinnedMemory> createPinnedMemory(std::size_t bytes) override {
    return target_.createPinnedMemory(bytes);
  }
  std::unique_ptr<Stream> createStream(std::string_view name, StreamPriority priority) override {
    return target_.createStream(name, priority);
  }
  std::unique_ptr<Event> createEvent() override { return target_.createEvent(); }
  std::unique_ptr<Timer> createTimer() override { return target_.createTimer(); }
  [[nodiscard]] NativeContext getNativeContext() const override { return target_.getNativeContext(); }
  std::unique_ptr<Buffer> borrowBuffer(NativeHandle memory, std::size_t bytes) override {
    return target_.borrowBuffer(memory, bytes);
  }
  std::unique_ptr<Stream> borrowStream(NativeHandle stream) override { return target_.borrowStream(stream); }
  bool enablePeerAccess(const Device& peer) override { return target_.enablePeerAccess(peer); }
  Ipc* getIpc() override { return target_.getIpc(); }
  Program& compile(std::string_view name, const std::string& source) override {
    return target_.compile(name, source);
  }

 private:
  Device& target_;
};

}  // namespace pairbench
