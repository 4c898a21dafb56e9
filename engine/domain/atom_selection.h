// The host side of kernels/selection.h. The caller times the commands.
#pragma once

#include <cstdint>
#include <span>

#include "engine/domain/layout.h"

namespace pairbench::domain {

/// Exclusive prefix sums on one stream.
class PrefixSum {
 public:
  enum class Summand { Word, BitCount };

  explicit PrefixSum(Device& device);
  /// `sums` may be `words`.
  void enqueue(Stream& stream, const Slice<std::uint32_t>& words, Summand summand,
               const Slice<std::uint32_t>& sums) const;

 private:
  Program& program_;
  Array<std::uint32_t> groupSums_;
};

/// For each of several regions of the box, a domain's home atoms within it, in their order.
class AtomSelection {
 public:
  explicit AtomSelection(Device& device) : device_(device), program_(compileKernels(device)), scan_(device) {}

  /// Allocates. The commands of the previous selection must be complete.
  void setRegions(std::span<const FractionBox> regions, const Slice<AtomRecord>& atoms);
  /// With `downloadsSizes`, getSize() is valid once the stream has run these commands.
  void enqueueSelect(Stream& stream, const ReciprocalBox& box, const Slice<std::int32_t>& patterns,
                     bool downloadsSizes) const;
  /// Writes the selected atoms, region after region.
  void enqueuePack(Stream& stream, const Slice<AtomRecord>& packed) const;

  [[nodiscard]] SelectionSize getSize(std::size_t region) const { return sizes_.host()[region]; }
  /// Returns the size of all atoms, selected or not.
  [[nodiscard]] SelectionSize getTotalSize() const { return getSize(regionCount_); }

  [[nodiscard]] std::uint32_t getFirstMask(std::size_t region) const { return region * masksPerRegion_; }
  [[nodiscard]] Slice<std::uint32_t> masks() const { return masks_.slice(0, getFirstMask(regionCount_)); }
  [[nodiscard]] Slice<std::uint32_t> offsets() const { return offsets_.slice(0, getFirstMask(regionCount_)); }

 private:
  Device& device_;
  Program& program_;
  PrefixSum scan_;
  Slice<AtomRecord> atoms_;
  int regionCount_ = 0;
  std::uint32_t masksPerRegion_ = 0;
  Array<FractionBox> regions_;
  Array<SelectionSize> sizes_;
  Array<std::uint32_t> masks_, offsets_;
};

}  // namespace pairbench::domain
