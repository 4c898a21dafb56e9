// The shipped baselines must match the measurement keys that accept emits on a GPU with default settings.
#include <gmock/gmock.h>

#include <filesystem>
#include <set>

#include "harness/accept/kernel_revision.h"
#include "harness/accept/speed_log.h"
#include "harness/accept/workload.h"
#include "reports/analysis/compare.h"
#include "reports/io/json.h"
#include "support/errors.h"
#include "tests/accept/find_by_name.h"

namespace pairbench::test {
namespace {

/// Name, work, unit and direction.
using MeasurementKey = std::tuple<std::string, std::string, std::string, bool>;

MeasurementKey makeKey(const reports::Measurement& measurement) {
  return {measurement.name, measurement.work, measurement.unit, measurement.higherIsBetter};
}

/// Evaluates synthetic timings of an H100 with the default settings.
reports::Acceptance evaluateDefaultGpuLog(std::size_t concurrentDeviceCount,
                                          const accept::SpeedCriteria& criteria) {
  const accept::Settings settings;
  const accept::WorkloadSize size = accept::selectWorkloadSize(settings, true);
  // The checksum does not depend on the tiling, so the tiled system need not be built.
  LoadedSystem system = loadSystem(settings.system, accept::makeLoadOptions({}));
  system.tiling = size.tiling;
  accept::SpeedLog log(accept::makeWorkloadKey(system, size.stepsPerPass), 1);
  for (const accept::LoadStage stage : {accept::LoadStage::Alone, accept::LoadStage::Together}) {
    log.addPass(0, stage, {{{1, 1}}});
    log.finishStage(stage);
  }
  const accept::ProbeSize probeSize = accept::selectProbeSize(
      {.kind = DeviceKind::Gpu, .capabilities = {.memoryBytes = 80ULL << 30, .maxBufferBytes = 80ULL << 30}});
  log.addMemoryRound(0, probeSize.sweepMebibytes, 1);
  for (const std::size_t deviceCount : {std::size_t{1}, concurrentDeviceCount})
    log.addCopyRound(0, probeSize.copyMebibytes, deviceCount, {55, 55});
  log.addLatencyRound(0, {1});

  reports::Acceptance acceptance{.device = {.name = "NVIDIA H100 80GB HBM3", .backend = "cuda"}};
  log.appendTo(acceptance, criteria);
  return acceptance;
}

std::set<MeasurementKey> collectDefaultGpuKeys(std::size_t concurrentDeviceCount) {
  const reports::Acceptance acceptance = evaluateDefaultGpuLog(concurrentDeviceCount, {});
  std::set<MeasurementKey> keys;
  for (const reports::Measurement& measurement : acceptance.measurements) keys.insert(makeKey(measurement));
  return keys;
}

TEST(Baselines, MeasurementKeysAreStable) {
  const std::string revision = ", kernel revision " + std::to_string(accept::kKernelRevision);
  const std::string workload = "system 45de358e 5x5x5, 64 deterministic steps" + revision;
  const std::set<MeasurementKey> expected = {
      {"kernel_rate", workload, "Gpairs/s", true},
      {"kernel_rate_together", workload, "Gpairs/s", true},
      {"kernel_rate_kept", workload, "%", true},
      {"h2d_bandwidth", "64 MiB pinned", "GB/s", true},
      {"d2h_bandwidth", "64 MiB pinned", "GB/s", true},
      {"h2d_bandwidth_8_at_once", "64 MiB pinned", "GB/s", true},
      {"d2h_bandwidth_8_at_once", "64 MiB pinned", "GB/s", true},
      {"memory_bandwidth", "1024 MiB read and written" + revision, "GB/s", true},
      {"launch_latency", "an empty kernel, to its end", "us", false}};
  EXPECT_EQ(collectDefaultGpuKeys(8), expected);
}

TEST(Baselines, ShippedFilesHaveExactlyTheEmittedKeys) {
  std::vector<std::filesystem::path> files;
  std::error_code missingDirectory;
  for (const auto& file : std::filesystem::directory_iterator("baselines", missingDirectory))
    files.push_back(file);
  if (files.empty()) GTEST_SKIP() << "no baseline is shipped";
  const std::set<MeasurementKey> emitted = collectDefaultGpuKeys(1);
  for (const std::filesystem::path& file : files) {
    std::set<MeasurementKey> stored;
    for (const reports::BaselineEntry& entry : reports::readBaseline(file).entries)
      stored.insert(makeKey(entry.measurement));
    EXPECT_EQ(stored, emitted) << file << " is out of date: measure it again, or remove it";
  }
}

TEST(Baselines, FileOfAnEarlierRevisionOpensAndFailsTheKernelRate) {
  const accept::SpeedCriteria criteria{reports::readBaseline("tests/data/baselines/h100-revision-1.json")};
  const reports::Acceptance acceptance = evaluateDefaultGpuLog(1, criteria);
  const reports::Check check = findByName(acceptance.checks, "kernel_rate");
  EXPECT_EQ(check.outcome, reports::Outcome::Failed);
  EXPECT_THAT(check.detail, testing::ContainsRegex("for kernel revision 1, not [0-9]+: measure it again"));
  EXPECT_EQ(findByName(acceptance.checks, "h2d_bandwidth").outcome, reports::Outcome::Passed);

  reports::Result result = reports::startResult("test");
  result.complete = true;
  result.acceptances = {evaluateDefaultGpuLog(1, {})};
  result.acceptances[0].complete = true;
  EXPECT_THAT(
      [&] {
        reports::compareResults(result, {{"node.json", result}}, {.baseline = criteria.baseline});
      },
      testing::ThrowsMessage<InputError>(testing::HasSubstr("measure it again")));
}

TEST(Baselines, OnlyTheSameWorkloadAndModelCountAsAnotherRevision) {
  const auto makeEntry = [](const char* model, const char* work, int revision) {
    return reports::BaselineEntry{model, {"kernel_rate", reports::appendKernelRevision(work, revision)}};
  };
  const reports::MeasurementKey key =
      reports::makeMeasurementKey("A", makeEntry("A", "water", 2).measurement);
  reports::Baseline baseline{.entries = {makeEntry("B", "water", 3), makeEntry("A", "argon", 3)}};
  EXPECT_EQ(reports::explainRevisionMismatch(baseline, key), "");
  baseline.entries.push_back(makeEntry("A", "water", 12));
  EXPECT_THAT(reports::explainRevisionMismatch(baseline, key), testing::HasSubstr("revision 12, not 2"));
  baseline.entries.push_back(makeEntry("A", "water", 2));
  EXPECT_EQ(reports::explainRevisionMismatch(baseline, key), "");
}

}  // namespace
}  // namespace pairbench::test
