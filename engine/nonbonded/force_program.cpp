#include "engine/nonbonded/force_program.h"

#include <fmt/format.h>

#include "engine/runtime/force_stage.h"

namespace pairbench {
namespace embedded {

std::string_view getPotentialLayoutSource();
std::string_view getPotentialSource();
std::string_view getPairSource();
std::string_view getForceSource();

}  // namespace embedded

std::string buildForceSource(const PairPotential& potential, const ForceVariant& variant, Output output) {
  // Counting pairs does not depend on the potential, so all systems share that kernel.
  constexpr std::string_view kNoPotential =
      "#define COULOMB 0\n#define VDW 0\n#define LJ_RULE 0\n#define TWIN_CUTOFFS 0\n#define STAGED_TYPES 0\n"
      "#define EWALD_DEGREE 0\n#define FAR_DEGREE 0\n#define MESH_DEGREE 0\n";
  const bool hasPotential = output != Output::PairCounts;
  return fmt::format(
      "{}#define OUTPUT {}\n#define SUM_COUNT {}\n#define SPLITS_TASKS {:d}\n#define "
      "LENGTH_SCALE {:a}F\n"
      "#define CLAMP_SINGULARITY {:d}\n#define HAS_EXCLUSION_STAGE {:d}\n{}{}{}{}{}",
      buildWarpKernelHeader(variant.setup, variant.getGroupShape(output)), static_cast<int>(output),
      kSumCount, variant.splitsTasks, potential.lengthScale, hasPotential && variant.clampsSingularity,
      hasPotential && variant.hasExclusionStage, hasPotential ? potential.definitions : kNoPotential,
      embedded::getPotentialLayoutSource(), embedded::getPotentialSource(), embedded::getPairSource(),
      embedded::getForceSource());
}

std::string formatForceKernelName(const PairPotential& potential, const ForceVariant& variant,
                                  Output output) {
  const std::string_view atomics = variant.setup.vectorAtomics ? "vector-atomics" : "scalar-atomics";
  return fmt::format("{}{}_{}_{}", output == Output::PairCounts ? "pair-count" : potential.name,
                     output == Output::ForcesAndEnergies ? "_energy" : "",
                     variant.setup.ptx || variant.setup.subgroupWidth > 0 ? "shuffle" : "portable",
                     variant.setup.deterministic ? "deterministic" : atomics);
}

}  // namespace pairbench
