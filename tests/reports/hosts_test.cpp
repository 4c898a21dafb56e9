#include "reports/analysis/hosts.h"

#include <gtest/gtest.h>

#include "reports/analysis/verdict.h"
#include "reports/io/host_file.h"
#include "support/errors.h"
#include "tests/reports/sample_results.h"

namespace pairbench::reports::test {
namespace {

Names findMissingHosts(const Names& expected, const Names& present) {
  return findChecks(checkExpectedHosts(expected, present));
}

TEST(Hosts, AHostWithNoResultFails) {
  const std::vector<Result> fleet = makeFleet(3);
  EXPECT_EQ(getExitStatus(runCompare(fleet, {.expectedHosts = {"n0", "N1.site.org"}})), 0);
  EXPECT_EQ(evaluateVerdict(runCompare(fleet, {.expectedHosts = {"n0", "n11"}})).reason,
            "n11: no result for this expected host (3 of 4 nodes passed)");
}

TEST(Hosts, NamesMatchWithOrWithoutADomain) {
  EXPECT_EQ(findMissingHosts({"a", "A", "b.x", "c.x.", "d.x"}, {"A.x.org", "b", "c.x", "d.x.org"}), Names{});
  EXPECT_EQ(findMissingHosts({"a.x", "a1", "10.0.0.1"}, {"a.y", "a10", "10.0.0.2"}),
            (Names{"a.x", "a1", "10.0.0.1"}));
}

TEST(Hosts, OneResultCountsForOneHost) {
  EXPECT_EQ(findMissingHosts({"gpu1.rack1", "gpu1.rack2"}, {"gpu1", "gpu1"}),
            (Names{"gpu1.rack1", "gpu1.rack2"}));
  EXPECT_EQ(findMissingHosts({"gpu1.rack1", "gpu1.rack2"}, {"gpu1", "gpu1.rack2"}), Names{});
  EXPECT_EQ(findMissingHosts({"a", "a.x", "a.y", "a.y"}, {"A.x"}), (Names{"a", "a.y"}));
}

TEST(Hosts, TheHostThatMergedResultsHasNoResultOfItsOwn) {
  const Result merged = aggregateResults({.host = "login"}, toStoredResults(makeFleet(2)), {});
  EXPECT_EQ(findChecks(runCompare({merged}, {.expectedHosts = {"n0", "n1", "login"}}).checks),
            Names{"login"});
}

TEST(HostFile, ParsesPlainListsAndMpiHostFiles) {
  for (const char* text :
       {"a\nb\n", "\uFEFFa\r\n\r\n b", "a # first\rb\r", "a,b", "a, b,", "# rack 1\na slots=4\n\tb # new",
        "a:8\nb:8\n", "a slots=8 max-slots=8\nb max_slots=8", "a slots = 8\nb slots= 8 port =22",
        "root@a\nuser@b:2", "a:2 binding=user:0,1\nb:2:mlx5_0 ifhn=b-ib"}) {
    EXPECT_EQ(parseHosts(text, "test"), (Names{"a", "b"})) << text;
  }
  EXPECT_EQ(parseHosts("10.0.0.1:4 fe80::1", "test"), (Names{"10.0.0.1", "fe80::1"}));
}

TEST(HostFile, RejectsInvalidLists) {
  for (const char* text : {"", "# none\n", "n[1-4]", "\xFF\xFE", "a\nb=8"})
    EXPECT_THROW(parseHosts(text, "test"), InputError) << text;
}

}  // namespace
}  // namespace pairbench::reports::test
