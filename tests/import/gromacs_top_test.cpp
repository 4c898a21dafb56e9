#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "datasets/import/gromacs/gromacs.h"
#include "reference/reference.h"
#include "tests/import/fixtures.h"

namespace pairbench::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

TEST(Top, MatchesTheRunInputFromGrompp) {
  const SampleCopy sample(kFeatures);
  const Dataset fromTop = sample.import(kTextFiles).dataset;
  for (const auto* dump : {"dump-2022.txt", "dump-2026.txt"}) {
    SCOPED_TRACE(dump);
    const Dataset fromDump = sample.import({dump}).dataset;
    expectSameSystem(fromTop.system, fromDump.system, kSinglePrecision);
    expectSameFrame(fromTop.trajectory.frames.at(0), fromDump.trajectory.frames.at(0));
  }
}

TEST(Top, FollowsEachCombinationRule) {
  // Atoms 4 and 5 have the parameters (0.35, 0.3) and (0.38, 0.4); atom 1 has a negative sigma.
  const auto convertSigma = [](double sigma) {
    return std::array{4 * std::sqrt(0.12) * std::pow(sigma, 6), 4 * std::sqrt(0.12) * std::pow(sigma, 12)};
  };
  const std::vector<std::pair<std::string, std::array<double, 2>>> rules = {
      {"1", {std::sqrt(0.35 * 0.38), std::sqrt(0.12)}},
      {"2", convertSigma(0.365)},
      {"3", convertSigma(std::sqrt(0.35 * 0.38))}};
  for (const auto& [rule, terms] : rules) {
    const SampleCopy sample(kFeatures, {{"features.itp", "1 3 yes", "1 " + rule + " yes"}});
    if (rule == "1") sample.applyEdit({"features.itp", "-0.1", "0"});
    const System system = sample.import(kTextFiles).dataset.system;
    EXPECT_THAT(getPairTerms(system, 4, 5), testing::Pointwise(testing::DoubleNear(1e-15), terms)) << rule;
    EXPECT_EQ(getPairTerms(system, 1, 4)[0], 0) << rule;
    EXPECT_GT(getPairTerms(system, 1, 4)[1], 0) << rule;
  }
}

TEST(Top, ExcludesExactlyTheAtomsWithinNrexclBonds) {
  std::mt19937 random(7);
  for (int iteration = 0; iteration < 50; ++iteration) {
    const int atoms = 1 + static_cast<int>(random() % 14);
    const int depth = iteration % 5;
    std::string text =
        fmt::format("[defaults]\n1 1\n[atomtypes]\nX 1 0 A 0 0\n[moleculetype]\nM {}\n[atoms]\n", depth);
    for (int i = 1; i <= atoms; ++i) text += fmt::format("{} X 1 M X 1\n", i);
    text += "[bonds]\n";
    std::vector distance(atoms, std::vector(atoms, 99));
    for (int bond = 0; bond < atoms; ++bond) {
      const auto i = random() % atoms;
      const auto j = random() % atoms;
      text += fmt::format("{} {}\n", i + 1, j + 1);
      distance[i][j] = distance[j][i] = 1;
    }
    text += "[system]\n[molecules]\nM 1\n";
    for (int via = 0; via < atoms; ++via) {
      for (auto& row : distance) {
        for (int j = 0; j < atoms; ++j) row[j] = std::min(row[j], row[via] + distance[via][j]);
      }
    }
    std::vector<AtomPair> expected;
    for (int i = 0; i < atoms; ++i) {
      for (int j = i + 1; j < atoms; ++j) {
        if (distance[i][j] <= depth) expected.push_back({i, j});
      }
    }
    importing::Summary summary;
    EXPECT_EQ(importing::readTop({"random.top", text}, {}, summary).moleculeTypes.at(0).exclusions, expected)
        << text;
  }
}

TEST(Top, IgnoresUnusedDefinitions) {
  std::string types = "Drude 0.4 -1 S 0 0\n";
  for (int type = 0; type < 2 * kMaxTypes; ++type) types += fmt::format("T{} 1 0 A 0.3 {}\n", type, type);
  const SampleCopy sample(
      kFeatures,
      {{"features.itp", "Unused", types + "Unused"},
       {"topol.top", "[ system ]", "[ moleculetype ]\nPOL 1\n[ atoms ]\n1 Drude 1 P D 1\n[ system ]"},
       {"topol.top", "sol 1", "POL 0\nsol 1"},
       {"topol.top", "2 H 1 SOL HW1 1 0.52", "2 H 1 SOL HW1 1 0.52 1.008 H 0.52 2.016"}});
  expectSameSystem(sample.import(kTextFiles).dataset.system, importFeaturesSystem());
}

