#include "engine/domain/atom_selection.h"

#include <algorithm>

namespace pairbench::domain {

PrefixSum::PrefixSum(Device& device) : program_(compileKernels(device)) {
  groupSums_.allocate(device, GroupSize, Placement::Device);
}

void PrefixSum::enqueue(Stream& stream, const Slice<std::uint32_t>& words, Summand summand,
                        const Slice<std::uint32_t>& sums) const {
  constexpr int kMinSegmentLength = 16;
  const auto wordCount = static_cast<int>(words.size());
  const int segmentLength = std::max(kMinSegmentLength, wordCount / (GroupSize * GroupSize) + 1);
  const LaunchShape shape{makeLaunchShape(wordCount, segmentLength * GroupSize).groups, GroupSize};
  const int sumsBitCounts = summand == Summand::BitCount ? 1 : 0;
  if (shape.groups > 1) {
    launch(stream, program_.getKernel("sumGroups"), shape, wordCount, segmentLength, sumsBitCounts,
           reads(words), writes(groupSums_.all()));
  }
  launch(stream, program_.getKernel("scanGroups"), shape, wordCount, segmentLength, sumsBitCounts,
         reads(words), reads(groupSums_.all()), writes(sums));
}

void AtomSelection::setRegions(std::span<const FractionBox> regions, const Slice<AtomRecord>& atoms) {
  constexpr double kGrowthMargin = 0.5;
  atoms_ = atoms;
  regionCount_ = static_cast<int>(regions.size());
  masksPerRegion_ = (atoms.size() + MaskBits - 1) / MaskBits;
  regions_.assign(device_, regions, Placement::Both);
  sizes_.reserve(device_, regionCount_ + 1, Placement::Both);
  std::fill_n(sizes_.host(), regionCount_ + 1, SelectionSize{});
  masks_.reserve(device_, getFirstMask(regionCount_), Placement::Device, kGrowthMargin);
  offsets_.reserve(device_, getFirstMask(regionCount_), Placement::Device, kGrowthMargin);
}

void AtomSelection::enqueueSelect(Stream& stream, const ReciprocalBox& box,
                                  const Slice<std::int32_t>& patterns, bool downloadsSizes) const {
  const Slice<SelectionSize> sizes =
      downloadsSizes ? sizes_.slice(0, regionCount_ + 1) : Slice<SelectionSize>{};
  if (downloadsSizes) stream.fill(sizes.region, 0);
  if (regionCount_ > 0) {
    stream.upload(regions_.slice(0, regionCount_).region, regions_.host());
    stream.fill(masks().region, 0);
  }
  launchItems(stream, program_.getKernel("markRegions"), atoms_.size(), box, regionCount_, masksPerRegion_,
              reads(regions_.all()), reads(atoms_), reads(patterns), writes(masks_.all()), writes(sizes));
  if (regionCount_ > 0) scan_.enqueue(stream, masks(), PrefixSum::Summand::BitCount, offsets());
  if (downloadsSizes) stream.download(sizes.host, sizes.region);
}

void AtomSelection::enqueuePack(Stream& stream, const Slice<AtomRecord>& packed) const {
  launchItems(stream, program_.getKernel("packRecords"), atoms_.size(), regionCount_, masksPerRegion_,
              reads(masks()), reads(offsets()), reads(atoms_), writes(packed));
}

}  // namespace pairbench::domain
