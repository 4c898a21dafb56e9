#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "engine/device/device.h"
#include "harness/motion/motion.h"

namespace pairbench {

/// A motion's untiled frames on a device, and the kernel that computes the same positions from them as the
/// host.
class DeviceMotion {
 public:
  /// Uploads on `stream` and waits, so that any stream can launch afterwards.
  DeviceMotion(Device& device, const Motion& motion, Stream& stream);

  /// Fills `positions`, which must not be empty: with the atoms whose 32-bit indices are in `atoms`, or with
  /// all if that is empty. It does not allocate.
  void launch(Stream& stream, std::int64_t step, Region positions, Region atoms);

 private:
  const Motion& motion_;
  Kernel& kernel_;
  std::unique_ptr<Buffer> frames_, shifts_, wavePhases_;
  std::vector<Argument> arguments_;
};

}  // namespace pairbench
