#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace pairbench {

/// Tracks the streams of one device that Stream::blockUntilFlush() has blocked.
///
/// Waiting on the host for a blocked stream would deadlock, so a back end calls unblockAll() before every
/// driver call that is known to synchronise. Other calls synchronise only sometimes: a launch does so under a
/// profiler, or when the queue is full. For those, a watchdog thread unblocks the streams after a timeout.
/// After kMaxTimeouts consecutive timeouts, isEnabled() is false and the back end stops blocking.
class StreamBlocker {
 public:
  static constexpr int kMaxTimeouts = 4;

  StreamBlocker() = default;
  StreamBlocker(const StreamBlocker&) = delete;
  StreamBlocker& operator=(const StreamBlocker&) = delete;
  ~StreamBlocker() { unblockAll(); }

  /// Registers `release`, which unblocks one stream and may run on any thread. The caller then enqueues the
  /// command that blocks the stream.
  void addBlock(std::function<void()> release);
  void unblockAll();

  [[nodiscard]] bool isBlocking() const { return isBlocking_; }
  [[nodiscard]] bool isEnabled() const { return consecutiveTimeouts_ < kMaxTimeouts; }

 private:
  /// Requires mutex_.
  void runReleases();
  void runWatchdog(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any stopSignal_;
  std::vector<std::function<void()>> releases_;
  std::uint64_t unblockCount_ = 0;
  std::atomic<bool> isBlocking_ = false;
  std::atomic<int> consecutiveTimeouts_ = 0;
  std::jthread watchdog_;
};

}  // namespace pairbench
