#include "harness/stepper/memory_check.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/domain/domain_set.h"
#include "engine/model/box_geometry.h"
#include "engine/model/errors.h"

namespace pairbench {

void checkDeviceMemory(const std::string& name, const Dataset& cell, const LoadOptions& options,
                       std::span<Device* const> devices, const Configuration& configuration, int rankCount) {
  if (devices.empty()) return;
  const Box& box = cell.trajectory.frames.at(0).box;
  const double density = static_cast<double>(cell.system.atomCount()) / computeVolume(box);
  const std::size_t atomCount = cell.system.atomCount() * options.tiling.copyCount();
  // Past the atom limit the options cannot be resolved, and the error below states that limit.
  const Interactions interactions =
      atomCount > kMaxAtoms ? cell.system.interactions : validateLoadOptions(name, cell, options);
  const auto domains = static_cast<std::size_t>(configuration.domains);
  const auto [domainBytes, meshBytes] = DomainSet::estimateDeviceBytes(
      atomCount, configuration.domains, density, interactions, configuration.engine);

  const std::size_t localDomainCount = rankCount > 1 ? 1 : domains;
  for (std::size_t index = 0; index < std::min(devices.size(), localDomainCount); ++index) {
    const DeviceInfo& device = devices[index]->info();
    const std::size_t requiredBytes =
        domainBytes * ((localDomainCount - index - 1) / devices.size() + 1) + (index == 0 ? meshBytes : 0);
    if (requiredBytes <= device.capabilities.memoryBytes) continue;
    constexpr double kGiB = 0x1p30;
    const std::string message =
        fmt::format("{} atoms need about {:.1f} GiB on {} ({}), which has {:.1f} GiB", atomCount,
                    static_cast<double>(requiredBytes) / kGiB, device.id, device.name,
                    static_cast<double>(device.capabilities.memoryBytes) / kGiB);
    if (atomCount > kMaxAtoms) throw InputError(fmt::format("{}; the limit is {} atoms", message, kMaxAtoms));
    throw DeviceError(message + ": use a smaller system, or distribute its domains over several devices");
  }
}

}  // namespace pairbench