TEST(Top, AppliesDefinesFromTheOptionsAfterTheMdp) {
  const SampleCopy sample(kFeatures);
  auto options = sample.makeOptions(kTextFiles);
  options.defines = {"FLEXIBLE", "STRONG=1.8"};
  const System system = importing::importSystem(options).dataset.system;
  EXPECT_THAT(system.exclusions, Contains(AtomPair{1, 2}));
  EXPECT_THAT(importFeaturesSystem().exclusions, testing::Not(Contains(AtomPair{1, 2})));
  EXPECT_DOUBLE_EQ(getPairTerms(system, 0, 4)[0], 4 * 1.8 * std::pow(0.33, 6));
}

TEST(Top, SkipsInactiveBranches) {
  const SampleCopy sample(kFeatures, {{"topol.top", "sol 1\n",
                                       "#define GONE\n#undef GONE\n#ifdef GONE\n#include \"missing\"\n#ifdef "
                                       "STRONG\nSOL 5\n#else\nSOL 7\n#endif\n"
                                       "#else\n  # ifndef GONE\nsol 1\n#endif\n#endif\n"}});
  expectSameSystem(sample.import(kTextFiles).dataset.system, importFeaturesSystem());
}

TEST(Top, SearchesBesideTheIncluderThenOptionsThenGmxlibThenTheInstallation) {
  const SampleCopy sample(kFeatures,
                          {{"features.itp", "#define SIGMA_C 0.35", "#include \"my.ff/sigma.itp\""},
                           {"prefix/bin/gmx", "", ""},
                           {"grompp.mdp", "", "include = -Ifrom-mdp\n"}});
  const auto output = sample / "out.h5";
  const auto run = [&] {
    return runProgram(
        {"import", "-I", sample / "option", sample / "topol.top", "-DUNUSED", sample / "conf.gro",
         sample / "grompp.mdp", "--gmx", sample / "prefix/bin/gmx", "-o", output},
        {"GMXLIB=/no/such/directory:" + sample / "gmxlib"});
  };
  EXPECT_THAT(run().err, HasSubstr("features.itp:2: cannot find the included file 'my.ff/sigma.itp'"));
  for (const std::string directory : {"prefix/share/gromacs/top/", "gmxlib/", "from-mdp/", "option/", ""}) {
    sample.applyEdit({directory + "my.ff/sigma.itp", "", "#include <beside.itp>\n"});
    sample.applyEdit({directory + "my.ff/beside.itp", "", "#define SIGMA_C 0.35"});
    EXPECT_THAT(run().out, HasSubstr(std::filesystem::canonical(sample / (directory + "my.ff")).string()));
  }
}

TEST(Top, RejectsUnsupportedTermsByName) {
  expectImportErrors(
      kFeatures,
      {{{"features.itp", "1 3 yes", "2 3 no"}, "features.itp:7: not supported: the Buckingham potential"},
       {{"features.itp", "M c 1", "M c 2"}, "features.itp:19: not supported: the Buckingham potential"},
       {{"features.itp", "0.5 0.5", "0.5 0.5 9"}, "a repulsion power of 9"},
       {{"features.itp", "0    V", "0    S"}, "polarisation (a shell particle)"},
       {{"topol.top", "[ pairs ]", "[ polarization ]"}, "polarisation ([ polarization ])"},
       {{"topol.top", "[ pairs ]", "[ thole_polarization ]"}, "polarisation"},
       {{"topol.top", "[ pairs ]", "[ water_polarization ]"}, "polarisation"},
       {{"topol.top", "", "[ polarization ]\n1 2 1 0.001\n"}, "polarisation"}},
      kTextFiles);
}

TEST(Top, ReportsTheFileAndLineOfAnError) {
  expectImportErrors(
      kFeatures,
      {{{"features.itp", "0.31 0.65", "0,31 0.65"},
        "features.itp:13: a Lennard-Jones parameter must be a number, not '0,31'"},
       {{"features.itp", "0.31 0.65", "nan 0.65"}, "features.itp:13: "},
       {{"features.itp", "0.31 0.65", "0.31"}, "features.itp:13: a line of [ atomtypes ] needs"},
       {{"features.itp", "0.31 0.65", "0.31 -0.65"}, "is not finite"},
       {{"features.itp", "1 3 yes", "1 4 yes"}, "features.itp:7: the combination rule"},
       {{"features.itp", "#ifdef STRONG", ""}, "features.itp:22: #else has no #ifdef"},
       {{"features.itp", "#ifdef STRONG", "#if STRONG"},
        "features.itp:20: GROMACS does not accept the directive '#if STRONG'"},
       {{"topol.top", "2 c 1", "2 unused 1"}, "topol.top:9: unknown atom type 'unused'"},
       {{"topol.top", "2 c 1", "3 c 1"}, "topol.top:9: expected atom number 2"},
       {{"topol.top", "5 6 5", "5 17 5"}, "topol.top:30: an atom number must be"},
       {{"topol.top", "5 6 5", "5 6 11"}, "topol.top:30: the function"},
       {{"topol.top", "[ pairs ]", "[ pears ]"}, "topol.top:44: unknown section 'pears'"},
       {{"topol.top", "[ moleculetype ]", "[ bonds ]"}, "topol.top:4: the section 'bonds' is out of order"},
       {{"topol.top", "", "[ exclusions ]\n1 2\n"}, "is out of order"},
       {{"topol.top", "SOL 2", "Chain 2"}, "the molecule 'Chain' is defined twice"},
       {{"topol.top", "sol 1", "Water 1"}, "no [ moleculetype ] is named 'Water'"},
       {{"topol.top", "sol 1", "sol -1"}, "the number of molecules"},
       {{"topol.top", "sol 1", "sol 2"}, "conf.gro has 40 atoms, but the topology has 44"},
       {{"topol.top", "[ molecules ]", ""}, "lists no molecules"}},
      kTextFiles);
}

