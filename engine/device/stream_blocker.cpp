#include "engine/device/stream_blocker.h"

#include <chrono>

namespace pairbench {

void StreamBlocker::addBlock(std::function<void()> release) {
  if (!watchdog_.joinable()) {
    watchdog_ = std::jthread([this](const std::stop_token& stop) { runWatchdog(stop); });
  }
  const std::scoped_lock lock(mutex_);
  releases_.push_back(std::move(release));
  isBlocking_ = true;
}

void StreamBlocker::unblockAll() {
  if (!isBlocking_) return;
  const std::scoped_lock lock(mutex_);
  if (isBlocking_) consecutiveTimeouts_ = 0;
  runReleases();
}

void StreamBlocker::runReleases() {
  for (const auto& release : releases_) release();
  releases_.clear();
  isBlocking_ = false;
  ++unblockCount_;
}

void StreamBlocker::runWatchdog(const std::stop_token& stop) {
  constexpr std::chrono::milliseconds kTimeout{100};
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    const bool wasBlocking = isBlocking_;
    const std::uint64_t unblockCountBefore = unblockCount_;
    stopSignal_.wait_for(lock, stop, kTimeout, [] { return false; });
    if (wasBlocking && unblockCount_ == unblockCountBefore) {
      ++consecutiveTimeouts_;
      runReleases();
    }
  }
}

}  // namespace pairbench
