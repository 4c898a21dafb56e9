#include "harness/accept/health/health_log.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace pairbench::accept {
namespace {

using reports::Outcome;

struct ThrottleReason {
  std::uint64_t bit;
  const char* name;
};
constexpr std::array<ThrottleReason, 6> kThrottleReasons = {{{0x2, "set clocks"},
                                                             {0x4, "power cap"},
                                                             {0x8, "hardware slowdown"},
                                                             {0x20, "heat (driver)"},
                                                             {0x40, "heat (hardware)"},
                                                             {0x80, "power brake"}}};
/// These reasons indicate a cooling or power supply fault. The power cap is normal.
constexpr std::uint64_t kFaultReasons = 0x8 | 0x20 | 0x40 | 0x80;

std::string formatThrottleReasons(std::uint64_t reasons) {
  std::string names;
  for (const auto& [bit, name] : kThrottleReasons) {
    if ((reasons & bit) != 0) names += fmt::format("{}{}", names.empty() ? "" : ", ", name);
  }
  return names.empty() ? "none" : names;
}

template <class Value>
std::optional<std::string> formatReading(const std::optional<Value>& value, const char* unit = "") {
  if (!value) return {};
  return fmt::format("{:.0f}{}", static_cast<double>(*value), unit);
}

std::optional<std::string> formatLink(std::optional<std::uint64_t> generation,
                                      std::optional<std::uint64_t> width) {
  if (!width) return {};
  return fmt::format("gen {} x{}", formatReading(generation).value_or("unknown"), *width);
}

reports::Check makeUnknownCheck(const char* name) {
  return {name, Outcome::NotChecked, "unknown: the device does not report it"};
}

std::optional<std::string> makeOptionalText(bool known, std::string text) {
  return known ? std::optional(std::move(text)) : std::nullopt;
}

}  // namespace

void HealthLog::Counter::update(std::optional<std::uint64_t> value) {
  if (!value) return;
  first = first.value_or(*value);
  latest = std::max(latest, value);
}

void HealthLog::addNvLinkState(const NvLinkState& state) {
  if (!firstNvLink_) {
    firstNvLink_ = state;
    minActiveNvLinkCount_ = state.activeCount;
  }
  minActiveNvLinkCount_ = std::min(minActiveNvLinkCount_, state.activeCount);
  nvLinkErrors_.update(state.correctedErrors);
  nvLinkRecoveries_.update(state.recoveries);
}

void HealthLog::addSample(const HealthSample& sample, double seconds, GpuActivity activity) {
  const bool underLoad = activity != GpuActivity::Idle;
  latestSeconds_ = seconds;
  // An empty optional is less than any value.
  const auto updateMaxima = [&](auto... members) {
    ((maxima_.*members = std::max(maxima_.*members, sample.*members)), ...);
  };
  using Sample = HealthSample;
  updateMaxima(&Sample::temperatureC, &Sample::powerW, &Sample::powerLimitW, &Sample::coreClockMHz,
               &Sample::memoryClockMHz, &Sample::linkGeneration, &Sample::linkWidth,
               &Sample::maxLinkGeneration, &Sample::maxLinkWidth, &Sample::remapPending, &Sample::remapFailed,
               &Sample::processCount);
  if (sample.lost && !lostAtSeconds_) lostAtSeconds_ = seconds;
  corrected_.update(sample.eccCorrected);
  uncorrected_.update(sample.eccUncorrected);
  pcieReplays_.update(sample.pcieReplays);
  if (sample.nvLink) addNvLinkState(*sample.nvLink);
  for (const auto member : {&GpuIdentity::serialNumber, &GpuIdentity::vbios, &GpuIdentity::migUuid}) {
    if ((identity_.*member).empty()) identity_.*member = sample.identity.*member;
  }
  if (activity == GpuActivity::Sustained && sample.powerW) {
    sustainedPowerSumW_ += *sample.powerW;
    ++sustainedSampleCount_;
  }
  if (sample.xids) {
    if (!xidSeconds_) xidSeconds_.emplace();
    for (const std::uint64_t xid : *sample.xids) xidSeconds_->try_emplace(xid, seconds);
  }
  if (underLoad && sample.coreClockMHz) {
    minLoadedClockMHz_ = std::min(*sample.coreClockMHz, minLoadedClockMHz_.value_or(*sample.coreClockMHz));
  }
  if ((underLoad || options_.passive) && sample.throttleReasons) {
    ++throttleSampleCount_;
    throttledSampleCount_ += (*sample.throttleReasons & kFaultReasons) != 0 ? 1 : 0;
    throttleReasons_ |= *sample.throttleReasons;
  }
  temperature_.add(seconds, sample.temperatureC);
  power_.add(seconds, sample.powerW);
  coreClock_.add(seconds, sample.coreClockMHz);
  memoryClock_.add(seconds, sample.memoryClockMHz);
}

