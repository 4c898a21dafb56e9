#include "harness/accept/stage_runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <list>

#include "support/errors.h"

namespace pairbench::accept {
namespace {

std::string describeHang(const Heartbeat& heartbeat) {
  return fmt::format("hung: no response for {:.1f} s while {}", heartbeat.getSecondsSinceProgress(),
                     heartbeat.getDescription());
}

}  // namespace

StageRunner::StageRunner(double hangTimeoutSeconds, const std::atomic<bool>& interrupted,
                         std::function<void(const char*)> onPoll)
    : hangTimeoutSeconds_(hangTimeoutSeconds), interrupted_(interrupted), onPoll_(std::move(onPoll)) {}

bool StageRunner::shouldWaitFor(WatchdogThread& thread, DeviceTestLog* log) {
  constexpr double kStopTimeoutSeconds = 3;
  if (thread.isFinished()) return false;
  if (interrupted_) {
    thread.heartbeat().requestStop();
    if (!sinceInterrupt_) sinceInterrupt_.emplace();
  }
  const double unresponsiveSeconds =
      thread.pollUnresponsiveSeconds({.hangTimeoutSeconds = hangTimeoutSeconds_});
  if (log != nullptr) log->recordUnresponsiveTime(unresponsiveSeconds);
  const bool timedOut = unresponsiveSeconds > hangTimeoutSeconds_ ||
                        (sinceInterrupt_ && sinceInterrupt_->seconds() > kStopTimeoutSeconds);
  hasDetachedThreads_ |= timedOut;
  return !timedOut;
}

void StageRunner::sleepAndPoll(const char* progressLabel) {
  std::this_thread::sleep_for(std::chrono::milliseconds(2));
  onPoll_(progressLabel);
}

DeviceList StageRunner::listDevices(const Hardware& hardware) {
  const auto task = std::make_shared<std::packaged_task<DeviceList()>>(hardware.listDevices);
  std::future<DeviceList> devices = task->get_future();
  WatchdogThread thread([task](Heartbeat& heartbeat) {
    heartbeat.beginActivity("listing the devices");
    (*task)();
  });
  while (shouldWaitFor(thread)) sleepAndPoll("finding devices");
  if (interrupted_) return {};
  if (!thread.isFinished()) throw DeviceError("a driver " + describeHang(thread.heartbeat()));
  return devices.get();
}

void StageRunner::runThreads(const DeviceTests& tests, const char* progressLabel, const Stage& stage) {
  std::list<std::pair<std::shared_ptr<DeviceTest>, WatchdogThread>> threads;
  for (const auto& test : tests) {
    threads.emplace_back(test, [test, stage](Heartbeat& heartbeat) {
      try {
        stage(*test, heartbeat);
      } catch (const std::exception& error) {
        test->log.recordError(fmt::format("{}, while {}", error.what(), heartbeat.getDescription()));
      }
    });
  }
  while (!threads.empty()) {
    sleepAndPoll(progressLabel);
    threads.remove_if([this](auto& entry) {
      auto& [test, thread] = entry;
      if (shouldWaitFor(thread, &test->log)) return false;
      if (!thread.isFinished()) {
        if (!interrupted_) test->log.recordError(describeHang(thread.heartbeat()));
        blockedTests_.push_back(test);
      }
      return true;
    });
  }
}

void StageRunner::run(const DeviceTests& tests, const char* progressLabel, const Stage& stage) {
  runThreads(selectActive(tests), progressLabel, stage);
}

void StageRunner::runWithPeer(const std::shared_ptr<DeviceTest>& test,
                              const std::shared_ptr<DeviceTest>& peer, const char* progressLabel,
                              const Stage& stage) {
  if (selectActive({test, peer}).size() < 2) return;
  runThreads({test}, progressLabel, stage);
  if (!isBlocked(test)) return;
  blockedTests_.push_back(peer);
  if (!interrupted_) peer->log.recordError(fmt::format("a copy from {} hung", test->info().id));
}

void StageRunner::closeDevices(DeviceTests tests) {
  std::erase_if(tests, [this](const auto& test) { return isBlocked(test); });
  runThreads(tests, "closing", [](DeviceTest& test, Heartbeat& heartbeat) { test.closeDevice(heartbeat); });
}

DeviceTests StageRunner::selectActive(DeviceTests tests) const {
  std::erase_if(tests, [this](const auto& test) { return interrupted_ || test->log.hasError(); });
  return tests;
}

bool StageRunner::isBlocked(const std::shared_ptr<DeviceTest>& test) const {
  return std::ranges::count(blockedTests_, test) > 0;
}

}  // namespace pairbench::accept
