// One device's speed measurements and their checks. It calls no device, so tests can feed it synthetic
// timings.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/device/probes.h"
#include "harness/accept/health/telemetry.h"
#include "harness/accept/step_statistics.h"
#include "reports/analysis/baseline.h"

namespace pairbench::accept {

enum class LoadStage { FirstPass, Alone, Together };

struct SpeedCriteria {
  std::optional<reports::Baseline> baseline;
  std::optional<double> maxSlowdownPercent;  // overrides each measurement's default
};

/// Whether SpeedLog::appendTo() found `acceptance` to be a CPU device whose timings are dominated by other
/// processes.
bool hasUnrepeatableTimings(const reports::Acceptance& acceptance);

/// Every `seconds` argument is the time since the start of the test.
class SpeedLog {
 public:
  /// `workloadKey` is from makeWorkloadKey(), and `gigapairs` is the pairs in range per step, in 10^9.
  SpeedLog(std::string workloadKey, double gigapairs);

  void addPass(double seconds, LoadStage stage, const PassTiming& pass);
  /// Computes the kernel rate measurements of Alone or Together from the passes added to that stage.
  void finishStage(LoadStage stage);
  /// `concurrentDeviceCount` is 1 for a device that copies alone.
  void addCopyRound(double seconds, std::size_t mebibytes, std::size_t concurrentDeviceCount,
                    Bandwidth bandwidth);
  void addMemoryRound(double seconds, std::size_t mebibytes, double gbPerSecond);
  /// For a measurement that is taken once.
  void addMeasurement(const reports::Measurement& measurement) { measurements_.push_back(measurement); }
  void addLatencyRound(double seconds, const std::vector<double>& latenciesUs);

  /// Appends measurements, checks and telemetry. `acceptance.device` must be set.
  void appendTo(reports::Acceptance& acceptance, const SpeedCriteria& criteria) const;

  struct PassRate {
    double gigapairsPerSecond = 0;  // from the pass's median kernel time
    double wallSeconds = 0;
  };

 private:
  /// Consecutive passes, with the rate of the fastest.
  struct Window {
    PassRate rate;
    double endSeconds = 0;
  };
  struct Probe {
    std::vector<reports::Measurement> rounds;
    Telemetry telemetry;
  };

  void addRound(double seconds, const reports::Measurement& round);
  [[nodiscard]] reports::Check checkKernelStability(const reports::DeviceRecord& device,
                                                    const SpeedCriteria& criteria) const;

  std::string workloadKey_;
  double gigapairs_;
  StepStatistics steps_;
  std::map<LoadStage, std::vector<PassRate>> passRates_;  // of unfinished stages
  Window currentWindow_;
  std::optional<Window> slowestWindow_;
  std::vector<reports::Measurement> measurements_;
  Telemetry kernelRateTelemetry_{"kernel_rate", "Gpairs/s"};
  Telemetry slowestStepTelemetry_{"slowest_step", "us"};
  std::map<std::string, Probe> probes_;  // by measurement name
};

}  // namespace pairbench::accept
