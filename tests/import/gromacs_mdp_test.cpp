#include <gmock/gmock.h>

#include "datasets/model/physics.h"
#include "tests/import/fixtures.h"

namespace pairbench::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

importing::ImportResult importWithMdp(const std::string& mdp) {
  return SampleCopy(kFeatures, {{"other.mdp", "", mdp}}).import({"topol.top", "conf.gro", "other.mdp"});
}

TEST(Mdp, SelectsEachInteractionKind) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"nsteps = 1\nrcoulomb =", "Coulomb reaction-field 1 nm (epsilon_rf 1), Lennard-Jones cutoff 1 nm"},
      {"CoulombType = p3m-AD", "Coulomb ewald 1 nm (beta 3.12341/nm), Lennard-Jones cutoff 1 nm"},
      {"coulombtype = Ewald\ncoulomb_modifier = None\nvdw-modifier = none",
       "Coulomb ewald 1 nm (beta 3.12341/nm), Lennard-Jones cutoff 1 nm, not shifted"},
      {"coulombtype = reaction-field\nepsilon_r = 15\nepsilon_rf = 0\nrcoulomb = 1.1\nrvdw = 1.1 ; "
       "Martini\nvdw-modifier = Potential-shift-verlet",
       "Coulomb reaction-field 1.1 nm (epsilon_rf infinite, epsilon_r 15), Lennard-Jones cutoff 1.1 nm"},
      {"coulombtype = Reaction-Field\nepsilon-r = 54\nepsilon-rf = 1",
       "Coulomb reaction-field 1 nm (epsilon_rf 54), Lennard-Jones cutoff 1 nm"},
      {"epsilon-r = 2\nepsilon-rf = 60\nvdwtype = Switch\nrvdw-switch = 0.8",
       "Coulomb reaction-field 1 nm (epsilon_rf 2, epsilon_r 2), Lennard-Jones potential-switch 1 nm (from "
       "0.8 nm)"},
      {"epsilon-r = 0\nvdwtype = shift\nrvdw-switch = 0.9",
       "Coulomb none, Lennard-Jones force-switch 1 nm (from 0.9 nm)"},
      {"epsilon-r = 0\nvdw-modifier = Potential-switch\nrvdw-switch = 0.9",
       "Coulomb none, Lennard-Jones potential-switch 1 nm (from 0.9 nm)"},
      {"epsilon-r = 0\nvdwtype = PME", "Coulomb none, Lennard-Jones ewald 1 nm (beta 3.35095/nm)"}};
  for (const auto& [mdp, physics] : cases)
    EXPECT_EQ(describe(importWithMdp(mdp).dataset.system.interactions), physics);
}

TEST(Mdp, ReportsAssumptionsAndOmissions) {
  const auto summary =
      importWithMdp("coulombtype = PME\nrcolumb = 1.2\nvdw-modifier = None\nDispCorr = EnerPres").summary;
  EXPECT_THAT(summary.assumed, Contains(HasSubstr("rcoulomb = 1,")));
  EXPECT_THAT(summary.assumed, Contains(HasSubstr("coulomb-modifier also applies to Lennard-Jones")));
  EXPECT_THAT(summary.omitted, Contains("the dispersion correction"));
  EXPECT_THAT(summary.omitted, Contains(HasSubstr("bonds, constraints, settles")));

  const auto withoutMdp = SampleCopy(kFeatures).import({"topol.top", "conf.gro"});
  EXPECT_EQ(describe(withoutMdp.dataset.system.interactions),
            "Coulomb ewald 1 nm (beta 3.12341/nm), Lennard-Jones cutoff 1 nm");
  EXPECT_THAT(withoutMdp.summary.assumed, Contains(HasSubstr("no .mdp file was given")));
}

