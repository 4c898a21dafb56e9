#include <gmock/gmock.h>

#include "tests/import/fixtures.h"

namespace pairbench::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

TEST(Dump, RejectsUnsupportedTermsByName) {
  const std::string dump = "dump-2026.txt";
  expectImportErrors(
      kFeatures,
      {{{dump, "=LJ_SR", "=BHAM"}, "the Buckingham potential"},
       {{dump, "=MORSE", "=POLARIZATION"}, "polarisation"},
       {{dump, "=MORSE", "=THOLE"}, "polarisation"},
       {{dump, "ptype=    Atom", "ptype=   Shell"}, "a shell particle"},
       {{dump, "reppow                         = 12", "reppow = 9"}, "a repulsion power of 9"},
       {{dump, "energygrp-flags[  0]: 0", "energygrp-flags[  0]: 1"}, "energy groups"},
       {{dump, "nnpot:\n       active                     = false", "nnpot:\n active = true"},
        "nnpot-active"},
       {{dump, "= inactive", "= exafmm"}, "fmm-backend"},
       {{dump, "   box[    0]={ 3.00000000e+00", "   box[    0]={ 3.00000e+00"}, "GMX_PRINT_LONGFORMAT=1"},
       {{dump, "#atoms                         = 40", "#atoms = 41"}, "the molecules have 40 atoms"},
       {{dump, "   x[   39]", "   v[   39]"}, "expected 'x['"}},
      {dump});
}

/// A run input whose name a shell would mangle, and a script that stands in for gmx.
class Tpr : public testing::Test {
 protected:
  importing::Options makeOptionsWithGmx(const std::string& script) {
    writeFile(sample_ / name_, std::string("\0\0\0\x10\0\0\0\x0fVERSION 2026.3", 22));
    writeFile(sample_ / "my gmx", "#!/bin/sh\n" + script);
    std::filesystem::permissions(sample_ / "my gmx", std::filesystem::perms::owner_all);
    auto options = sample_.makeOptions({name_});
    options.gmx = sample_ / "my gmx";
    return options;
  }

  SampleCopy sample_{kFeatures};
  std::string name_ = "-my $HOME 'run'; *.tpr";
};

TEST_F(Tpr, IsReadThroughGmxDumpInLongFormat) {
  auto options =
      makeOptionsWithGmx(R"sh(test "$# $1 $2 $GMX_PRINT_LONGFORMAT" = "3 dump -s 1" && test -f "$3" || exit 9
echo banner >&2
cat "$(dirname "$3")/dump-2022.txt")sh");
  expectSameSystem(importing::importSystem(options).dataset.system, importFeaturesSystem(), kSinglePrecision);

  sample_.applyEdit({"conf.gro", "0.004", "0.104"});
  options.inputs.emplace_back(sample_ / "conf.gro");
  EXPECT_EQ(importing::importSystem(options).dataset.trajectory.frames.at(0).positions.at(0)[0], 0.104F);
  options.inputs.emplace_back(sample_ / "grompp.mdp");
  EXPECT_THAT(getImportError(options), HasSubstr("cannot be combined with"));
}

TEST_F(Tpr, RecoversFullPrecisionCharges) {
  const auto options = makeOptionsWithGmx(R"sh(cat "$(dirname "$3")/dump-2026.txt")sh");
  EXPECT_THAT(importing::importSystem(options).summary.assumed, Contains(HasSubstr("six digits")));
  for (const auto& [file, charge] :
       {std::pair<std::string, double>("single.tpr", -1.040004F), {"double.tpr", -1.040004}}) {
    writeFile(sample_ / name_, readFile(kSampleDirectory / kFeatures / "seven-digits" / file));
    const auto imported = importing::importSystem(options);
    auto expected = importFeaturesSystem().charges;
    expected.at(3) = expected.at(39) = charge;
    EXPECT_EQ(imported.dataset.system.charges, expected);
    EXPECT_THAT(imported.summary.assumed, testing::IsEmpty());
  }
}

TEST_F(Tpr, IsNotDumpedPastItsPositions) {
  const auto options =
      makeOptionsWithGmx(R"sh(sed '/^v (/q' "$(dirname "$3")/dump-2022.txt"; yes '   v[ 0]={ 0, 0, 0}')sh");
  expectSameSystem(importing::importSystem(options).dataset.system, importFeaturesSystem(), kSinglePrecision);
}

TEST_F(Tpr, ReportsGmxFailures) {
  EXPECT_THAT(getImportError(makeOptionsWithGmx("echo 'version 138 with version 127 program' >&2; exit 1")),
              HasSubstr("failed: version 138 with"));
  EXPECT_THAT(getImportError(makeOptionsWithGmx(R"sh(cat "$(dirname "$3")/dump-2022.txt"; exit 1)sh")),
              HasSubstr("failed"));
  EXPECT_THAT(getImportError(makeOptionsWithGmx(R"sh(head -n 500 "$(dirname "$3")/dump-2022.txt")sh")),
              HasSubstr(":500: the dump ends before"));
  auto options = makeOptionsWithGmx("");
  options.gmx = sample_ / "absent";
  EXPECT_THAT(getImportError(options), HasSubstr("Specify it with --gmx"));
}

TEST(Dump, UsesTheAStateUnlessFreeEnergyIsOn) {
  const std::string dump = "dump-2026.txt";
  for (const Edit& edit : {Edit{dump, "typeB=  0", "typeB=  1"}, Edit{dump, "qB= 5.2", "qB= 4.2"}}) {
    const SampleCopy sample(kFeatures, {edit});
    expectSameSystem(sample.import({dump}).dataset.system, importFeaturesSystem(), kSinglePrecision);
    sample.applyEdit({dump, "free-energy                    = no", "free-energy = yes"});
    EXPECT_THAT(getImportError(sample.makeOptions({dump})), HasSubstr("not supported: perturbed atoms"));
  }
}

TEST(Dump, SuppliesTheGridTheTimeStepAndTheLabels) {
  const SampleCopy sample(kFeatures);
  const AtomLabels expected = sample.import(kTextFiles).dataset.labels;
  EXPECT_EQ(formatAtomLabel(expected, 3), "SOL 1 MW");
  EXPECT_EQ(formatAtomLabel(expected, 35), "CHN 3 C16");
  for (const auto* dump : {"dump-2022.txt", "dump-2026.txt"}) {
    const Dataset dataset = sample.import({dump}).dataset;
    EXPECT_TRUE(dataset.coulombPme == (PmeSettings{.size = {{25, 25, 28}}, .order = 4})) << dump;
    EXPECT_EQ(dataset.timeStep, 0.0001) << dump;
    EXPECT_TRUE(dataset.labels == expected) << dump;
  }
}

}  // namespace
}  // namespace pairbench::test
