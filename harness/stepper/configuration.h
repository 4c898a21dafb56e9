#pragma once

#include "engine/engine.h"

namespace pairbench {

inline constexpr int kMaxDomains = 1024;

/// How a system is decomposed over engines, and how they run.
struct Configuration {
  int domains = 1;
  EngineOptions engine;
  ListSettings lists;
};

/// Throws InputError if the configuration cannot run these interactions on `rankCount` ranks. Opens no
/// device.
void validateConfiguration(const Configuration& configuration, const Interactions& interactions,
                           bool usesReference, int rankCount);

}  // namespace pairbench
