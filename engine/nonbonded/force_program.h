// The source and the name of a force kernel variant.
#pragma once

#include <string>

#include "engine/nonbonded/pair_potential.h"
#include "engine/pairlist/programs.h"

namespace pairbench {

struct ForceVariant {
  WarpSetup setup;
  bool splitsTasks = false;        // several warps can share a task
  bool clampsSingularity = false;  // needed if two atoms can have no interaction at all
  bool hasExclusionStage = false;  // see engine/listed/exclusion_stage.h

  [[nodiscard]] GroupShape getGroupShape(Output output) const {
    return output == Output::ForcesAndEnergies ? setup.forceWithEnergies : setup.force;
  }
};

std::string buildForceSource(const PairPotential& potential, const ForceVariant& variant, Output output);
std::string formatForceKernelName(const PairPotential& potential, const ForceVariant& variant, Output output);

}  // namespace pairbench
