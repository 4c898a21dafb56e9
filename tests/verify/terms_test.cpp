// The reciprocal and 1-4 terms on each device, alone and in the total force.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "datasets/load.h"
#include "engine/model/validate.h"
#include "tests/cases/examples.h"
#include "tests/cases/random_system.h"
#include "tests/support/support.h"
#include "tests/verify/device_check.h"

namespace pairbench::test {
namespace {

/// Compares the reciprocal term, the 1-4 term and the total, on the default grid. Returns the statistics of
/// the reciprocal term.
ErrorStatistics expectEachTermMatchesReference(Device& device, System system,
                                               const std::vector<Frame>& frames) {
  Random random(1);
  system.oneFourPairs = drawOneFourPairs(random, system, frames);
  const Motion motion(frames);
  const auto compareTerms = [&](const char* name, const Terms& terms) {
    SCOPED_TRACE(name);
    selectTerms(terms, frames[0].box, system);
    return expectStepsMatchReference(device, system, motion, std::ssize(frames));
  };
  compareTerms("one-four", kOneFourOnly);
  compareTerms("all", kEveryTerm);
  return compareTerms("reciprocal", kReciprocalOnly);
}

TEST(EachTerm, MatchesTheReferenceOnGoldenFiles) {
  for (Device* device : getTestDevices()) {
    ErrorStatistics statistics;
    for (const std::string& file : listGoldenFiles()) {
      SCOPED_TRACE(file);
      const LoadedSystem loaded = loadSystem(file);
      const ErrorStatistics reciprocal =
          expectEachTermMatchesReference(*device, loaded.system, {loaded.frame(0)});
      EXPECT_LE(reciprocal.relativeRmsError, 1e-5);
      statistics.add(reciprocal);
    }
    fmt::print("{}, reciprocal: {}\n", device->info().id, statistics.formatSummary());
  }
}

TEST(EachTerm, MatchesTheReferenceForLjPmeWithReactionFieldAndDistantExclusions) {
  LoadedSystem loaded = loadSystem(getGoldenFilePath("exclusions"));
  Interactions& interactions = loaded.system.interactions;
  interactions.coulomb = CoulombKind::ReactionField;
  interactions.vdw = VdwKind::Ewald;
  interactions.vdwEwaldBeta = computeVdwEwaldBeta(interactions.vdwCutoff, 1e-3);
  for (Device* device : getTestDevices())
    expectEachTermMatchesReference(*device, loaded.system, {loaded.frame(0)});
}

TEST(EachTerm, MatchesTheReferenceInCrystalsAndMelts) {
  // 14 sites on 28 grid points: every atom of the crystal makes the same rounding errors.
  constexpr int kSitesPerEdge = 14;
  const System system = makeRockSaltSystem(kSitesPerEdge, 2);
  for (const double disorder : {0.0, 0.2}) {
    const Frame frame =
        makeLatticeFrame(makeCubicBox(3.1F), kSitesPerEdge, static_cast<int>(system.atomCount()), disorder);
    for (Device* device : getTestDevices()) {
      fmt::print("{}, reciprocal, disorder {}: {}\n", device->info().id, disorder,
                 expectEachTermMatchesReference(*device, system, {frame}).formatSummary());
    }
  }
}

}  // namespace
}  // namespace pairbench::test