TEST(Top, EnforcesEachLimit) {
  std::string macros;
  for (int i = 0; i < 30; ++i) macros += fmt::format("#define M{0} M{1} M{1}\n", i, i + 1);
  std::string includes;
  for (int i = 0; i <= 10'000; ++i) includes += "#include \"README.md\"\n";
  std::string types = "[ atomtypes ]\n";
  std::string distinctAtoms;
  std::string starBonds = "[ bonds ]\n";
  for (int i = 1; i <= 5000; ++i) {
    types += fmt::format("T{0} 1 0 A 0.3 {0}\n", i);
    distinctAtoms += fmt::format("{0} T{0} 1 R A 1\n", i);
    starBonds += fmt::format("1 {}\n", i);
  }
  std::string identicalAtoms;
  for (int i = 1; i <= 5000; ++i) identicalAtoms += fmt::format("{} C 1 R A 1\n", i);
  const std::string molecule = "[ moleculetype ]\nBig 1\n[ atoms ]\n";
  const std::string use = "[ molecules ]\nBig 1\n[ system ]";
  expectImportErrors(
      kFeatures,
      {{{"topol.top", "features.itp", "topol.top"}, "topol.top:2: the include depth exceeds the limit of 32"},
       {{"topol.top", "#include", includes + "#include"}, "too many includes: the limit is 10000"},
       {{"topol.top", "#include", macros + "M0\n#include"}, "4096"},
       {{"topol.top", "sol 1", "sol 20000000"}, "80000036 atoms: the limit is 50000000"},
       {{"topol.top", "sol 1", "sol 99999999999999999999"}, "the limit of 50000000"},
       {{"topol.top", "[ system ]", types + molecule + distinctAtoms + use},
        "too many distinct atom types in use: the limit is 4096"},
       {{"topol.top", "[ system ]", molecule + identicalAtoms + starBonds + use}, "than the limit of 4096"},
       {{"conf.gro", "   40\n", "50000001\n"}, "conf.gro:2: the number of atoms"}},
      kTextFiles);
}

TEST(Top, AcceptsWhatGromppAccepts) {
  const std::vector<Edit> edits = {
      {"topol.top", "1 2 1 0.15", "1 2 1.0 0.15"},
      {"topol.top", "6 7 6 0", "6 7 6.0 0"},
      {"topol.top", "13 14 2", "13 14 2."},
      {"topol.top", "Chain 2\n\n", "Chain 2.0\n\n"},
      {"topol.top", "sol 1", "sol 1.0"},
      {"topol.top", "4 2 3", "4 2 3 but not 1"},
      {"topol.top", "4 2 3", "4 2 3.0 1"},
      {"topol.top", "CHN C1 1", "CHN C1 1 default charge"},
      {"features.itp", "#endif", ""},
      {"topol.top", "OW 1 0", "OW 1 0 oxygen of water"},
      {"topol.top", "2 c 1 CHN", "2 c 1A CHN"},
      {"topol.top", "\"features.itp\"", "\"features.itp"},
      {"topol.top", "\"features.itp\"", "<features.itp> and text"},
      {"topol.top", "#include", "#ifdef NEVER\n#ifdef\n#endif\n#endif\n#include"},
      {"features.itp", "1 3 yes", "1.0 3.0 yes"},
      {"features.itp", "M c 1", "M c 1.0"},
      {"grompp.mdp", "", "nwall = 00\n"}};
  const System expected = importFeaturesSystem();
  for (const Edit& edit : edits) {
    SCOPED_TRACE(edit.to);
    expectSameSystem(SampleCopy(kFeatures, {edit}).import(kTextFiles).dataset.system, expected);
  }
}

TEST(Top, RejectsAnIntegerThatGromppWouldTruncate) {
  expectImportErrors(
      kFeatures,
      {{{"topol.top", "sol 1", "sol 1e3"}, "not '1e3'"}, {{"topol.top", "5 6 5", "5 6 5.9"}, "not '5.9'"}},
      kTextFiles);
}

TEST(Top, ReproducesTheEnergiesOfGromacsWithBannersAndUnusedBStates) {
  std::vector<Edit> edits = {{"topol.top", "MOL A 1 0.2", "MOL A 1 0.2 40 XE 0.0 131"}};
  for (const std::string banner :
       {"Converted by hand\nscale = 0.5\n", "Version\n2\nof this file\n", "<unnamed>\n", "ATOM types\n",
        "PSF converted\n", "%VERSION 1\n", "&cntrl\n"}) {
    edits.push_back({"topol.top", "[ defaults ]", banner + "[ defaults ]"});
  }
  for (const Edit& edit : edits) {
    const Dataset dataset = SampleCopy("gromacs-gas", {edit}).import(kTextFiles).dataset;
    const Forces forces = reference::compute(dataset.system, dataset.trajectory.frames.at(0)).forces;
    EXPECT_NEAR(*forces.energyCoulomb, -19.7224, 1e-4) << edit.to;
    EXPECT_NEAR(*forces.energyVdw, -3.13299, 1e-5) << edit.to;
  }
}

TEST(Top, UsesTheAStateUnlessFreeEnergyIsOn) {
  const Edit freeEnergy{"grompp.mdp", "", "free-energy = yes\n"};
  for (const auto* atom : {"OW 1 0 16 C 0 16", "OW 1 0 16 O 0.1 16"}) {
    const SampleCopy sample(kFeatures, {{"topol.top", "OW 1 0", atom}});
    expectSameSystem(sample.import(kTextFiles).dataset.system, importFeaturesSystem());
    EXPECT_THAT(sample.import({"topol.top", "conf.gro"}).summary.assumed, Contains(HasSubstr("A state")));
    sample.applyEdit(freeEnergy);
    EXPECT_THAT(getImportError(sample.makeOptions(kTextFiles)),
                HasSubstr("topol.top:55: not supported: perturbed atoms"));
  }
  const SampleCopy unperturbed(kFeatures, {freeEnergy});
  expectSameSystem(unperturbed.import(kTextFiles).dataset.system, importFeaturesSystem());
  unperturbed.applyEdit({"grompp.mdp", "", "couple-moltype = Chain\n"});
  EXPECT_THAT(getImportError(unperturbed.makeOptions(kTextFiles)),
              HasSubstr("not supported: couple-moltype"));
}

TEST(Top, MergesEqualTypesBeforeApplyingTheLimit) {
  std::string types = "[ defaults ]\n1 2\n[ atomtypes ]\n";
  std::string atoms = "[ nonbond_params ]\nT1 T2 1 0.5 2\n[ moleculetype ]\nM 0\n[ atoms ]\n";
  for (int i = 1; i <= kMaxTypes + 4; ++i) {
    types += fmt::format("T{} 12 0 A {} 0.25\n", i, i % 2 == 0 ? 0.5 : 0.25);
    atoms += fmt::format("{0} T{0} 1 R A 1\n", i);
  }
  importing::Summary summary;
  const System system =
      expandMolecules(importing::readTop({"many.top", types + atoms + "[ molecules ]\nM 1\n"}, {}, summary))
          .system;
  EXPECT_EQ(system.interactions.typeCount, 4);  // two parameter sets, and the two types with an override
  EXPECT_EQ(getPairTerms(system, 0, 1)[0], 8 * std::pow(0.5, 6));
  EXPECT_EQ(getPairTerms(system, 0, 3)[0], std::pow(0.375, 6));
  EXPECT_EQ(getPairTerms(system, 3, kMaxTypes + 3)[0], std::pow(0.5, 6));
}

TEST(Top, ListsEveryOpenedFile) {
  const SampleCopy sample("gromacs-gas",
                          {{"topol.top", "[ defaults ]", "#include \"a/first.itp\"\n[ defaults ]"},
                           {"a/first.itp", "", "#include \"second.itp\"\n"},
                           {"a/second.itp", "", "; empty\n"},
                           {"other.top", "", "[ defaults ]\n"}});
  std::vector<std::string> names;
  for (const std::filesystem::path path : sample.import().inputPaths) names.push_back(path.filename());
  EXPECT_THAT(names, testing::UnorderedElementsAre("topol.top", "other.top", "conf.gro", "grompp.mdp",
                                                   "first.itp", "second.itp"));
}

}  // namespace
}  // namespace pairbench::test
