// PAIRBENCH_RANDOM_SYSTEMS sets how many systems each device runs, and PAIRBENCH_RANDOM_SEED the first seed.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <omp.h>

#include <cstdlib>
#include <future>

#include "engine/device/discovery.h"
#include "tests/cases/examples.h"
#include "tests/cases/random_system.h"
#include "tests/support/support.h"
#include "tests/verify/device_check.h"

namespace pairbench::test {
namespace {

int readEnvironmentInteger(const char* name, int defaultValue) {
  const char* text = std::getenv(name);
  return text == nullptr ? defaultValue : std::stoi(text);
}

Configuration makeRandomConfiguration(int seed) {
  Random random(~std::uint64_t{0} - seed);
  Configuration configuration;
  configuration.domains =
      random.drawBernoulli(0.4) ? 1 : random.drawInteger(2, random.drawBernoulli(0.8) ? 4 : 12);
  configuration.engine = {.streams = static_cast<StreamMode>(random.drawInteger(0, 2)),
                          .search = static_cast<SearchMode>(random.drawInteger(0, 1)),
                          .data = static_cast<DataMode>(random.drawInteger(0, 1)),
                          .deterministic = random.drawBernoulli(0.2),
                          .vectorAtomics = random.drawBernoulli(0.9),
                          .initialListCapacityScale = random.drawBernoulli(0.8) ? 1 : 0.05};
  if (random.drawBernoulli(0.3)) configuration.lists.innerBuffer = 0.05 * random.drawInteger(0, 6);
  return configuration;
}

ErrorStatistics expectSeedsMatchReference(Device& device, const Terms& terms, int first, int end,
                                          int stride) {
  ErrorStatistics statistics;
  for (int seed = first; seed < end; seed += stride) {
    const RandomSystem generated = makeRandomSystem(seed, isGpu(device) ? 3000 : 1000, terms);
    SCOPED_TRACE(generated.description);
    EXPECT_NO_THROW(statistics.add(
        expectStepsMatchReference(device, generated.system, Motion(generated.frames),
                                  std::ssize(generated.frames), makeRandomConfiguration(seed))));
  }
  return statistics;
}

/// Compiling takes most of the time, so each interaction kind has a thread and its own Device.
ErrorStatistics expectSeedsMatchReferenceInParallel(const std::string& id, const Terms& terms, int first,
                                                    int end) {
  std::vector<std::future<ErrorStatistics>> workers;
  workers.reserve(kInteractionKindCount);
  for (int kind = 0; kind < kInteractionKindCount; ++kind) {
    workers.push_back(std::async(std::launch::async, [=] {
      omp_set_num_threads(kind % 4 == 0 ? 2 : 1);
      return expectSeedsMatchReference(*openDevice(id), terms, first + kind, end, kInteractionKindCount);
    }));
  }
  ErrorStatistics statistics;
  for (auto& worker : workers) statistics.add(worker.get());
  return statistics;
}

void expectRandomSystemsMatchReference(const Terms& terms) {
  const int first = readEnvironmentInteger("PAIRBENCH_RANDOM_SEED", 0);
  for (Device* device : getTestDevices()) {
    const int count = readEnvironmentInteger(
        "PAIRBENCH_RANDOM_SYSTEMS", isGpu(*device) ? 4 * kInteractionKindCount : kInteractionKindCount);
    const ErrorStatistics statistics =
        isGpu(*device) ? expectSeedsMatchReferenceInParallel(device->info().id, terms, first, first + count)
                       : expectSeedsMatchReference(*device, terms, first, first + count, 1);
    EXPECT_GE(statistics.stepCount, std::max(count, 1));
    fmt::print("{}: {} systems, {}\n", device->info().id, count, statistics.formatSummary());
  }
}

TEST(RandomSystems, MatchTheShortRangeTerm) { expectRandomSystemsMatchReference({}); }

TEST(RandomSystems, MatchWithCharmmSwitches) {
  const int first = readEnvironmentInteger("PAIRBENCH_RANDOM_SEED", 0);
  for (Device* device : getTestDevices()) {
    const int count = readEnvironmentInteger("PAIRBENCH_RANDOM_SYSTEMS", isGpu(*device) ? 9 : 3);
    ErrorStatistics statistics;
    for (int seed = first; seed < first + count; ++seed) {
      const RandomSystem generated = makeRandomCharmmSystem(seed, 1000);
      SCOPED_TRACE(generated.description);
      statistics.add(expectStepsMatchReference(*device, generated.system, Motion(generated.frames),
                                               std::ssize(generated.frames), {}));
    }
    EXPECT_GE(statistics.stepCount, count);
    fmt::print("{}: {} systems, {}\n", device->info().id, count, statistics.formatSummary());
  }
}

TEST(RandomSystems, MatchTheReciprocalTerm) { expectRandomSystemsMatchReference(kReciprocalOnly); }

TEST(RandomSystems, MatchTheOneFourTerm) { expectRandomSystemsMatchReference(kOneFourOnly); }

TEST(RandomSystems, MatchTheTotalForce) { expectRandomSystemsMatchReference(kEveryTerm); }

}  // namespace
}  // namespace pairbench::test
