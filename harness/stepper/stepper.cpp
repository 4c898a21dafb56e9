#include "harness/stepper/stepper.h"

#include <fmt/format.h>

#include <stdexcept>

#include "harness/common/ranks.h"
#include "harness/stepper/implementations.h"

namespace pairbench {

std::unique_ptr<Stepper> makeStepper(const System& system, const Motion& motion,
                                     std::span<Device* const> devices, const Configuration& configuration,
                                     Ranks* ranks) {
  if (motion.atomCount() != system.atomCount()) {
    throw std::invalid_argument(fmt::format("the motion has {} atoms, but the system has {}",
                                            motion.atomCount(), system.atomCount()));
  }
  const int rankCount = ranks != nullptr ? ranks->size() : 1;
  validateConfiguration(configuration, system.interactions, devices.empty(), rankCount);
  if (devices.empty()) return makeReferenceStepper(system, motion, configuration.engine.deterministic);
  return makeEngineStepper(system, motion, devices, configuration, rankCount > 1 ? ranks : nullptr);
}

}  // namespace pairbench
