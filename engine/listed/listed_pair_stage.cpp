#include "engine/listed/listed_pair_stage.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/runtime/kernel_source.h"

namespace pairbench {
namespace embedded {
std::string_view getListedPairsSource();
}  // namespace embedded

// No lattice vector is shorter than the smallest diagonal element.
ListedBox::ListedBox(const Box& box)
    : values{box[0][0],     box[1][0],
             box[1][1],     box[2][0],
             box[2][1],     box[2][2],
             1 / box[0][0], 1 / box[1][1],
             1 / box[2][2], std::pow(std::min({box[0][0], box[1][1], box[2][2]}) / 2, 2)} {}

Program& ListedPairStage::getProgram(bool withEnergies) {
  Program*& program = programs_.at(withEnergies);
  if (!program) {
    program = &device_.compile(
        fmt::format("{}{}", programName_, withEnergies ? "_energy" : ""),
        fmt::format("{}#define GROUP_SIZE {}\n#define SUM_COUNT {}\n#define WITH_ENERGIES {:d}\n{}{}",
                    embedded::getKernelPrelude(), kGroupSize, kSumCount, withEnergies,
                    embedded::getListedPairsSource(), source_));
  }
  return *program;
}

void ListedPairStage::allocateOutput(std::size_t atomCount) {
  // Threads loop over atoms, which bounds both the partial sums and the cost of a launch with no work.
  constexpr std::size_t kGroupsPerUnit = 8;
  groupCount_ = std::min(makeLaunchShape(atomCount, kGroupSize).groups,
                         kGroupsPerUnit * device_.info().capabilities.computeUnits);
  forces_.reserve(device_, atomCount, Placement::Device, 0);
  partialSums_.reserve(device_, groupCount_ * kSumCount, Placement::Both);
}

void ListedPairStage::prepare(const StepPlan& plan) {
  Kernel*& forceKernel = kernels_.at(plan.computesEnergies());
  if (!forceKernel) forceKernel = &getProgram(plan.computesEnergies()).getKernel("computeListedForces");
}

Energies ListedPairStage::getEnergies() const {
  return addPartialSums({partialSums_.host(), groupCount_ * kSumCount});
}

}  // namespace pairbench