TEST(Mdp, RejectsUnsupportedTermsByName) {
  std::vector<ErrorCase> errorCases = {
      {{"grompp.mdp", "= PME", "= PME-Switch"}, "grompp.mdp:6: not supported: coulombtype = 'PME-Switch'"},
      {{"grompp.mdp", "= Cut-off", "= User"}, "vdwtype = 'User'"},
      {{"grompp.mdp", "= Cut-off", "= PME"}, "vdw-modifier = 'Force-switch', for LJ-PME"},
      {{"grompp.mdp", "Cut-off\nvdw_modifier  = Force-switch", "PME\nlj-pme-comb-rule = Lorentz-Berthelot"},
       "lj-pme-comb-rule"},
      {{"grompp.mdp", "1.05", "1,05"}, "grompp.mdp:7: rcoulomb must be a number"},
      {{"grompp.mdp", "1e-4", "2"}, "grompp.mdp:8: ewald-rtol must lie between 0 and 1"},
      {{"grompp.mdp", "1.05", "1.5"}, "the cut-off (1.5 nm) is too long for this box"},
      {{"grompp.mdp", "= 0.7", "= 0.97"}, "grompp.mdp: vdw_switch"},
      {{"grompp.mdp", "-DSTRONG", "STRONG"}, "grompp.mdp:1: each word of define"},
      {{"grompp.mdp", "", "RCoulomb = 1"}, "grompp.mdp:14: rcoulomb is already set on line 7"},
      {{"grompp.mdp", "", "rvdw 1"}, "grompp.mdp:14: expected 'name = value'"}};
  for (const std::string setting :
       {"cutoff-scheme = group", "pbc = xy", "nwall = 2", "QMMM = yes", "implicit-solvent = GBSA",
        "energygrp-excl = A", "energygrp-table = A", "qmmm-cp2k-active = true", "nnpot-active = true",
        "fmm-backend = exafmm", "integrator = mimic", "coulomb-modifier = Force-switch"}) {
    errorCases.push_back({{"grompp.mdp", "", setting},
                          "grompp.mdp:14: not supported: " + setting.substr(0, setting.find('='))});
  }
  expectImportErrors(kFeatures, errorCases, kTextFiles);
}

TEST(Mdp, MayBeEmpty) {
  EXPECT_EQ(describe(importWithMdp("").dataset.system.interactions),
            "Coulomb reaction-field 1 nm (epsilon_rf 1), Lennard-Jones cutoff 1 nm");
}

TEST(Mdp, SuppliesThePmeGrid) {
  const std::vector<std::pair<std::string, PmeSettings>> cases = {
      {"", {.spacing = 0.12, .order = 4}},
      {"fourierspacing = 0.1\npme-order = 6", {.spacing = 0.1, .order = 6}},
      {"fourier-nx = 30\nfourier-ny = 32\nfourier_nz = 34", {.size = {{30, 32, 34}}, .order = 4}},
      {"fourier-nx = 33", {.size = {{33, 25, 28}}, .order = 4}},  // as grompp completes it
      {"fourierspacing = $SPACING", {}},
      {"fourierspacing = 0", {}}};
  for (const auto& [mdp, expected] : cases) {
    const auto result = importWithMdp("coulombtype = PME\n" + mdp);
    EXPECT_TRUE(result.dataset.coulombPme == expected) << mdp;
    EXPECT_THAT(expected.order ? result.summary.read : result.summary.omitted,
                Contains(HasSubstr("the PME grid")));
  }
  EXPECT_TRUE(importWithMdp("fourierspacing = 0.1").dataset.coulombPme == PmeSettings{});
  EXPECT_EQ(importWithMdp("vdwtype = PME\nfourierspacing = 0.1").dataset.coulombPme.spacing, 0.1);
  EXPECT_THAT(importWithMdp("coulombtype = PME\nepsilon-surface = 1e-3").summary.omitted,
              Contains(HasSubstr("dipole correction")));
}

TEST(Mdp, SuppliesTheTimeStepOfADynamicalIntegrator) {
  EXPECT_EQ(importWithMdp("dt = 0.004").dataset.timeStep, 0.004);
  EXPECT_EQ(importWithMdp("integrator = sd").dataset.timeStep, 0.001);
  EXPECT_EQ(importWithMdp("integrator = steep\ndt = 0.004").dataset.timeStep, std::nullopt);
  EXPECT_THAT(importWithMdp("dt = $DT").summary.omitted, Contains(HasSubstr("dt must be a number")));
}

}  // namespace
}  // namespace pairbench::test
