// The two kinds of Stepper, between which makeStepper() chooses.
#pragma once

#include "harness/stepper/stepper.h"

namespace pairbench {

/// `ranks` is null for a single process.
std::unique_ptr<Stepper> makeEngineStepper(const System& system, const Motion& motion,
                                           std::span<Device* const> devices,
                                           const Configuration& configuration, Ranks* ranks);
std::unique_ptr<Stepper> makeReferenceStepper(const System& system, const Motion& motion, bool deterministic);

}  // namespace pairbench