reports::Check HealthLog::checkThrottling() const {
  constexpr int kMinSustainedSampleCount = 5;
  if (throttleSampleCount_ == 0) return makeUnknownCheck("throttling");
  if (throttledSampleCount_ == 0) return {"throttling", Outcome::Passed, "none for heat or a power fault"};
  const bool sustained =
      throttledSampleCount_ >= kMinSustainedSampleCount && 10 * throttledSampleCount_ >= throttleSampleCount_;
  return {"throttling", sustained ? Outcome::Failed : Outcome::Warning,
          fmt::format("throttled by {} in {} of {} samples{}",
                      formatThrottleReasons(throttleReasons_ & kFaultReasons), throttledSampleCount_,
                      throttleSampleCount_, options_.passive ? "" : " under load")};
}

// An idle link trains down to save power, so the maximum over all samples counts.
reports::Check HealthLog::checkPcieLink() const {
  if (options_.integrated) return {"pcie_link", Outcome::NotChecked, "an integrated GPU has no PCIe link"};
  const HealthSample& best = maxima_;
  // PCI gives an unknown width as 0 or 255.
  const auto isKnownWidth = [](std::optional<std::uint64_t> width) {
    return width && *width > 0 && *width <= 32;
  };
  if (!isKnownWidth(best.linkWidth) || !isKnownWidth(best.maxLinkWidth)) return makeUnknownCheck("pcie_link");
  const bool slow = best.linkGeneration && best.linkGeneration < best.maxLinkGeneration;
  // Without load, a link below its generation may be saving power, and some GPUs then also narrow it.
  const bool maySavePower = options_.passive && slow;
  Outcome outcome = slow && !maySavePower ? Outcome::Warning : Outcome::Passed;
  if (best.linkWidth < best.maxLinkWidth) outcome = maySavePower ? Outcome::Warning : Outcome::Failed;
  return {"pcie_link", outcome,
          fmt::format("{} at {} of the card's {}", options_.passive ? "idles" : "runs",
                      *formatLink(best.linkGeneration, best.linkWidth),
                      *formatLink(best.maxLinkGeneration, best.maxLinkWidth))};
}

reports::Check HealthLog::checkPcieReplays() const {
  // A replay corrects a transmission error, so only a high rate fails.
  constexpr double kMinFailureCount = 80;
  constexpr double kFailureCountPerSecond = 1;
  if (!pcieReplays_.first || options_.integrated) return makeUnknownCheck("pcie_replays");
  const auto count = static_cast<double>(pcieReplays_.getIncrease());
  const double limit = std::max(kMinFailureCount, std::floor(kFailureCountPerSecond * latestSeconds_));
  const Outcome outcome = count > 0 ? Outcome::Warning : Outcome::Passed;
  return {"pcie_replays",
          count > limit ? Outcome::Failed : outcome,
          fmt::format("{} during the test (limit {}), {} before it", count, limit, *pcieReplays_.first),
          count,
          limit,
          "replays"};
}

