#include <gmock/gmock.h>

#include "datasets/import/gromacs/gromacs.h"
#include "support/errors.h"
#include "tests/import/fixtures.h"

namespace pairbench::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

Frame readGroFrame(const std::string& atoms, const std::string& box = "999 999 999") {
  return importing::readGro({"conf.gro", "title\n1\n" + atoms + "\n" + box}, {}).trajectory.frames.at(0);
}

TEST(Gro, ReadsEveryLayoutOfAnAtom) {
  const std::vector<std::pair<std::string, Vec3f>> cases = {
      {"    1SOL     OW    1   0.126  -1.624   1.679  0.1227 -0.0580  0.0434", {0.126F, -1.624F, 1.679F}},
      {"99999LIGANC.ar199999-100.1261001.624-111.679", {-100.126F, 1001.624F, -111.679F}},
      {"    1SOL     OW    1   0.1260001  -1.6240001   1.6790001", {0.1260001F, -1.6240001F, 1.6790001F}},
      {"    1SOL     OW    1   0.13  -1.62   1.68", {0.13F, -1.62F, 1.68F}},
      {"1SOL\tOW\t1\t0.126\t-1.624\t1.679", {0.126F, -1.624F, 1.679F}},
      {"1SOL HW110000 0.126 -1.624 1.679 0.1 0.2 0.3", {0.126F, -1.624F, 1.679F}}};
  for (const auto& [line, position] : cases) EXPECT_EQ(readGroFrame(line).positions.at(0), position) << line;
  EXPECT_EQ(readGroFrame(cases[0].first, "1000.000002000.00000   3.00000").box,
            (Box{{{1000, 0, 0}, {0, 2000, 0}, {0, 0, 3}}}));
}

TEST(Gro, RejectsLinesWithoutAValidPosition) {
  for (const auto* line : {"    1SOL     OW    1   0.126  -1.624", "    1SOL     OW    1   0.1.2",
                           "    1SOL     OW    1     nan     nan     nan  0.1227 -0.0580  0.0434",
                           "    1SOL     OW    1   0,126  -1,624   1,679  0.1227 -0.0580  0.0434",
                           "    1SOL     OW    1   0.1x6  -1.624   1.679  0.1227 -0.0580  0.0434",
                           "1SOL OW 1-100.126 1.624 1.679 0.1227 -0.0580 0.0434"}) {
    EXPECT_THROW(readGroFrame(line), InputError) << line;
  }
  expectImportErrors(kFeatures,
                     {{{"conf.gro", "   40\n", "   45\n"}, "conf.gro:43: the file ends after"},
                      {{"conf.gro", "   40\n", "   39\n"}, "conf.gro:42: expected the box"},
                      {{"conf.gro", "   40\n", "forty\n"}, "conf.gro:2: the number of atoms"},
                      {{"conf.gro", "2.80000   0.00000", "2.80000   0.10000"}, "lower triangular"}},
                     kTextFiles);
}

TEST(Gro, ReducesASkewedBoxToTheSameLattice) {
  const SampleCopy sample(kFeatures, {{"conf.gro", "0.50000   0.00000  -0.70000   0.90000",
                                       "6.50000   0.00000  -3.20000   3.80000"}});
  expectSameFrame(sample.import(kTextFiles).dataset.trajectory.frames.at(0),
                  SampleCopy(kFeatures).import(kTextFiles).dataset.trajectory.frames.at(0));
}

TEST(Gro, ReportsAtomNamesThatDifferFromTheTopology) {
  const SampleCopy sample(kFeatures, {{"topol.top", "SOL 1\nChain 2", "Chain 2\nSOL 1"}});
  EXPECT_THAT(sample.import(kTextFiles).summary.assumed,
              Contains(HasSubstr("atom 1 is 'OW' there, and 'C1' in the topology")));
}

TEST(Gro, ReadsAnOverflowedAtomNumberAndOtherPrecisions) {
  for (const auto* line :
       {"    1SOL     OW*****   0.125  -1.625 101.500", "    1SOL     OW        0.125  -1.625 101.500",
        "    1SOL     OW    1  0.1250 -1.6250101.5000",
        "    1SOL     OW    1   0.125  -1.625 101.500********"}) {
    EXPECT_EQ(readGroFrame(line).positions.at(0), (Vec3f{0.125F, -1.625F, 101.5F})) << line;
  }
}

TEST(Gro, ReadsTheBoxAsGromacsDoes) {
  const std::string atom = "    1SOL     OW    1   0.126  -1.624   1.679";
  for (const auto* box :
       {"3 4 5 90 90 90", "3 4 5 0", "3 4 5 0 0 1 0 1", "3 4 5 ; nm", "3 4 5 0 0 0 0 0 0 7"}) {
    EXPECT_EQ(readGroFrame(atom, box).box, (Box{{{3, 0, 0}, {0, 4, 0}, {0, 0, 5}}})) << box;
  }
  for (const auto* box :
       {"3 4", "3 4 5 0 0 1,5 0 1 1", "3 4 5 0 0 nan 0 1 1", "3 -4 5", "3 0 5", "0 0 0", "3 4 inf"}) {
    EXPECT_THROW(readGroFrame(atom, box), InputError) << box;
  }
}

TEST(Gro, SuppliesTheLabelsThatTheTopologyLacks) {
  const SampleCopy sample("amber-netcdf4");
  sample.applyEdit({"conf.gro", "", readFile(kSampleDirectory / "gromacs-gas/conf.gro")});
  EXPECT_EQ(formatAtomLabel(sample.import({"system.prmtop", "conf.gro"}).dataset.labels, 3), "MOL 2 X");
}

}  // namespace
}  // namespace pairbench::test
