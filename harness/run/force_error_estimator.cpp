#include "harness/run/force_error_estimator.h"

#include <fmt/format.h>

#include "reference/ewald.h"

namespace pairbench {
namespace {

std::string makeCacheKey(const LoadedSystem& loaded, const Interactions& interactions) {
  return fmt::format("{} {} {}", loaded.checksum, toString(loaded.tiling), describe(interactions));
}

/// The converged forces do not depend on the betas or the grids.
Interactions clearPmeSettings(Interactions interactions) {
  interactions.ewaldBeta = interactions.vdwEwaldBeta = 0;
  interactions.pmeGrids = {};
  return interactions;
}

}  // namespace

double ForceErrorEstimator::computeRelativeError(const LoadedSystem& loaded) {
  const System& system = loaded.system;
  const std::string key = makeCacheKey(loaded, system.interactions);
  if (const auto cached = errors_.find(key); cached != errors_.end()) return cached->second;

  const Frame frame = loaded.frame(0);
  const std::string convergedKey = makeCacheKey(loaded, clearPmeSettings(system.interactions));
  if (convergedKey != convergedKey_) {
    convergedForces_ = reference::computeConvergedForces(system, frame).force;
    convergedKey_ = convergedKey;
  }
  return errors_[key] = reference::computeTotalForceError(system, frame, convergedForces_).getRelativeError();
}

}  // namespace pairbench
