#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>

#include "datasets/import/amber/amber.h"
#include "datasets/model/physics.h"
#include "tests/import/fixtures.h"

namespace pairbench::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

constexpr std::string_view kAmber = "amber-octahedron";

Edit makeSectionEdit(const std::string& flag, const std::string& values) {
  return {"system.prmtop", "", "%FLAG " + flag + "\n%COMMENT added\n%FORMAT(5E16.8)\n" + values + "\n"};
}

TEST(Amber, AssumesOnlyWhatTheOptionsDoNotSet) {
  const SampleCopy sample(kAmber);
  auto options = sample.makeOptions();
  auto imported = importing::importSystem(options);
  EXPECT_EQ(describe(imported.dataset.system.interactions),
            "Coulomb ewald 0.8 nm (beta 3.90427/nm), Lennard-Jones cutoff 0.8 nm");
  EXPECT_THAT(imported.summary.assumed, Contains(HasSubstr("Ewald, a cut-off of 0.8 nm")));
  options.physics.cutoff = 0.9;
  EXPECT_THAT(importing::importSystem(options).summary.assumed,
              testing::Each(testing::Not(HasSubstr("cut-off"))));
}

TEST(Amber, RejectsUnsupportedTermsByName) {
  expectImportErrors(kAmber,
                     {{makeSectionEdit("LENNARD_JONES_CCOEF", "0.0 1.3E+02"), "not supported: 12-6-4 terms"},
                      {makeSectionEdit("AMOEBA_FORCEFIELD", "1"), "polarisation"},
                      {makeSectionEdit("LES_NTYP", "2"), "locally enhanced sampling"},
                      {{"system.prmtop", "%FORMAT(1I8)\n       0", "%FORMAT(1I8)\n       1"},
                       "not supported: polarisation (IPOL)"}});
  const std::string text = readFile(kSampleDirectory / kAmber / "system.prmtop");
  const std::string pointers = text.substr(text.find("     730"), 2 * 81 + 8);
  expectImportErrors(
      kAmber, {{{"system.prmtop", pointers, pointers.substr(0, 2 * 81 + 7) + "1"}, "perturbed atoms"}});
}

TEST(Amber, AcceptsUnsupportedTermsOnlyIfZero) {
  const SampleCopy sample(
      kAmber, {makeSectionEdit("LENNARD_JONES_CCOEF", "0.0 0.0"),
               {"system.prmtop", "       1       2       4       7", "      -1       2       4       7"}});
  expectSameSystem(sample.import().dataset.system, SampleCopy(kAmber).import().dataset.system);
  sample.applyEdit(
      {"system.prmtop", "HBOND_BCOEF\n%FORMAT(5E16.8)\n", "HBOND_BCOEF\n%FORMAT(5E16.8)\n  2.38500000E+03"});
  EXPECT_THAT(getImportError(sample.makeOptions()), HasSubstr("10-12 hydrogen-bond terms"));
}

TEST(Amber, ScalesChamberChargesByCharmmsConstant) {
  const SampleCopy sample(kAmber, {{"system.prmtop", "%FLAG TITLE", "%FLAG CTITLE"}});
  EXPECT_DOUBLE_EQ(sample.import().dataset.system.charges.at(0), 7.9267005 / std::sqrt(332.0716));
}

TEST(Amber, ReportsTheFileAndLineOfAnError) {
  expectImportErrors(
      kAmber,
      {{{"system.prmtop", "7.92670050E+00", "7.9267005OE+00"}, "system.prmtop:52: CHARGE must be a number"},
       {{"system.prmtop", "7.92670050E+00", ""}, "system.prmtop:50: CHARGE has 729 values, but needs 730"},
       {{"system.prmtop", "     730       8", "99999999       8"}, "the limit of 50000000"},
       {{"system.prmtop", "     730       8", "     730    5000"}, "the limit of 4096"},
       {{"system.prmtop", "       1       2       4       7", "       1       3       4       7"},
        "not symmetric"},
       {{"system.prmtop", "       1       2       4       7", "      37       2       4       7"},
        "NONBONDED_PARM_INDEX must be"},
       {{"system.prmtop", "       3       3       3       2", "       4       3       3       2"},
        "the counts add up to"},
       {{"system.prmtop", "%FLAG ATOM_TYPE_INDEX", "%FLAG OTHER"}, "%FLAG ATOM_TYPE_INDEX is missing"},
       {makeSectionEdit("CHARGE", ""), "occurs twice"},
       {{"system.rst7", "6.6700000", "*********"}, "system.rst7:3: a coordinate must be a number"},
       {{"system.rst7", "   6.6700000", ""}, "system.rst7:368: the file ends after 2195 numbers"}});
}

