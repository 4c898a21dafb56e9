// One domain's atoms on its device: the host side of kernels/repartition.h.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "engine/domain/atom_selection.h"
#include "engine/domain/partition.h"
#include "engine/runtime/atom_data_view.h"
#include "engine/runtime/streams.h"

namespace pairbench::domain {

/// A repartitioning calls the methods in the order in which they are declared. Commands go to one stream.
class DomainAtoms {
 public:
  /// `home` is sorted by id. `patterns` is ExclusionPatterns::words.
  DomainAtoms(Device& device, const TimedStream& stream, const EngineOptions& options,
              std::span<const AtomRecord> home, std::span<const std::int32_t> patterns);

  /// Counts the home atoms in the partition's cells. The first split also reads the current positions.
  void enqueueHistogram(const Partition& partition, bool isFirstSplit);
  /// Returns BinCount bins for each cell, or none if there is no home atom.
  std::span<const std::uint32_t> waitForHistogram();

  /// Packs the home atoms by destination. Each is in one of the regions.
  Slice<AtomRecord> packByDestination(const ReciprocalBox& box, std::span<const FractionBox> destinations);
  /// Returns the buffer for the records that this domain receives.
  Slice<AtomRecord> reserveIncoming(std::size_t atomCount);
  /// Replaces the home atoms by the received runs. `runStarts` ends with their total length.
  void mergeIncoming(std::span<const std::int32_t> runStarts);

  /// Finds the home atoms that other domains import, for each link.
  void selectExports(const ReciprocalBox& box, std::span<const FractionBox> regions);
  const AtomSelection& waitForExports();
  Slice<AtomRecord> packExports(std::size_t atomCount);
  /// Builds view() from the home atoms and the received runs, which become the halo.
  void unpack(std::span<const std::int32_t> runStarts, std::size_t exclusionCount);

  [[nodiscard]] std::size_t homeCount() const { return homeCount_; }
  [[nodiscard]] const AtomDataView& view() const { return view_; }
  [[nodiscard]] Slice<Vec3f> homePositions() const {
    return view_.selectAtoms(Locality::Local, view_.positions);
  }
  [[nodiscard]] const AtomSelection& exports() const { return exports_; }
  [[nodiscard]] Slice<std::int32_t> homeIds() const { return ids_.slice(0, homeCount_); }
  /// Returns the host copy of homeIds(). The first call after a repartitioning waits for the stream.
  [[nodiscard]] std::span<const std::int32_t> fetchHomeIds();
  /// Waits for the stream. Returns the id of a home or halo atom whose latest position is not valid.
  [[nodiscard]] std::optional<std::int32_t> findInvalidAtom() const;

 private:
  [[nodiscard]] Slice<AtomRecord> home() const { return home_.slice(0, homeCount_); }
  void allocateView(int haloCount, std::size_t exclusionCount);
  void checkAtomCount(std::size_t deviceCount) const;

  Device& device_;
  TimedStream stream_;
  Program& program_;
  bool searchesOnHost_, hostHasParameters_;
  std::size_t homeCount_ = 0, binCount_ = 0;
  bool hasHostIds_ = false;

  Array<std::int32_t> patterns_;
  Array<AtomRecord> home_, outgoing_, incoming_;
  Array<FractionBox> cells_;
  Array<std::uint32_t> histogram_;
  Array<std::int32_t> runStarts_;
  AtomSelection destinations_, exports_;
  PrefixSum scan_;

  AtomDataView view_;
  Array<Vec3f> positions_;
  Array<float> charges_;
  Array<std::int32_t> ids_, excluded_;
  Array<std::uint32_t> types_, exclusionStart_;
};

}  // namespace pairbench::domain
