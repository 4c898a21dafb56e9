#include <fmt/format.h>
#include <gtest/gtest.h>

#include "datasets/load.h"
#include "tests/cases/examples.h"
#include "tests/support/support.h"
#include "tests/verify/device_check.h"

namespace pairbench::test {
namespace {

std::vector<Configuration> listConfigurations() {
  std::vector<Configuration> configurations;
  for (const bool deterministic : {false, true}) {
    for (const SearchMode search : kSearchModes) {
      for (const int domains : {1, 2, 3, 8})
        configurations.push_back({domains, {.search = search, .deterministic = deterministic}});
    }
  }
  return configurations;
}

/// A GPU runs every file in every configuration. A CPU device runs one configuration for each file, in
/// turn, and leaves the deterministic kernels to the test on water.
void expectFilesMatchReference(const std::vector<std::string>& files) {
  const std::vector<Configuration> configurations = listConfigurations();
  for (Device* device : getTestDevices()) {
    ErrorStatistics statistics;
    for (std::size_t index = 0; index < files.size(); ++index) {
      SCOPED_TRACE(files[index]);
      const LoadedSystem loaded = loadSystem(files[index]);
      const Motion motion({loaded.frame(0)});
      for (const Configuration& configuration :
           isGpu(*device) ? std::span(configurations) : std::span(configurations).subspan(index % 8, 1)) {
        const ErrorStatistics run =
            expectStepsMatchReference(*device, loaded.system, motion, 1, configuration);
        EXPECT_LE(run.relativeRmsError, 1e-5) << formatOptions(*device, configuration);
        statistics.add(run);
      }
    }
    fmt::print("{}: {}\n", device->info().id, statistics.formatSummary());
  }
}

TEST(GoldenFiles, MatchTheReference) {
  ASSERT_GE(listGoldenFiles().size(), 24U);
  expectFilesMatchReference(listGoldenFiles());
}

TEST(GoldenFiles, PublicSystemsMatchTheReference) {
  if (listSystemFiles(kPublicSystemDirectory).empty()) GTEST_SKIP() << kPublicSystemsSkipReason;
  expectFilesMatchReference(listSystemFiles(kPublicSystemDirectory));
}

TEST(GoldenFiles, WaterIsAccurateInEveryConfiguration) {
  const LoadedSystem loaded = loadSystem(getGoldenFilePath("water"));
  const Motion motion({loaded.frame(0)});
  for (Device* device : getTestDevices()) {
    ErrorStatistics statistics;
    for (const Configuration& configuration : listConfigurations()) {
      statistics.add(expectStepsMatchReference(*device, loaded.system, motion, 1, configuration));
    }
    EXPECT_LE(statistics.relativeRmsError, 2.5e-6);
    fmt::print("{}: {}\n", device->info().id, statistics.formatSummary());
  }
}

TEST(GoldenFiles, DeterministicForcesAreBitwiseReproducible) {
  const LoadedSystem loaded = loadSystem(getGoldenFilePath("water-moving"));
  const Motion motion(loaded.cell.frames);
  for (Device* device : getTestDevices()) {
    for (const int domains : {1, 3}) {
      const auto computeNinthStep = [&] {
        const auto stepper =
            makeDeviceStepper(device, loaded.system, motion, {domains, {.deterministic = true}});
        for (int time = 0; time < 8; ++time) stepper->launch(time, Output::Forces);
        return stepper->compute(8, Output::ForcesAndEnergies);
      };
      const Forces first = computeNinthStep();
      const Forces second = computeNinthStep();
      EXPECT_TRUE(first.force == second.force) << device->info().id << ", " << domains << " domains";
      EXPECT_EQ(first.energyCoulomb, second.energyCoulomb);
      EXPECT_EQ(first.energyVdw, second.energyVdw);
      EXPECT_EQ(first.virial, second.virial);
    }
  }
}

}  // namespace
}  // namespace pairbench::test