TEST(Amber, FallsBackOnTheTopologysBox) {
  const SampleCopy sample(
      kAmber,
      {{"system.rst7", "  23.5000000  23.5000000  23.5000000 109.4712190 109.4712190 109.4712190", ""}});
  const auto imported = sample.import();
  expectSameFrame(imported.dataset.trajectory.frames.at(0),
                  SampleCopy(kAmber).import().dataset.trajectory.frames.at(0));
  EXPECT_THAT(imported.summary.assumed, Contains(HasSubstr("the box from the other files")));
  sample.applyEdit({"system.prmtop", "BOX_DIMENSIONS", "OTHER"});
  EXPECT_THAT(getImportError(sample.makeOptions()), HasSubstr("has no box"));
}

TEST(Amber, ReadsARestartWithVelocitiesAndUnseparatedNumbers) {
  const std::string text =
      "title\n    3  0.1000000E+02\n"
      "-100.00000001200.0000000   3.0000000-400.0000000   5.0000000   6.0000000\n   7.0000000   8.0000000   "
      "9.0000000\n"
      "   0.1000000   0.1000000   0.1000000   0.1000000   0.1000000   0.1000000\n   0.1000000   0.1000000   "
      "0.1000000\n"
      "  30.0000000  40.0000000  50.0000000  90.0000000  90.0000000  90.0000000\n";
  const Trajectory read = importing::readAmberRestart({"md.rst7", text}, {}).trajectory;
  expectSameFrame(read.frames.at(0), {{{{3, 0, 0}, {0, 4, 0}, {0, 0, 5}}},
                                      {{-1, 0, 0.3F}, {-1, 0.5F, 0.6F}, {0.7F, 0.8F, 0.9F}}});
  EXPECT_EQ(read.times, std::vector{10.0});
}

constexpr Box kCubicBox = {{{4, 0, 0}, {0, 4, 0}, {0, 0, 4}}};
const std::string kBoxLine = "  40.0000000  40.0000000  40.0000000  90.0000000  90.0000000  90.0000000";

TEST(Amber, DistinguishesVelocitiesFromTheBoxForAnyAtomCount) {
  const auto formatFields = [](std::size_t count, std::string_view field) {
    std::string text;
    for (std::size_t i = 1; i <= count; ++i) (text += field) += i % 6 == 0 || i == count ? "\n" : "";
    return text;
  };
  constexpr Box kDefaultBox = {{{5, 0, 0}, {0, 5, 0}, {0, 0, 5}}};
  for (std::size_t atomCount = 1; atomCount <= 4; ++atomCount) {
    for (const std::string velocity : {"", "   0.3000000", "  -1.3000000", "************", "         NaN"}) {
      for (const std::size_t boxFieldCount : {0, 3, 6}) {
        const std::string text =
            fmt::format("title\n{}\n{}{}{}\n", atomCount, formatFields(3 * atomCount, "  15.0000000"),
                        formatFields(3 * atomCount, velocity), kBoxLine.substr(0, 12 * boxFieldCount));
        SCOPED_TRACE(text);
        expectSameFrame(
            importing::readAmberRestart({"md.rst7", text}, {.defaultBox = kDefaultBox})
                .trajectory.frames.at(0),
            {boxFieldCount > 0 ? kCubicBox : kDefaultBox, std::vector(atomCount, Vec3f{1.5F, 1.5F, 1.5F})});
      }
    }
  }
}

