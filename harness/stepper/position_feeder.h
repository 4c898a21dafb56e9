#pragma once

#include <map>
#include <vector>

#include "engine/domain/domain_set.h"
#include "harness/motion/device_motion.h"

namespace pairbench {

/// Writes a motion's positions into a DomainSet, on the host or, with resident data, on the devices.
class PositionFeeder {
 public:
  /// `devices` is as for DomainSet. The motion, the domains and the devices must outlive the feeder.
  PositionFeeder(const Motion& motion, DomainSet& domains, std::span<Device* const> devices);

  /// A StepController::PositionWriter.
  Box writePositions(std::int64_t time);
  [[nodiscard]] double hostMotionUs() const { return hostMotionUs_; }

 private:
  void writeHostPositions(int domain, std::int64_t time);
  void launchDeviceMotion(int domain, std::int64_t time);

  const Motion& motion_;
  DomainSet& domains_;
  std::vector<Device*> devices_;
  double hostMotionUs_ = 0;
  std::map<Device*, DeviceMotion> deviceMotions_;  // empty with DataMode::Offload
};

}  // namespace pairbench
