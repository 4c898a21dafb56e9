// The checks of Stream's contract that all back ends share. A violation throws std::logic_error.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <vector>

#include "engine/device/device.h"

namespace pairbench {

inline void requireUsage(bool condition, const char* message) {
  if (!condition) throw std::logic_error(message);
}

void requireArgumentCount(const Kernel& kernel, std::size_t parameterCount, std::size_t argumentCount);

/// Validates the commands of one stream, in order.
class StreamValidator {
 public:
  void checkCopy(const Region& region);
  void checkCopy(const Region& to, const Region& from);
  void checkFill(const Region& region);
  void checkLaunch(const Kernel& kernel, LaunchShape shape, const std::vector<Argument>& arguments);
  void checkStartTimer();
  void checkStopTimer();

  [[nodiscard]] bool isTimerRunning() const { return isTimerRunning_; }

 private:
  bool isTimerRunning_ = false;
  bool hasTimedCommand_ = false;
};

}  // namespace pairbench
