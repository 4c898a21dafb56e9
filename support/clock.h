#pragma once

#include <chrono>

namespace pairbench {

/// Microseconds on std::chrono::steady_clock, the time base of all host and device intervals.
inline double getSteadyClockUs() {
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

/// Measures the time since its construction.
class Stopwatch {
 public:
  [[nodiscard]] double microseconds() const { return getSteadyClockUs() - startUs_; }
  [[nodiscard]] double seconds() const { return microseconds() * 1e-6; }
  [[nodiscard]] double startUs() const { return startUs_; }

 private:
  double startUs_ = getSteadyClockUs();
};

}  // namespace pairbench
