#include "tests/pme/stage_runner.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "datasets/load.h"
#include "reference/judge.h"
#include "tests/cases/examples.h"
#include "tests/cases/random_system.h"

namespace pairbench::test {
namespace {

void selectMeshes(System& system, const PmeGrid& grid) {
  system.exclusions.clear();
  system.interactions.terms = {.shortRange = false, .reciprocal = true};
  system.interactions.pmeGrids = {grid, grid};
}

}  // namespace

MeshCase loadMeshCase(const std::string& name, const PmeGrid& grid) {
  const LoadedSystem loaded = loadSystem(getGoldenFilePath(name));
  MeshCase meshCase{loaded.system, loaded.frame(0)};
  selectMeshes(meshCase.system, grid);
  return meshCase;
}

MeshCase makeRandomMeshCase(std::uint64_t seed, int atomCount, const Box& box, const PmeGrid& grid) {
  MeshCase meshCase;
  meshCase.frame.box = box;
  Interactions& interactions = meshCase.system.interactions;
  interactions.coulombCutoff = interactions.vdwCutoff = 0.5;
  interactions.ewaldBeta = 3.1;
  interactions.epsilonR = 1.5;
  interactions.vdw = VdwKind::Ewald;
  interactions.vdwEwaldBeta = 3.3;
  interactions.typeCount = 3;
  interactions.c6 = {0, 0, 0, 0, 0.01, 0.02, 0, 0.02, 0.04};
  interactions.c12.assign(9, 0);
  selectMeshes(meshCase.system, grid);
  Random random(seed);
  for (int atom = 0; atom < atomCount; ++atom) {
    meshCase.system.charges.push_back(random.drawBernoulli(0.1) ? 0 : random.drawUniform(-0.9, 1));
    meshCase.system.species.push_back(random.drawInteger(0, 2));
    meshCase.frame.positions.push_back(convertToCartesian(
        box, {random.drawUniform(0, 1), random.drawUniform(0, 1), random.drawUniform(0, 1)}));
  }
  return meshCase;
}

StageRunner::StageRunner(Device& device, const System& system, std::optional<pme::DeviceLimits> limits)
    : device_(device),
      timeline_(device),
      stream_(device.createStream("pme", StreamPriority::Normal)),
      stage_(device, system.interactions, limits.value_or(pme::getDeviceLimits(device.info()))) {
  setAtoms(system);
}

void StageRunner::setAtoms(const System& system) {
  EXPECT_TRUE(stage_.setAtoms(allAtoms(system), {*stream_, timeline_, Locality::Local}));
  positions_.allocate(device_, system.atomCount(), Placement::Device);
}

Forces StageRunner::computeForces(const Frame& frame, bool rebin, bool computeEnergies) {
  StepPlan plan{.box = frame.box, .output = computeEnergies ? Output::ForcesAndEnergies : Output::Forces};
  if (rebin) plan.search.emplace();
  stream_->upload(positions_.all().region, frame.positions.data());
  const ForceSource source =
      stage_.enqueue(plan, {.positions = positions_.all()}, {*stream_, timeline_, Locality::Local});
  std::vector<Vec3f> forces(frame.positions.size());
  stream_->download(forces.data(), source.forces);
  constexpr std::uint32_t kNan = 0x7FC00000;
  stream_->fill(source.forces, kNan);  // the next step must overwrite every element
  stream_->synchronize();

  Forces result;
  for (const auto& [x, y, z] : forces) result.force.push_back({x, y, z});
  if (!computeEnergies) return result;
  const Energies energies = stage_.getEnergies();
  result.energyCoulomb = energies.coulomb;
  result.energyVdw = energies.vdw;
  result.virial = energies.virial;
  return result;
}

void expectMatchesReference(const MeshCase& meshCase, const Forces& actual) {
  const reference::Verdict verdict = reference::judge(meshCase.system, meshCase.frame, actual);
  EXPECT_TRUE(verdict.passed) << verdict.reason;
  EXPECT_GT(verdict.rmsForce, 0);
  EXPECT_LE(verdict.relativeRmsError, 1e-5);
}

}  // namespace pairbench::test
