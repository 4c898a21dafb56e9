// What the tile plan and the FFT plan share.
#pragma once

#include "engine/pme/launch_plan.h"

namespace pairbench::pme {

inline constexpr int kWarpSize = 32;

template <class T>
constexpr T divideRoundingUp(T dividend, T divisor) {
  return (dividend + divisor - 1) / divisor;
}
constexpr int roundUpToMultiple(int value, int factor) { return divideRoundingUp(value, factor) * factor; }

/// Rows of the spectrum start on 32-byte sectors.
constexpr int getModePitch(const GridSize& size) { return roundUpToMultiple(size[2] / 2 + 1, 4); }

constexpr CodeOptions getCodeOptions(const DeviceLimits& limits) {
  return {limits.isGpu, limits.hasOverlappedLaunch};
}

}  // namespace pairbench::pme
