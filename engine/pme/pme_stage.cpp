#include "engine/pme/pme_stage.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/model/errors.h"
#include "engine/pme/mesh.h"

namespace pairbench {
namespace {

/// Throws InputError, with the nearest size that fits, if a mesh's grids exceed `availableBytes` or the
/// device's limit for one buffer.
void requireGridFits(const DeviceInfo& device, const PmeGrid& grid, std::size_t availableBytes) {
  const auto fitsDevice = [&](const GridSize& size) {
    return pme::countGridWords(size) * sizeof(float) <= device.capabilities.maxBufferBytes &&
           pme::Convolution::estimateDeviceBytes(size) <= availableBytes;
  };
  if (fitsDevice(grid.size)) return;
  std::int64_t maxPointCount =
      std::min({static_cast<std::size_t>(countGridPoints(grid.size)),
                device.capabilities.maxBufferBytes / sizeof(float), availableBytes / (2 * sizeof(float))});
  GridSize nearest = findNearestGridSize(grid, maxPointCount);
  while (maxPointCount > 0 && !fitsDevice(nearest)) {
    maxPointCount = maxPointCount * 9 / 10;
    nearest = findNearestGridSize(grid, maxPointCount);
  }
  throw InputError(fmt::format(
      "the PME grid {} is too large for {}: it needs {} MiB, of which {} MiB in one buffer, and the device "
      "allows {} "
      "and {} MiB; the nearest grid that fits is {}",
      formatGridSize(grid.size), device.id, pme::Convolution::estimateDeviceBytes(grid.size) >> 20,
      pme::countGridWords(grid.size) * sizeof(float) >> 20, availableBytes >> 20,
      device.capabilities.maxBufferBytes >> 20, formatGridSize(nearest)));
}

}  // namespace

std::size_t PmeStage::estimateDeviceBytes(const Interactions& interactions, std::size_t atomCount) {
  std::size_t bytes = interactions.hasMesh() ? atomCount * sizeof(Vec3f) : 0;
  for (const pme::MeshSettings& mesh : pme::listMeshes(interactions)) {
    validate(mesh.grid);
    bytes += pme::Convolution::estimateDeviceBytes(mesh.grid.size) +
             pme::Interpolator::estimateDeviceBytes(mesh.grid.size, atomCount);
  }
  return bytes;
}

PmeStage::PmeStage(Device& device, const Interactions& interactions)
    : PmeStage(device, interactions, pme::getDeviceLimits(device.info())) {}

PmeStage::PmeStage(Device& device, const Interactions& interactions, const pme::DeviceLimits& limits)
    : device_(device) {
  const std::vector<pme::MeshSettings> meshes = pme::listMeshes(interactions);
  for (const pme::MeshSettings& mesh : meshes) {
    validate(mesh.grid);
    // A quarter of the memory is left for the atoms and the pair lists.
    requireGridFits(device.info(), mesh.grid, device.info().capabilities.memoryBytes / 4 * 3 / meshes.size());
    meshes_.push_back(std::make_unique<pme::Mesh>(device, limits, mesh));
  }
  if (interactions.vdw != VdwKind::Ewald) return;
  for (std::size_t type = 0; type < static_cast<std::size_t>(interactions.typeCount); ++type) {
    dispersionWeights_.push_back(std::sqrt(interactions.c6[type * (interactions.typeCount + 1)]));
  }
}

PmeStage::~PmeStage() = default;

bool PmeStage::setAtoms(const AtomSet& atoms, const TimedStream& stream) {
  if (atoms.size() == 0) return false;
  forces_.allocate(device_, atoms.size(), Placement::Device);
  for (const auto& mesh : meshes_) {
    std::vector<double> weights = atoms.charges;
    if (mesh->settings().isDispersion) {
      std::ranges::transform(atoms.species, weights.begin(),
                             [&](std::int32_t type) { return dispersionWeights_.at(type); });
    }
    mesh->setWeights(stream.stream(), std::move(weights));
  }
  return true;
}

ForceSource PmeStage::enqueue(const StepPlan& plan, const AtomDataView& atoms, const TimedStream& stream) {
  for (const auto& mesh : meshes_) mesh->enqueue(plan, atoms.positions.region, forces_.all(), stream);
  return {.forces = forces_.all().region};
}

Energies PmeStage::getEnergies() const {
  Energies energies;
  for (const auto& mesh : meshes_) energies += mesh->getEnergies();
  return energies;
}

}  // namespace pairbench
