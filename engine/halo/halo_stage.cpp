#include "engine/halo/halo_stage.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "engine/runtime/kernel_source.h"
#include "engine/runtime/launch.h"

namespace pairbench {
namespace embedded {
std::string_view getHaloSource();
}  // namespace embedded
namespace {

constexpr int kHaloGroupSize = 64;
constexpr std::size_t kMinParallelSharedAtoms = 8192;

}  // namespace

HaloStage::HaloStage(Device& device, DataMode mode)
    : device_(device), isResident_(mode == DataMode::Resident), positionsDownloaded_(device.createEvent()) {}

void HaloStage::setAtoms(std::span<const std::int32_t> sharedAtoms) {
  sharedCount_ = sharedAtoms.size();
  hasPendingUpload_ = isResident_ && sharedCount_ > 0;
  if (sharedCount_ == 0) return;
  const Placement placement = isResident_ ? Placement::Both : Placement::Host;
  sharedAtoms_.assign(device_, sharedAtoms, placement);
  packedPositions_.reserve(device_, sharedCount_, placement, 0.1);
  if (!isResident_) return;
  packedForces_.reserve(device_, sharedCount_, placement, 0.1);
  if (program_) return;
  program_ = &device_.compile("halo", fmt::format("{}#define GROUP_SIZE {}\n{}", embedded::getKernelPrelude(),
                                                  kHaloGroupSize, embedded::getHaloSource()));
}

std::vector<Transfer> HaloStage::takeUploads() {
  if (!std::exchange(hasPendingUpload_, false)) return {};
  return {sharedAtoms_.slice(0, sharedCount_)};
}

void HaloStage::enqueuePositions(const Slice<Vec3f>& homePositions, const TimedStream& stream) const {
  if (!isResident_ || sharedCount_ == 0) return;
  {
    const auto scope = stream.timeKernels(Phase::Halo);
    launch(stream.stream(), program_->getKernel("packSharedPositions"),
           makeLaunchShape(3 * sharedCount_, kHaloGroupSize), static_cast<int>(3 * sharedCount_),
           reads(sharedAtoms_.all()), reads(homePositions), writes(packedPositions_.all()));
  }
  stream.download(Phase::XD2h, {packedPositions_.slice(0, sharedCount_)});
  stream.stream().record(*positionsDownloaded_);
}

std::span<const Vec3f> HaloStage::getPositions(const Slice<Vec3f>& homePositions) const {
  const std::span packed(packedPositions_.host(), sharedCount_);
  if (packed.empty()) return packed;
  if (isResident_) {
    positionsDownloaded_->wait();
  } else {
    const std::int32_t* atoms = sharedAtoms_.host();
#pragma omp parallel for if (packed.size() > kMinParallelSharedAtoms)
    for (std::size_t k = 0; k < packed.size(); ++k) packed[k] = homePositions.host[atoms[k]];
  }
  return packed;
}

void HaloStage::addForces(std::span<const Vec3f> forces, const Slice<Vec3f>& homeForces,
                          const TimedStream& stream) const {
  if (forces.empty()) return;
  if (!isResident_) {
    const std::int32_t* atoms = sharedAtoms_.host();
#pragma omp parallel for if (forces.size() > kMinParallelSharedAtoms)
    for (std::size_t k = 0; k < forces.size(); ++k) {
      for (int axis = 0; axis < 3; ++axis) homeForces.host[atoms[k]][axis] += forces[k][axis];
    }
    return;
  }
  std::ranges::copy(forces, packedForces_.host());
  stream.upload(Phase::Halo, {packedForces_.slice(0, forces.size())});
  {
    const auto scope = stream.timeKernels(Phase::Halo);
    launch(stream.stream(), program_->getKernel("addSharedForces"),
           makeLaunchShape(3 * forces.size(), kHaloGroupSize), static_cast<int>(3 * forces.size()),
           reads(sharedAtoms_.all()), reads(packedForces_.all()), writes(homeForces));
  }
  stream.stream().flush();
}

}  // namespace pairbench
