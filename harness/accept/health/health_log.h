#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "harness/accept/health/monitor.h"
#include "harness/accept/health/telemetry.h"
#include "reports/record/result.h"

namespace pairbench::accept {

/// What the GPU was doing during a sample. Sustained is the load that aims at the power limit.
enum class GpuActivity { Idle, Load, Sustained };

struct HealthLogOptions {
  /// The device is not opened and stays idle, so its past errors and its present state decide.
  bool passive = false;
  /// An integrated GPU has no PCIe link, and reports placeholder values.
  bool integrated = false;
};

/// Aggregates a GPU's health samples in constant memory, and evaluates the health checks.
class HealthLog {
 public:
  explicit HealthLog(HealthLogOptions options = {}) : options_(options) {}

  /// The first sample must come before any work.
  void addSample(const HealthSample& sample, double seconds, GpuActivity activity);
  /// Appends the checks, the readings and the telemetry. Corrects the UUID of a MIG instance.
  void appendTo(reports::Acceptance& acceptance) const;

 private:
  /// A monotonic counter's value in the first and the latest sample that reported it.
  struct Counter {
    void update(std::optional<std::uint64_t> value);
    [[nodiscard]] std::uint64_t getIncrease() const { return latest.value_or(0) - first.value_or(0); }

    std::optional<std::uint64_t> first, latest;
  };

  void addNvLinkState(const NvLinkState& state);
  [[nodiscard]] reports::Check checkThrottling() const;
  [[nodiscard]] reports::Check checkPcieLink() const;
  [[nodiscard]] reports::Check checkPcieReplays() const;
  [[nodiscard]] reports::Check checkNvLinks() const;
  [[nodiscard]] reports::Check checkEcc() const;
  [[nodiscard]] reports::Check checkXids() const;
  [[nodiscard]] reports::Check checkOtherProcesses() const;
  [[nodiscard]] reports::Check checkSustainedPower() const;
  [[nodiscard]] std::optional<std::uint64_t> countOtherProcesses() const;
  [[nodiscard]] std::optional<double> getMeanSustainedPowerW() const;
  [[nodiscard]] std::vector<reports::HealthReading> listReadings() const;

  HealthLogOptions options_;
  HealthSample maxima_;  // the maximum of each number over all samples
  GpuIdentity identity_;
  std::optional<double> minLoadedClockMHz_, lostAtSeconds_;
  double latestSeconds_ = 0;
  Counter corrected_, uncorrected_, pcieReplays_, nvLinkErrors_, nvLinkRecoveries_;
  std::optional<NvLinkState> firstNvLink_;
  int minActiveNvLinkCount_ = 0;
  std::optional<std::map<std::uint64_t, double>> xidSeconds_;  // when each was first seen
  int throttleSampleCount_ = 0, throttledSampleCount_ = 0;     // under load, unless the log is passive
  std::uint64_t throttleReasons_ = 0;                          // of the same samples
  double sustainedPowerSumW_ = 0;
  int sustainedSampleCount_ = 0;
  Telemetry temperature_{"temperature", "°C"}, power_{"power", "W"};
  Telemetry coreClock_{"sm_clock", "MHz"}, memoryClock_{"memory_clock", "MHz"};
};

}  // namespace pairbench::accept
