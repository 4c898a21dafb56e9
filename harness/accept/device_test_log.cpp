#include "harness/accept/device_test_log.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <ctime>

#include "harness/accept/peer_checks.h"
#include "reports/analysis/verdict.h"
#include "reports/record/format.h"

namespace pairbench::accept {

using reports::Outcome;

DeviceTestLog::DeviceTestLog(reports::Acceptance record, SpeedLog speeds, Settings settings, Stopwatch clock,
                             bool integrated)
    : record_(std::move(record)),
      speeds_(std::move(speeds)),
      settings_(std::move(settings)),
      clock_(clock),
      integrated_(integrated),
      health_({.passive = settings_.level == Level::Health, .integrated = integrated}) {}

std::string DeviceTestLog::formatTimestamp(double seconds) const {
  const std::time_t utc = std::time(nullptr) - static_cast<std::time_t>(clock_.seconds() - seconds);
  return fmt::format("{:.3f} s ({:%FT%TZ})", seconds, fmt::gmtime(utc));
}

void DeviceTestLog::addPass(LoadStage stage, const PassResult& pass) {
  const std::scoped_lock lock(mutex_);
  speeds_.addPass(clock_.seconds(), stage, pass.timing);
  if (const auto& first = pass.firstMismatch; first && mismatchCount_ == 0) {
    firstMismatch_ = fmt::format("at {}, in step {} of a pass at list age {}: {}",
                                 formatTimestamp(1e-6 * (first->timeUs - clock_.startUs())), first->step,
                                 first->listAge, first->description);
  }
  comparedStepCount_ += pass.comparedStepCount;
  mismatchCount_ += pass.mismatchCount;
  loadedSweepCount_ += pass.loadedSweepCount;
}

void DeviceTestLog::addSweepErrors(const SweepErrors& errors) {
  const std::scoped_lock lock(mutex_);
  if (errors.wordCount > 0 && corruptWordCount_ == 0) {
    firstMemoryError_ = fmt::format("found at {}, in block {}, with flipped bits {:#010x}",
                                    formatTimestamp(clock_.seconds()), errors.blockIndex, errors.bitMask);
  }
  corruptWordCount_ += errors.wordCount;
  if (errors.arithmeticCount > 0 && arithmeticErrorCount_ == 0)
    firstArithmeticError_ = formatTimestamp(clock_.seconds());
  arithmeticErrorCount_ += errors.arithmeticCount;
}

void DeviceTestLog::addHealthSample(const HealthSample& sample, GpuActivity activity) {
  const std::scoped_lock lock(mutex_);
  health_.addSample(sample, clock_.seconds(), activity);
}

void DeviceTestLog::addHealthReading(reports::HealthReading reading) {
  const std::scoped_lock lock(mutex_);
  record_.health.push_back(std::move(reading));
}

void DeviceTestLog::updateSpeeds(const std::function<void(SpeedLog&, double)>& update) {
  const std::scoped_lock lock(mutex_);
  update(speeds_, clock_.seconds());
}

void DeviceTestLog::addPeerCopy(const std::string& receiverId, std::optional<double> gbPerSecond) {
  const std::scoped_lock lock(mutex_);
  record_.peerCopies.push_back({receiverId, gbPerSecond});
}

void DeviceTestLog::setPeerCopyErrors(std::int64_t corruptWordCount) {
  const std::scoped_lock lock(mutex_);
  record_.peerCopies.back().corruptWordCount = corruptWordCount;
}

void DeviceTestLog::finishPeerCopies(std::size_t copyMebibytes) {
  const std::scoped_lock lock(mutex_);
  if (const auto measurement = makePeerMeasurement(record_.peerCopies, copyMebibytes))
    speeds_.addMeasurement(*measurement);
}

void DeviceTestLog::recordUnresponsiveTime(double seconds) {
  const std::scoped_lock lock(mutex_);
  maxUnresponsiveSeconds_ = std::max(maxUnresponsiveSeconds_, seconds);
}

void DeviceTestLog::setVerification(reports::Verification verification) {
  const std::scoped_lock lock(mutex_);
  record_.verification = std::move(verification);
}

void DeviceTestLog::setMemoryCoverage(std::size_t bytes, std::size_t locationCount) {
  const std::scoped_lock lock(mutex_);
  testedBytes_ = bytes;
  locationCount_ = locationCount;
}

void DeviceTestLog::recordError(const std::string& message) {
  const std::scoped_lock lock(mutex_);
  if (record_.error) return;
  record_.error = {reports::ErrorKind::Device,
                   fmt::format("at {}: {}", formatTimestamp(clock_.seconds()), message)};
}

void DeviceTestLog::markComplete() {
  const std::scoped_lock lock(mutex_);
  record_.complete = !record_.error;
}

bool DeviceTestLog::hasError() const {
  const std::scoped_lock lock(mutex_);
  return record_.error.has_value();
}

reports::Check DeviceTestLog::checkChecksums() const {
  if (mismatchCount_ > 0) {
    return {"checksums", Outcome::Failed,
            fmt::format("{} of {} differed from an earlier pass, first {}",
                        reports::formatInteger(mismatchCount_),
                        reports::formatCount(comparedStepCount_, "step"), firstMismatch_)};
  }
  if (comparedStepCount_ == 0)
    return {"checksums", record_.complete ? Outcome::Failed : Outcome::NotChecked, "no step was compared"};
  return {"checksums", Outcome::Passed,
          fmt::format("{} repeated bit for bit, at {}", reports::formatCount(comparedStepCount_, "step"),
                      reports::formatCount(static_cast<std::int64_t>(locationCount_), "memory location"))};
}

reports::Check DeviceTestLog::checkMemory() const {
  if (corruptWordCount_ > 0) {
    return {"memory", Outcome::Failed,
            fmt::format("{} changed, first {}", reports::formatCount(corruptWordCount_, "word"),
                        firstMemoryError_)};
  }
  if (testedBytes_ == 0)
    return {"memory", Outcome::NotChecked, "the test ended before the pattern was written"};
  const double fraction = static_cast<double>(testedBytes_) / static_cast<double>(record_.device.memoryBytes);
  const bool lowCoverage = record_.device.kind == "gpu" && !integrated_ && fraction < 0.5;
  return {"memory", lowCoverage ? Outcome::Warning : Outcome::Passed,
          fmt::format("no error in {}{}, {} of the device's memory", lowCoverage ? "only " : "",
                      reports::formatByteSize(static_cast<double>(testedBytes_)),
                      reports::formatPercent(fraction))};
}

reports::Check DeviceTestLog::checkArithmetic() const {
  if (arithmeticErrorCount_ > 0) {
    return {"arithmetic", Outcome::Failed,
            fmt::format("{} between the steps, first found at {}",
                        reports::formatCount(arithmeticErrorCount_, "wrong result"), firstArithmeticError_)};
  }
  if (loadedSweepCount_ == 0) return {"arithmetic", Outcome::NotChecked, "the sustained load did not run"};
  return {"arithmetic", Outcome::Passed,
          fmt::format("every thread of {} gave the expected bits",
                      reports::formatCount(loadedSweepCount_, "sweep"))};
}

reports::Check DeviceTestLog::checkResponsiveness() const {
  return {"responsiveness",
          Outcome::Passed,
          fmt::format("longest time without progress: {:.2f} s (--hang-timeout {:g} s)",
                      maxUnresponsiveSeconds_, settings_.hangTimeoutSeconds),
          maxUnresponsiveSeconds_,
          settings_.hangTimeoutSeconds,
          "s"};
}

reports::Acceptance DeviceTestLog::evaluateChecks() const {
  const std::scoped_lock lock(mutex_);
  reports::Acceptance acceptance = record_;
  acceptance.seconds = clock_.seconds();
  if (settings_.level == Level::Health) {
    health_.appendTo(acceptance);
    return acceptance;
  }
  if (acceptance.verification) {
    const reports::Verdict verdict = reports::evaluateVerdict(*acceptance.verification);
    acceptance.checks.push_back(
        {"reference", verdict.passed ? Outcome::Passed : Outcome::Failed,
         verdict.passed ? "forces, energies, virial and pair counts agree" : verdict.reason});
  }
  acceptance.checks.insert(acceptance.checks.end(), {checkChecksums(), checkMemory(), checkArithmetic()});
  if (!acceptance.peerCopies.empty())
    acceptance.checks.push_back(checkPeerCopies(acceptance, settings_.baseline));
  // A hang is reported as the record's error.
  if (acceptance.complete) acceptance.checks.push_back(checkResponsiveness());
  health_.appendTo(acceptance);
  speeds_.appendTo(acceptance, {settings_.baseline, settings_.maxSlowdownPercent});
  return acceptance;
}

}  // namespace pairbench::accept
