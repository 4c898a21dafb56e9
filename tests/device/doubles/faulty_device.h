// A wrapper that injects faults into a real device.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>

#include "engine/device/device.h"

namespace pairbench::test {

/// A test keeps this, and may change the atomic members from any thread while the device works.
struct Faults {
  /// Called before each launch with the kernel's name, to inject a fault at a chosen launch.
  std::function<void(const std::string& kernel)> beforeLaunch;

  /// Flips the lowest bit in the middle of this argument of the next launch, just before it runs.
  std::atomic<int> flipBitInArgument = -1;
  /// Every download of this many bytes has a high bit of its middle float flipped.
  std::atomic<std::size_t> corruptDownloadsOfBytes = 0;
  /// Commands block for as long as it is set.
  std::atomic<bool> hung = false;
  /// Commands throw DeviceError.
  std::atomic<bool> lost = false;
  /// createBuffer() throws DeviceError if the total would exceed this many bytes.
  std::atomic<std::size_t> memoryBytes = SIZE_MAX;
  /// Timers report a noise-free model instead of the clock: this many µs for each launch, and for each
  /// 10 kB copied.
  std::atomic<double> usPerLaunch = 100, usPer10Kb = 1;
};

/// `identity` replaces the device's own description. The real device must outlive the result.
std::unique_ptr<Device> createFaultyDevice(Device& real, std::shared_ptr<Faults> faults,
                                           std::optional<DeviceInfo> identity = {});

}  // namespace pairbench::test
