#include "harness/accept/peer_checks.h"

#include <gmock/gmock.h>

#include "reports/io/json.h"
#include "reports/record/keys.h"
#include "reports/text/text.h"

namespace pairbench::test {
namespace {

using reports::Outcome;

reports::Acceptance makeSender(std::vector<reports::PeerCopy> copies) {
  return {.host = "node",
          .device = {.id = "cuda:0", .name = "model", .backend = "cuda"},
          .peerCopies = std::move(copies)};
}

TEST(PeerChecks, MeasurementIsTheSlowestAccessiblePeer) {
  const auto measurement =
      accept::makePeerMeasurement({{"cuda:1", 370, 0}, {"cuda:2"}, {"cuda:3", 24, 0}}, 64);
  EXPECT_EQ(measurement.value().name, "p2p_bandwidth_2_peers");
  EXPECT_EQ(measurement.value().work, "64 MiB to the slowest peer");
  EXPECT_EQ(measurement.value().value, 24);
  EXPECT_FALSE(accept::makePeerMeasurement({{"cuda:1"}}, 64));
}

TEST(PeerChecks, MissingPeerAccessFailsOnlyIfTheBaselineHasIt) {
  const reports::Baseline baseline{
      .entries = {{reports::makeModelKey(makeSender({}).device), {"p2p_bandwidth_2_peers"}}}};
  struct Case {
    std::vector<reports::PeerCopy> copies;
    Outcome withoutBaseline, withBaseline;
  };
  const std::vector<Case> cases = {
      {{{"cuda:1", 370, 0}, {"cuda:2", 370, 0}}, Outcome::Passed, Outcome::Passed},
      {{{"cuda:1", 370, 0}, {"cuda:2"}}, Outcome::Passed, Outcome::Failed},
      {{{"cuda:1"}, {"cuda:2"}}, Outcome::NotChecked, Outcome::Failed},
      {{{"cuda:1", 370, 0}}, Outcome::Passed, Outcome::Passed},
      {{{"cuda:1", 370}}, Outcome::NotChecked, Outcome::NotChecked},
      {{{"cuda:1", 370, 5}}, Outcome::Failed, Outcome::Failed}};
  for (const Case& c : cases) {
    SCOPED_TRACE(testing::Message() << "case " << &c - cases.data());
    EXPECT_EQ(accept::checkPeerCopies(makeSender(c.copies), {}).outcome, c.withoutBaseline);
    EXPECT_EQ(accept::checkPeerCopies(makeSender(c.copies), baseline).outcome, c.withBaseline);
  }
}

TEST(PeerChecks, MatrixSurvivesTheResultFileAndIsPrinted) {
  reports::Result result = reports::startResult("test");
  result.acceptances = {makeSender({{"cuda:1", 370, 0}, {"cuda:2"}}), makeSender({{"cuda:0", 370, 5}}),
                        makeSender({})};
  result.host = "node";
  result.acceptances[1].device.id = "cuda:1";
  result.acceptances[2].device.id = "cuda:2";
  EXPECT_THAT(reports::toText(reports::parseResult(reports::toJson(result), "test")),
              testing::ContainsRegex("cuda:0 +- +370 +no access\n +cuda:1 +corrupt +- +-\n"));
}

}  // namespace
}  // namespace pairbench::test
