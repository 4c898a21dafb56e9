// The memory of one locality's outer and inner pair list. kernels/layout.h describes the contents.
#pragma once

#include <cstdint>

#include "engine/model/options.h"
#include "engine/pairlist/list_capacity.h"
#include "engine/runtime/array.h"
#include "engine/runtime/locality.h"

namespace pairbench {

class PairList {
 public:
  PairList(Device& device, Locality locality, const EngineOptions& options);

  /// Starts a list of the size `estimate`. Set `mayHavePairs` to false if it is empty.
  void reset(const kernels::Grid& grid, const ListSize& estimate, bool mayHavePairs);
  /// Allocates for the corrected estimate. Throws DeviceError, with the size, if the device is too small.
  void reserve();
  /// Corrects later estimates with the `state` of a list that had this `estimate`.
  void observeSize(const ListSize& estimate, const kernels::ListState& state) {
    capacityEstimator_.observe(estimate, state);
  }
  void markEmpty() { mayHavePairs_ = false; }

  /// False if the host knows that the list is empty.
  [[nodiscard]] bool mayHavePairs() const { return mayHavePairs_; }
  [[nodiscard]] const kernels::ListShape& shape() const { return shape_; }
  [[nodiscard]] const ListSize& estimate() const { return estimate_; }
  [[nodiscard]] int maxIClusterCount() const { return maxIClusterCount_; }
  /// For the size of launches.
  [[nodiscard]] std::size_t expectedTaskCount() const { return expectedTaskCount_; }

  [[nodiscard]] Slice<kernels::OuterTask> outerTasks() const { return outerTasks_.all(); }
  [[nodiscard]] Slice<kernels::Quad> outerQuads() const { return outerQuads_.all(); }
  [[nodiscard]] Slice<kernels::InnerTask> innerTasks() const { return innerTasks_.all(); }
  [[nodiscard]] Slice<kernels::BinEnds> binEnds() const { return binEnds_.all(); }
  [[nodiscard]] Slice<std::uint32_t> innerWords() const { return innerWords_.all(); }

 private:
  Device& device_;
  Placement outerPlacement_;
  ListCapacityEstimator capacityEstimator_;
  kernels::ListShape shape_;
  ListSize estimate_;
  bool mayHavePairs_ = false;
  int atomCount_ = 0;
  int maxIClusterCount_ = 0;
  std::size_t expectedTaskCount_ = 0;

  Array<kernels::OuterTask> outerTasks_;
  Array<kernels::Quad> outerQuads_;
  Array<kernels::InnerTask> innerTasks_;
  Array<kernels::BinEnds> binEnds_;
  Array<std::uint32_t> innerWords_;
};

}  // namespace pairbench
