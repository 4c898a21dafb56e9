// The shared atoms: home atoms whose positions other domains import, and whose forces they return.
#pragma once

#include <cstdint>
#include <span>

#include "engine/model/system.h"
#include "engine/runtime/streams.h"

namespace pairbench {

/// With resident data it packs on the device, and otherwise on the host.
class HaloStage {
 public:
  HaloStage(Device& device, DataMode mode);

  /// The device must be idle.
  void setAtoms(std::span<const std::int32_t> sharedAtoms);
  /// Returns the indices, if they have not been uploaded yet.
  [[nodiscard]] std::vector<Transfer> takeUploads();
  [[nodiscard]] std::size_t sharedCount() const { return sharedCount_; }

  /// With resident data, packs and downloads the shared positions.
  void enqueuePositions(const Slice<Vec3f>& homePositions, const TimedStream& stream) const;
  /// With resident data, waits for enqueuePositions().
  [[nodiscard]] std::span<const Vec3f> getPositions(const Slice<Vec3f>& homePositions) const;
  /// Adds one force per shared atom to `homeForces`, which must be complete.
  void addForces(std::span<const Vec3f> forces, const Slice<Vec3f>& homeForces,
                 const TimedStream& stream) const;

 private:
  Device& device_;
  bool isResident_;
  std::unique_ptr<Event> positionsDownloaded_;
  Program* program_ = nullptr;
  std::size_t sharedCount_ = 0;
  bool hasPendingUpload_ = false;
  Array<std::int32_t> sharedAtoms_;
  Array<Vec3f> packedPositions_, packedForces_;
};

}  // namespace pairbench
