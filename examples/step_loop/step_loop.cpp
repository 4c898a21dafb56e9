// Molecular dynamics of argon, with forces from the engine. The reference checks the last step.
// Usage: step_loop [DEVICE]
#include <engine/device/discovery.h>
#include <engine/step_controller.h>
#include <reference/judge.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <iostream>
#include <random>

namespace pb = pairbench;

namespace {

constexpr int kAtomsPerEdge = 8;
constexpr int kAtoms = kAtomsPerEdge * kAtomsPerEdge * kAtomsPerEdge;
constexpr float kSpacing = 0.36F;   // nm
constexpr float kMass = 39.948F;    // u
constexpr float kTimeStep = 0.01F;  // ps
constexpr int kSteps = 200;

pb::System makeArgon() {
  constexpr double kSigma = 0.3405;   // nm
  constexpr double kEpsilon = 0.996;  // kJ/mol
  return {.interactions = {.coulomb = pb::CoulombKind::None,
                           .vdwCutoff = 0.9,
                           .typeCount = 1,
                           .c6 = {4 * kEpsilon * std::pow(kSigma, 6)},
                           .c12 = {4 * kEpsilon * std::pow(kSigma, 12)}},
          .charges = std::vector<double>(kAtoms),
          .species = std::vector<std::int32_t>(kAtoms)};
}

pb::Frame makeCubicLattice() {
  constexpr double kEdge = kAtomsPerEdge * kSpacing;
  pb::Frame frame{.box = {{{kEdge, 0, 0}, {0, kEdge, 0}, {0, 0, kEdge}}}};
  for (int atom = 0; atom < kAtoms; ++atom) {
    int remainder = atom;
    for (float& coordinate : frame.positions.emplace_back()) {
      coordinate = kSpacing * static_cast<float>(remainder % kAtomsPerEdge);
      remainder /= kAtomsPerEdge;
    }
  }
  return frame;
}

std::vector<pb::Vec3f> drawThermalVelocities() {
  std::mt19937 random(1);
  std::normal_distribution<float> component(0, 0.15F);  // nm/ps, about 110 K
  std::vector<pb::Vec3f> velocities(kAtoms);
  for (pb::Vec3f& velocity : velocities) velocity = {component(random), component(random), component(random)};
  return velocities;
}

bool simulate(pb::Device& device) {
  const pb::System system = makeArgon();
  pb::Frame frame = makeCubicLattice();
  std::vector<pb::Vec3f> velocities = drawThermalVelocities();

  pb::Engine engine(device, system.interactions);
  engine.setAtoms(pb::allAtoms(system));
  // The controller decides when to search, and repeats a step whose pair list turned out to be stale.
  pb::StepController controller(engine, [&](std::int64_t /*time*/) {
    std::ranges::copy(frame.positions, engine.positions().begin());
    return frame.box;
  });

  for (int step = 0; step < kSteps; ++step) {
    controller.launch(step);
    const auto forces = engine.forces();
    for (int atom = 0; atom < kAtoms; ++atom) {
      for (int axis = 0; axis < 3; ++axis) {
        velocities[atom][axis] += kTimeStep * forces[atom][axis] / kMass;
        frame.positions[atom][axis] += kTimeStep * velocities[atom][axis];
      }
    }
  }

  controller.launch(kSteps);
  pb::Forces last;
  for (const auto& [x, y, z] : engine.forces()) last.force.push_back({x, y, z});
  const pb::reference::Verdict verdict = pb::reference::judge(system, frame, last);
  std::cout << "After " << kSteps << " steps the relative RMS force error is " << verdict.relativeRmsError
            << ": " << (verdict.passed ? "passed" : verdict.reason) << '\n';
  return verdict.passed;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return simulate(*pb::openDevice(argc > 1 ? argv[1] : "auto")) ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 3;
  }
}
