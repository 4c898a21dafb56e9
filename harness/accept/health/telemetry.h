#pragma once

#include <fmt/format.h>

#include <optional>
#include <string>
#include <vector>

#include "reports/record/result.h"

namespace pairbench::accept {

/// A time series of bounded size. Each point is the mean of `samplesPerPoint_` consecutive samples.
class Telemetry {
 public:
  Telemetry(std::string name, std::string unit) : series_{std::move(name), std::move(unit)} {}

  void add(double seconds, std::optional<double> value) {
    if (!value) return;
    if (lastPointSampleCount_ == 0 && series_.values.size() == kMaxPointCount) halveResolution();
    if (lastPointSampleCount_++ == 0) {
      series_.seconds.push_back(0);
      series_.values.push_back(0);
    }
    series_.seconds.back() += (seconds - series_.seconds.back()) / lastPointSampleCount_;
    series_.values.back() += (*value - series_.values.back()) / lastPointSampleCount_;
    lastPointSampleCount_ %= samplesPerPoint_;
  }

  void appendTo(reports::Acceptance& acceptance) const {
    if (series_.values.empty()) return;
    reports::Series& series = acceptance.telemetry.emplace_back(series_);
    // Telemetry is most of a result file, so further digits would slow down the evaluation of a fleet.
    for (std::vector<double>* axis : {&series.seconds, &series.values}) {
      for (double& value : *axis) value = std::stod(fmt::format("{:.5g}", value));
    }
  }

 private:
  static constexpr std::size_t kMaxPointCount = 200;

  void halveResolution() {
    for (std::vector<double>* axis : {&series_.seconds, &series_.values}) {
      for (std::size_t i = 0; i < kMaxPointCount / 2; ++i)
        (*axis)[i] = ((*axis)[2 * i] + (*axis)[2 * i + 1]) / 2;
      axis->resize(kMaxPointCount / 2);
    }
    samplesPerPoint_ *= 2;
  }

  reports::Series series_;
  int samplesPerPoint_ = 1, lastPointSampleCount_ = 0;
};

}  // namespace pairbench::accept
