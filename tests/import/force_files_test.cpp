// Properties of the force file readers. tests/verify/test_force_files.py checks their values.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cmath>
#include <fstream>
#include <random>

#include "datasets/force_files/decimal_parser.h"
#include "datasets/force_files/force_file.h"
#include "tests/import/fuzz_target.h"
#include "tests/support/support.h"

namespace pairbench::test {
namespace {

std::string readForceSample(const std::string& name) { return readFile("tests/data/forces/" + name); }

std::int64_t measureResidentBytes() {
  std::int64_t totalPages = 0;
  std::int64_t residentPages = 0;
  std::ifstream("/proc/self/statm") >> totalPages >> residentPages;
  return residentPages * sysconf(_SC_PAGESIZE);
}

TEST(ForceFiles, TruncationLosesAFrameAndCorruptionThrowsOnlyInputError) {
  struct Sample {
    std::string name;
    std::size_t atomCount = 0, frameCount = 0;
  };
  std::mt19937 random(1);
  for (const auto& [name, atomCount, frameCount] : {Sample{"gromacs-sites/total.trr", 80, 3},
                                                    {"lammps-salt/real.dump", 64, 2},
                                                    {"amber-opc/moving.nc", 256, 3},
                                                    {"openmm-sites/forces.npy", 56, 1}}) {
    const std::string bytes = readForceSample(name);
    ASSERT_EQ(tryReadForces(bytes, atomCount), frameCount) << name;
    EXPECT_EQ(tryReadForces(bytes, atomCount + 1), 0) << name;
    for (int iteration = 0; iteration < 100; ++iteration) {
      const std::size_t size = random() % (bytes.size() - 12);
      EXPECT_LT(tryReadForces(bytes.substr(0, size), atomCount), frameCount) << name << " at " << size;
      // The NetCDF library parses its own header, so only the data after that is corrupted.
      std::string corrupted = bytes;
      corrupted[(name.ends_with(".nc") ? 1000 : 0) + random() % 300] = static_cast<char>(random());
      EXPECT_NO_THROW(tryReadForces(corrupted, atomCount)) << name << ", iteration " << iteration;
    }
  }
}

TEST(ForceFiles, InferredRoundingIsATightBoundForEachPrintFormat) {
  std::mt19937 random(2);
  std::normal_distribution<double> normal;
  for (const std::string_view format : {"{:g}", "{:.3f}", "{:.4e}", "{:+.9G}", "{:.0f}"}) {
    DecimalParser parser;
    std::vector<std::pair<double, double>> exactAndParsed;
    for (int index = 0; index < 1000; ++index) {
      const double exact = index == 0 ? 0 : normal(random) * std::pow(10, 3 * normal(random) / 2);
      exactAndParsed.emplace_back(exact, parser.tryParse(fmt::format(fmt::runtime(format), exact)).value());
    }
    double sumOfRatios = 0;
    for (const auto& [exact, parsed] : exactAndParsed) {
      const double ratio = std::abs(parsed - exact) / parser.computeRounding(parsed);
      EXPECT_LE(ratio, 1 + 1e-6) << format << " of " << exact;
      sumOfRatios += ratio;
    }
    EXPECT_GT(sumOfRatios / 1000, 0.3) << format;
  }
}

TEST(ForceFiles, MemoryDoesNotGrowWithTheFrameCount) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer keeps freed memory in quarantine";
#endif
  constexpr int kCopyCount = 2000;  // 12 MB
  const TemporaryDirectory directory;
  const std::string path = directory / "long.trr";
  {
    const std::string frames = readForceSample("gromacs-sites/total.trr");
    std::ofstream stream(path, std::ios::binary);
    for (int copy = 0; copy < kCopyCount; ++copy) stream << frames;
  }
  ForceFile file(path, {.charges = std::vector<double>(80)}, std::nullopt);
  const std::int64_t initialBytes = measureResidentBytes();
  int frameCount = 0;
  while (file.readFrame()) ++frameCount;
  EXPECT_EQ(frameCount, 3 * kCopyCount);
  EXPECT_LT(measureResidentBytes() - initialBytes, 3 << 20);
}

}  // namespace
}  // namespace pairbench::test
