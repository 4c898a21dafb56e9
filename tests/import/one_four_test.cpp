// The 1-4 pairs of each format. The GROMACS values are those in the run input that grompp makes.
#include <gmock/gmock.h>

#include <cmath>

#include "tests/import/fixtures.h"

namespace pairbench::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

OneFourPair makePair(AtomPair atoms, double chargeProduct, double sigma, double epsilon) {
  return {atoms, chargeProduct, 4 * epsilon * std::pow(sigma, 6), 4 * epsilon * std::pow(sigma, 12)};
}

void expectSamePair(const OneFourPair& actual, const OneFourPair& expected, double tolerance = 1e-14) {
  EXPECT_EQ(actual.atoms, expected.atoms);
  for (const auto member : {&OneFourPair::chargeProduct, &OneFourPair::c6, &OneFourPair::c12}) {
    EXPECT_NEAR(actual.*member, expected.*member, tolerance * std::abs(expected.*member));
  }
}

std::vector<OneFourPair> importPairs(std::string_view sample, const std::vector<Edit>& edits,
                                     const std::vector<std::string>& files = {}) {
  return SampleCopy(sample, edits).import(files).dataset.system.oneFourPairs.value();
}

/// Each edit must leave the import working, with unknown 1-4 pairs and the reason in the summary.
void expectUnknownPairs(std::string_view sample, const std::vector<ErrorCase>& errorCases,
                        const std::vector<std::string>& files = {}) {
  for (const auto& [edit, message] : errorCases) {
    const auto result = SampleCopy(sample, {edit}).import(files);
    EXPECT_FALSE(result.dataset.system.oneFourPairs.has_value()) << edit.to;
    EXPECT_THAT(result.summary.omitted, Contains(HasSubstr(message)));
  }
}

TEST(OneFourPairs, AreEmptyButKnownForAnInputWithoutAny) {
  for (const auto* sample : {"gromacs-gas", "amber-netcdf4", "openmm-tables"}) {
    EXPECT_TRUE(importPairs(sample, {}).empty()) << sample;
  }
}

TEST(OneFourPairs, OfATopologyMatchThoseOfItsRunInput) {
  const auto expected = importPairs(kFeatures, {}, kTextFiles);
  ASSERT_EQ(expected.size(), 2);
  EXPECT_EQ(expected[1].atoms, (AtomPair{20, 23}));
  for (const auto* dump : {"dump-2022.txt", "dump-2026.txt"}) {
    const auto actual = importPairs(kFeatures, {}, {dump});
    ASSERT_EQ(actual.size(), 2);
    for (std::size_t i = 0; i < 2; ++i) expectSamePair(actual[i], expected[i], kSinglePrecision);
  }
}

TEST(OneFourPairs, FollowEachRuleOfGrompp) {
  // The first pair has the types C (0.35, 0.3) and c (0.38, 0.4), and the charges 0.1 and 0.125.
  const Edit fudgeFactors{"features.itp", "yes 0.5 0.5", "yes 0.25 0.8"};
  const Edit pairType{"features.itp", "[ nonbond_params ]",
                      "[ pairtypes ]\nc C 1 0.25 0.3\n[ nonbond_params ]"};
  const auto replacePair = [](const std::string& text) {
    return Edit{"topol.top", "[ pairs ]\n1 4 1", text};
  };
  const std::vector<std::pair<std::vector<Edit>, OneFourPair>> cases = {
      {{fudgeFactors}, makePair({4, 7}, 0.01, std::sqrt(0.35 * 0.38), 0.25 * std::sqrt(0.12))},
      {{fudgeFactors, {"features.itp", "M c 1", "C c 1"}}, makePair({4, 7}, 0.01, 0.2, 0.25 * 0.02)},
      {{fudgeFactors, pairType}, makePair({4, 7}, 0.01, 0.25, 0.3)},
      {{{"features.itp", " yes 0.5 0.5", ""}, pairType}, makePair({4, 7}, 0.0125, 0.25, 0.3)},
      {{fudgeFactors, pairType, replacePair("[ pairs ]\n1 4 1 0.3 0.2")}, makePair({4, 7}, 0.01, 0.3, 0.2)},
      {{replacePair("[ pairs ]\n1 4 2 0.5 0.2 -0.3 0.3 0.2")}, makePair({4, 7}, -0.03, 0.3, 0.2)},
      {{replacePair("[ pairs_nb ]\n1 9 1 0.2 -0.3 0.3 0.2")}, makePair({4, 12}, -0.06, 0.3, 0.2)}};
  for (const auto& [edits, expected] : cases) {
    SCOPED_TRACE(edits.back().to);
    expectSamePair(importPairs(kFeatures, edits, kTextFiles).at(0), expected);
  }
}

