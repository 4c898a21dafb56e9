#include <gtest/gtest.h>

#include <cmath>
#include <functional>

#include "reports/analysis/verdict.h"
#include "reports/html/charts.h"
#include "reports/io/host_file.h"
#include "reports/io/json.h"
#include "reports/io/output_formats.h"
#include "reports/io/prometheus.h"
#include "reports/record/format.h"
#include "support/errors.h"
#include "tests/reports/sample_results.h"

namespace pairbench::reports::test {
namespace {

void expectStatusInEveryFormat(const Result& result, int status) {
  const bool passed = status == 0;
  const std::string verdictText = passed ? "PASSED" : "FAILED";
  const std::string json = toJson(result);
  EXPECT_EQ(getExitStatus(result), status);
  EXPECT_TRUE(containsText(json, passed ? "\n  \"passed\": true" : "\n  \"passed\": false"));
  EXPECT_EQ(getExitStatus(parseResult(json, "test")), status);
  EXPECT_EQ(toJson(parseResult(json, "test")), json);
  EXPECT_TRUE(containsText(toText(result), "\n" + verdictText));
  EXPECT_TRUE(toMarkdown(result).starts_with("## pairbench " + verdictText));
  EXPECT_TRUE(containsText(toHtml(result), "<h1>" + verdictText));
  EXPECT_EQ(containsText(toJunit(result), R"(failures="0" errors="0")"), passed);
  EXPECT_EQ(containsText(toCsv(result), "," + result.host + ",false,"), !passed);
  EXPECT_EQ(containsText(toPrometheus(result, "a"), "pairbench_passed{report=\"a\"} 1"), passed);
  EXPECT_EQ(formatFailedHosts(result), passed ? "" : "node\n");
}

Result makeMixedResult() {
  Result result = makeRunResult();
  result.acceptances = makeAcceptResult().acceptances;
  result.acceptances[0].verification = makeVerification();
  result.verifications = {makeVerification()};
  return result;
}

TEST(Verdict, WarningsAndUncheckedItemsPass) {
  Result result = makeMixedResult();
  expectStatusInEveryFormat(result, 0);
  result.acceptances[0].checks.push_back({"throttle", Outcome::Warning, "one sample"});
  result.acceptances[0].checks.push_back({"speed", Outcome::NotChecked});
  expectStatusInEveryFormat(result, 0);
  EXPECT_EQ(evaluateVerdict(result.acceptances[0]).reason,
            "warning: throttle: one sample; not checked: speed");
}

TEST(Verdict, FailedOrIncompleteWorkFailsInEveryFormat) {
  const Error deviceError{ErrorKind::Device, "lost"};
  const std::vector<std::pair<int, std::function<void(Result&)>>> corruptions = {
      {1, [](Result& r) { r.complete = false; }},
      {1, [](Result& r) { r = {.host = "node", .complete = true}; }},
      {1,
       [](Result& r) {
         r = {.host = "node", .complete = true, .checks = {{"count", Outcome::Passed}}};
       }},
      {1, [](Result& r) { r.checks.push_back({"no outcome was set"}); }},
      {1, [](Result& r) { r.runs.emplace_back(); }},
      {1, [](Result& r) { r.runs[0].steps = 0; }},
      {1, [](Result& r) { r.runs[0].stepUs = NAN; }},
      {1, [](Result& r) { r.runs[0].verification.checks.clear(); }},
      {1, [](Result& r) { r.runs[0].verification.checks[0].outcome = Outcome::NotChecked; }},
      {1, [](Result& r) { r.verifications[0].checks[0].value = NAN; }},
      {1, [](Result& r) { r.verifications[0].checks[0].value = -INFINITY; }},
      {1, [](Result& r) { r.acceptances[0].complete = false; }},
      {1, [](Result& r) { r.acceptances[0].checks.clear(); }},
      {1, [](Result& r) { r.acceptances[0].measurements[0].value = 0; }},
      {1, [](Result& r) { r.acceptances[0].verification->checks[0].outcome = Outcome::Failed; }},
      {2,
       [](Result& r) {
         r.error = {ErrorKind::Input, "bad file"};
       }},
      {3, [&](Result& r) { r.error = deviceError; }},
      {3, [&](Result& r) { r.runs[0].error = deviceError; }},
      {3, [&](Result& r) { r.runs[0].verification.error = deviceError; }},
      {3, [&](Result& r) { r.verifications[0].error = deviceError; }},
      {3, [&](Result& r) { r.acceptances[0].error = deviceError; }},
  };
  for (std::size_t i = 0; i < corruptions.size(); ++i) {
    SCOPED_TRACE(i);
    Result result = makeMixedResult();
    corruptions[i].second(result);
    expectStatusInEveryFormat(result, corruptions[i].first);
    EXPECT_NE(evaluateVerdict(result).reason, "");
  }
}

TEST(Json, InvalidUtf8IsReplaced) {
  Result result = makeRunResult();
  result.host = "a\xFF\xC3z\n\"\xE2\x82\xAC";
  EXPECT_EQ(parseResult(toJson(result), "test").host, "a\uFFFD\uFFFDz\n\"€");
}

TEST(Json, EveryTruncationIsRejected) {
  const std::string json = toJson(makeMixedResult());
  for (std::size_t size = 0; size + 1 < json.size(); size += 7) {
    EXPECT_THROW(parseResult(json.substr(0, size), "test"), InputError) << size;
  }
}

TEST(Json, ADuplicateKeyIsRejected) {
  const std::string json = toJson(makeRunResult());
  EXPECT_THROW(parseResult(R"({"passed": false,)" + json.substr(1), "test"), InputError);
}

TEST(Json, DeepNestingIsRejectedWithoutRecursion) {
  const std::string nested = std::string(200'000, '[') + std::string(200'000, ']');
  EXPECT_THROW(parseResult(R"({"schema_version": 1, "passed": true, "timings": )" + nested + "}", "test"),
               InputError);
}

TEST(Text, BreakdownHasARowPerPhaseAndMarksACpu) {
  Result result = makeRunResult();
  reports::Run& run = result.runs[0];
  run.configuration.devices[0].kind = "cpu";
  run.profiledSteps = 10;
  run.phases = {{"atom_data_h2d", 0, "local", Activity::Copy, 2, 80, 40, 1, 4'000'000},
                {"pairlist_h2d", 0, "local", Activity::Copy},
                {"force", 0, "nonlocal", Activity::Kernel, 10, 500, 49, 2}};
  const std::string text = toText(result);
  EXPECT_TRUE(containsText(text, "Model A (a CPU)"));
  EXPECT_TRUE(containsText(
      text,
      "  Locality  Phase          Kind    µs/step  % of step  Count  Total ms  Median µs  IQR µs     Size  "
      "GB/s\n"
      "  local     atom_data_h2d  copy        8.0        8.0      2      0.08       40.0     1.0  2.00 MB  "
      "50.0\n"
      "  nonlocal  force          kernel     50.0       50.0     10      0.50       49.0     2.0\n"))
      << text;
  EXPECT_TRUE(containsText(text, "Did not occur: pairlist_h2d"));
}

Result makeOverviewResult() {
  Result result = makeRunResult(200);
  reports::Run& run = result.runs[0];
  run.configuration.search = "device";
  run.nsPerDay = 864;
  run.energyPerStepJ = 0.08;
  for (const char* name : {"partition", "search", "clear", "prune", "force", "pme_spread", "pme_fft",
                           "one_four", "x_convert", "f_reduce", "x_h2d", "f_d2h", "halo"}) {
    run.phases.push_back({name, 0, "local", Activity::Kernel, 10, 100});
  }
  run.phases.push_back({"force", 0, "nonlocal", Activity::Kernel, 10, 300});
  run.phases.push_back({"motion", 0, "local", Activity::Host, 10, 900});
  result.runs.resize(4, reports::Run(run));
  return result;
}

TEST(Text, TheOverviewFitsOneScreenAndSumsGroupsOfPhases) {
  const std::string text = toText(makeOverviewResult(), Detail::Overview);
  EXPECT_LE(std::ranges::count(text, '\n'), 24) << text;
  for (const char* row : {"Pair search            20.0  10 %", "Nonbonded, non-local   30.0  15 %",
                          "Step, wall time       200.0 100 %", "ns/day at 2 fs                864",
                          "Energy per step           80.0 mJ"}) {
    EXPECT_TRUE(containsText(text, row)) << row << '\n' << text;
  }
  EXPECT_FALSE(containsText(text, "Other"));
  EXPECT_TRUE(containsText(toText(makeOverviewResult(), Detail::Verbose), "pme_spread"));
}

TEST(Text, TheOverviewGivesWayToAFailure) {
  Result result = makeOverviewResult();
  result.runs[2].verification.checks = {{"forces", Outcome::Failed, "atom 7 is wrong"}};
  const std::string text = toText(result, Detail::Overview);
  EXPECT_TRUE(containsText(text, "atom 7 is wrong"));
  EXPECT_FALSE(containsText(text, "Forces match"));
}

TEST(Charts, ATimeSeriesHasNoLineAcrossAGap) {
  const auto countSegments = [](const std::vector<double>& seconds, const std::vector<double>& values) {
    const std::string svg = renderLineChart("", "", {{"a", seconds, values}}, LineChartKind::TimeSeries);
    int count = 0;
    for (std::size_t offset = 0; (offset = svg.find("<polyline", offset + 1)) != std::string::npos;) ++count;
    return count;
  };
  EXPECT_EQ(countSegments({0, 1, 2, 3.5, 4, 5}, {1, 1, 1, 1, 1, 1}), 1);
  EXPECT_EQ(countSegments({0, 1, 2, 20, 21, 22}, {1, 1, 1, 1, 1, 1}), 2);
  EXPECT_EQ(countSegments({0, 1, 2, 3, 4, 5}, {1, 1, NAN, 1, 1, 1}), 2);
  EXPECT_EQ(countSegments({0, 20}, {1, 1}), 2);
}

TEST(Charts, TitlesAreInWords) {
  EXPECT_EQ(formatMetricTitle("h2d_bandwidth_8_at_once"), "Host-to-device bandwidth, 8 at once");
  EXPECT_EQ(formatMetricTitle("kernel_rate"), "Force kernel rate");
  EXPECT_EQ(formatMetricTitle("powerful_metric"), "Powerful metric");
}

TEST(Prometheus, UsesBaseUnitsAndNeverHidesARepeatedFailure) {
  Result result = makeAcceptResult("a\"b\\");
  result.acceptances[0].health = {
      {"power_limit", "700 W"}, {"serial_number", "165"}, {"nvlink", "18 of 18 links up"}};
  result.acceptances.push_back(result.acceptances[0]);
  result.acceptances[0].complete = false;
  const std::string text = toPrometheus(result, "/var/lib/gpu.prom");
  const std::string labels = R"~({report="gpu",host="a\"b\\",device="cuda:0",model="Model A (cuda)")~";
  for (const std::string& line : {"pairbench_device_passed" + labels + "} 0\n",
                                  "pairbench_device_health_watts" + labels + ",name=\"power_limit\"} 700\n",
                                  "pairbench_measurement_pairs_per_second" + labels +
                                      R"(,name="kernel_rate",workload="water"} 100000000000)"}) {
    EXPECT_TRUE(containsText(text, line)) << line << text;
  }
  EXPECT_FALSE(containsText(text, "name=\"serial_number\""));
  EXPECT_FALSE(containsText(text, "nvlink"));
}

TEST(Text, AnAbortedRunOmitsUnknownValues) {
  Result result{.complete = true, .runs = {{.error = Error{ErrorKind::Device, "no device"}}}};
  result.runs[0].configuration.system.name = "argon";
  EXPECT_EQ(toText(result), "argon\n  1 domain\n  Error: no device\n\nFAILED: argon, 1 domain: no device\n");
}

TEST(Text, NumbersAndControlCharacters) {
  EXPECT_EQ(formatNumber(0.012345), "0.0123");
  EXPECT_EQ(formatNumber(12.0), "12.0");
  EXPECT_EQ(formatNumber(99.97), "100");
  EXPECT_EQ(formatNumber(-123456.7), "-123,457");
  EXPECT_EQ(formatNumber(2.5e-6), "2.50e-06");
  EXPECT_EQ(sanitizeText("a\x1B[2J\r\xC2\x9Bµ"), "a [2J  µ");
  // A stray byte, a truncated sequence, an overlong encoding and a surrogate.
  EXPECT_EQ(sanitizeText("\xFF€\xE2\x82"), "\uFFFD€\uFFFD\uFFFD");
  EXPECT_EQ(sanitizeText("\xC0\x80"), "\uFFFD\uFFFD");
  EXPECT_TRUE(sanitizeText("\xED\xA0\x80").starts_with("\uFFFD"));
}

}  // namespace
}  // namespace pairbench::reports::test
