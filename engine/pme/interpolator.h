// The transfers between atoms and a grid: binning, spreading and gathering.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "engine/model/system.h"
#include "engine/pme/fixed_point_grid.h"
#include "engine/pme/launch_plan.h"
#include "engine/runtime/array.h"

namespace pairbench::pme {

class Interpolator {
 public:
  static std::size_t estimateDeviceBytes(const GridSize& size, std::size_t atomCount);

  /// `weights` are in the grid's fixed-point units, and must not be empty. Waits for their upload on
  /// `stream`.
  Interpolator(Device& device, Stream& stream, const TilePlan& plan, std::span<const double> weights);

  /// Bins the atoms first if `rebin` is set or if they have not been binned yet.
  void enqueueSpread(Stream& stream, Region positions, const Box& box, bool rebin,
                     const FixedPointGrid& grid);
  /// An atom's force is -forceFactor times its weight times the gradient of the interpolated `potential`.
  void enqueueGather(Stream& stream, Region positions, const Box& box, double forceFactor,
                     Slice<std::uint32_t> potential, Slice<Vec3f> forces);

 private:
  void enqueueBinning(Stream& stream, Region positions, const DoubleTriangle& inverseBox);

  TilePlan plan_;
  Program& program_;
  Kernel& binKernel_ = program_.getKernel("binAtoms");
  Kernel& scanKernel_ = program_.getKernel("scanTileCounts");
  Kernel& clearKernel_ = program_.getKernel("clearGrid");
  Kernel& spreadKernel_ = program_.getKernel("spreadAtoms");
  Kernel& gatherKernel_ = program_.getKernel("gatherForces");
  Array<float> weights_;
  Array<BinnedAtom> binnedAtoms_;
  Array<std::uint32_t> tileCounters_, tileStarts_;
  bool isBinned_ = false;
};

}  // namespace pairbench::pme
