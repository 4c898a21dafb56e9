#include "harness/accept/speed_log.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/accept/kernel_revision.h"
#include "reports/analysis/measurements.h"
#include "support/statistics.h"

namespace pairbench::accept {
namespace {

using reports::Measurement;
using reports::Outcome;

// Stored baselines use measurement names, work strings and units as keys. Do not reword them.
constexpr const char* kKernelRateName = "kernel_rate";
constexpr const char* kKernelRateTogetherName = "kernel_rate_together";
constexpr const char* kKernelRateUnit = "Gpairs/s";
constexpr const char* kLatencyName = "launch_latency";

constexpr const char* kKernelStabilityName = "kernel_rate_stability";

/// Below a tenth, because the steps at the ends of a slow period and the time between passes are not counted.
constexpr double kFailureTimeFraction = 0.07;
constexpr double kWarningTimeFraction = 0.01;
/// The shortest slow time that fails, and the length of a window. A clock ramp in a short test stays below
/// it.
constexpr double kMinSlowSeconds = 0.25;

/// Returns the relative standard error of the median of `samples`.
double estimateMedianError(const std::vector<double>& samples) {
  return 1.25 * reports::computeRobustStatistics(samples).spread /
         std::sqrt(static_cast<double>(samples.size()));
}

/// Sets the value and noise of `rate` from the leading passes that cover `maxSeconds`, weighted by wall time.
Measurement computeMedianRate(Measurement rate, const std::vector<SpeedLog::PassRate>& passes,
                              double maxSeconds = INFINITY) {
  WeightedHistogram histogram;
  std::vector<double> samples;
  for (const SpeedLog::PassRate& pass : passes) {
    histogram.add(pass.gigapairsPerSecond, pass.wallSeconds);
    samples.push_back(pass.gigapairsPerSecond);
    if (histogram.totalWeight() >= maxSeconds) break;
  }
  rate.value = histogram.computeQuantile(0.5);
  rate.noise = estimateMedianError(samples);
  return rate;
}

/// The rate of the last minute as a percentage of the first minute's, or of thirds below 3 minutes.
Measurement computeRateKept(const std::string& workloadKey, const std::vector<SpeedLog::PassRate>& passes) {
  double totalSeconds = 0;
  for (const SpeedLog::PassRate& pass : passes) totalSeconds += pass.wallSeconds;
  const double intervalSeconds = std::min(60.0, totalSeconds / 3);
  const Measurement first = computeMedianRate({}, passes, intervalSeconds);
  const Measurement last =
      computeMedianRate({}, std::vector(passes.rbegin(), passes.rend()), intervalSeconds);
  return {"kernel_rate_kept",
          workloadKey,
          100 * (last.value / first.value),
          "%",
          true,
          std::hypot(first.noise, last.noise)};
}

double getLimitPercent(const Measurement& measurement, const SpeedCriteria& criteria) {
  return criteria.maxSlowdownPercent.value_or(reports::getDefaultMaxSlowdown(measurement));
}

std::optional<double> findBaselineValue(const Measurement& measurement, const reports::DeviceRecord& device,
                                        const SpeedCriteria& criteria) {
  const reports::BaselineEntry* entry =
      criteria.baseline ? reports::findBaselineEntry(*criteria.baseline, device, measurement) : nullptr;
  return entry != nullptr ? std::optional(entry->measurement.value) : std::nullopt;
}

double computeSlowdownPercent(double value, double expected, bool higherIsBetter) {
  return 100 * ((higherIsBetter ? expected / value : value / expected) - 1);
}

std::vector<Measurement> sortFastestFirst(std::vector<Measurement> rounds) {
  std::ranges::sort(
      rounds, {}, [](const Measurement& round) { return round.higherIsBetter ? -round.value : round.value; });
  return rounds;
}

/// Index among the sorted rounds of the one that is reported: the third fastest of 8. Other work on the host
/// can only slow a round down, so the fast quartile is the best estimate that one lucky round cannot set.
std::size_t getReportedRoundIndex(std::size_t roundCount) { return roundCount / 4; }

/// `rounds` are sorted fastest first. Without `baselineValue` they are compared with the fastest.
reports::Check checkRoundStability(const std::vector<Measurement>& rounds,
                                   std::optional<double> baselineValue, double limitPercent) {
  const Measurement& fastest = rounds.front();
  const auto computeSlowdown = [&](const Measurement& round) {
    return computeSlowdownPercent(round.value, baselineValue.value_or(fastest.value), round.higherIsBetter);
  };
  const auto countSlowerThan = [&](double percent) {
    return static_cast<std::size_t>(std::ranges::count_if(
        rounds, [&](const Measurement& round) { return computeSlowdown(round) > percent; }));
  };
  const std::size_t slowCount = countSlowerThan(limitPercent);
  const std::size_t failureCount = rounds.size() - getReportedRoundIndex(rounds.size());
  // Contention on a shared host slows single rounds by about twice the default limit.
  const double severePercent = 3 * limitPercent;
  const std::size_t severeCount = countSlowerThan(severePercent);
  const auto scaleRoundCount = [&](double fraction) {
    return static_cast<std::size_t>(fraction * static_cast<double>(rounds.size()));
  };
  // Half of a few rounds, and in a long test the same share of the time as for the kernels.
  const std::size_t maxSevereCount =
      std::max(std::min<std::size_t>(rounds.size() / 2, 4), scaleRoundCount(kFailureTimeFraction));

  reports::Check check{
      .name = fastest.name + "_stability",
      .outcome = slowCount > scaleRoundCount(kWarningTimeFraction) ? Outcome::Warning : Outcome::Passed,
      .value = static_cast<double>(slowCount),
      .limit = static_cast<double>(failureCount - 1),
      .unit = "rounds"};
  check.detail = fmt::format("{} of {} rounds were more than {:.1f} % slower than the {} (worst {:.1f} %)",
                             slowCount, rounds.size(), limitPercent, baselineValue ? "baseline" : "fastest",
                             computeSlowdown(rounds.back()));
  if (slowCount >= failureCount) {
    check.outcome = Outcome::Failed;
  } else if (severeCount > maxSevereCount) {
    check.outcome = Outcome::Failed;
    check.limit = static_cast<double>(maxSevereCount);
    check.detail += fmt::format(", {} of them by more than {:.1f} %", severeCount, severePercent);
  }
  return check;
}

reports::Check checkAgainstBaseline(const Measurement& measurement, const reports::DeviceRecord& device,
                                    const SpeedCriteria& criteria) {
  const double limitPercent = getLimitPercent(measurement, criteria);
  reports::Check check = reports::checkSpeed(measurement, device, *criteria.baseline, limitPercent);
  if (measurement.name != kKernelRateName) return check;
  // A baseline for another model or workload must not look like a pass.
  if (check.outcome == Outcome::NotChecked) check.outcome = Outcome::Failed;
  // A newer driver or compiler can make the same kernels faster.
  const std::optional<double> expected = findBaselineValue(measurement, device, criteria);
  const double maxLeadPercent = 2 * std::max(limitPercent, reports::getDefaultMaxSlowdown(measurement));
  if (expected && measurement.value > *expected * (1 + maxLeadPercent / 100)) {
    check.outcome = Outcome::Warning;
    check.detail += ", so the baseline would let a slow GPU pass: measure it again";
  }
  return check;
}

}  // namespace

bool hasUnrepeatableTimings(const reports::Acceptance& acceptance) {
  const auto check = std::ranges::find(acceptance.checks, kKernelStabilityName, &reports::Check::name);
  return check != acceptance.checks.end() && check->outcome == Outcome::NotChecked;
}

SpeedLog::SpeedLog(std::string workloadKey, double gigapairs)
    : workloadKey_(std::move(workloadKey)), gigapairs_(gigapairs) {}

void SpeedLog::addPass(double seconds, LoadStage stage, const PassTiming& pass) {
  steps_.addPass(pass);
  PassRate rate;
  std::vector<double> kernelTimesUs;
  for (const StepTiming& step : pass.steps) {
    kernelTimesUs.push_back(step.kernelUs);
    rate.wallSeconds += step.wallSeconds;
  }
  rate.gigapairsPerSecond = 1e6 * gigapairs_ / computeMedian(kernelTimesUs);
  passRates_[stage].push_back(rate);
  kernelRateTelemetry_.add(seconds, rate.gigapairsPerSecond);
  // The first step's timer can include compilation.
  if (stage != LoadStage::FirstPass) slowestStepTelemetry_.add(seconds, std::ranges::max(kernelTimesUs));

  currentWindow_ = {{std::max(currentWindow_.rate.gigapairsPerSecond, rate.gigapairsPerSecond),
                     currentWindow_.rate.wallSeconds + rate.wallSeconds},
                    seconds};
  if (currentWindow_.rate.wallSeconds < kMinSlowSeconds) return;
  if (!slowestWindow_ || currentWindow_.rate.gigapairsPerSecond < slowestWindow_->rate.gigapairsPerSecond)
    slowestWindow_ = currentWindow_;
  currentWindow_ = {};
}

void SpeedLog::finishStage(LoadStage stage) {
  const std::vector<PassRate> passes = std::move(passRates_.at(stage));
  passRates_.erase(stage);
  const bool together = stage == LoadStage::Together;
  measurements_.push_back(computeMedianRate(
      {together ? kKernelRateTogetherName : kKernelRateName, workloadKey_, 0, kKernelRateUnit}, passes));
  if (together) measurements_.push_back(computeRateKept(workloadKey_, passes));
}

void SpeedLog::addRound(double seconds, const Measurement& round) {
  Probe& probe = probes_.try_emplace(round.name, Probe{{}, {round.name, round.unit}}).first->second;
  probe.rounds.push_back(round);
  probe.telemetry.add(seconds, round.value);
}

void SpeedLog::addCopyRound(double seconds, std::size_t mebibytes, std::size_t concurrentDeviceCount,
                            Bandwidth bandwidth) {
  // GPUs share PCIe links and host memory, so each device count is a separate measurement.
  const std::string suffix =
      concurrentDeviceCount > 1 ? fmt::format("_{}_at_once", concurrentDeviceCount) : "";
  const std::string work = fmt::format("{} MiB pinned", mebibytes);
  addRound(seconds, {"h2d_bandwidth" + suffix, work, bandwidth.hostToDevice, "GB/s"});
  addRound(seconds, {"d2h_bandwidth" + suffix, work, bandwidth.deviceToHost, "GB/s"});
}

void SpeedLog::addMemoryRound(double seconds, std::size_t mebibytes, double gbPerSecond) {
  const std::string work = fmt::format("{} MiB read and written", mebibytes);
  addRound(seconds,
           {"memory_bandwidth", reports::appendKernelRevision(work, kKernelRevision), gbPerSecond, "GB/s"});
}

void SpeedLog::addLatencyRound(double seconds, const std::vector<double>& latenciesUs) {
  addRound(seconds, {kLatencyName, "an empty kernel, to its end", computeMedian(latenciesUs), "us", false,
                     estimateMedianError(latenciesUs)});
}

reports::Check SpeedLog::checkKernelStability(const reports::DeviceRecord& device,
                                              const SpeedCriteria& criteria) const {
  // The steps of all stages are pooled, so the lower of the baseline's two rates applies.
  Measurement key{kKernelRateName, workloadKey_, 0, kKernelRateUnit};
  std::optional<double> baselineUs;
  for (const char* name : {kKernelRateName, kKernelRateTogetherName}) {
    key.name = name;
    if (const auto rate = findBaselineValue(key, device, criteria))
      baselineUs = std::max(baselineUs.value_or(0), 1e6 * gigapairs_ / *rate);
  }
  const SlowTimeAnalysis analysis = steps_.analyzeSlowTime(getLimitPercent(key, criteria) / 100, baselineUs);
  const double slowFraction = analysis.slowSeconds / analysis.totalSeconds;
  const double failureFraction =
      std::clamp(kMinSlowSeconds / analysis.totalSeconds, kFailureTimeFraction, 1.0);

  reports::Check check{.name = kKernelStabilityName,
                       .outcome = slowFraction >= kWarningTimeFraction ? Outcome::Warning : Outcome::Passed,
                       .value = 100 * slowFraction,
                       .limit = 100 * failureFraction,
                       .unit = "%"};
  check.detail = fmt::format(
      "more than {:.1f} % slower than {} for {:.2f} s of {:.2f} s ({:.1f} %, limit {:.1f} %); the slowest "
      "{:.0f} % "
      "of the time begins at {:+.1f} %",
      100 * (analysis.thresholdRatio - 1), baselineUs ? "the baseline" : "its own best", analysis.slowSeconds,
      analysis.totalSeconds, *check.value, *check.limit, 100 * kFailureTimeFraction,
      100 * (analysis.ratios.computeQuantile(1 - kFailureTimeFraction) - 1));
  // In a long test, a dip can be far below kWarningTimeFraction.
  const double thresholdRate = 1e6 * gigapairs_ / (analysis.medianReferenceUs * analysis.thresholdRatio);
  if (slowestWindow_ && slowestWindow_->rate.gigapairsPerSecond < thresholdRate) {
    check.outcome = Outcome::Warning;
    check.detail +=
        fmt::format("; lowest rate {:.4g} {} at {:.1f} s", slowestWindow_->rate.gigapairsPerSecond,
                    kKernelRateUnit, slowestWindow_->endSeconds);
  }
  if (slowFraction > failureFraction) check.outcome = Outcome::Failed;
  return check;
}

void SpeedLog::appendTo(reports::Acceptance& acceptance, const SpeedCriteria& criteria) const {
  const reports::DeviceRecord& device = acceptance.device;
  std::vector<reports::Check> stabilityChecks;
  if (!steps_.empty()) stabilityChecks.push_back(checkKernelStability(device, criteria));
  acceptance.measurements = measurements_;
  kernelRateTelemetry_.appendTo(acceptance);
  slowestStepTelemetry_.appendTo(acceptance);

  for (const auto& [name, probe] : probes_) {
    const std::vector<Measurement> rounds = sortFastestFirst(probe.rounds);
    const Measurement& reported = rounds[getReportedRoundIndex(rounds.size())];
    acceptance.measurements.push_back(reported);
    probe.telemetry.appendTo(acceptance);

    const std::optional<double> baselineValue = findBaselineValue(reported, device, criteria);
    // Launch latency is mostly host time, so its variation alone says nothing about the device.
    if (!baselineValue && name == kLatencyName) continue;
    double limitPercent = getLimitPercent(reported, criteria);
    if (baselineValue) {  // Use the same noise margin as the measurement's own check.
      limitPercent = computeSlowdownPercent(checkAgainstBaseline(reported, device, criteria).limit.value(),
                                            *baselineValue, reported.higherIsBetter);
    }
    stabilityChecks.push_back(checkRoundStability(rounds, baselineValue, limitPercent));
  }

  if (criteria.baseline) {
    for (const Measurement& measurement : acceptance.measurements)
      acceptance.checks.push_back(checkAgainstBaseline(measurement, device, criteria));
  } else {
    acceptance.checks.push_back(
        {"speed", Outcome::NotChecked, "absolute speed was not judged: there is no --baseline"});
  }

  // A CPU device shares its cores with the host's other processes. If that shows in its timings, a slow
  // period says nothing about the hardware.
  constexpr double kMaxCpuJitter = 0.005;
  const double jitter = steps_.computeJitter(0.5);
  for (reports::Check& check : stabilityChecks) {
    if (device.kind == "cpu" && jitter > kMaxCpuJitter) {
      check = {check.name, Outcome::NotChecked,
               fmt::format("this CPU's kernel times vary by {:.1f} % between passes (limit {:.1f} %)",
                           100 * jitter, 100 * kMaxCpuJitter)};
    }
    acceptance.checks.push_back(std::move(check));
  }
}

}  // namespace pairbench::accept
