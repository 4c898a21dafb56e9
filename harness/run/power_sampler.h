// Measures the mean electrical power of devices while another thread keeps them busy.
#pragma once

#include <optional>
#include <span>
#include <thread>
#include <vector>

#include "harness/accept/health/monitor.h"

namespace pairbench {

/// The shortest measurement. An NVIDIA GPU updates its energy counter about every 0.1 s.
inline constexpr double kMinPowerSeconds = 0.4;

struct TimedPowerSample {
  double seconds = 0;  // since the load began
  accept::PowerSample sample;
};

/// Returns watts: the slope of the energy counter between its first and last update, or without a counter the
/// mean of the power readings. Ignores the first 50 ms, in which the power rises. Empty if there are too few.
std::optional<double> estimateMeanPower(std::span<const TimedPowerSample> samples);

struct MeanStepTimes {
  double wallSeconds = 0;
  double hostMotionSeconds = 0;  // part of wallSeconds, in which the devices are idle
};

/// Returns joules. Like the step time, it excludes host motion. Empty if nothing remains.
std::optional<double> computeStepEnergy(const MeanStepTimes& times, double loadWatts, double idleWatts);

/// Returns watts, after sleeping for kMinPowerSeconds. Call it right after the load, while the clocks are
/// high.
std::optional<double> measureIdlePower(std::span<Device* const> devices);

/// Samples on a thread of its own from construction until finishSampling().
class PowerSampler {
 public:
  /// A GPU that occurs several times in `devices` counts once.
  explicit PowerSampler(std::span<Device* const> devices);

  /// Whether every device reports its power.
  [[nodiscard]] bool isAvailable() const { return thread_.joinable(); }
  /// Returns the sum over the devices in watts, or nothing if that of any device is unknown.
  std::optional<double> finishSampling();

 private:
  struct Channel {
    accept::PowerMonitor monitor;
    std::vector<TimedPowerSample> samples;
  };
  std::vector<Channel> channels_;
  std::jthread thread_;
};

}  // namespace pairbench