TEST(OneFourPairs, OfADumpMayHaveExplicitCharges) {
  const std::string dump = "dump-2026.txt";
  expectSamePair(
      importPairs(kFeatures,
                  {{dump, "=LJ14, c6A", "=LJC14_Q, fqq= 0.5, qi= 0.25, qj= -2, c6= 3, c12= 4, c6A"},
                   {dump, "(LJ14)", "(LJC14_Q)"}},
                  {dump})
          .at(0),
      {{4, 7}, -0.25, 3, 4});
}

TEST(OneFourPairs, OfGromacsAreUnknownIfTheyCannotBeRepresented) {
  expectUnknownPairs(kFeatures,
                     {{{"features.itp", "3 yes", "3 no"}, "topol.top:45: [ pairtypes ] has no entry"},
                      {{"features.itp", "[ nonbond_params ]", "[ pairtypes ]\nc X 1 1 1\n[ nonbond_params ]"},
                       "unknown atom type 'X'"},
                      {{"topol.top", "[ pairs ]\n1 4 1", "[ pairs ]\n1 4 2"}, "explicit charges"},
                      {{"topol.top", "[ pairs ]\n1 4 1", "[ pairs ]\n1 1 1"}, "repeats an atom"},
                      {{"topol.top", "", "[ pairs ]\n1 9 1 0.3 0.2\n"}, "intermolecular"}},
                     kTextFiles);
  expectUnknownPairs(kFeatures,
                     {{{"dump-2026.txt", "(HARMONIC)   0   4", "(LJ14)   0   4"}, "intermolecular"}},
                     {"dump-2026.txt"});

  const SampleCopy perturbed(kFeatures,
                             {{"topol.top", "[ pairs ]\n1 4 1", "[ pairs ]\n1 4 1 0.3 0.2 0.3 0.1"}});
  EXPECT_TRUE(perturbed.import(kTextFiles).dataset.system.oneFourPairs.has_value());
  perturbed.applyEdit({"grompp.mdp", "", "free-energy = yes\n"});
  EXPECT_FALSE(perturbed.import(kTextFiles).dataset.system.oneFourPairs.has_value());
}

TEST(OneFourPairs, OfAmberAreTheScaledEndsOfDihedrals) {
  const System system = SampleCopy("amber-octahedron").import().dataset.system;
  const auto& pairs = system.oneFourPairs.value();
  ASSERT_EQ(pairs.size(), 36);  // three in each of 12 butanol molecules
  // The Lennard-Jones terms are those that OpenMM reads from this file.
  expectSamePair(pairs[1], {{1, 4}, 0, 0.00213242252356, 3.83670632688e-06}, 1e-8);
  EXPECT_EQ(pairs[0].atoms, (AtomPair{0, 3}));

  const std::string charges = readFile(kSampleDirectory / "amber-octahedron/system.prmtop");
  const Edit chargeAtom3{"system.prmtop", charges.substr(charges.find("  7.92670050E+00"), 64),
                         "  1.82223000E+01  0.0  0.0  9.11115000E+00"};
  EXPECT_DOUBLE_EQ(importPairs("amber-octahedron", {chargeAtom3})[0].chargeProduct, 0.5 / 2);
  EXPECT_DOUBLE_EQ(importPairs("amber-octahedron", {chargeAtom3, {"system.prmtop", "SCEE_SCALE", "OTHER"}})[0]
                       .chargeProduct,
                   0.5 / 1.2);
}

