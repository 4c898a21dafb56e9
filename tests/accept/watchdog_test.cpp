#include "harness/accept/watchdog.h"

#include <gmock/gmock.h>

#include <latch>

#include "support/errors.h"

namespace pairbench::test {
namespace {

using accept::ActivityKind;

/// compile() blocks until it is released, and then throws. Nothing else is implemented.
struct BlockingCompilerDevice final : Device {
  BlockingCompilerDevice(std::latch& enteredLatch, std::latch& releasedLatch)
      : entered(enteredLatch), released(releasedLatch) {}

  Program& compile(std::string_view, const std::string&) override {
    entered.count_down();
    released.wait();
    throw DeviceError("compilation ended");
  }
  [[nodiscard]] const DeviceInfo& info() const override { return deviceInfo; }
  [[nodiscard]] std::size_t allocatedBytes() const override { return 0; }
  std::unique_ptr<Buffer> createBuffer(std::size_t) override { return {}; }
  std::unique_ptr<PinnedMemory> createPinnedMemory(std::size_t) override { return {}; }
  std::unique_ptr<Stream> createStream(std::string_view, StreamPriority) override { return {}; }
  std::unique_ptr<Event> createEvent() override { return {}; }
  std::unique_ptr<Timer> createTimer() override { return {}; }
  [[nodiscard]] NativeContext getNativeContext() const override { return {}; }
  std::unique_ptr<Buffer> borrowBuffer(NativeHandle, std::size_t) override { return {}; }
  std::unique_ptr<Stream> borrowStream(NativeHandle) override { return {}; }
  bool enablePeerAccess(const Device&) override { return false; }
  Ipc* getIpc() override { return nullptr; }

  std::latch& entered;
  std::latch& released;
  DeviceInfo deviceInfo;
};

TEST(Watchdog, ExemptsCompilationUpToTheCompileTimeout) {
  struct Case {
    ActivityKind kind;
    double secondsSinceProgress, secondsSinceCpuUse, expectedSeconds;
  };
  const std::vector<Case> cases = {{ActivityKind::Normal, 5, 0, 5},           // a spinning wait
                                   {ActivityKind::Compilation, 100, 100, 0},  // a compiler in another process
                                   {ActivityKind::Compilation, 301, 0, 301},
                                   {ActivityKind::FirstLaunch, 100, 0.2, 0.2},  // code generation at launch
                                   {ActivityKind::FirstLaunch, 100, 5, 5},  // a hang after code generation
                                   {ActivityKind::FirstLaunch, 1, 5, 1},
                                   {ActivityKind::FirstLaunch, 301, 0, 301}};
  for (const Case& c : cases) {
    EXPECT_EQ(accept::computeUnresponsiveSeconds(c.kind, c.secondsSinceProgress, c.secondsSinceCpuUse, {}),
              c.expectedSeconds)
        << "case " << &c - cases.data();
  }
}

TEST(Watchdog, CountsTimeOnlyOutsideCompile) {
  std::latch compileEntered(1);
  std::latch compileReleased(1);
  std::latch hangEntered(1);
  std::latch hangReleased(1);
  accept::WatchdogThread thread([&](accept::Heartbeat& heartbeat) {
    heartbeat.beginActivity("computing");
    const auto device =
        accept::trackCompilations(std::make_unique<BlockingCompilerDevice>(compileEntered, compileReleased));
    EXPECT_THROW((void)device->compile("program", ""), DeviceError);
    hangEntered.count_down();
    hangReleased.wait();
  });
  const auto pollAfterPause = [&thread](const accept::WatchdogTimeouts& timeouts) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    return thread.pollUnresponsiveSeconds(timeouts);
  };

  compileEntered.wait();
  EXPECT_EQ(pollAfterPause({}), 0);
  EXPECT_GT(pollAfterPause({.compileSeconds = 0}), 0);
  EXPECT_STREQ(thread.heartbeat().getDescription(), "compiling kernels");
  compileReleased.count_down();

  hangEntered.wait();
  EXPECT_GT(pollAfterPause({}), 0);
  EXPECT_STREQ(thread.heartbeat().getDescription(), "computing");
  hangReleased.count_down();
  while (!thread.isFinished()) std::this_thread::yield();
}

}  // namespace
}  // namespace pairbench::test
