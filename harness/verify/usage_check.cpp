#include "harness/verify/usage_check.h"

#include <fmt/format.h>

#include <filesystem>
#include <optional>
#include <tuple>

#include "harness/common/errors.h"

namespace pairbench {
namespace {

/// Without such options the file need not be read, so earlier results are invalidated before a read that may
/// be slow or run out of memory.
bool dependsOnSystem(const SystemUsage& usage) {
  return usage.load != LoadOptions{} || usage.frame != 0 || usage.needsStoredForces ||
         usage.configuration.lists.innerBuffer || usage.rankCount > 1;
}

}  // namespace

void checkSystemUsage(const std::string& system, const SystemUsage& usage) {
  std::optional<Dataset> dataset;
  if (std::error_code ignored; !std::filesystem::exists(system, ignored)) {
    dataset = readNamedSystem(system);
  } else if (dependsOnSystem(usage)) {
    std::ignore = captureError([&] { dataset = readNamedSystem(system); });
  }
  if (!dataset) return;

  const Interactions interactions = validateLoadOptions(system, *dataset, usage.load);
  validateConfiguration(usage.configuration, interactions, usage.usesReference, usage.rankCount);
  if (const std::size_t frameCount = dataset->trajectory.frames.size(); usage.frame >= frameCount) {
    throw InputError(
        fmt::format("{} has no frame {}: its frames are 0 to {}", system, usage.frame, frameCount - 1));
  }
  // A file without stored forces is bad input. Options that invalidate them are a usage error.
  if (usage.needsStoredForces && dataset->stored) {
    std::ignore = getStoredForces(loadSystem(system, std::move(*dataset), usage.load));
  }
}

const Forces& getStoredForces(const LoadedSystem& loaded) {
  if (!loaded.stored) {
    throw InputError(
        fmt::format("cannot verify {} against a stored answer: {}", loaded.name, loaded.missingStoredReason));
  }
  return loaded.stored->forces;
}

}  // namespace pairbench
