#include "tests/device/doubles/faulty_device.h"

#include <thread>

#include "engine/device/forwarding_device.h"
#include "support/clock.h"
#include "support/errors.h"

namespace pairbench::test {
namespace {

struct SimulatedTimer final : Timer {
  Interval read() override {
    end->wait();
    return interval;
  }

  std::unique_ptr<Event> end;
  Interval interval;
};

class FaultyStream final : public Stream {
 public:
  FaultyStream(std::unique_ptr<Stream> real, Faults& faults) : real_(std::move(real)), faults_(faults) {}

  void upload(Region to, const void* from) override { accountForCopy(to).upload(to, from); }
  void download(void* to, Region from) override {
    accountForCopy(from).download(to, from);
    if (from.bytes != faults_.corruptDownloadsOfBytes) return;
    real_->synchronize();
    static_cast<std::uint32_t*>(to)[from.bytes / 8] ^= 1U << 22;
  }
  void copy(Region to, Region from) override { accountForCopy(to).copy(to, from); }
  void fill(Region to, std::uint32_t word) override { accountForCopy(to).fill(to, word); }

  void launch(Kernel& kernel, LaunchShape shape, const std::vector<Argument>& arguments) override {
    if (faults_.beforeLaunch) faults_.beforeLaunch(kernel.name());
    if (const int argumentIndex = faults_.flipBitInArgument.exchange(-1); argumentIndex >= 0)
      flipMiddleBit(arguments.at(argumentIndex).region);
    timedUs_ += faults_.usPerLaunch;
    getStreamOrFail().launch(kernel, shape, arguments);
  }

  void record(Event& event) override { getStreamOrFail().record(event); }
  void waitFor(Event& event) override { getStreamOrFail().waitFor(event); }
  void startTimer(Timer& timer) override {
    static_cast<SimulatedTimer&>(timer).interval.startUs = getSteadyClockUs();
    timedUs_ = 0;
  }
  void stopTimer(Timer& timer) override {
    auto& simulated = static_cast<SimulatedTimer&>(timer);
    simulated.interval.durationUs = timedUs_;
    real_->record(*simulated.end);
  }
  void beginBatch() override { real_->beginBatch(); }
  void blockUntilFlush() override { real_->blockUntilFlush(); }
  void flush() override { real_->flush(); }
  void synchronize() override { getStreamOrFail().synchronize(); }
  [[nodiscard]] NativeHandle getNativeHandle() const override { return real_->getNativeHandle(); }

 private:
  Stream& getStreamOrFail() {
    while (faults_.hung) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    if (faults_.lost) throw DeviceError("the device has fallen off the bus");
    return *real_;
  }

  Stream& accountForCopy(const Region& region) {
    timedUs_ += faults_.usPer10Kb * 1e-4 * static_cast<double>(region.bytes);
    return getStreamOrFail();
  }

  void flipMiddleBit(const Region& region) {
    std::uint32_t word = 0;
    const Region middle{region.buffer, region.offset + region.bytes / 8 * 4, sizeof word};
    real_->download(&word, middle);
    real_->synchronize();
    real_->fill(middle, word ^ 1U);
  }

  std::unique_ptr<Stream> real_;
  Faults& faults_;
  double timedUs_ = 0;
};

class FaultyDevice final : public ForwardingDevice {
 public:
  FaultyDevice(Device& real, std::shared_ptr<Faults> faults, DeviceInfo identity)
      : ForwardingDevice(real), real_(real), faults_(std::move(faults)), identity_(std::move(identity)) {}

  [[nodiscard]] const DeviceInfo& info() const override { return identity_; }

  std::unique_ptr<Buffer> createBuffer(std::size_t bytes) override {
    if (allocatedBytes() + bytes > faults_->memoryBytes)
      throw DeviceError("allocation failed: out of memory");
    return real_.createBuffer(bytes);
  }
  std::unique_ptr<Stream> createStream(std::string_view name, StreamPriority priority) override {
    return std::make_unique<FaultyStream>(real_.createStream(name, priority), *faults_);
  }
  std::unique_ptr<Timer> createTimer() override {
    auto timer = std::make_unique<SimulatedTimer>();
    timer->end = real_.createEvent();
    return timer;
  }

 private:
  Device& real_;
  std::shared_ptr<Faults> faults_;
  DeviceInfo identity_;
};

}  // namespace

std::unique_ptr<Device> createFaultyDevice(Device& real, std::shared_ptr<Faults> faults,
                                           std::optional<DeviceInfo> identity) {
  return std::make_unique<FaultyDevice>(real, std::move(faults), std::move(identity).value_or(real.info()));
}

}  // namespace pairbench::test
