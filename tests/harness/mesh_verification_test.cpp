#include "harness/verify/mesh_verification.h"

#include <gtest/gtest.h>

#include "harness/verify/frame_verifier.h"
#include "reports/analysis/verdict.h"

namespace pairbench {
namespace {

TEST(MeshVerification, FailsAnErrorThatTheTotalForceHides) {
  const LoadedSystem loaded = loadSystem("datasets/systems/water-moving.h5", {.terms = parseTerms("all")});
  System meshSystem = loaded.system;
  meshSystem.interactions.terms = kMeshTerms;
  const FrameVerifier totalVerifier(loaded.system, loaded.frame(0));
  const FrameVerifier meshVerifier(meshSystem, loaded.frame(0));

  // The injected error grows until the mesh check detects it.
  constexpr int kAtom = 9;
  Forces totalForces{totalVerifier.forces().force};
  Forces meshForces{meshVerifier.forces().force};
  reports::Verification mesh;
  for (int iteration = 0; iteration < 1000; ++iteration) {
    totalForces.force[kAtom][0] += 1e-4;
    meshForces.force[kAtom][0] += 1e-4;
    mesh = meshVerifier.verifyOutputs({}, {.results = {meshForces}});
    if (!reports::evaluateVerdict(mesh).passed) break;
  }
  reports::Verification total = totalVerifier.verifyOutputs({}, {.results = {totalForces}});
  ASSERT_TRUE(reports::evaluateVerdict(total).passed);

  mergeMeshVerification(total, mesh);
  const reports::Verdict verdict = reports::evaluateVerdict(total);
  EXPECT_FALSE(verdict.passed);
  EXPECT_TRUE(verdict.reason.starts_with("mesh_forces")) << verdict.reason;
  EXPECT_GT(total.worstAtoms.at(0).error, total.worstAtoms.at(0).tolerance);
}

}  // namespace
}  // namespace pairbench