TEST(Amber, ReadsOverflowedVelocitiesNextToNumbersAndFortranExponents) {
  const auto expected = SampleCopy("amber-netcdf4").import();
  const std::string velocities = "   0.1000000************   0.1000000************-100.0000000   0.1000000\n";
  expectSameImport(SampleCopy("amber-netcdf4", {{"system.rst7", kBoxLine, velocities + velocities + kBoxLine},
                                                {"system.prmtop", "9.11115000E+00", "0.91111500D+01"},
                                                {"system.prmtop", "5.80000000E+05", "5.80000000+005"}})
                       .import(),
                   expected);
}

TEST(Amber, RejectsImpossibleAndAmbiguousBoxes) {
  const auto replaceBox = [](const std::string& line) { return Edit{"system.rst7", kBoxLine, line}; };
  expectImportErrors(
      "amber-netcdf4",
      {{replaceBox("  40.0000000  40.0000000  40.00000005156.62015625156.62015625156.6201562"),
        "between 0 and 180 degrees"},
       {replaceBox("40 40 40 90 -90 90"), "system.rst7: frame 0: the box angles are 90, -90, 90"},
       {replaceBox("40 40 40 90 90 180"), "between 0 and 180 degrees"},
       {replaceBox("40 40 40 120 120 120"), "do not form a cell"},
       {replaceBox("40 40 40 30 30 90"), "do not form a cell"},
       {replaceBox("40 -40 40 90 90 90"), "must be positive"},
       {{"system.rst7", "  38.0000000   2.0000000   3.0000000", ""}, "the file ends after 15 numbers"}});
  expectImportErrors(
      kAmber, {{{"system.rst7", " 109.4712190 109.4712190 109.4712190", ""}, "lengths but no angles"}});

  // The topology's box matters only if the coordinates have none.
  const SampleCopy sample("amber-netcdf4", {{"system.prmtop", "9.00000000E+01", "5.15662016E+03"}});
  EXPECT_EQ(sample.import().dataset.trajectory.frames.at(0).box, kCubicBox);
  sample.applyEdit(replaceBox(""));
  EXPECT_THAT(getImportError(sample.makeOptions()), HasSubstr("between 0 and 180 degrees"));
}

TEST(Amber, ReadsNetcdf4) {
  const SampleCopy sample("amber-netcdf4");
  auto options = sample.makeOptions({"system.prmtop"});
  options.frames = sample / "frames.nc";
  expectSameImport(importing::importSystem(options), sample.import());
}

TEST(Amber, RejectsOldTopologiesAndAmoebaRestartsByName) {
  const std::string pointers = "     4     1     0     0     0     0     0     0     0     0     4     1\n";
  expectImportErrors("amber-netcdf4", {{{"old", "", "title\n" + pointers + pointers}, "old-format prmtop"}},
                     {"old", "system.rst7"});
  expectImportErrors("amber-netcdf4",
                     {{{"amoeba", "", "%VERSION\n%FLAG TITLE\n%FORMAT(a)\n\n%FLAG ATOMIC_COORDS_NUM_LIST\n"},
                       "AMOEBA restart"}},
                     {"system.prmtop", "amoeba"});
}

TEST(Amber, SuppliesTheLabelsAndTheDefaultGrid) {
  const Dataset dataset = SampleCopy(kAmber).import().dataset;
  EXPECT_EQ(formatAtomLabel(dataset.labels, 5), "BUT 1 C4");
  EXPECT_EQ(formatAtomLabel(dataset.labels, 6), "BUT 2 HO");
  EXPECT_EQ(dataset.labels.residueNumbers.at(729), 238);
  EXPECT_TRUE(dataset.coulombPme == (PmeSettings{.size = {{24, 24, 24}}, .order = 4}));  // 23.5 Angstrom
  const SampleCopy sample("amber-netcdf4", {{"system.rst7", kBoxLine, "40 40.1 62.23 90 90 90"}});
  EXPECT_EQ(sample.import().dataset.coulombPme.size, (GridSize{40, 45, 64}));
}

}  // namespace
}  // namespace pairbench::test
