// The whole nonbonded force of imported systems, against the MD codes that they come from.
#include <gmock/gmock.h>

#include "datasets/io/files.h"
#include "datasets/load.h"
#include "reference/reference.h"
#include "tests/import/fixtures.h"

namespace pairbench::test {
namespace {

/// Goes through a system file, so that it covers the stored grids and 1-4 pairs too.
Forces computeTerms(const SampleCopy& sample, std::string_view terms,
                    const std::vector<std::string>& files = {}) {
  writeSystemFile(sample / "system.h5", sample.import(files).dataset);
  const LoadedSystem loaded = loadSystem(sample / "system.h5", {.terms = parseTerms(terms)});
  return reference::compute(loaded.system, loaded.frame(0)).forces;
}

Forces readOpenmmForces(std::string_view file) {
  return readForcesFile(kSampleDirectory / "openmm-chains" / file).forces;
}

TEST(AllTerms, MatchOpenmmWithPme) {
  const Forces forces = computeTerms(SampleCopy("openmm-chains"), "all");
  EXPECT_LT(computeMaxForceError(forces, readOpenmmForces("pme-forces.h5")), 1e-9);
  EXPECT_NEAR(*forces.energyCoulomb + *forces.energyVdw, -362.0458267647, 1e-7);
}

TEST(AllTerms, MatchOpenmmWithLjPme) {
  const SampleCopy sample("openmm-chains", {{"system.xml", "method=\"4\"", "method=\"5\""}});
  EXPECT_LT(computeMaxForceError(computeTerms(sample, "all"), readOpenmmForces("lj-pme-forces.h5")), 1e-9);
}

}  // namespace
}  // namespace pairbench::test
