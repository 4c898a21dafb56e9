// Systems that stress single-precision arithmetic.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "engine/model/errors.h"
#include "harness/verify/frame_verifier.h"
#include "reports/analysis/verdict.h"
#include "tests/cases/examples.h"
#include "tests/support/support.h"
#include "tests/verify/device_check.h"

namespace pairbench::test {
namespace {

TEST(Numerics, DefaultTolerancesPassCrystalsMeltsAndVapour) {
  struct State {
    const char* name;
    double spacing, disorder, charge;
  };
  constexpr int kSitesPerEdge = 14;
  // In a perfect crystal the forces cancel, and every atom makes the same rounding errors.
  for (const auto& [name, spacing, disorder, charge] : {State{"rock salt", 0.282, 0, 1},
                                                        {"molten salt", 0.31, 0.2, 1},
                                                        {"oxide", 0.21, 0, 2},
                                                        {"solid argon", 0.37, 0, 0},
                                                        {"argon vapour", 1.5, 0.4, 0}}) {
    SCOPED_TRACE(name);
    const Frame frame =
        makeLatticeFrame(makeCubicBox(static_cast<float>(kSitesPerEdge * spacing)), kSitesPerEdge,
                         kSitesPerEdge * kSitesPerEdge * kSitesPerEdge, disorder);
    const System system = makeRockSaltSystem(kSitesPerEdge, charge);
    for (Device* device : getTestDevices()) {
      fmt::print("{}, {}: {}\n", device->info().id, name,
                 expectStepsMatchReference(*device, system, Motion({frame}), 1).formatSummary());
    }
  }
}

/// Returns water in which one oxygen is moved to `distance` (nm) from another.
Frame makeOxygenContact(const LoadedSystem& water, float distance) {
  Frame frame = water.frame(0);
  frame.positions[300] = frame.positions[30];
  frame.positions[300][0] += distance;
  return frame;
}

TEST(Numerics, OverlappingAtomsMatchTheReference) {
  const LoadedSystem water = loadSystem(getGoldenFilePath("water"));
  const Frame frame = makeOxygenContact(water, 0.02F);
  ASSERT_GT(FrameVerifier(water.system, frame).forces().force[300][0], 1e17);
  expectMatchesReferenceOnAllDevices(water.system, frame);
}

TEST(Numerics, CoincidentAtomsFailByNameAndAreNotClipped) {
  const LoadedSystem water = loadSystem(getGoldenFilePath("water"));
  const Motion motion({makeOxygenContact(water, 0)});
  const FrameVerifier verifier(water.system, motion.frame(0));
  for (Device* device : getTestDevices()) {
    const auto stepper = makeDeviceStepper(device, water.system, motion);
    const reports::Verdict verdict =
        evaluateVerdict(verifier.verifyStep(makeVerificationRecord(water, {}), *stepper, 0));
    EXPECT_FALSE(verdict.passed);
    EXPECT_NE(verdict.reason.find("atoms 30 and 300 "), std::string::npos) << verdict.reason;
    // A caller that does not verify must not get a plausible force either.
    const Vec3d force = stepper->compute(0, Output::Forces).force[300];
    EXPECT_FALSE(std::isfinite(force[0] + force[1] + force[2]));
  }
}

TEST(Numerics, AllPositionsZeroFailAndDoNotHangASearch) {
  const System system = makeIonSystem(500);
  const Motion motion({{makeCubicBox(3), std::vector<Vec3f>(500)}});
  EXPECT_FALSE(FrameVerifier(system, motion.frame(0)).hasReferenceForces());
  for (Device* device : getTestDevices()) {
    for (const SearchMode search : kSearchModes) {
      const auto stepper = makeDeviceStepper(device, system, motion, {2, {.search = search}});
      EXPECT_EQ(stepper->compute(0, Output::PairCounts).pairCounts, std::vector(500, 499));
    }
  }
}

TEST(Numerics, DeterministicSumsKeepThePrecisionOfVeryWeakAndVeryStrongForces) {
  Frame frame = makeLatticeFrame(makeCubicBox(3.6), 4, 64, 0.1);  // most pairs are near the cut-off
  frame.positions[1] = frame.positions[0];
  frame.positions[1][0] += 0.02F;
  for (const double scale : {1e-12, 1.0, 1e9}) {
    SCOPED_TRACE(scale);
    System system = makeIonSystem(64);
    for (double& charge : system.charges) charge *= std::sqrt(scale);
    for (double& c6 : system.interactions.c6) c6 *= scale;
    for (double& c12 : system.interactions.c12) c12 *= scale;
    expectMatchesReferenceOnAllDevices(system, frame, {1, {.deterministic = true}});
  }
}

TEST(Numerics, DeterministicSumsKeepThePrecisionOfAWeakSpeciesInAVapour) {
  System system{{.coulomb = CoulombKind::None,
                 .typeCount = 2,
                 .c6 = {1e-5, 5e-4, 5e-4, 3e-2},
                 .c12 = {1e-9, 2e-7, 2e-7, 1e-4}},
                std::vector<double>(64),
                std::vector<std::int32_t>(64)};
  system.species.back() = 1;
  expectMatchesReferenceOnAllDevices(system, makeLatticeFrame(makeCubicBox(3.8), 4, 64, 0.02),
                                     {1, {.deterministic = true}});
}

TEST(Numerics, NanPositionIsRejectedByName) {
  const System system = makeIonSystem(64);
  const Frame frame = makeLatticeFrame(makeCubicBox(2.5), 4, 64, 0.1);
  for (Device* device : getTestDevices()) {
    for (int mode = 0; mode < 4; ++mode) {
      const bool isSearchStep = mode < 2;
      Engine engine(*device, system.interactions, {.search = kSearchModes[mode % 2]});
      engine.setAtoms(allAtoms(system));
      const auto step = [&](const std::optional<ListBuffers>& search) {
        const std::int64_t number = engine.launchLocal({frame.box, Output::Forces, search});
        engine.launchNonLocal();
        return engine.report(number).valid;
      };
      std::ranges::copy(frame.positions, engine.positions().begin());
      ASSERT_TRUE(step(ListBuffers{0.05, 0.1}));
      engine.positions()[37][1] = NAN;
      try {
        if (isSearchStep || !step({})) step(ListBuffers{0.05, 0.1});
        ADD_FAILURE() << "a NaN was accepted in mode " << mode;
      } catch (const InputError& error) {
        EXPECT_NE(std::string(error.what()).find("atom 37"), std::string::npos) << error.what();
      }
    }
  }
}

TEST(Numerics, PairsWithinAFewUlpsOfTheCutoffPass) {
  const Box box{{{40, 0, 0}, {4, 40, 0}, {-4, 4, 40}}};
  // Mid-box; across the faces of a box at the origin and of one around it; and many boxes away.
  for (const float start : {5.0F, -0.4F, 19.6F, 39.6F, 999.7F}) {
    SCOPED_TRACE(start);
    Frame frame{box};
    for (int ulps = -6; ulps <= 6; ++ulps) {
      for (const float yOffset : {0.0F, 0.6F}) {
        const Vec3f first{start, 3.0F * static_cast<float>(ulps), 10 * yOffset};
        float x = start + std::sqrt(1 - yOffset * yOffset);
        for (int step = 0; step < std::abs(ulps); ++step) x = std::nextafter(x, ulps < 0 ? -1e9F : 1e9F);
        frame.positions.insert(frame.positions.end(), {first, {x, first[1] + yOffset, first[2]}});
      }
    }
    for (const int domains : {1, 2}) {
      expectMatchesReferenceOnAllDevices(makeIonSystem(frame.positions.size()), frame,
                                         {domains, {}, {.innerBuffer = 0}});
    }
  }
}

TEST(Numerics, DropletMatchesTheReferenceAtAnyPositionInALargeBox) {
  const LoadedSystem water = loadSystem(getGoldenFilePath("water"));
  // The last four put the droplet on a face of the unit cell, where the periodic shift is inexact.
  for (const auto& [edge, centre] : {std::pair(10'000.0, 5000.0),
                                     {999.9, 700},
                                     {999.9, 499.95},
                                     {1024, 512},
                                     {9999.9, 4999.95},
                                     {8192, 4096}}) {
    SCOPED_TRACE(fmt::format("edge {}, centre {}", edge, centre));
    const double offset = centre - 1.5;
    expectMatchesReferenceOnAllDevices(water.system,
                                       moveToCubicBox(water.frame(0), edge, {offset, offset, offset}));
  }
}

TEST(Numerics, NonInteractingAtomOnAnotherAtomGetsZeroForce) {
  for (const char* name : {"water", "rf-infinite"}) {
    const LoadedSystem loaded = loadSystem(getGoldenFilePath(name));
    for (const float distance : {0.0F, 1.2e-5F}) {
      SCOPED_TRACE(fmt::format("{}, {} nm", name, distance));
      System system = loaded.system;
      Frame frame = loaded.frame(0);
      const Vec3f origin = frame.positions[0];
      frame = moveToCubicBox(frame, 8, {-origin[0], -origin[1], -origin[2]});
      addNonInteractingAtom(distance, system, frame);
      // The reference's tolerance for that atom is zero.
      expectMatchesReferenceOnAllDevices(system, frame);
    }
  }
}

TEST(Numerics, LargeLjTablesWithOverridesMatchTheReference) {
  for (const int typeCount : {128, 300}) {  // read through the cache, and computed by the rule
    SCOPED_TRACE(typeCount);
    System system = makeIonSystem(512);
    for (int atom = 0; atom < 512; ++atom) system.species[atom] = atom * 7 % typeCount;
    Interactions& interactions = system.interactions;
    interactions.typeCount = typeCount;
    interactions.c6 = interactions.c12 = {};
    for (int a = 0; a < typeCount; ++a) {
      for (int b = 0; b < typeCount; ++b) {
        const double sixthPower = std::pow(0.2 + 0.05 * (a + b) / typeCount, 6);
        const double depth = a != b && a % 10 == 0 && b % 10 == 0 ? 3 : 2;
        interactions.c6.push_back(depth * sixthPower);
        interactions.c12.push_back(depth * sixthPower * sixthPower);
      }
    }
    expectMatchesReferenceOnAllDevices(system, makeLatticeFrame(makeCubicBox(2.8), 8, 512, 0.05));
  }
}

TEST(Numerics, ColloidsWhoseShiftUnderflowsSinglePrecisionMatchTheReference) {
  for (const double sigma : {10, 100, 500}) {  // nm
    SCOPED_TRACE(sigma);
    System system = makeIonSystem(512);
    system.interactions = {.coulomb = CoulombKind::None,
                           .vdwCutoff = 2.5 * sigma,
                           .typeCount = 1,
                           .c6 = {10 * std::pow(sigma, 6)},
                           .c12 = {10 * std::pow(sigma, 12)}};
    expectMatchesReferenceOnAllDevices(system, makeLatticeFrame(makeCubicBox(9.2 * sigma), 8, 512, 0.05));
  }
}

}  // namespace
}  // namespace pairbench::test
