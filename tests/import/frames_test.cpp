#include <fmt/format.h>
#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <random>

#include "datasets/import/amber/amber.h"
#include "datasets/import/gromacs/gromacs.h"
#include "datasets/io/files.h"
#include "support/errors.h"
#include "tests/import/fixtures.h"

namespace pairbench::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

class Frames : public testing::TestWithParam<std::string> {};

TEST_P(Frames, AreImportedWithoutJumps) {
  const std::string file = "frames." + GetParam();
  const SampleCopy sample("gromacs-features");
  auto options = sample.makeOptions({"topol.top", "conf.gro"});
  Frame expected = importing::importSystem(options).dataset.trajectory.frames.at(0);
  options.frames = sample / "frames.gro";
  if (GetParam() == "h5md") writeSystemFile(sample / file, importing::importSystem(options).dataset);
  options.frames = sample / file;
  if (!importing::hasChemfiles() && (GetParam() == "xtc" || GetParam() == "trr" || GetParam() == "dcd")) {
    ASSERT_THAT(getImportError(options), HasSubstr("Build with chemfiles"));
    GTEST_SKIP() << "this build has no chemfiles";
  }
  const Trajectory read = importing::importSystem(options).dataset.trajectory;
  ASSERT_EQ(read.frames.size(), 3);
  for (const Frame& frame : read.frames) {
    expectSameFrame(frame, expected, 5e-7);
    for (auto& position : expected.positions) {
      for (float& x : position) x -= 0.003F;
    }
  }
  const auto times = GetParam() == "dcd" ? std::vector<double>{} : std::vector{0.0, 0.002, 0.004};
  EXPECT_THAT(read.times, testing::Pointwise(testing::DoubleNear(1e-9), times));

  options.inputs.pop_back();
  options.maxFrames = 2;
  const auto truncated = importing::importSystem(options);
  EXPECT_EQ(truncated.dataset.trajectory.frames.size(), 2);
  EXPECT_THAT(truncated.summary.omitted, Contains(HasSubstr("all that follows frame 2")));

  options.maxFrames.reset();
  options.inputs = {kSampleDirectory / "gromacs-nbfix/topol.top"};
  EXPECT_THAT(getImportError(options), HasSubstr("has 40 atoms, but the topology has 874"));
  options.inputs = {sample / "topol.top"};
  std::filesystem::resize_file(sample / file, std::filesystem::file_size(sample / file) - 100);
  if (GetParam() == "dcd") {
    // A DCD file that is still being written has a wrong frame count, so this is only a warning.
    EXPECT_THAT(importing::importSystem(options).summary.assumed,
                Contains(HasSubstr("frames.dcd is valid, despite")));
  } else {
    EXPECT_THAT(getImportError(options), HasSubstr(file));
  }
}

INSTANTIATE_TEST_SUITE_P(Import, Frames, testing::Values("gro", "nc", "h5md", "xtc", "trr", "dcd"),
                         [](const auto& entry) { return entry.param; });

TEST(Netcdf, RestartIsReadCompletelyOrRejected) {
  const SampleCopy sample("gromacs-features");
  expectSameFrame(sample.import({"topol.top", "conf.ncrst"}).dataset.trajectory.frames.at(0),
                  sample.import({"topol.top", "conf.gro"}).dataset.trajectory.frames.at(0), 1e-7);
  const std::string bytes = readFile(sample / "conf.ncrst");
  for (std::size_t size = 4; size < bytes.size(); size += 7) {
    EXPECT_THROW(importing::readAmberNetcdf({"cut", bytes.substr(0, size)}, {}), InputError) << size;
  }
  expectImportErrors("gromacs-features",
                     {{{"conf.ncrst", "angstrom", "furlongs"}, "'furlongs', not angstrom"}},
                     {"topol.top", "conf.ncrst"});
}

TEST(FrameLimits, AreEnforced) {
  std::string text;
  for (int frame = 0; frame <= kMaxFrames; ++frame) text += "\n0\n1 1 1\n";
  EXPECT_EQ(importing::readGro({"long.gro", text}, {kMaxFrames}).trajectory.frames.size(), kMaxFrames);
  EXPECT_THAT(
      [&] {
        importing::readGro({"long.gro", text}, {kMaxFrames + 1});
      },
      testing::ThrowsMessage<InputError>(HasSubstr("--max-frames")));
  EXPECT_THROW(importing::Coordinates{"wide.xtc"}.checkLimits(501, 1'000'000), InputError);
}

