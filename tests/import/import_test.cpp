// Tests that apply to every format: golden files, format detection, corrupted input and the command.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

#include "datasets/io/files.h"
#include "reference/reference.h"
#include "tests/import/fixtures.h"
#include "tests/import/fuzz_target.h"

namespace pairbench::test {
namespace {

using testing::HasSubstr;

struct GoldenCase {
  const char* name;
  std::filesystem::path directory, golden;
  std::optional<double> cutoff;
  double tolerance;  // of parameters: AMBER files have nine digits
};

class Golden : public testing::TestWithParam<GoldenCase> {};

TEST_P(Golden, IsReproduced) {
  const auto& [name, directory, path, cutoff, tolerance] = GetParam();
  if (!std::filesystem::exists(directory)) GTEST_SKIP() << directory << " is not there";
  const Dataset golden = readSystemFile(path);
  const Dataset imported =
      importing::importSystem({.inputs = {directory}, .physics = {.cutoff = cutoff}}).dataset;
  expectSameSystem(imported.system, golden.system, tolerance);
  ASSERT_EQ(imported.trajectory.frames.size(), 1);
  expectSameFrame(imported.trajectory.frames[0], golden.trajectory.frames[0]);

  const Forces forces = reference::compute(imported.system, imported.trajectory.frames[0]).forces;
  const Forces& stored = golden.stored->forces;
  const double maxRelativeError = 1e-8 + 10 * tolerance;
  EXPECT_LT(computeMaxForceError(forces, stored), maxRelativeError);
  EXPECT_NEAR(*forces.energyCoulomb / *stored.energyCoulomb, 1, maxRelativeError);
  EXPECT_NEAR(*forces.energyVdw / *stored.energyVdw, 1, maxRelativeError);
}

const std::filesystem::path kPublicDirectory = "../shared/datasets/public";

INSTANTIATE_TEST_SUITE_P(
    Import, Golden,
    testing::Values(
        GoldenCase{"nbfix", kSampleDirectory / "gromacs-nbfix", kGoldenDirectory / "nbfix.h5", {}, 1e-12},
        GoldenCase{"fourSiteWater",
                   kSampleDirectory / "gromacs-four-site-water",
                   kGoldenDirectory / "four-site-water.h5",
                   {},
                   1e-12},
        GoldenCase{"octahedron", kSampleDirectory / "amber-octahedron", kGoldenDirectory / "octahedron.h5",
                   0.9, 1e-8},
        GoldenCase{"dodecahedron",
                   kSampleDirectory / "openmm-dodecahedron",
                   kGoldenDirectory / "dodecahedron.h5",
                   {},
                   1e-12},
        GoldenCase{"peptide",
                   kPublicDirectory / "import/gromacs-peptide",
                   kGoldenDirectory / "peptide.h5",
                   {},
                   1e-12},
        GoldenCase{"alanine", kPublicDirectory / "import/amber-alanine-dipeptide",
                   kPublicDirectory / "alanine-dipeptide.h5", 1.0, 1e-8},
        GoldenCase{"charmm36",
                   kPublicDirectory / "import/openmm-charmm36",
                   kPublicDirectory / "hexapeptide-charmm36.h5",
                   {},
                   1e-12}),
    [](const auto& entry) { return entry.param.name; });

/// Each sample's files, as they are named on a command line.
const std::vector<std::pair<std::string, std::vector<std::string>>> kSamples = {
    {"gromacs-features", {"conf.gro", "grompp.mdp", "topol.top"}},
    {"gromacs-features", {"dump-2026.txt"}},
    {"amber-octahedron", {"system.prmtop", "system.rst7"}},
    {"lammps-rings", {"charmm.in", "rings.data"}},
    {"openmm-tables", {"state.xml", "system.xml"}}};

TEST(Files, AreDetectedInAnyOrderAndUnderAnyName) {
  for (const auto& [name, files] : kSamples) {
    const SampleCopy sample(name);
    const auto expected = sample.import(files);
    std::vector<std::string> misnamed;
    for (const auto& file : files) {
      misnamed.push_back(fmt::format("{}.{}", misnamed.size(), file.ends_with(".gro") ? "top" : "gro"));
      std::filesystem::rename(sample / file, sample / misnamed.back());
    }
    do {
      expectSameImport(sample.import(misnamed), expected);
    } while (std::ranges::next_permutation(misnamed).found);
  }
}

std::string replaceAll(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (auto offset = text.find(from); offset != std::string_view::npos; offset = text.find(from)) {
    (result += text.substr(0, offset)) += to;
    text.remove_prefix(offset + from.size());
  }
  return result += text;
}

TEST(Files, ImportTheSameWithOtherWhitespaceAndLetterCase) {
  const std::vector<std::function<std::string(const std::string&)>> variants = {
      [](const auto& text) { return replaceAll(text, "\n", "\r\n"); },
      [](const auto& text) { return replaceAll(text, "\n", "\r"); },
      [](const auto& text) { return replaceAll(text, "\n", " \t\n"); },
      [](const auto& text) { return replaceAll(text, "  ", "\t"); },
      [](const auto& text) { return replaceAll(text, " ", "\t"); },
      [](const auto& text) { return text.substr(0, text.find_last_not_of('\n') + 1); },
      [](const auto& text) { return text + "\n\n"; },
      [](const auto& text) { return "\xEF\xBB\xBF" + text; }};
  for (const auto& [name, files] : kSamples) {
    const auto expected = SampleCopy(name).import(files);
    for (std::size_t variant = 0; variant < variants.size(); ++variant) {
      SCOPED_TRACE(fmt::format("{}, form {}", files[0], variant));
      const SampleCopy sample(name);
      for (const auto& file : files) writeFile(sample / file, variants[variant](readFile(sample / file)));
      expectSameImport(sample.import(files), expected);
    }
  }
  const auto& [name, files] = kSamples[0];
  const SampleCopy mixedCase(name,
                             {{"features.itp", "[ nonbond_params ]", "[NONBOND-Params]"},
                              {"features.itp", "1 3 yes", "LJ GeomSigEps YES"},
                              {"features.itp", "0    V", "0    d"},
                              {"grompp.mdp", "vdw_modifier  = Force-switch", "VdW-Modifier=FORCE_SWITCH"}});
  expectSameImport(mixedCase.import(files), SampleCopy(name).import(files));
}

TEST(Files, OfUnsupportedFormatsAreRejectedWithAdvice) {
  expectImportErrors(
      "gromacs-nbfix",
      {{{"extra", "", "PSF EXT CMAP XPLOR\n\n 3 !NTITLE\n"}, "import its gromacs/ directory"},
       {{"extra", "", "REMARK\nCRYST1   30.000   30.000\n"}, "PDB files cannot be read"},
       {{"extra", "", "Production\n &cntrl\n cut=8.0,\n /\n"}, "--cutoff"},
       {{"extra", "", "<ForceField/>"}, "not an OpenMM System or State"},
       {{"extra", "", "<Integrator type='VerletIntegrator'/>"}, "cannot be combined with"},
       {{"extra", "", "\x1F\x8B\x08"}, "decompress it first"},
       {{"extra", "", ""}, "extra: the file is empty"},
       {{"extra", "", "Some text\n"}, "extra: this is not a GROMACS, AMBER, OpenMM or LAMMPS input"},
       {{"extra", "", "[ atoms ]\n"}, "have the same role"},
       {{"other", "", ""}, "extra: No such file"}},
      {"topol.top", "conf.gro", "extra"});
  const SampleCopy sample("gromacs-nbfix");
  EXPECT_THAT(getImportError(sample.makeOptions({"conf.gro"})), HasSubstr("no topology was given"));
  EXPECT_THAT(getImportError(sample.makeOptions({"topol.top"})), HasSubstr("has no positions"));
  ASSERT_EQ(runCommand({"mkfifo", sample / "pipe"}).status, 0);
  EXPECT_THAT(getImportError(sample.makeOptions({"pipe"})), HasSubstr("not a regular file"));
}

TEST(Directory, OfCharmmGuiSuppliesItsProductionRun) {
  const SampleCopy sample("gromacs-nbfix");
  const std::string gro = readFile(sample / "conf.gro");
  sample.applyEdit({"charmm-gui/step3_input.psf", "", "PSF EXT\n"});
  EXPECT_THAT(getImportError(sample.makeOptions({"charmm-gui"})), HasSubstr("needs gromacs/"));
  for (const auto& [file, text] : std::vector<std::pair<std::string, std::string>>{
           {"topol.top", "#include \"toppar/forcefield.itp\"\n"},
           {"toppar/forcefield.itp", readFile(sample / "topol.top")},
           {"step3_input.gro", gro},
           {"step3_input.psf", "PSF EXT\n"},
           {"index.ndx", "[ SOLU ]\n1\n"},
           {"step4.0_minimization.gro", replaceAll(gro, "0.146", "0.147")},
           {"step4.0_minimization.mdp", "rvdw = 0.5\n"},
           {"step5_production.mdp", readFile(sample / "grompp.mdp")}}) {
    sample.applyEdit({"charmm-gui/gromacs/" + file, "", text});
  }
  expectSameImport(sample.import({"charmm-gui"}), sample.import());
  expectSameImport(sample.import({"charmm-gui/gromacs"}), sample.import());
  EXPECT_EQ(sample.import({"charmm-gui", "charmm-gui/gromacs/step4.0_minimization.mdp"})
                .dataset.system.interactions.vdwCutoff,
            0.5);
}

TEST(Directory, OfOpenmmMayContainOtherXml) {
  const SampleCopy sample("openmm-tables",
                          {{"ff.xml", "", "<ForceField/>"}, {"md.xml", "", "<Integrator/>"}});
  expectSameImport(sample.import(), sample.import({"system.xml", "state.xml", "md.xml"}));
}

TEST(Directory, WithSeveralCandidatesIsRejected) {
  EXPECT_THAT(getImportError(SampleCopy("gromacs-features").makeOptions()),
              HasSubstr("contains conf.gro, conf.ncrst, frames.gro: also specify the one"));
}

TEST(Fuzz, CorruptedFilesAreReadOrRejected) {
  std::mt19937 random(11);
  const std::array<std::string, 10> tokens = {"",      "\n", " ",  "-1", "0", "99999999999",
                                              "1e999", "[",  "\\", "\""};
  for (const auto& [name, files] : kSamples) {
    if (name == "lammps-rings") continue;  // its files are read together, in lammps_test.cpp
    for (const auto& file : files) {
      std::string text = readFile(kSampleDirectory / name / file);
      if (file == "topol.top")
        text = readFile(kSampleDirectory / name / "features.itp") + replaceAll(text, "#include", ";");
      ASSERT_TRUE(tryReadText(file, text)) << file;
      for (int iteration = 0; iteration < 200; ++iteration) {
        std::string corrupted = iteration % 4 == 0 ? text.substr(0, 1 + random() % text.size()) : text;
        corrupted.replace(random() % corrupted.size(), random() % 9, tokens[random() % tokens.size()]);
        EXPECT_NO_THROW(tryReadText(file, corrupted)) << file << ", iteration " << iteration;
      }
    }
  }
}

TEST(Fuzz, FindingsAreRejected) {
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(kSampleDirectory / "fuzz-findings")) {
    EXPECT_FALSE(tryReadText(entry.path(), readFile(entry.path()))) << entry.path();
    ++count;
  }
  EXPECT_GT(count, 0);
}

TEST(Command, WritesTheSystemAndPrintsTheSummary) {
  const SampleCopy sample("amber-octahedron");
  const SubprocessResult result = runProgram({"import", sample / "system.rst7", "--cutoff", "0.9",
                                              sample / "system.prmtop", "-o", sample / "out.h5"});
  ASSERT_EQ(result.status, 0) << result.err;
  for (const auto* part : {"Atoms: 730", "ewald 0.9 nm", "Read:", "(AMBER topology)", "Assumed:\n  Ewald",
                           "Omitted:", "1-4 pairs"}) {
    EXPECT_THAT(result.out, HasSubstr(part));
  }
  expectSameSystem(readSystemFile(sample / "out.h5").system,
                   readSystemFile(kGoldenDirectory / "octahedron.h5").system, 1e-8);
}

TEST(Command, ModifiesNoFileOnAnError) {
  const SampleCopy sample("gromacs-nbfix", {{"out.h5", "", "earlier"}});
  const std::string gro = readFile(sample / "conf.gro");
  const std::vector<std::vector<std::string>> commands = {
      {sample / "topol.top", "-o", sample / "out.h5"},
      {sample / ".", "--cutoff", "5", "-o", sample / "out.h5"},
      {sample / ".", "--max-frames", "1", "-o", sample / "out.h5"},
      {sample / ".", "--frames", sample / "grompp.mdp", "-o", sample / "out.h5"},
      {sample / ".", "-o", sample / "absent/out.h5"},
      {sample / "topol.top", sample / "conf.gro", "-o", sample / "./conf.gro"},
      {sample / ".", "-o", sample / "conf.gro"},
      {sample / "."}};
  for (auto arguments : commands) {
    arguments.insert(arguments.begin(), "import");
    EXPECT_EQ(runProgram(arguments).status, 2) << arguments.back();
  }
  EXPECT_EQ(readFile(sample / "out.h5"), "earlier");
  EXPECT_TRUE(readFile(sample / "conf.gro") == gro);
}

}  // namespace
}  // namespace pairbench::test
