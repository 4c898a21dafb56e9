#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <random>

#include "engine/model/errors.h"
#include "engine/model/validate.h"
#include "engine/nonbonded/pair_potential.h"

namespace pairbench {
namespace {

Interactions makeSingleType(double cutoff) {
  return {.coulombCutoff = cutoff,
          .ewaldBeta = computeEwaldBeta(cutoff, 1e-5),
          .vdwCutoff = cutoff,
          .typeCount = 1,
          .c6 = {1e-3},
          .c12 = {1e-6}};
}

template <std::size_t N>
float evaluateHorner(const float (&coefficients)[N], float x) {
  float sum = 0;
  for (std::size_t k = N; k-- > 0;) sum = std::fma(sum, x, coefficients[k]);
  return sum;
}

TEST(PairPotential, EwaldFitsHoldInSinglePrecisionAtAnyToleranceAndCutoff) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> unit;
  for (int iteration = 0; iteration < 30; ++iteration) {
    Interactions interactions = makeSingleType(0.3 * std::pow(30, unit(random)));
    const double cutoff = interactions.coulombCutoff;
    const double beta = interactions.ewaldBeta =
        computeEwaldBeta(cutoff, std::pow(10, -1 - 14 * unit(random)));
    const PairPotential potential = makePairPotential(interactions);
    const auto& near = potential.constants.ewaldForce;
    const auto& far = potential.constants.farForce;
    for (int k = 5; k <= 100; ++k) {
      const auto x = static_cast<float>(std::pow(cutoff * k / 100, 2));
      const double r = std::sqrt(double{x});
      // The force, as a fraction of the unscreened one.
      const double screened =
          std::erfc(beta * r) + 2 * beta * r * std::numbers::inv_sqrtpi * std::exp(-beta * beta * x);
      ASSERT_NEAR(1 - evaluateHorner(near.numerator, x) / evaluateHorner(near.denominator, x) * r * x,
                  screened, 1e-6)
          << beta << " " << r;
      if (r < potential.closeRange) continue;
      const float s = x + far.offset;
      const float force = std::exp2(std::fma(far.slope, s, evaluateHorner(far.power, std::log2(s))));
      ASSERT_NEAR(force * r * x, screened, 1.5e-6) << beta << " " << r;
      const float gaussian =
          potential.constants.gaussianScale * std::exp2(potential.constants.gaussianSlope * x);
      ASSERT_NEAR((force * x - gaussian) * r, std::erfc(beta * r), 1.5e-6) << beta << " " << r;
    }
  }
}

TEST(PairPotential, UsualSettingsUseTheLowestDegrees) {
  for (const double cutoff : {0.8, 0.9, 1.0, 1.2, 1.4}) {
    for (const double tolerance : {1e-4, 1e-5, 1e-6}) {
      Interactions interactions = makeSingleType(cutoff);
      interactions.ewaldBeta = computeEwaldBeta(cutoff, tolerance);
      const std::string definitions = makePairPotential(interactions).definitions;
      const std::string far = tolerance > 1e-5 ? "4" : "3";
      EXPECT_NE(definitions.find("EWALD_DEGREE 5\n#define FAR_DEGREE " + far + "\n"), std::string::npos)
          << cutoff << " " << tolerance;
    }
  }
}

TEST(PairPotential, LjPmeIsFittedAtAnyStatedTolerance) {
  for (const double cutoff : {0.5, 0.9, 1.2, 3.0}) {
    for (const double tolerance : {0.5, 1e-2, 1e-3, 1e-5, 1e-7, 1e-10}) {
      Interactions interactions = makeSingleType(cutoff);
      interactions.vdw = VdwKind::Ewald;
      const double beta = interactions.vdwEwaldBeta = computeVdwEwaldBeta(cutoff, tolerance);
      const auto fit = makePairPotential(interactions).constants.meshEnergy;
      const auto x = static_cast<float>(cutoff * cutoff);
      EXPECT_NEAR(fit.numerator[0] / (std::pow(beta, 6) / 6), 1, 1e-6);
      EXPECT_NEAR(evaluateHorner(fit.numerator, x) / evaluateHorner(fit.denominator, x) * std::pow(cutoff, 6),
                  1 - tolerance, 2e-6);
    }
  }
}

TEST(PairPotential, RejectsABetaThatCannotBeFitted) {
  Interactions interactions = makeSingleType(1);
  interactions.ewaldBeta = 31;
  EXPECT_THROW(makePairPotential(interactions), InputError);
}

Interactions makeManyTypes(int types, LjRule rule) {
  std::mt19937 random(2);
  std::uniform_real_distribution<double> distribution(0.2, 0.4);
  std::vector<double> sigma(types);
  std::vector<double> epsilon(types);
  for (int k = 0; k < types; ++k) {
    sigma[k] = distribution(random);
    epsilon[k] = k % 10 == 0 ? 0 : distribution(random);
  }
  Interactions interactions{.typeCount = types};
  for (int a = 0; a < types; ++a) {
    for (int b = 0; b < types; ++b) {
      const double size =
          rule == LjRule::Geometric ? std::sqrt(sigma[a] * sigma[b]) : (sigma[a] + sigma[b]) / 2;
      const double depth = 4 * std::sqrt(epsilon[a] * epsilon[b]);
      // Rounded, as in a file of single precision.
      interactions.c6.push_back(static_cast<float>(depth * std::pow(size, 6)));
      interactions.c12.push_back(static_cast<float>(depth * std::pow(size, 12)));
    }
  }
  return interactions;
}

TEST(LjTable, FindsTheRuleAndOnlyTheOverriddenTypes) {
  for (const LjRule rule : {LjRule::Geometric, LjRule::LorentzBerthelot}) {
    Interactions interactions = makeManyTypes(300, rule);
    EXPECT_EQ(makeLjTable(interactions).overriddenTypeCount, 0);
    interactions.c12[10 * 300 + 57] = interactions.c12[57 * 300 + 10] = 1e-7;  // 10 has no LJ of its own

    const LjTable table = makeLjTable(interactions);
    EXPECT_EQ(table.rule, rule);
    EXPECT_EQ(table.overriddenTypeCount, 2);
    EXPECT_EQ(table.typeOfSpecies[10] + table.typeOfSpecies[57], 1U);
    EXPECT_EQ(table.ljTypeCount, 271);
    EXPECT_EQ(table.parameters.size(), 272U);  // the species without LJ share one type
  }
}

TEST(LjTable, KeepsEveryEntry) {
  for (const int types : {1, 17, 70, 90, 300}) {
    const Interactions interactions = makeManyTypes(types, LjRule::LorentzBerthelot);
    const LjTable table = makeLjTable(interactions);
    EXPECT_EQ(table.rule == LjRule::StagedTable, types <= 70);
    EXPECT_EQ(table.rule == LjRule::GlobalTable, types == 90);
    for (int k = 0; k < types * types; ++k) {
      const auto entry =
          table.entries.at(table.typeOfSpecies[k / types] * table.rowLength + table.typeOfSpecies[k % types]);
      ASSERT_EQ(entry.repulsion, static_cast<float>(12 * interactions.c12[k]));
      ASSERT_EQ(entry.dispersion, static_cast<float>(-6 * interactions.c6[k]));
    }
  }
}

}  // namespace
}  // namespace pairbench
