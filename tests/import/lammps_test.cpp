#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>
#include <sstream>

#include "datasets/import/lammps/formula.h"
#include "reference/reference.h"
#include "support/errors.h"
#include "tests/import/fixtures.h"
#include "tests/import/fuzz_target.h"

namespace pairbench::test {
namespace {

constexpr std::string_view kRings = "lammps-rings";

Dataset importRings(const std::string& script, const std::vector<Edit>& edits = {}) {
  return SampleCopy(kRings, edits).import({script}).dataset;
}

/// Reads a dump with the columns id, fx, fy and fz, sorted by ID.
Forces readSortedDump(const std::filesystem::path& path, double forceUnit) {
  const std::string text = readFile(path);
  std::istringstream rows(text.substr(text.find("fz\n") + 3));
  Forces forces;
  Vec3d force{};
  for (int id = 0; rows >> id >> force[0] >> force[1] >> force[2];)
    forces.force.push_back({force[0] * forceUnit, force[1] * forceUnit, force[2] * forceUnit});
  return forces;
}

TEST(Lammps, ReproducesThePairAndOneFourForcesOfLammps) {
  for (const auto& [name, forceUnit] : {std::pair<std::string, double>{"charmm", 41.84},
                                        {"charmmfsw", 41.84},
                                        {"amber", 964.8533212},
                                        {"cutoff", 41.84},
                                        {"reduced", 1}}) {
    Dataset dataset = importRings(name + ".in");
    dataset.system.interactions.terms.oneFour = true;
    const Forces expected = readSortedDump(kSampleDirectory / kRings / (name + ".dump"), forceUnit);
    ASSERT_EQ(dataset.system.atomCount(), expected.force.size());
    // The limit is the effect of positions in single precision.
    EXPECT_LT(computeMaxForceError(reference::compute(dataset.system, dataset.trajectory.frames[0]).forces,
                                   expected),
              1e-4)
        << name;
  }
}

TEST(Lammps, RecipePassesAndDetectsAChangeOfOnePercent) {
  EXPECT_THAT(readFile("docs/ci.md"), testing::HasSubstr(readFile(kSampleDirectory / kRings / "forces.in")));
  const auto runRecipe = [](const std::string& change) {
    const SampleCopy sample(
        kRings, {{"charmm.in", "run             0", change}, {"setup.in", "", "include charmm.in"}});
    EXPECT_EQ(runProgram({"import", sample / "forces.in", "-o", sample / "system.h5"}).status, 0);
    return runProgram({"verify", sample / "system.h5", "--terms", "all", "--forces", sample / "total.dump",
                       "--subtract", sample / "bonded.dump", "--accuracy", "1e-5"})
        .status;
  };
  EXPECT_EQ(runRecipe(""), 0);
  for (const std::string change : {"set atom 2 charge -0.101", "pair_coeff 3 3 0.1212 3.03 0.120 2.49",
                                   "dihedral_coeff 2 3.1 2 180 0.505"})
    EXPECT_EQ(runRecipe(change), 1) << change;
}

// The expected values are those that LAMMPS 22 Jul 2025 prints.
TEST(Lammps, ChoosesTheEwaldParameterAndGridOfLammps) {
  const auto expectMesh = [](const Dataset& dataset, double beta, const PmeSettings& mesh) {
    EXPECT_NEAR(dataset.system.interactions.ewaldBeta, beta, 1e-7);
    EXPECT_EQ(dataset.coulombPme, mesh);
  };
  expectMesh(importRings("charmm.in"), 3.2394172, {.size = GridSize{12, 12, 15}, .order = 5});
  expectMesh(importRings("charmm.in", {{"rings.data", "2.5 -3 1.5 xy xz yz", ""}}), 3.124602,
             {.size = GridSize{10, 10, 10}, .order = 5});
  expectMesh(importRings("amber.in"), 4.0435828, {.size = GridSize{20, 24, 25}, .order = 6});
  expectMesh(importRings("charmmfsw.in"), 3.4965123, {});
  expectMesh(importRings("amber.in", {{"amber.in", "order 6", "gewald 0.3 mesh 16 17 18"}}), 3,
             {.size = GridSize{16, 18, 18}, .order = 5});

  const auto analytic = SampleCopy(kRings, {{"amber.in", "order 6", "diff ad"}}).import({"amber.in"});
  EXPECT_THAT(analytic.summary.assumed, testing::Contains(testing::HasSubstr("kspace_modify gewald")));
}

TEST(Lammps, UsesTheCoulombConstantOfThePairStyle) {
  EXPECT_EQ(importRings("charmm.in").system.interactions.epsilonR, 1);
  EXPECT_NEAR(importRings("charmmfsw.in").system.interactions.epsilonR, 332.06371 / 332.0716, 2e-8);
}

TEST(Lammps, StoresTheTimeStepAndNamesAtomsByMoleculeAndType) {
  EXPECT_EQ(importRings("charmm.in").timeStep, 0.002);
  EXPECT_EQ(importRings("reduced.in").timeStep, std::nullopt);
  const Dataset amber = importRings("amber.in");
  EXPECT_EQ(amber.timeStep, 0.001);
  EXPECT_EQ(formatAtomLabel(amber.labels, 0), "mol 1 type1");
  EXPECT_EQ(formatAtomLabel(amber.labels, 37), "mol 6 OW");
}

TEST(Lammps, EvaluatesFormulasWithThePrecedenceOfLammps) {
  const auto evaluate = [](std::string_view formula) {
    return importing::lammps::evaluateFormula(
        formula, [](std::string_view name) { return static_cast<double>(name.size()); });
  };
  for (const auto& [formula, expected] : {std::pair{"1 + 2*3", 7.0},
                                          {"-2^2", 4},
                                          {"2^3^2", 64},
                                          {"8/4/2-1-1", -1},
                                          {"2*(v_abc+1.e-1)", 6.2},
                                          {"7%4+sqrt(16)+log(100)", 9},
                                          {"1<2 && !(2<=1) || 0", 1},
                                          {"1 |^ 1", 0},
                                          {"2*-3", -6}}) {
    EXPECT_DOUBLE_EQ(evaluate(formula), expected) << formula;
  }
  for (const std::string formula :
       {"", "1+", "(1", "1 2", "1/0", "sqrt(-1)", "lx", "c_1[2]", "random(0,1,2)"})
    EXPECT_THROW(evaluate(formula), InputError) << formula;
  EXPECT_THROW(evaluate(std::string(100'000, '(')), InputError);
}

TEST(Lammps, ReadsEquivalentScriptsAlike) {
  const auto expected = SampleCopy(kRings).import({"charmm.in"});
  const std::string style = "pair_style      lj/charmm/coul/long ${inner} ${cutoff}";
  for (const std::string replacement :
       {"pair_style lj/charmm/coul/long/omp &\n 6 &  \n 8 8 # 9",
        "pair_style 'lj/charmm/coul/long' \"6\" $(sqrt(64):%.3f)",
        "variable c string 8\nvariable cutoff index 9\npair_style lj/charmm/coul/long $(v_inner) $c",
        "variable s string \"charmm\"\nvariable p string pair_style\n$p lj/$s/coul/long 6 8",
        "variable n loop 6 9\nvariable m equal 1\nvariable m equal $m+7\npair_style lj/charmm/coul/long $n "
        "$m",
        "if \"${cutoff} > 9\" then 'units si' elif \"a == a\" 'print x' 'pair_style lj/charmm/coul/long 6 8' "
        "else quit",
        "# a comment &\nunits si\nprint \"\"\"\nunits si # $(pe)\n\"\"\"\npair_style lj/charmm/coul/long 6 8",
        "variable v equal $(lx)\nvariable e equal c_1[2]\nthermo ${undefined}\npair_style "
        "lj/charmm/coul/long 6 8",
        "pair_style lj/cut 3\npair_modify mix sixthpower\npair_style lj/charmm/coul/long 6 8",
        "dielectric 2\nclear\nunits real\natom_style full\npair_style lj/charmm/coul/long 6 8"}) {
    SCOPED_TRACE(replacement);
    expectSameImport(SampleCopy(kRings, {{"charmm.in", style, replacement}}).import({"charmm.in"}), expected);
  }
  expectSameImport(SampleCopy(kRings, {{"charmm.in", "", "pair_style eam\n"}}).import({"charmm.in"}),
                   expected);
  expectSameImport(SampleCopy(kRings, {{"outer", "", "include charmm.in\n"}}).import({"outer"}), expected);
}

TEST(Lammps, ReadsCoefficientsLabelsAndFixSectionsFromTheDataFile) {
  const std::string sections =
      "\nAtom Type Labels\n\n1 C#1\n2 CT\n3 O\n4 OW\n5 HW\n6 Na+\n7 X\n"
      "\nPair Coeffs # lj/charmm/coul/long\n\nC#1 0.07 3.55\n2 0.055 3.875 0.01 3.385#CT\n3 0.12 3.03 0.12 "
      "2.49\n"
      "4 0.1521 3.1506\n5 0.046 0.4\n6 0.0469 2.51\n7 1 1\n"
      "\nDihedral Coeffs\n\n1 charmm 0.2 3 0 1\n2 charmm 3.1 2 180 0.5\n3 harmonic 1 1 1\n"
      "\nCMAP\n\n1 1 1 2 3 4 5\n\nAtoms # full";
  const auto actual =
      SampleCopy(kRings, {{"rings.data", "\nAtoms # full", sections},
                          {"rings.data", "34 dihedrals", "34 dihedrals # comment\n1 crossterms"},
                          {"rings.data", "106 25 5", "106 25 HW"},
                          {"charmm.in", "rings.data", "rings.data fix cmap crossterms CMAP"},
                          {"charmm.in", "dihedral_style  charmm", "dihedral_style hybrid harmonic charmm"},
                          {"charmm.in", "include         charmm.coeffs", "pair_coeff O Na+ 0.075 2.88"}})
          .import({"charmm.in"});
  const auto expected = SampleCopy(kRings).import({"charmm.in"});
  expectSameImport(actual, expected);
  const auto getValues = [](const importing::ImportResult& result) {
    std::vector<std::tuple<AtomPair, double, double, double>> values;
    for (const auto& pair : result.dataset.system.oneFourPairs.value())
      values.emplace_back(pair.atoms, pair.chargeProduct, pair.c6, pair.c12);
    return values;
  };
  EXPECT_EQ(getValues(actual), getValues(expected));
}

TEST(Lammps, TakesVariablesADataFileAndIncludeDirectoriesFromTheOptions) {
  const SampleCopy sample(kRings, {{"charmm.in", "rings.data", "absent.data"}});
  std::filesystem::create_directory(sample / "parameters");
  std::filesystem::rename(sample / "charmm.coeffs", sample / "parameters/charmm.coeffs");
  importing::Options options = sample.makeOptions({"rings.data", "charmm.in"});
  options.defines = {"cutoff=7.5"};
  options.includeDirectories = {sample / "parameters"};
  const auto result = importing::importSystem(options);
  EXPECT_DOUBLE_EQ(result.dataset.system.interactions.vdwCutoff, 0.75);
  EXPECT_DOUBLE_EQ(result.dataset.system.interactions.vdwSwitch, 0.55);
  EXPECT_THAT(result.inputPaths, testing::Contains(sample / "parameters/charmm.coeffs"));
  EXPECT_THAT(getImportError(sample.makeOptions({"rings.data"})), testing::HasSubstr("LAMMPS input script"));
  options.inputs[1] = kSampleDirectory / "amber-small/system.prmtop";
  EXPECT_THAT(getImportError(options), testing::HasSubstr("needs a LAMMPS input script"));
}

TEST(Lammps, LeavesOneFourPairsUnknownIfLammpsWouldSwitchThem) {
  const auto result = SampleCopy(kRings, {{"charmmfsw.in", "5.5 7.5", "3 7.5"},
                                          {"charmmfsw.in", "dihedral_style  charmmfsw", ""},
                                          {"charmmfsw.in", "special_bonds   charmm", "special_bonds amber"}})
                          .import({"charmmfsw.in"});
  EXPECT_FALSE(result.dataset.system.oneFourPairs);
  EXPECT_THAT(result.summary.omitted, testing::Contains(testing::HasSubstr("switches or cuts off")));
}

TEST(Lammps, RejectsUnsupportedOrInvalidScriptsByName) {
  const auto makeCase = [](const std::string& command, const std::string& message) {
    return ErrorCase{{"charmm.in", "run ", command + "\nrun "}, message};
  };
  expectImportErrors(
      kRings,
      {makeCase("pair_style eam/alloy", "charmm.in:17: pair_style 'eam/alloy' is not supported"),
       makeCase("pair_style lj/charmm/coul/charmm 6 8", "'lj/charmm/coul/charmm' is not supported"),
       makeCase("pair_style hybrid lj/cut 8", "'hybrid' is not supported"),
       makeCase("pair_style lj/cut/coul/long 8", "atom type 1 has no pair coefficients"),
       makeCase("pair_style lj/cut 8\npair_coeff * * 1 1", "cannot have a kspace_style"),
       makeCase("pair_style lj/cut/coul/long 8\npair_coeff * * 1 1\npair_coeff 2 3 1 1 7",
                "depend on the atom types"),
       makeCase("pair_coeff 1 8 1 1", "an atom type must be an integer from 1 to the limit of 7"),
       makeCase("pair_coeff 3* 2 1 1", "contain no pair"),
       makeCase("pair_coeff 1 1 0,1 3", "argument 3 of pair_coeff must be a number, not '0,1'"),
       makeCase("pair_modify pair lj/cut special lj 0 0 1", "pair_modify 'pair' is not supported"),
       makeCase("kspace_style none", "needs a kspace_style"),
       makeCase("kspace_style pppm/tip4p 1e-4", "'pppm/tip4p' is not supported"),
       makeCase("kspace_style pppm 1e-30", "the limit of 4096 points"),
       makeCase("kspace_modify slab 3", "'slab' is not supported"),
       makeCase("special_bonds lj 0 0 2", "must be from 0 to 1"),
       makeCase("neigh_modify every 1 exclude type 1 2", "not supported: neigh_modify exclude"),
       makeCase("fix q all qeq/point 1 10 1e-6 200 $f", "not supported: fix 'qeq/point'"),
       makeCase("set group water charge 1", "set 'group' is not supported"),
       makeCase("delete_atoms group water", "'delete_atoms' is not supported: save the system"),
       makeCase("jump SELF", "the command 'jump' is not supported"),
       makeCase("shell cd ..", "shell 'cd' is not supported"),
       makeCase("read_data rings.data add append", "read_data after read_data"),
       makeCase("replicate 1000 1000 1000", "exceed the limit"),
       makeCase("dielectric ${e}", "the variable 'e' is not defined"),
       makeCase("variable e equal $(vol)\ndielectric $e", "'vol' is not supported"),
       makeCase("variable e equal v_e\ndielectric $e", "limit of 32 levels"),
       makeCase("variable e index '$e$e'\ndielectric $e", "limit of 1000 substitutions"),
       makeCase("include charmm.coeffs\ninclude absent.in", "charmm.in:18: cannot read absent.in"),
       {{"charmm.coeffs", "", "include charmm.coeffs\n"}, "nested beyond the limit"},
       {{"charmm.in", "real", "si"}, "units 'si' is not supported"},
       {{"charmm.in", "full", "sphere"}, "atom_style 'sphere' is not supported"},
       {{"charmm.in", "full", "full\nboundary p p f"}, "the box must be periodic"},
       {{"charmm.in", "full", "full\ndimension 2"}, "dimension '2' is not supported"},
       {{"charmm.in", "rings.data", "rings.data shift 1 0 0"}, "read_data 'shift' is not supported"},
       {{"charmm.in", "read_data", "run 0\nread_data"}, "no read_data command"}},
      {"charmm.in"});
}

TEST(Lammps, RejectsDamagedDataFilesWithTheLine) {
  expectImportErrors(
      kRings,
      {{{"rings.data", "105 atoms", "106 atoms"}, "the section Atoms ends after 105 of its 106 rows"},
       {{"rings.data", "105 atoms", "104 atoms"}, "more rows than the header states"},
       {{"rings.data", "105 atoms", "50000001 atoms"}, "the limit of 50000000"},
       {{"rings.data", "34 dihedrals", "35 dihedrals"}, "ends after 34 of its 35 rows"},
       {{"rings.data", "34 dihedrals", "34 dihedrals\n1 impropers"}, "no Impropers section"},
       {{"rings.data", "-4 13 xlo xhi", ""}, "without xlo xhi"},
       {{"rings.data", "-4 13 xlo xhi", "17 0 0 avec"}, "general triclinic"},
       {{"rings.data", "# full", "# charge"}, "the script's atom_style is full"},
       {{"rings.data", "106 25 5 0.417", "106 25 5"}, "rings.data:30: an atom has 9 columns"},
       {{"rings.data", "106 25 5 0.417", "106 25 5 nan"}, "rings.data:30: a charge must be a number"},
       {{"rings.data", "106 25 5", "9 25 5"}, "the atom ID 9 twice"},
       {{"rings.data", "Bonds\n\n1 1 1 2", "Bonds\n\n1 1 1 45"}, "has the atom ID 45"},
       {{"rings.data", "Masses", "Ellipsoids"}, "the section 'Ellipsoids' is not supported"}},
      {"charmm.in"});
}

TEST(Lammps, ReadsOrRejectsCorruptedFiles) {
  const std::string text = readFile(kSampleDirectory / kRings / "cutoff.in") + "\f" +
                           readFile(kSampleDirectory / kRings / "rings.data");
  ASSERT_TRUE(tryReadText("in", text));
  const std::array<std::string, 10> tokens = {"", "\n", "-1", "0", "99999999999", "$", "*", "&\n", "#", "\""};
  std::mt19937 random(5);
  for (int iteration = 0; iteration < 200; ++iteration) {
    std::string corrupted = text;
    corrupted.replace(random() % (iteration % 2 == 0 ? 1000 : text.size()), random() % 9,
                      tokens[random() % tokens.size()]);
    EXPECT_NO_THROW(tryReadText("in", corrupted)) << iteration;
  }
}

}  // namespace
}  // namespace pairbench::test
