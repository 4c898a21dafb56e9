// The grids of one mesh, and their convolution with the influence function by FFT.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "engine/model/system.h"
#include "engine/pme/fixed_point_grid.h"
#include "engine/pme/launch_plan.h"
#include "engine/runtime/array.h"

namespace pairbench::pme {

/// Over all modes but zero: the sum of f |S|^2, then those of f' |S|^2 v (x) v in the order of
/// EnergySumCount. f is the function of kernels/influence.h, and S is in units of 2^GridUnitBits fixed-point
/// units.
using EnergySums = std::array<double, EnergySumCount>;

class Convolution {
 public:
  static std::size_t estimateDeviceBytes(const GridSize& size);

  /// Initialises the buffers on `stream`, and waits for it.
  Convolution(Device& device, Stream& stream, const FftPlan& plan, const PmeGrid& grid);

  /// Returns the grid onto which to spread.
  [[nodiscard]] FixedPointGrid getGrid() const;
  /// `beta` is the Ewald parameter in 1/nm.
  void enqueue(Stream& stream, const Box& box, double beta, bool computeEnergies);
  /// Returns floats: the inverse FFT of f S / (the B-spline moduli), divided by 2^GridUnitBits.
  [[nodiscard]] Slice<std::uint32_t> getPotential() const { return spectrum_.all(); }

  /// Each work-group's sums, which the caller downloads after a step with `computeEnergies`.
  [[nodiscard]] Slice<EnergySums> getGroupSums() const { return groupSums_.all(); }

 private:
  FftPlan plan_;
  Program& program_;
  Array<std::uint32_t> spectrum_;
  Array<std::uint32_t> separateGrid_;  // not allocated if the transform is in place
  Array<std::uint32_t> carries_, hasCarries_;
  Array<std::array<float, 2>> twiddles_;
  Array<float> inverseModuli_;
  Array<EnergySums> groupSums_;
};

}  // namespace pairbench::pme
