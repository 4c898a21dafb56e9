#include "reference/judge.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <numeric>

#include "datasets/io/files.h"
#include "datasets/load.h"
#include "engine/model/errors.h"
#include "tests/cases/examples.h"
#include "tests/reference/assertions.h"

namespace pairbench::reference {
namespace {

class JudgeTest : public testing::Test {
 protected:
  [[nodiscard]] Verdict judgeModified(const std::function<void(Forces&)>& modify,
                                      const JudgeOptions& options = {}) const {
    Forces forces = referenceResult.forces;
    modify(forces);
    return judge(loaded.system, frame, referenceResult, std::span(&forces, 1), options);
  }

  const LoadedSystem loaded = loadSystem(test::getGoldenFilePath("nbfix"));
  const Frame frame = loaded.frame(0);
  const ReferenceResult referenceResult = compute(loaded.system, frame);
};

TEST_F(JudgeTest, FailsAboveTheAtomsToleranceTimesTheFactor) {
  const auto makeErrorInjector = [&](double ratio) {
    return [=, this](Forces& forces) {
      forces.force[17][1] += ratio * referenceResult.forceTolerance[17].rounding;
    };
  };
  EXPECT_TRUE(judgeModified(makeErrorInjector(0.99)).passed);
  EXPECT_TRUE(judgeModified(makeErrorInjector(2.9), {.toleranceFactor = 3}).passed);
  EXPECT_FALSE(judgeModified(makeErrorInjector(0.6), {.toleranceFactor = 0.5}).passed);

  const Verdict verdict = judgeModified(makeErrorInjector(1.01));
  EXPECT_FALSE(verdict.passed);
  EXPECT_NE(verdict.reason.find("atom 17 "), std::string::npos) << verdict.reason;
  EXPECT_NEAR(verdict[Quantity::Force].ratio, 1.01, 1e-6);
  EXPECT_EQ(verdict[Quantity::Force].failedAtomCount, 1);
  EXPECT_EQ(verdict.worstAtoms.size(), kWorstAtomCount);
  EXPECT_FALSE(verdict.worstAtoms[0].diagnosis);
  EXPECT_FALSE(verdict.worstAtoms[1].failed);
  EXPECT_EQ(verdict.histogram.front(), 873);
  EXPECT_EQ(verdict.histogram[kHistogramEdges.size() - 1], 1);
  EXPECT_NEAR(verdict.relativeRmsError * verdict.rmsForce * std::sqrt(874), verdict.worstAtoms[0].error,
              1e-12);
}

TEST_F(JudgeTest, FailsEachQuantityThatIsWrongOrNotFinite) {
  for (const double factor : {1.001, double{NAN}, double{INFINITY}}) {
    const auto expectFailure = [&](Quantity quantity, const std::function<void(Forces&)>& modify) {
      const Verdict verdict = judgeModified(modify, {.toleranceFactor = std::isfinite(factor) ? 1 : 1e12});
      EXPECT_FALSE(verdict.passed) << factor;
      EXPECT_EQ(verdict[quantity].outcome, Outcome::Failed) << verdict.reason;
    };
    expectFailure(Quantity::Force, [&](Forces& forces) { forces.force[873][2] *= factor; });
    expectFailure(Quantity::CoulombEnergy, [&](Forces& forces) { *forces.energyCoulomb *= factor; });
    expectFailure(Quantity::VdwEnergy, [&](Forces& forces) { *forces.energyVdw *= factor; });
    expectFailure(Quantity::Virial, [&](Forces& forces) { (*forces.virial)[1][1] *= factor; });
  }
}

TEST_F(JudgeTest, FailsANanInTheExpectedForces) {
  Forces expected = referenceResult.forces;
  expected.force[3][0] = NAN;
  const Verdict verdict = judgeModified([](Forces&) {}, {.expected = &expected});
  EXPECT_FALSE(verdict.passed);
  EXPECT_EQ(verdict.worstAtoms[0].atom, 3);
  EXPECT_TRUE(std::isnan(verdict.relativeRmsError));
}

TEST_F(JudgeTest, NetForceDetectsABiasWithinEachAtomsTolerance) {
  const Verdict verdict = judgeModified([&](Forces& forces) {
    for (std::size_t atom = 0; atom < forces.force.size(); ++atom) {
      forces.force[atom][0] += 0.1 * referenceResult.forceTolerance[atom].rounding;
    }
  });
  EXPECT_EQ(verdict[Quantity::Force].outcome, Outcome::Passed);
  EXPECT_EQ(verdict[Quantity::NetForce].outcome, Outcome::Failed);
  EXPECT_FALSE(verdict.passed);
}

TEST_F(JudgeTest, ReportsUncheckedQuantitiesAndRequiresForces) {
  const Verdict forcesOnly = judgeModified([](Forces& forces) { forces = {forces.force}; });
  EXPECT_TRUE(forcesOnly.passed);
  for (const Quantity quantity :
       {Quantity::PairCount, Quantity::CoulombEnergy, Quantity::VdwEnergy, Quantity::Virial}) {
    EXPECT_EQ(forcesOnly[quantity].outcome, Outcome::NotChecked);
  }
  EXPECT_FALSE(judgeModified([](Forces& forces) { forces.force.clear(); }).passed);
  EXPECT_FALSE(judge(loaded.system, frame, referenceResult, {}).passed);
  EXPECT_THROW(std::ignore = judgeModified([](Forces& forces) { forces.force.pop_back(); }), InputError);
  EXPECT_THROW(std::ignore = judgeModified([](Forces&) {}, {.toleranceFactor = NAN}), InputError);
}

TEST_F(JudgeTest, RequiresEveryResultToPass) {
  for (int wrongIndex = 0; wrongIndex < 2; ++wrongIndex) {
    std::vector results(2, referenceResult.forces);
    results[wrongIndex].force[5][0] += 1;
    EXPECT_FALSE(judge(loaded.system, frame, referenceResult, results).passed);
    results.assign(2, referenceResult.forces);
    ++results[wrongIndex].pairCounts[5];
    EXPECT_EQ(judge(loaded.system, frame, referenceResult, results).worstAtoms[0].atom, 5);
  }
}

TEST_F(JudgeTest, NeverPassesWithAMeaninglessTolerance) {
  const auto zeroForces = [](Forces& forces) { forces = {std::vector<Vec3d>(forces.force.size())}; };
  for (int exponent = 0; exponent < 30; ++exponent) {
    const double factor = std::pow(10, exponent);
    EXPECT_FALSE(judgeModified(zeroForces, {.toleranceFactor = factor}).passed) << factor;
  }
  EXPECT_TRUE(judgeModified([](Forces&) {}, {.toleranceFactor = 1000}).passed);
  const Verdict verdict = judgeModified([](Forces&) {}, {.toleranceFactor = 1e4});
  EXPECT_FALSE(verdict.passed);
  EXPECT_THAT(verdict.reason, testing::HasSubstr("too loose"));
}

void expectFailureWithoutDiagnosis(const Verdict& verdict) {
  EXPECT_FALSE(verdict.passed);
  for (const AtomError& atom : verdict.worstAtoms) EXPECT_FALSE(atom.diagnosis) << formatAtomDiagnosis(atom);
}

TEST_F(JudgeTest, NamesNoPairForAnErrorOnEveryAtom) {
  for (int step = 0; step < 29; ++step) {
    const double error = 5e-5 * std::pow(1.3, step);  // up to 0.08
    SCOPED_TRACE(error);
    expectFailureWithoutDiagnosis(
        judgeModified([&](Forces& forces) { forces.force = test::scaleForces(forces.force, 1 + error); }));
  }
}

TEST_F(JudgeTest, NamesOnlyAnInteractingPairForOppositeErrorsOnTwoAtoms) {
  int namedCount = 0;
  int distantCount = 0;
  for (std::int32_t partner = 100; partner < 200; ++partner) {
    const Vec3d displacement = findMinimumImage(frame, 0, partner);
    const Verdict verdict = judgeModified([&](Forces& forces) {
      forces.force[0] = addScaled(forces.force[0], 0.777, displacement);
      forces.force[partner] = addScaled(forces.force[partner], -0.777, displacement);
    });
    if (norm(displacement) >= loaded.system.interactions.range()) {
      expectFailureWithoutDiagnosis(verdict);
      ++distantCount;
    } else if (const AtomError& worst = verdict.worstAtoms.at(0); worst.diagnosis) {
      EXPECT_EQ(std::minmax(worst.atom, worst.diagnosis->partner), std::minmax(0, partner));
      ++namedCount;
    }
  }
  EXPECT_GT(namedCount, 10);
  EXPECT_GT(distantCount, 10);
}

TEST(Judge, NamesNoPairBeyondTheCutoffForScaledForces) {
  const LoadedSystem loaded = loadSystem("tests/data/diagnosis/system.h5");
  expectFailureWithoutDiagnosis(
      judge(loaded.system, loaded.frame(0), readForcesFile("tests/data/diagnosis/scaled.h5").forces));
}

TEST(Judge, NamesCoincidentAtomsAmongAMillionAtTheOrigin) {
  const Frame pair{test::makeCubicBox(4), {{1, 1, 1}, {0.5, 0, 0}, {2, 2, 2}, {4.5, 0, -4}}};
  const Verdict verdict = judge(test::makeIonSystem(4), pair, Forces{std::vector<Vec3d>(4)});
  EXPECT_FALSE(verdict.passed);
  EXPECT_NE(verdict.reason.find("atoms 1 and 3 "), std::string::npos) << verdict.reason;

  constexpr std::size_t kAtomCount = 1'000'000;
  EXPECT_TRUE(
      compute(test::makeIonSystem(kAtomCount), {test::makeCubicBox(20), std::vector<Vec3f>(kAtomCount)})
          .coincident);
}

TEST(Judge, NeverPassesAClippedForce) {
  for (int exponent = 4; exponent < 40; ++exponent) {
    const Frame frame{test::makeCubicBox(4), {{0, 0, 0}, {std::ldexp(1.0F, -exponent), 0, 0}}};
    EXPECT_FALSE(judge(test::makeIonSystem(2), frame, Forces{{{-1e6, 0, 0}, {1e6, 0, 0}}}).passed)
        << exponent;
  }
}

TEST(Judge, FindsOneWrongForceAmongAMillion) {
  const LoadedSystem loaded = loadSystem("argon", {{{10, 10, 10}}});
  const Frame frame = loaded.frame(0);
  const ReferenceResult referenceResult = compute(loaded.system, frame);
  Forces forces = referenceResult.forces;
  for (double& component : forces.force[765'432]) component *= 1.01;
  const Verdict verdict = judge(loaded.system, frame, referenceResult, std::span(&forces, 1));
  EXPECT_FALSE(verdict.passed);
  EXPECT_EQ(verdict[Quantity::Force].failedAtomCount, 1);
  EXPECT_EQ(verdict.worstAtoms[0].atom, 765'432);
  EXPECT_EQ(std::accumulate(verdict.histogram.begin(), verdict.histogram.end(), std::int64_t{0}), 1'000'000);
}

}  // namespace
}  // namespace pairbench::reference