reports::Check HealthLog::checkNvLinks() const {
  if (!firstNvLink_) return makeUnknownCheck("nvlink");
  const int initialCount = firstNvLink_->activeCount;
  const int linkCount = firstNvLink_->linkCount;
  if (minActiveNvLinkCount_ < initialCount) {
    return {"nvlink", Outcome::Failed,
            fmt::format("{} of {} links went down during the test", initialCount - minActiveNvLinkCount_,
                        initialCount)};
  }
  if (const std::uint64_t count = nvLinkRecoveries_.getIncrease(); count > 0)
    return {"nvlink", Outcome::Failed, fmt::format("{} link recoveries during the test", count)};
  // A PCIe card without a bridge has links, but none is up.
  if (initialCount == 0) return {"nvlink", Outcome::NotChecked, "no link is connected"};
  if (initialCount < linkCount) {
    return {"nvlink", firstNvLink_->pointToPoint ? Outcome::Warning : Outcome::Failed,
            fmt::format("only {} of {} links are up", initialCount, linkCount)};
  }
  if (const std::uint64_t count = nvLinkErrors_.getIncrease(); count > 0)
    return {"nvlink", Outcome::Warning, fmt::format("{} replays and CRC errors during the test", count)};
  if (options_.passive && nvLinkRecoveries_.first > 0) {
    return {"nvlink", Outcome::Warning,
            fmt::format("{} link recoveries since the driver was loaded", *nvLinkRecoveries_.first)};
  }
  return {"nvlink", Outcome::Passed,
          fmt::format("all {} links are up{}", linkCount, nvLinkErrors_.first ? ", with no new errors" : "")};
}

reports::Check HealthLog::checkEcc() const {
  const auto makeCheck = [](Outcome outcome, std::string detail) {
    return reports::Check{"ecc", outcome, std::move(detail)};
  };
  if (uncorrected_.getIncrease() > 0)
    return makeCheck(Outcome::Failed,
                     fmt::format("{} uncorrected errors during the test", uncorrected_.getIncrease()));
  if (maxima_.remapFailed == true)
    return makeCheck(Outcome::Failed, "a faulty memory row could not be remapped");
  // A passive check has no memory test that could clear the GPU of an earlier error.
  const Outcome earlierErrorOutcome = options_.passive ? Outcome::Failed : Outcome::Warning;
  if (uncorrected_.first > 0)
    return makeCheck(earlierErrorOutcome,
                     fmt::format("{} uncorrected errors before the test", *uncorrected_.first));
  if (maxima_.remapPending == true)
    return makeCheck(earlierErrorOutcome, "a faulty memory row awaits remapping");
  if (corrected_.getIncrease() > 0)
    return makeCheck(Outcome::Warning,
                     fmt::format("{} corrected errors during the test", corrected_.getIncrease()));
  if (!uncorrected_.first) return makeUnknownCheck("ecc");
  return makeCheck(Outcome::Passed, options_.passive ? "no uncorrected errors since the driver was loaded"
                                                     : "no errors during the test");
}

reports::Check HealthLog::checkXids() const {
  // Any application on the GPU can cause these. If this process had, its own driver calls would have failed.
  constexpr std::array<std::uint64_t, 4> kApplicationXids = {13, 31, 43, 45};
  if (!xidSeconds_) return makeUnknownCheck("xid");
  if (xidSeconds_->empty() && options_.passive)
    return {"xid", Outcome::NotChecked, "unknown: earlier events are only in the kernel log"};
  if (xidSeconds_->empty()) return {"xid", Outcome::Passed, "none"};
  reports::Check check{"xid", Outcome::Warning};
  for (const auto& [xid, seconds] : *xidSeconds_) {
    if (std::ranges::count(kApplicationXids, xid) == 0) check.outcome = Outcome::Failed;
    check.detail += fmt::format("{}Xid {} at {:.1f} s", check.detail.empty() ? "" : ", ", xid, seconds);
  }
  return check;
}

std::optional<std::uint64_t> HealthLog::countOtherProcesses() const {
  if (options_.passive) return maxima_.processCount;
  // A list without this process is not visible from this container.
  return maxima_.processCount > 0 ? std::optional(*maxima_.processCount - 1) : std::nullopt;
}

reports::Check HealthLog::checkOtherProcesses() const {
  const std::optional<std::uint64_t> count = countOtherProcesses();
  if (!count) return makeUnknownCheck("other_processes");
  if (count == 0) return {"other_processes", Outcome::Passed, "none"};
  return {"other_processes", Outcome::Warning,
          fmt::format("{} used the GPU{}", *count,
                      options_.passive ? "" : ", which can lower the measured speeds")};
}

std::optional<double> HealthLog::getMeanSustainedPowerW() const {
  return sustainedSampleCount_ > 0 ? std::optional(sustainedPowerSumW_ / sustainedSampleCount_)
                                   : std::nullopt;
}

