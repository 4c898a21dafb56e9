#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <string>

#include "harness/accept/accept.h"
#include "harness/accept/health/health_log.h"
#include "harness/accept/speed_log.h"
#include "harness/accept/stress_loop.h"
#include "support/clock.h"

namespace pairbench::accept {

/// The observations of one device's test so far. Thread-safe.
class DeviceTestLog {
 public:
  /// `record` identifies the host, device and level. Times count from the start of `clock`.
  DeviceTestLog(reports::Acceptance record, SpeedLog speeds, Settings settings, Stopwatch clock,
                bool integrated);

  void addPass(LoadStage stage, const PassResult& pass);
  void addSweepErrors(const SweepErrors& errors);
  void addHealthSample(const HealthSample& sample, GpuActivity activity);
  void addHealthReading(reports::HealthReading reading);
  /// Calls `update` under the lock, with the speed log and the current time in seconds.
  void updateSpeeds(const std::function<void(SpeedLog&, double)>& update);
  /// `gbPerSecond` is empty without peer access.
  void addPeerCopy(const std::string& receiverId, std::optional<double> gbPerSecond);
  /// Completes the latest addPeerCopy().
  void setPeerCopyErrors(std::int64_t corruptWordCount);
  /// Records the measurement of all peer copies.
  void finishPeerCopies(std::size_t copyMebibytes);
  void recordUnresponsiveTime(double seconds);
  void setVerification(reports::Verification verification);
  /// `locationCount` is the number of memory locations at which the engine has run.
  void setMemoryCoverage(std::size_t bytes, std::size_t locationCount);
  /// Only the first error is kept.
  void recordError(const std::string& message);
  void markComplete();

  [[nodiscard]] bool hasError() const;
  /// Returns the record with all checks evaluated on the observations so far.
  [[nodiscard]] reports::Acceptance evaluateChecks() const;

 private:
  /// Returns text like "12.345 s (2031-05-06T07:08:09Z)".
  [[nodiscard]] std::string formatTimestamp(double seconds) const;
  [[nodiscard]] reports::Check checkChecksums() const;
  [[nodiscard]] reports::Check checkMemory() const;
  [[nodiscard]] reports::Check checkArithmetic() const;
  [[nodiscard]] reports::Check checkResponsiveness() const;

  mutable std::mutex mutex_;
  reports::Acceptance record_;
  SpeedLog speeds_;
  Settings settings_;
  Stopwatch clock_;
  bool integrated_;
  HealthLog health_;
  std::int64_t loadedSweepCount_ = 0, arithmeticErrorCount_ = 0;
  std::int64_t comparedStepCount_ = 0, mismatchCount_ = 0, corruptWordCount_ = 0;
  std::string firstMismatch_, firstMemoryError_, firstArithmeticError_;
  std::size_t testedBytes_ = 0, locationCount_ = 0;
  double maxUnresponsiveSeconds_ = 0;
};

}  // namespace pairbench::accept
