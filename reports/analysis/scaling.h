// Strong and weak scaling of runs over their number of domains. See docs/benchmarking.md#scaling.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "reports/record/result.h"

namespace pairbench::reports {

/// system.physics without the sizes of the PME grids, which grow with the tiling.
std::string removePmeGrids(const SystemRecord& system);

struct MedianRun {
  const Run* run;
  std::int64_t groupSize;
};

/// The timed run with the median step time for each model, version and workload, in order of first
/// occurrence.
std::vector<MedianRun> selectMedianRuns(const Result& result);

/// Strong scaling keeps the system, and weak scaling the number of atoms per domain.
enum class ScalingKind { Strong, Weak };

struct ScalingPoint {
  const Run* run;
  int deviceCount;    // domains and ranks that share a device count it once
  double speedup;     // atoms per unit of time, over those of the first point
  double efficiency;  // speedup over the factor by which deviceCount grew
};

/// At least two points, in ascending order of domains. They refer into the Result.
using ScalingSeries = std::vector<ScalingPoint>;

/// Groups the passing runs whose other settings are equal. Runs with a device for each domain and runs on a
/// fixed number of devices form separate series, which share their single-domain run.
std::vector<ScalingSeries> findScalingSeries(const Result& result, ScalingKind kind);

}  // namespace pairbench::reports
