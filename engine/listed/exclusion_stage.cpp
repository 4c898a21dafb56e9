#include "engine/listed/exclusion_stage.h"

#include <algorithm>
#include <cmath>

namespace pairbench {
namespace embedded {
std::string_view getExclusionCorrectionSource();
}  // namespace embedded

ExclusionStage::ExclusionStage(Device& device, const Interactions& interactions,
                               std::span<const std::uint32_t> speciesTypes)
    : ListedPairStage(device, "exclusion-correction", embedded::getExclusionCorrectionSource()),
      minCutoff_(interactions.range()) {
  // Without the short-range term nothing is delegated, and the pairs within the cut-off are left out.
  const auto addTerm = [&](double cutoff) {
    minCutoff_ = std::min(minCutoff_, cutoff);
    return interactions.terms.shortRange ? 0 : cutoff * cutoff;
  };
  if (interactions.coulomb == CoulombKind::Ewald) {
    parameters_.coulombBeta = interactions.ewaldBeta;
    parameters_.coulombMinSquared = addTerm(interactions.coulombCutoff);
  }
  if (interactions.vdw == VdwKind::Ewald) {
    parameters_.vdwBeta = interactions.vdwEwaldBeta;
    parameters_.vdwMinSquared = addTerm(interactions.vdwCutoff);
  }
  flag_.allocate(device, 1, Placement::Device);
  std::vector<double> weights(speciesTypes.size());
  for (std::size_t species = 0; species < weights.size(); ++species) {
    weights[speciesTypes[species]] =
        std::sqrt(std::max(interactions.c6[species * (weights.size() + 1)], 0.0));
  }
  dispersionWeights_.assign(device, weights, Placement::Both);
}

bool ExclusionStage::setAtoms(const AtomSet& atoms, const TimedStream& stream) {
  stream.stream().fill(flag(), 0);
  const bool hasExclusions = !atoms.excluded.empty();
  if (hasExclusions) {
    allocateOutput(atoms.size());
    searchKernel_ = &getProgram(false).getKernel("findDistantExclusions");
    stream.upload(Phase::AtomDataH2d, {dispersionWeights_.all()});
  }
  stream.stream().synchronize();
  return hasExclusions;
}

void ExclusionStage::enqueueSearch(const StepPlan& plan, double maxDistanceChange, const AtomDataView& atoms,
                                   const TimedStream& stream) {
  if (atoms.excluded.size() == 0) return;
  const double limit = std::max(minCutoff_ - maxDistanceChange, 0.0);
  const auto scope = stream.timeKernels(Phase::ExclusionCorrection);
  stream.stream().fill(flag(), 0);
  launch(stream.stream(), *searchKernel_, makeLaunchShape(atoms.totalCount(), kGroupSize),
         ListedBox(plan.box), atoms.totalCount(), limit * limit, reads(atoms.positions),
         reads(atoms.exclusionStart), reads(atoms.excluded), writes(flag()));
}

ForceSource ExclusionStage::enqueue(const StepPlan& plan, const AtomDataView& atoms,
                                    const TimedStream& stream) {
  return {enqueueKernel(Phase::ExclusionCorrection, plan, atoms, stream, parameters_, reads(flag()),
                        reads(atoms.exclusionStart), reads(atoms.excluded), reads(atoms.charges),
                        reads(atoms.types), reads(dispersionWeights_.all())),
          flag()};
}

}  // namespace pairbench
