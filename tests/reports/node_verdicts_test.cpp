#include "reports/analysis/node_verdicts.h"

#include <gtest/gtest.h>

#include <functional>
#include <random>

#include "reports/io/host_file.h"
#include "reports/io/json.h"
#include "reports/text/text.h"
#include "support/errors.h"
#include "tests/reports/sample_results.h"

namespace pairbench::reports::test {
namespace {

/// Hosts n0, n1, ... with two GPUs each.
std::vector<Result> makeUniformFleet(int hostCount) {
  std::vector<Result> fleet = makeFleet(hostCount);
  for (Result& node : fleet) {
    node.started = "2027-01-09T12:00:00Z";
    Acceptance& test = node.acceptances[0];
    test.device.driver = "580.65";
    test.health = {{"vbios", "96.00.74"}, {"power_limit", "700 W"}, {"peak_temperature", "55 °C"}};
    node.acceptances.push_back(test);
    node.acceptances[1].device.id = "cuda:1";
  }
  return fleet;
}

/// "host: cause" of each node with `outcome`.
Names listCauses(const Result& result, Outcome outcome = Outcome::Failed) {
  Names causes;
  for (const NodeVerdict& node : evaluateNodes(result, collectFindings(result))) {
    if (node.outcome == outcome) causes.push_back(node.host + ": " + node.cause);
  }
  return causes;
}

struct NodeFault {
  const char* expectedCause;  // a substring
  std::function<void(Result&)> inject;
};

const std::vector<NodeFault> kNodeFaults = {
    {"GPU count: 1, against 2", [](Result& r) { r.acceptances.pop_back(); }},
    {"GPU model: Model B on cuda:1", [](Result& r) { r.acceptances[1].device.name = "Model B"; }},
    {"driver: 535.54 on cuda:0", [](Result& r) { r.acceptances[0].device.driver = "535.54"; }},
    {"VBIOS: 96.00.30 on cuda:1", [](Result& r) { r.acceptances[1].health[0].value = "96.00.30"; }},
    {"power limit: 400 W",
     [](Result& r) {
       r.acceptances[0].health[1].value = "400 W";
       r.acceptances[0].measurements[0].value = 70;
     }},
    {"cuda:1 kernel_rate: 80.0 Gpairs/s", [](Result& r) { r.acceptances[1].measurements[0].value = 80; }},
    {"ecc: 2 errors",
     [](Result& r) {
       r.acceptances[1].checks.push_back({"ecc", Outcome::Failed, "2 errors"});
     }},
    {"partial result", [](Result& r) { r.complete = false; }},
    {"is stale", [](Result& r) { r.started = "2025-01-01"; }},
    {"different workloads",
     [](Result& r) {
       for (Acceptance& test : r.acceptances) test.measurements[0].work = "argon";
     }},
    {"is missing the measurements",
     [](Result& r) {
       for (Acceptance& test : r.acceptances) test.measurements.clear();
     }},
    {"not valid JSON", [](Result& r) {
       r = {.error = Error{ErrorKind::Input, "not valid JSON"}};
     }}};

TEST(NodeVerdicts, EveryInjectedFaultNamesItsNodeAndNoOther) {
  constexpr int kHostCount = 40;
  std::mt19937 random(1);
  for (int repetition = 0; repetition < 4; ++repetition) {
    std::vector<StoredResult> inputs = toStoredResults(makeUniformFleet(kHostCount));
    Criteria criteria;
    if (repetition % 2 == 1) criteria = makeBaselineCriteria(makeUniformFleet(1));
    std::vector<std::string> expectedCauses(kHostCount);
    for (const NodeFault& fault : kNodeFaults) {
      const std::size_t index = random() % kHostCount;
      if (!expectedCauses[index].empty()) continue;
      expectedCauses[index] = fault.expectedCause;
      fault.inject(inputs[index].result);
    }
    const Result compared = compareResults({.host = "login"}, inputs, criteria);
    const Result reported = aggregateResults({.host = "login"}, inputs, criteria);
    const std::vector<NodeVerdict> nodes = evaluateNodes(compared, collectFindings(compared));
    ASSERT_EQ(nodes.size(), kHostCount);
    for (int i = 0; i < kHostCount; ++i) {
      EXPECT_EQ(nodes[i].host, "n" + std::to_string(i));
      EXPECT_EQ(nodes[i].outcome, expectedCauses[i].empty() ? Outcome::Passed : Outcome::Failed)
          << nodes[i].cause;
      EXPECT_TRUE(containsText(nodes[i].cause, expectedCauses[i]))
          << nodes[i].cause << " lacks " << expectedCauses[i];
    }
    EXPECT_EQ(listCauses(reported), listCauses(compared));
    for (const Result* stored : {&compared, &reported}) {
      const Result merged =
          aggregateResults({.host = "login"}, {{"all.json", parseResult(toJson(*stored), "test")}}, {});
      EXPECT_EQ(formatFailedHosts(merged), formatFailedHosts(compared));
    }
  }
}

TEST(NodeVerdicts, TheTextLeadsWithTheCountsAndHasOneLinePerNode) {
  std::vector<Result> fleet = makeUniformFleet(20);
  for (Acceptance& test : fleet[7].acceptances) test.measurements[0].value = 80;
  const std::string text = toText(runCompare(fleet));
  EXPECT_TRUE(text.starts_with("19 of 20 nodes passed\n")) << text;
  EXPECT_TRUE(text.ends_with("\nFAILED: 19 of 20 nodes passed\n")) << text;
  EXPECT_EQ(text.find("n7"), text.rfind("n7"));
  EXPECT_TRUE(containsText(toText(runCompare(fleet), Detail::Verbose), "cuda:1"));
}

TEST(NodeVerdicts, ASecondBatchOfNodesOnlyWarns) {
  std::vector<Result> fleet = makeUniformFleet(20);
  const auto changeVbios = [&](int index) {
    for (Acceptance& test : fleet[index].acceptances) test.health[0].value = "96.00.99";
  };
  changeVbios(0);
  changeVbios(1);
  EXPECT_EQ(formatFailedHosts(runCompare(fleet)), "n0\nn1\n");
  EXPECT_EQ(listCauses(runCompare(fleet, {.allowMixed = true}), Outcome::Warning).size(), 2);
  changeVbios(2);
  EXPECT_EQ(getExitStatus(runCompare(fleet)), 0);
  EXPECT_EQ(listCauses(runCompare(fleet), Outcome::Warning).size(), 3);
}

TEST(NodeVerdicts, EachModelHasItsOwnExpectedSettings) {
  std::vector<Result> fleet = makeUniformFleet(6);
  for (int i = 0; i < 3; ++i) {
    fleet[i].acceptances.pop_back();
    fleet[i].acceptances[0].device.name = "Model B";
    fleet[i].acceptances[0].health = {{"power_limit", "350 W"}, {"peak_temperature", "80 °C"}};
  }
  EXPECT_EQ(listCauses(runCompare(fleet), Outcome::Passed).size(), 6);
}

TEST(NodeVerdicts, UnknownValuesAndRepeatedTestsAreNoDifference) {
  std::vector<Result> fleet = makeUniformFleet(4);
  fleet[0].acceptances[0].health[0].value.reset();
  fleet.push_back(fleet[1]);
  for (Acceptance& test : fleet.back().acceptances) test.seconds = 20;
  EXPECT_EQ(listCauses(runCompare(fleet), Outcome::Passed).size(), 4);
}

TEST(NodeVerdicts, AHotGpuWarns) {
  std::vector<Result> fleet = makeUniformFleet(4);
  fleet[1].acceptances[1].health[2].value = "74 °C";
  fleet[2].acceptances[1].health[2].value = "75 °C";
  EXPECT_EQ(listCauses(runCompare(fleet), Outcome::Warning),
            Names{"n2: peak temperature: 75 °C on cuda:1, against a median of 55 °C"});
}

TEST(NodeVerdicts, HealthChecksAloneGiveAVerdict) {
  std::vector<Result> fleet = makeFleet(3);
  for (Result& node : fleet) node.acceptances[0].measurements.clear();
  EXPECT_EQ(formatVerdictLine(runCompare(fleet)), "PASSED: 3 of 3 nodes passed");
  EXPECT_EQ(getExitStatus(runCompare(fleet, makeBaselineCriteria({makeAcceptResult()}))), 1);
}

TEST(NodeVerdicts, AFailedVerificationFailsItsNode) {
  std::vector<Result> fleet = makeFleet(2);
  fleet[1].verifications = {{.checks = {{"forces", Outcome::Failed}}}};
  EXPECT_EQ(formatFailedHosts(runReport(fleet)), "n1\n");
}

TEST(FailedHosts, AreSpelledAsTheHostFileSpellsThem) {
  std::vector<Result> fleet = {makeAcceptResult("N1.site.org", 50), makeAcceptResult("n2.site.org")};
  EXPECT_EQ(formatFailedHosts(runCompare(fleet, {.expectedHosts = {"n10", "n1", "n2"}})), "n1\nn10\n");
}

TEST(FailedHosts, NeverNameAFileThatIsNoHost) {
  std::vector<StoredResult> inputs = toStoredResults(makeFleet(2));
  const Result unreadable{.error = Error{ErrorKind::Input, "empty"}};
  inputs.push_back({"results/notes.json", unreadable});
  inputs.push_back({"results/n%2B3.json", unreadable});
  const Result result = compareResults({.host = "login"}, inputs, {.expectedHosts = {"n0", "n1", "n+3"}});
  EXPECT_EQ(listCauses(result), Names{"n+3: results/n%2B3.json: error: empty"});
  EXPECT_TRUE(containsText(toText(result), "notes.json"));
}

TEST(FailedHosts, APartialResultListsEveryExpectedHost) {
  EXPECT_EQ(formatFailedHosts({.host = "b", .expectedHosts = {"a", "b", "c"}}), "a\nb\nc\n");
}

}  // namespace
}  // namespace pairbench::reports::test
