#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>

#include "datasets/io/files.h"
#include "datasets/model/physics.h"
#include "reference/reference.h"
#include "tests/import/fixtures.h"

namespace pairbench::test {
namespace {

using testing::Contains;
using testing::DoubleNear;
using testing::HasSubstr;

constexpr std::string_view kOpenmm = "openmm-tables";
const std::string kTableEnergy = "acoef(type1, type2)/r^12 - bcoef(type1, type2)/r^6;";

System importOpenmmTables(const std::vector<Edit>& edits) {
  return SampleCopy(kOpenmm, edits).import().dataset.system;
}

TEST(Openmm, ReadsLennardJonesFromTables) {
  const System system = importOpenmmTables({});
  EXPECT_EQ(system.charges, (std::vector{-0.8, 0.4, 0.4}));
  EXPECT_EQ(system.exclusions, (std::vector<AtomPair>{{0, 1}}));
  EXPECT_EQ(getPairTerms(system, 0, 0), (std::array{0.003, 3e-6}));
  EXPECT_EQ(getPairTerms(system, 2, 0), (std::array{0.002, 2e-6}));
  EXPECT_EQ(describe(system.interactions),
            "Coulomb ewald 1.2 nm (beta 2.19022/nm), Lennard-Jones potential-switch 1.1 nm (from 1 nm), not "
            "shifted");
}

TEST(Openmm, ReadsEachSpellingOfLennardJones) {
  const auto importTerms = [](const std::string& energy, const std::string& first,
                              const std::string& second) {
    std::vector<Edit> edits = {{"system.xml", kTableEnergy, energy}};
    edits.push_back({"system.xml", "<Parameter name=\"type\"/>",
                     fmt::format(R"(<Parameter name="{}"/><Parameter name="{}"/>)", first, second)});
    edits.push_back({"system.xml", "param1=\"1\"", R"(param1="1" param2=".5")"});
    for (int atom = 1; atom < 3; ++atom)
      edits.push_back({"system.xml", "param1=\"0\"/", R"(param1="0" param2=".25"/)"});
    return getPairTerms(importOpenmmTables(edits), 0, 0);
  };
  EXPECT_THAT(
      importTerms("(a/r6)^2-b/r6; r6=r^6;a=acoef(type1, type2);b=bcoef(type1, type2)", "type", "unused"),
      testing::ElementsAre(0.003, DoubleNear(9e-12, 1e-25)));
  EXPECT_EQ(importTerms("A1*A2/r^12-C1*C2/r^6", "C", "A"), (std::array{1.0, 0.25}));
  EXPECT_EQ(
      importTerms(
          "epsilon1*epsilon2*(sigr6^2-sigr6); sigr6=sigr2*sigr2*sigr2; sigr2=(sigc/r)^2; sigc=sigma1*sigma2",
          "epsilon", "sigma"),
      (std::array{std::pow(0.25, 6), std::pow(0.25, 12)}));
}

TEST(Openmm, AddsTheLennardJonesOfBothForcesOnlyIfTheirRangesAgree) {
  const SampleCopy sample(kOpenmm, {{"system.xml", "eps=\"0\"", "eps=\".25\""}});
  EXPECT_THAT(getImportError(sample.makeOptions()), HasSubstr("different cut-offs or switches"));
  sample.applyEdit({"system.xml", "cutoff=\"1.1\"", "cutoff=\"1.2\""});
  EXPECT_THAT(getPairTerms(sample.import().dataset.system, 0, 0),
              testing::ElementsAre(DoubleNear(1.003, 1e-15), DoubleNear(1.000003, 1e-15)));
}

TEST(Openmm, AcceptsAReactionFieldOnlyWithTheSameForcesOrOnRequest) {
  const SampleCopy sample(kOpenmm, {{"system.xml", "method=\"4\"", "method=\"2\""}});
  auto options = sample.makeOptions();
  EXPECT_THAT(getImportError(options), HasSubstr("OpenMM's form of the reaction field"));
  options.physics.coulomb = "reaction-field";
  EXPECT_EQ(importing::importSystem(options).dataset.system.interactions.epsilonRf, 78.3);
  sample.applyEdit({"system.xml", "q=\"-.8\"", "q=\"0\""});
  EXPECT_EQ(sample.import().dataset.system.interactions.coulomb, CoulombKind::ReactionField);
}

TEST(Openmm, ReadsEachEwaldMethod) {
  const auto importPhysics = [](const std::string& method, const std::string& alpha) {
    const SampleCopy sample("openmm-dodecahedron",
                            {{"system.xml", "method=\"4\"", "method=\"" + method + "\""},
                             {"system.xml", " alpha=\"0\"", " alpha=\"" + alpha + "\""}});
    return describe(sample.import().dataset.system.interactions);
  };
  EXPECT_THAT(importPhysics("3", "3.5"), HasSubstr("ewald 0.9 nm (beta 2.92029/nm)"));
  EXPECT_THAT(importPhysics("4", "3.5"), HasSubstr("ewald 0.9 nm (beta 3.5/nm)"));
  EXPECT_THAT(importPhysics("5", "3.5"),
              HasSubstr("(beta 3.5/nm), Lennard-Jones ewald 0.9 nm (beta 2.92029/nm)"));
}

TEST(Openmm, RejectsUnsupportedTermsByName) {
  std::vector<ErrorCase> errorCases = {
      {{"system.xml", kTableEnergy, "-c/r^4; c=ccoef(type1, type2)"},
       "'ccoef' is not a built-in or discrete function"},
      {{"system.xml", kTableEnergy, kTableEnergy.substr(0, kTableEnergy.size() - 1) + " - 1/r^4"},
       "which is not plain Lennard-Jones"},
      {{"system.xml", kTableEnergy, "step(0.9-r)/r^12"}, "which is not plain Lennard-Jones"},
      {{"system.xml", kTableEnergy, "k/r^12"}, "has no parameter 'k'"},
      {{"system.xml", "<InteractionGroups/>", "<InteractionGroups><InteractionGroup/></InteractionGroups>"},
       "interaction groups"},
      {{"system.xml", "<ParticleOffsets/>", "<ParticleOffsets><Offset/></ParticleOffsets>"},
       "undeclared parameter"},
      {{"system.xml", "<Exclusion p1=\"0\"", "<Exclusion p1=\"2\""}, "exclusions differ"},
      {{"system.xml", "method=\"4\"", "method=\"0\""}, "NoCutoff"},
      {{"system.xml", "method=\"2\"", "method=\"1\""}, "CutoffNonPeriodic"},
      {{"system.xml", "method=\"4\"", "method=\"5\""}, "LJ-PME with a CustomNonbondedForce"},
      {{"system.xml", "includeDirectSpace=\"1\"", "includeDirectSpace=\"0\""}, "includeDirectSpace"}};
  for (const std::string type :
       {"DrudeForce", "AmoebaMultipoleForce", "AmoebaVdwForce", "GBSAOBCForce", "CustomGBForce",
        "CustomHbondForce", "CustomCVForce", "ATMForce", "GayBerneForce", "CustomManyParticleForce",
        "FutureForce", "NonbondedForce", "CustomNonbondedForce"}) {
    errorCases.push_back({{"system.xml", "</Forces>", "<Force type=\"" + type + "\"/></Forces>"}, type});
  }
  expectImportErrors(kOpenmm, errorCases);
}

TEST(Openmm, ReadsListsInAnyLayout) {
  const std::string name = "openmm-dodecahedron";
  const System expected = SampleCopy(name).import().dataset.system;
  const SampleCopy sample(
      name,
      {{"system.xml", "<Particle mass=\"1.008\"/>", "<Particle mass=\"0\">\n<OutOfPlaneSite/>\n</Particle>"},
       {"system.xml", "<Particle eps=\"0\" q",
        "<!--\n<Particle eps='1' q='1' sig='1'/>\n<Particle --><Particle\neps='0' q"}});
  expectSameSystem(sample.import().dataset.system, expected);
  std::string text = readFile(sample / "system.xml");
  std::erase(text, '\t');
  std::ranges::replace(text, '\n', ' ');
  writeFile(sample / "system.xml", text);
  expectSameSystem(sample.import().dataset.system, expected);
  expectImportErrors(name, {{{"state.xml", "\t</Positions>", "<Position x='1' y='2'/>\n</Positions>"},
                             "state.xml:898: z of <Position>"}});
}

TEST(Openmm, ReportsTheFileAndLineOfAnError) {
  expectImportErrors(
      kOpenmm,
      {{{"system.xml", "q=\"-.8\"", "q=\"-,8\""}, "system.xml:20: q of <Particle> must be a number"},
       {{"system.xml", "q=\"-.8\"", "q=-.8"}, "system.xml:20: this is not well-formed XML"},
       {{"system.xml", "param1=\"1\"", "param1=\"2\""}, "the index 2 is outside the table 'acoef'"},
       {{"system.xml", "<Particle mass=\"1\"/>", ""}, "NonbondedForce has 3 particles, but the System has 2"},
       {{"system.xml", "v=\".002\"", "v=\".004\""}, "is not symmetric in its two particles"},
       {{"system.xml", "<Value v=\".002\"/>", ""}, "'bcoef' has 3 values, but needs 4"},
       {{"state.xml", "</State>", ""}, "not well-formed XML"},
       {{"state.xml", "<Position ", "<Position x='0' y='0' z='0'/><Position "},
        "has 4 atoms, but the topology has 3"}});
}

TEST(Openmm, ReproducesTheForcesOfAnyLennardJonesExpression) {
  const std::string original =
      "4*epsilon*((sigma/r)^12-(sigma/r)^6); sigma=sqrt(sigma1*sigma2); epsilon=sqrt(epsilon1*epsilon2)";
  const std::string mixing = original.substr(original.find(';'));
  const std::vector<std::vector<Edit>> variants = {
      {},
      {{"system.xml", original, "4.0*epsilon*x*(x-1); x=(sigma/r)^6" + mixing}},
      {{"system.xml", original, "epsilon*(square(2*cube(sigma^2*r^-2)-1)-1)" + mixing}},
      {{"system.xml", original, "e1*e2*((s1*s2/r)^12-(s1*s2/r)^6)"},
       {"system.xml", "<ComputedValues/>",
        R"x(<ComputedValues><Value name="s" expression="sqrt(sigma)"/><Value name="e" expression="2*epsilon^.5"/></ComputedValues>)x"}},
      {{"system.xml", "\"4*epsilon", "\"scale*epsilon"},
       {"system.xml", "<GlobalParameters/>\n\t\t\t<ComputedValues/>",
        R"(<GlobalParameters><Parameter default="4" name="scale"/></GlobalParameters>)"}}};
  const Forces expected = readForcesFile(kSampleDirectory / "openmm-plain-lj/expected.h5").forces;
  for (std::size_t index = 0; index < variants.size(); ++index) {
    const Dataset dataset = SampleCopy("openmm-plain-lj", variants[index]).import().dataset;
    EXPECT_LT(computeMaxForceError(reference::compute(dataset.system, dataset.trajectory.frames.at(0)).forces,
                                   expected),
              1e-9)
        << index;
  }
}

TEST(Openmm, SumsSeveralCustomForces) {
  const std::string text = readFile(kSampleDirectory / kOpenmm / "system.xml");
  const System system = importOpenmmTables(
      {{"system.xml", "</Forces>",
        text.substr(text.find("<Force cutoff"), text.find("</System>") - text.find("<Force cutoff"))}});
  EXPECT_EQ(getPairTerms(system, 0, 2), (std::array{0.004, 4e-6}));
}

TEST(Openmm, IgnoresTheSwitchWithLjPme) {
  const SampleCopy sample("openmm-dodecahedron", {{"system.xml", "method=\"4\"", "method=\"5\""}});
  const System expected = sample.import().dataset.system;
  sample.applyEdit({"system.xml", "useSwitchingFunction=\"0\"", "useSwitchingFunction=\"1\""});
  expectSameSystem(sample.import().dataset.system, expected);
  EXPECT_EQ(expected.interactions.vdw, VdwKind::Ewald);
}

TEST(Openmm, AppliesOffsetsWithTheStatesParametersOrTheDefaults) {
  const SampleCopy sample(
      kOpenmm,
      {{"system.xml", "<GlobalParameters/>",
        R"(<GlobalParameters><Parameter default=".5" name="lambda"/></GlobalParameters>)"},
       {"system.xml", "<ParticleOffsets/>",
        R"(<ParticleOffsets><Offset eps="0" parameter="lambda" particle="2" q="-.4" sig="0"/></ParticleOffsets>)"},
       {"system.xml", "<ExceptionOffsets/>",
        R"(<ExceptionOffsets><Offset eps="0" exception="0" parameter="lambda" q="3" sig="0"/></ExceptionOffsets>)"}});
  const auto withDefault = sample.import();
  EXPECT_EQ(withDefault.dataset.system.charges, (std::vector{-0.8, 0.4, 0.2}));
  EXPECT_EQ(withDefault.dataset.system.oneFourPairs.value().at(0).chargeProduct, 1.5);
  EXPECT_THAT(withDefault.summary.assumed,
              Contains(HasSubstr("the default 0.5 for the global parameter 'lambda'")));
  sample.applyEdit({"state.xml", "<Positions>", R"(<Parameters lambda="1"/><Positions>)"});
  EXPECT_EQ(sample.import().dataset.system.charges, (std::vector{-0.8, 0.4, 0.0}));
}

TEST(Openmm, SuppliesItsGridsAndTheIntegratorsTimeStep) {
  const SampleCopy sample("openmm-plain-lj",
                          {{"md.xml", "", R"(<Integrator stepSize=".004" type="VerletIntegrator"/>)"}});
  EXPECT_EQ(sample.import().dataset.timeStep, 0.004);
  // The Reference platform uses 20 points, whatever the State's box.
  sample.applyEdit({"state.xml", "<A x=\"2.4\"", "<A x=\"4.8\""});
  EXPECT_TRUE(sample.import().dataset.coulombPme == (PmeSettings{.size = {{20, 20, 20}}, .order = 5}));

  const SampleCopy explicitGrids("openmm-dodecahedron",
                                 {{"system.xml", " alpha=\"0\"", " alpha=\"3\""},
                                  {"system.xml", R"(ljAlpha="0" ljnx="0" ljny="0" ljnz="0" method="4")",
                                   R"(ljAlpha="2" ljnx="10" ljny="11" ljnz="12" method="5")"},
                                  {"system.xml", R"( nx="0" ny="0" nz="0")", R"( nx="22" ny="23" nz="26")"}});
  const auto result = explicitGrids.import();
  const Dataset& dataset = result.dataset;
  EXPECT_THAT(result.summary.assumed, Contains(HasSubstr("the grid 22x24x26 for OpenMM's 22x23x26")));
  EXPECT_EQ(dataset.coulombPme.size, (GridSize{22, 24, 26}));
  EXPECT_EQ(dataset.dispersionPme.size, (GridSize{10, 11, 12}));
}

}  // namespace
}  // namespace pairbench::test
