#include "harness/run/power_sampler.h"

#include <chrono>
#include <set>
#include <string>

#include "support/clock.h"

namespace pairbench {

std::optional<double> estimateMeanPower(std::span<const TimedPowerSample> samples) {
  constexpr double kSettlingSeconds = 0.05;
  constexpr double kMinCounterSeconds = 0.15;
  std::vector<std::pair<double, double>> updates;  // seconds and joules
  double powerSum = 0;
  int powerCount = 0;
  bool hasCounter = false;
  for (std::size_t i = 1; i < samples.size(); ++i) {
    const auto& [seconds, sample] = samples[i];
    const std::optional<double> previousEnergy = samples[i - 1].sample.energyJ;
    if (seconds < kSettlingSeconds) continue;
    hasCounter |= sample.energyJ.has_value();
    if (sample.energyJ && previousEnergy && sample.energyJ != previousEnergy)
      updates.emplace_back(seconds, *sample.energyJ);
    powerSum += sample.powerW.value_or(0);
    powerCount += sample.powerW ? 1 : 0;
  }
  // A GPU with a counter averages its power readings over a second, which is longer than the measurement.
  if (!hasCounter) return powerSum > 0 ? std::optional(powerSum / powerCount) : std::nullopt;
  if (updates.empty()) return std::nullopt;
  const double seconds = updates.back().first - updates.front().first;
  const double joules = updates.back().second - updates.front().second;
  return seconds >= kMinCounterSeconds && joules > 0 ? std::optional(joules / seconds) : std::nullopt;
}

std::optional<double> computeStepEnergy(const MeanStepTimes& times, double loadWatts, double idleWatts) {
  const double joules = loadWatts * times.wallSeconds - idleWatts * times.hostMotionSeconds;
  return joules > 0 ? std::optional(joules) : std::nullopt;
}

std::optional<double> measureIdlePower(std::span<Device* const> devices) {
  PowerSampler sampler(devices);
  std::this_thread::sleep_for(std::chrono::duration<double>(kMinPowerSeconds));
  return sampler.finishSampling();
}

PowerSampler::PowerSampler(std::span<Device* const> devices) {
  std::set<std::string> addresses;
  for (const Device* device : devices) {
    const DeviceInfo& info = device->info();
    if (!addresses.insert(info.pciAddress.empty() ? info.id : info.pciAddress).second) continue;
    const accept::PowerSample first =
        channels_.emplace_back(Channel{accept::createPowerMonitor(info)}).monitor();
    if (!first.energyJ && !first.powerW) return;
  }
  if (channels_.empty()) return;
  thread_ = std::jthread([this](const std::stop_token& stop) {
    const Stopwatch clock;
    while (!stop.stop_requested()) {
      for (Channel& channel : channels_) {
        const accept::PowerSample sample = channel.monitor();
        channel.samples.push_back({clock.seconds(), sample});
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  });
}

std::optional<double> PowerSampler::finishSampling() {
  if (!isAvailable()) return std::nullopt;
  thread_.request_stop();
  thread_.join();
  double totalWatts = 0;
  for (const Channel& channel : channels_) {
    const std::optional<double> watts = estimateMeanPower(channel.samples);
    if (!watts) return std::nullopt;
    totalWatts += *watts;
  }
  return totalWatts;
}

}  // namespace pairbench