TEST(FrameLimits, ApplyOnlyToTheFramesThatAreRead) {
  // A classic NetCDF file has its record count, big-endian, in bytes 4 to 7.
  const SampleCopy sample(kFeatures,
                          {{"frames.nc", std::string("\0\0\0\3", 4), std::string("\0\1\x86\xA1", 4)}});
  auto options = sample.makeOptions({"topol.top"});
  options.frames = sample / "frames.nc";
  EXPECT_THAT(getImportError(options), HasSubstr("100001 frames"));
  options.maxFrames = 2;
  EXPECT_EQ(importing::importSystem(options).dataset.trajectory.frames.size(), 2);
}

TEST(ImpossibleBox, IsRejectedInNetcdfInAStateAndInAnUnusedCoordinateFile) {
  const auto encodeBigEndian = [](double value) {
    std::string bytes;
    for (int shift = 56; shift >= 0; shift -= 8)
      bytes += static_cast<char>(std::bit_cast<std::uint64_t>(value) >> shift);
    return bytes;
  };
  const SampleCopy netcdf(kFeatures);
  const std::string restart = readFile(netcdf / "conf.ncrst");
  const std::size_t offset = restart.rfind(encodeBigEndian(30));  // the first cell length; the angles follow
  ASSERT_NE(offset, std::string::npos);
  writeFile(netcdf / "conf.ncrst", std::string(restart).replace(offset + 24, 8, encodeBigEndian(5156.62)));
  EXPECT_THAT(getImportError(netcdf.makeOptions({"topol.top", "conf.ncrst"})),
              HasSubstr("between 0 and 180 degrees"));

  expectImportErrors("openmm-tables",
                     {{{"state.xml", R"(<B x="0" y="3")", R"(<B x="0" y="-3")"}, "state.xml: frame 0: box"}});

  const SampleCopy sample(kFeatures, {{"conf.gro", "2.80000   0.00000", "-2.8000   0.00000"}});
  auto options = sample.makeOptions({"topol.top", "conf.gro"});
  options.frames = sample / "frames.gro";
  EXPECT_THAT(getImportError(options), HasSubstr("conf.gro: frame 0: box"));
}

TEST(UnwrappedAtoms, KeepThePrecisionOfAtomsInTheBoxInEachTextFormat) {
  constexpr double kEdge = 4.0123456;  // nm, not exact in float
  std::mt19937 random(3);
  for (int iteration = 0; iteration < 10; ++iteration) {
    std::vector<Vec3d> inBox(4);
    std::string state = fmt::format(
        "<State type='State'><PeriodicBoxVectors><A x='{0}' y='0' z='0'/><B x='0' y='{0}' z='0'/>"
        "<C x='0' y='0' z='{0}'/></PeriodicBoxVectors><Positions>",
        kEdge);
    std::string gro = "title\n4\n";
    std::string restart = "title\n4\n";
    for (Vec3d& position : inBox) {
      Vec3d unwrapped;
      for (std::size_t axis = 0; axis < 3; ++axis) {
        position[axis] = std::uniform_real_distribution(0.0, kEdge)(random);
        unwrapped[axis] = position[axis] + kEdge * std::uniform_int_distribution(-200, 200)(random);
      }
      const auto [x, y, z] = unwrapped;
      state += fmt::format("<Position x='{}' y='{}' z='{}'/>", x, y, z);
      gro += fmt::format("    1MOL      A    1{:15.10f}{:15.10f}{:15.10f}\n", x, y, z);
      restart += fmt::format("{:.9f} {:.9f} {:.9f}\n", 10 * x, 10 * y, 10 * z);
    }
    for (const std::string& text : {state + "</Positions></State>", gro + fmt::format("{0} {0} {0}\n", kEdge),
                                    restart + fmt::format("{0} {0} {0} 90 90 90\n", 10 * kEdge)}) {
      const Frame frame = SampleCopy("amber-netcdf4", {{"unwrapped", "", text}})
                              .import({"system.prmtop", "unwrapped"})
                              .dataset.trajectory.frames.at(0);
      for (std::size_t i = 0; i < 12; ++i) {
        // Rounding before wrapping would give errors up to 3e-5 nm.
        EXPECT_NEAR(std::remainder(frame.positions[i / 3][i % 3] - inBox[i / 3][i % 3], frame.box[0][0]), 0,
                    7e-7)
            << text;
      }
    }
  }
}

TEST(UnwrappedAtoms, ThatAreExactInFloatKeepTheirPositionsAndTheExactBox) {
  const SampleCopy sample("gromacs-gas",
                          {{"conf.gro", "   1.000   1.000   1.000", " 311.000   1.000   1.000"},
                           {"conf.gro", "3 3 3", "3.1 3 3"}});
  const Frame frame = sample.import().dataset.trajectory.frames.at(0);
  EXPECT_EQ(frame.positions[0], (Vec3f{311, 1, 1}));
  EXPECT_EQ(frame.box[0][0], 3.1);
}

}  // namespace
}  // namespace pairbench::test
