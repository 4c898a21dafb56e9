#include "engine/pairlist/pair_list.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/model/errors.h"

namespace pairbench {

PairList::PairList(Device& device, Locality locality, const EngineOptions& options)
    : device_(device),
      outerPlacement_(options.search == SearchMode::Host ? Placement::Both : Placement::Device),
      capacityEstimator_(options.initialListCapacityScale),
      shape_{.locality = static_cast<std::uint32_t>(locality)} {}

void PairList::reset(const kernels::Grid& grid, const ListSize& estimate, bool mayHavePairs) {
  estimate_ = estimate;
  mayHavePairs_ = mayHavePairs;
  atomCount_ = grid.atomCount[shape_.locality];

  const int slotCapacity = grid.slotCapacity[shape_.locality];
  maxIClusterCount_ = slotCapacity / kernels::ClusterSize;
  const int padding = std::min(atomCount_ / 8, slotCapacity - atomCount_);
  expectedTaskCount_ = (atomCount_ + padding) / kernels::ClusterSize + 1;
}

void PairList::reserve() {
  constexpr double kGrowthMargin = 0.08;
  const ListSize size = capacityEstimator_.computeCapacity(estimate_);
  const Capabilities& limits = device_.info().capabilities;
  const double largestBufferBytes =
      std::max(ListSize{size.quads, 0}.computeBytes(), ListSize{0, size.batches}.computeBytes());
  if (size.computeBytes() > limits.memoryBytes || largestBufferBytes > limits.maxBufferBytes ||
      std::max(size.quads, size.batches) > 0x1p31) {
    throw DeviceError(fmt::format(
        "the pair lists of {} atoms need about {:.1f} GB, but {} has {:.1f} GB, and {:.1f} GB in one buffer",
        atomCount_, size.computeBytes() / 1e9, device_.info().id, limits.memoryBytes / 1e9,
        limits.maxBufferBytes / 1e9));
  }
  outerQuads_.reserve(device_, static_cast<std::size_t>(size.quads), outerPlacement_, kGrowthMargin);
  const double extraTasks = ListSize{1.0 * outerQuads_.capacity()}.computeMaxExtraTasks();
  outerTasks_.reserve(device_, maxIClusterCount_ + static_cast<std::size_t>(extraTasks), outerPlacement_);
  innerTasks_.reserve(device_, outerTasks_.capacity(), Placement::Device, 0);
  binEnds_.reserve(device_, outerTasks_.capacity(), Placement::Device, 0);
  constexpr std::size_t kReadAheadBatches = 3 * kernels::MaxTaskParts;  // by the force kernel
  innerWords_.reserve(device_,
                      (static_cast<std::size_t>(size.batches) + kReadAheadBatches) * kernels::BatchSize,
                      Placement::Device, kGrowthMargin);
  shape_.taskCapacity = outerTasks_.capacity();
  shape_.quadCapacity = outerQuads_.capacity();
  shape_.batchCapacity = innerWords_.capacity() / kernels::BatchSize - kReadAheadBatches;
}

}  // namespace pairbench