reports::Check HealthLog::checkSustainedPower() const {
  constexpr double kMinPercent = 85;
  const std::optional<double> powerW = getMeanSustainedPowerW();
  if (!powerW || !(maxima_.powerLimitW > 0)) return makeUnknownCheck("sustained_power");
  if (!identity_.migUuid.empty())
    return {"sustained_power", Outcome::NotChecked, "a MIG instance loads only a part of the GPU"};
  const double percent = 100 * *powerW / *maxima_.powerLimitW;
  return {"sustained_power",
          percent >= kMinPercent ? Outcome::Passed : Outcome::Warning,
          fmt::format(
              "the sustained load drew {:.0f} W, {:.0f} % of the limit of {:.0f} W{}", *powerW, percent,
              *maxima_.powerLimitW,
              percent >= kMinPercent ? "" : ", so it did not fully test the power supply and the cooling"),
          percent,
          kMinPercent,
          "%"};
}

std::vector<reports::HealthReading> HealthLog::listReadings() const {
  const reports::Check xids = checkXids();
  return {{"serial_number", makeOptionalText(!identity_.serialNumber.empty(), identity_.serialNumber)},
          {"vbios", makeOptionalText(!identity_.vbios.empty(), identity_.vbios)},
          {"peak_temperature", formatReading(maxima_.temperatureC, " °C")},
          {"peak_power", formatReading(maxima_.powerW, " W")},
          {"sustained_power", formatReading(getMeanSustainedPowerW(), " W")},
          {"power_limit", formatReading(maxima_.powerLimitW, " W")},
          {"highest_sm_clock", formatReading(maxima_.coreClockMHz, " MHz")},
          {"lowest_sm_clock_under_load", formatReading(minLoadedClockMHz_, " MHz")},
          {"memory_clock", formatReading(maxima_.memoryClockMHz, " MHz")},
          {"throttle_reasons",
           makeOptionalText(throttleSampleCount_ > 0, formatThrottleReasons(throttleReasons_))},
          {"pcie_link",
           options_.integrated ? std::nullopt : formatLink(maxima_.linkGeneration, maxima_.linkWidth)},
          {"pcie_replays", formatReading(pcieReplays_.latest)},
          {"nvlink", makeOptionalText(firstNvLink_.has_value(),
                                      fmt::format("{} of {} links up", minActiveNvLinkCount_,
                                                  firstNvLink_.value_or(NvLinkState{}).linkCount))},
          {"nvlink_errors", formatReading(nvLinkErrors_.latest)},
          {"ecc_corrected", formatReading(corrected_.latest)},
          {"ecc_uncorrected", formatReading(uncorrected_.latest)},
          {"xid", makeOptionalText(xids.outcome != Outcome::NotChecked, xids.detail)},
          {"other_processes", formatReading(countOtherProcesses())}};
}

void HealthLog::appendTo(reports::Acceptance& acceptance) const {
  std::vector<reports::Check>& checks = acceptance.checks;
  const std::vector<reports::HealthReading> readings = listReadings();
  if (lostAtSeconds_) {
    checks.push_back(
        {"presence", Outcome::Failed, fmt::format("the driver lost the GPU at {:.1f} s", *lostAtSeconds_)});
  } else if (options_.passive && acceptance.complete) {
    // Without a reading, a passive check of a GPU would pass whatever its state.
    const bool unreadable =
        acceptance.device.kind == "gpu" &&
        std::ranges::none_of(readings, [](const auto& reading) { return reading.value.has_value(); });
    checks.push_back({"presence", unreadable ? Outcome::Failed : Outcome::Passed,
                      unreadable
                          ? "neither NVML (libnvidia-ml.so.1) nor amdgpu's sysfs files report on this GPU"
                          : "the driver lists the device"});
  }
  checks.insert(checks.end(), {checkEcc(), checkXids(), checkThrottling(), checkPcieLink(),
                               checkPcieReplays(), checkNvLinks(), checkOtherProcesses()});
  if (!options_.passive) checks.push_back(checkSustainedPower());
  if (!identity_.migUuid.empty()) acceptance.device.uuid = identity_.migUuid;
  acceptance.health.insert(acceptance.health.begin(), readings.begin(), readings.end());
  for (const Telemetry* series : {&temperature_, &power_, &coreClock_, &memoryClock_})
    series->appendTo(acceptance);
}

}  // namespace pairbench::accept
