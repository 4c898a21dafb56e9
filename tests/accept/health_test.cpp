// The health checks, on synthetic samples.
#include <gmock/gmock.h>

#include "harness/accept/health/health_log.h"
#include "tests/accept/find_by_name.h"

namespace pairbench::test {
namespace {

using accept::HealthSample;
using reports::Outcome;
using testing::HasSubstr;

HealthSample makeHealthySample() {
  return {.temperatureC = 60,
          .powerW = 650,
          .powerLimitW = 700,
          .coreClockMHz = 1980,
          .throttleReasons = 0x4,  // the power cap
          .linkGeneration = 5,
          .linkWidth = 16,
          .maxLinkGeneration = 5,
          .maxLinkWidth = 16,
          .eccCorrected = 3,
          .eccUncorrected = 0,
          .pcieReplays = 1000,
          .xids = std::vector<std::uint64_t>{},
          .processCount = 1,
          .nvLink =
              accept::NvLinkState{.linkCount = 18, .activeCount = 18, .correctedErrors = 7, .recoveries = 0}};
}

/// Evaluates 40 samples, of which `change` modifies the indices `first` to `last`. Sample 0 is not under
/// load.
reports::Acceptance evaluateSamples(int first, int last, const std::function<void(HealthSample&)>& change,
                                    accept::HealthLogOptions options = {}) {
  accept::HealthLog log(options);
  for (int i = 0; i < 40; ++i) {
    HealthSample sample = makeHealthySample();
    if (first <= i && i <= last) change(sample);
    log.addSample(sample, i,
                  i > 0 && !options.passive ? accept::GpuActivity::Sustained : accept::GpuActivity::Idle);
  }
  reports::Acceptance acceptance{.device = {.kind = "gpu"}, .complete = true};
  log.appendTo(acceptance);
  return acceptance;
}

TEST(Health, EachFaultAffectsOnlyItsOwnCheck) {
  struct Case {
    const char* check;
    Outcome outcome;
    int first, last;
    void (*change)(HealthSample&);
  };
  const std::vector<Case> cases = {
      {"throttling", Outcome::Warning, 9, 9, [](HealthSample& s) { s.throttleReasons = 0x40; }},
      {"throttling", Outcome::Failed, 9, 20, [](HealthSample& s) { s.throttleReasons = 0x80; }},
      {"throttling", Outcome::Passed, 0, 0, [](HealthSample& s) { s.throttleReasons = 0x8; }},
      {"pcie_link", Outcome::Passed, 0, 9, [](HealthSample& s) { s.linkGeneration = 1, s.linkWidth = 8; }},
      {"pcie_link", Outcome::Warning, 0, 39, [](HealthSample& s) { s.linkGeneration = 4; }},
      {"pcie_link", Outcome::Failed, 0, 39, [](HealthSample& s) { s.linkWidth = 8; }},
      {"pcie_link", Outcome::NotChecked, 0, 39, [](HealthSample& s) { s.maxLinkWidth = 255; }},
      {"ecc", Outcome::Failed, 39, 39, [](HealthSample& s) { s.eccUncorrected = 1; }},
      {"ecc", Outcome::Warning, 0, 39, [](HealthSample& s) { s.eccUncorrected = 1; }},
      {"ecc", Outcome::Warning, 20, 39, [](HealthSample& s) { s.eccCorrected = 4; }},
      {"ecc", Outcome::Passed, 0, 5, [](HealthSample& s) { s.eccCorrected.reset(); }},
      {"ecc", Outcome::Failed, 0, 0, [](HealthSample& s) { s.remapFailed = true; }},
      {"xid", Outcome::Failed, 7, 7,
       [](HealthSample& s) {
         s.xids = {31, 79};
       }},
      {"xid", Outcome::Warning, 7, 7, [](HealthSample& s) { s.xids->push_back(31); }},
      {"other_processes", Outcome::Warning, 7, 7, [](HealthSample& s) { s.processCount = 2; }},
      {"other_processes", Outcome::NotChecked, 0, 39, [](HealthSample& s) { s.processCount = 0; }},
      {"pcie_replays", Outcome::Warning, 20, 39, [](HealthSample& s) { s.pcieReplays = 1080; }},
      {"pcie_replays", Outcome::Failed, 20, 39, [](HealthSample& s) { s.pcieReplays = 1081; }},
      {"nvlink", Outcome::Failed, 0, 39, [](HealthSample& s) { s.nvLink->activeCount = 17; }},
      {"nvlink", Outcome::Warning, 0, 39,
       [](HealthSample& s) {
         s.nvLink = {12, 4, true};
       }},
      {"nvlink", Outcome::NotChecked, 0, 39,
       [](HealthSample& s) {
         s.nvLink = {12, 0};
       }},
      {"nvlink", Outcome::Failed, 9, 9,
       [](HealthSample& s) {
         s.nvLink = {18, 0, true};
       }},
      {"nvlink", Outcome::Failed, 39, 39, [](HealthSample& s) { s.nvLink->recoveries = 1; }},
      {"nvlink", Outcome::Warning, 39, 39, [](HealthSample& s) { s.nvLink->correctedErrors = 8; }},
      {"nvlink", Outcome::Passed, 1, 38, [](HealthSample& s) { s.nvLink.reset(); }},
      {"sustained_power", Outcome::Warning, 0, 39, [](HealthSample& s) { s.powerW = 594; }},
      {"sustained_power", Outcome::Passed, 0, 39, [](HealthSample& s) { s.powerW = 596; }},
      {"sustained_power", Outcome::NotChecked, 0, 0, [](HealthSample& s) { s.identity.migUuid = "MIG-1"; }},
      {"presence", Outcome::Failed, 30, 39, [](HealthSample& s) { s = {.lost = true}; }},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(testing::Message() << "case " << &c - cases.data());
    const reports::Acceptance acceptance = evaluateSamples(c.first, c.last, c.change);
    EXPECT_EQ(findByName(acceptance.checks, c.check).outcome, c.outcome);
    for (const reports::Check& other : acceptance.checks)
      EXPECT_TRUE(other.name == c.check || other.outcome == Outcome::Passed) << other.name;
  }
}

TEST(Health, PassiveCheckFailsOnEarlierErrorsButNotOnAnIdleLink) {
  const std::vector<std::tuple<const char*, Outcome, void (*)(HealthSample&)>> cases = {
      {"presence", Outcome::Passed, [](HealthSample&) {}},
      {"presence", Outcome::Failed, [](HealthSample& s) { s = {}; }},
      {"xid", Outcome::NotChecked, [](HealthSample&) {}},
      {"ecc", Outcome::Failed, [](HealthSample& s) { s.eccUncorrected = 1; }},
      {"ecc", Outcome::Failed, [](HealthSample& s) { s.remapPending = true; }},
      {"throttling", Outcome::Passed, [](HealthSample& s) { s.throttleReasons = 0x1; }},
      {"throttling", Outcome::Failed, [](HealthSample& s) { s.throttleReasons = 0x80; }},
      {"pcie_link", Outcome::Passed, [](HealthSample& s) { s.linkGeneration = 1; }},
      {"pcie_link", Outcome::Warning, [](HealthSample& s) { s.linkGeneration = 1, s.linkWidth = 8; }},
      {"pcie_link", Outcome::Failed, [](HealthSample& s) { s.linkWidth = 8; }},
      {"nvlink", Outcome::Warning, [](HealthSample& s) { s.nvLink->recoveries = 2; }},
      {"other_processes", Outcome::Passed, [](HealthSample& s) { s.processCount = 0; }},
      {"other_processes", Outcome::Warning, [](HealthSample& s) { s.processCount = 1; }}};
  for (const auto& [name, outcome, change] : cases) {
    const reports::Check check = findByName(evaluateSamples(0, 39, change, {.passive = true}).checks, name);
    EXPECT_EQ(check.outcome, outcome) << name << ": " << check.detail;
  }
}

TEST(Health, PlaceholderLinkOfAnIntegratedGpuIsIgnored) {
  const reports::Acceptance acceptance = evaluateSamples(
      0, 39, [](HealthSample& s) { s.linkGeneration = s.linkWidth = 1; }, {.integrated = true});
  EXPECT_EQ(findByName(acceptance.checks, "pcie_link").outcome, Outcome::NotChecked);
  EXPECT_FALSE(findByName(acceptance.health, "pcie_link").value);
}

TEST(Health, IdentityOutlivesALostGpu) {
  const reports::Acceptance acceptance = evaluateSamples(0, 0, [](HealthSample& s) {
    s.identity = {"1654", "96.00.74", "MIG-1"};
  });
  EXPECT_EQ(findByName(acceptance.health, "serial_number").value, "1654");
  EXPECT_EQ(findByName(acceptance.health, "vbios").value, "96.00.74");
  EXPECT_EQ(acceptance.device.uuid, "MIG-1");
}

TEST(Health, UnreportedValuesAreUnknownNotZero) {
  const reports::Acceptance acceptance = evaluateSamples(0, 39, [](HealthSample& sample) { sample = {}; });
  ASSERT_FALSE(acceptance.checks.empty());
  for (const reports::Check& check : acceptance.checks) {
    EXPECT_EQ(check.outcome, Outcome::NotChecked) << check.name;
    EXPECT_THAT(check.detail, HasSubstr("unknown"));
  }
  for (const reports::HealthReading& reading : acceptance.health) EXPECT_FALSE(reading.value) << reading.name;
  EXPECT_TRUE(acceptance.telemetry.empty());
}

TEST(Health, TelemetryIsBoundedAndPreservesALinearRamp) {
  accept::Telemetry telemetry("ramp", "");
  for (int i = 0; i < 100'001; ++i) telemetry.add(i, 3.0 * i);
  reports::Acceptance acceptance;
  telemetry.appendTo(acceptance);
  const reports::Series& series = acceptance.telemetry.at(0);
  EXPECT_LE(series.values.size(), 200);
  EXPECT_LT(series.seconds.front(), 1000);
  EXPECT_GT(series.seconds.back(), 99'000);
  for (std::size_t i = 0; i < series.values.size(); ++i)
    EXPECT_NEAR(series.values[i], 3 * series.seconds[i], 1e-4 * series.values[i]) << "both have five digits";
}

}  // namespace
}  // namespace pairbench::test