TEST(OneFourPairs, OfChamberHaveTheirOwnTables) {
  std::string sections;
  for (const auto& [flag, value] : {std::pair("ACOEF", " 2e6"), {"BCOEF", " 500"}}) {
    sections += std::string("%FLAG LENNARD_JONES_14_") + flag + "\n%FORMAT(3E24.16)\n";
    for (int i = 0; i < 8 * 9 / 2; ++i) (sections += value) += '\n';
  }
  expectSamePair(importPairs("amber-octahedron", {{"system.prmtop", "", sections}}).at(1),
                 {{1, 4}, 0, 500 * 4.184e-6 / 2, 2e6 * 4.184e-12 / 2});
}

TEST(OneFourPairs, OfAmberAreUnknownIfTheyCannotBeRepresented) {
  expectUnknownPairs(
      "amber-octahedron",
      {{{"system.prmtop", "  2.00000000E+00  1.00000000E+10", "  0.00000000E+00  1.00000000E+10"},
        "SCEE or SCNB is 0"},
       {{"system.prmtop", "DIHEDRALS_INC_HYDROGEN", "OTHER"}, "DIHEDRALS_INC_HYDROGEN is missing"}});
  const std::string text = readFile(kSampleDirectory / "amber-octahedron/system.prmtop");
  const SampleCopy extraPoint("amber-octahedron",
                              {{"system.prmtop", "       0\n%FLAG ATOM_NAME", "       1\n%FLAG ATOM_NAME"}});
  EXPECT_TRUE(extraPoint.import().dataset.system.oneFourPairs.has_value());
  const std::string massHeader = "%FLAG MASS\n%FORMAT(5E16.8)\n";
  extraPoint.applyEdit(
      {"system.prmtop", text.substr(text.find(massHeader), massHeader.size() + 16), massHeader + " 0.0"});
  EXPECT_THAT(extraPoint.import().summary.omitted, Contains(HasSubstr("atom 1 is an extra point")));
}

Edit addCustomBondForce(const std::string& energy) {
  return {"system.xml", "</Forces>",
          R"(<Force type="CustomBondForce" energy=")" + energy +
              R"("><PerBondParameters><Parameter name="s"/><Parameter name="e"/></PerBondParameters>)"
              R"(<Bonds><Bond p1="2" p2="0" param1=".3" param2=".5"/></Bonds></Force></Forces>)"};
}

TEST(OneFourPairs, OfOpenmmComeFromExceptionsAndCustomBonds) {
  const auto pairs =
      importPairs("openmm-tables", {{"system.xml", R"(eps="0" p1="1" p2="0" q="0" sig="1")",
                                     R"(eps=".2" p1="1" p2="0" q="-.1" sig=".25")"},
                                    addCustomBondForce("4*e*((s/r)^12-(s/r)^6)+138.93545764438198*e/r")});
  ASSERT_EQ(pairs.size(), 2);
  expectSamePair(pairs[0], makePair({0, 1}, -0.1, 0.25, 0.2));
  expectSamePair(pairs[1], makePair({0, 2}, 0.5, 0.3, 0.5));
  for (const auto* bonded :
       {"e*(r-s)^2", "e*step(r-s)*(r-s)^2", "e*(1-exp(-20*(r-s)))^2", "-e*log(1-(r/2)^2)"}) {
    EXPECT_TRUE(importPairs("openmm-tables", {addCustomBondForce(bonded)}).empty()) << bonded;
  }
}

TEST(OneFourPairs, OfOpenmmAreUnknownIfACustomBondIsAnotherPairInteraction) {
  std::vector<ErrorCase> errorCases = {{addCustomBondForce("unknown(r)"), "cannot read a CustomBondForce"}};
  for (const auto* energy :
       {"step(1-r)*e*((s/r)^12-(s/r)^6)", "e*((s/r)^9-(s/r)^6)", "e/(0.5+(r/s)^6)", "e*(1-exp(-r))/r"}) {
    errorCases.push_back({addCustomBondForce(energy), "is a pair interaction other than"});
  }
  expectUnknownPairs("openmm-tables", errorCases);
}

}  // namespace
}  // namespace pairbench::test
