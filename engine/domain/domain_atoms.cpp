#include "engine/domain/domain_atoms.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "engine/model/errors.h"
#include "engine/model/validate.h"

namespace pairbench::domain {
namespace {

// A domain's size varies between searches, and each reallocation waits for the device.
constexpr double kAtomGrowthMargin = 0.1;

}  // namespace

DomainAtoms::DomainAtoms(Device& device, const TimedStream& stream, const EngineOptions& options,
                         std::span<const AtomRecord> home, std::span<const std::int32_t> patterns)
    : device_(device),
      stream_(stream),
      program_(compileKernels(device)),
      searchesOnHost_(options.search == SearchMode::Host),
      hostHasParameters_(options.uploadsParametersAtSearch()),
      homeCount_(home.size()),
      destinations_(device),
      exports_(device),
      scan_(device) {
  patterns_.reserve(device, patterns.size(), Placement::Device, 0);
  home_.reserve(device, homeCount_, Placement::Device, kAtomGrowthMargin);
  stream.upload(Phase::AtomDataH2d, {Slice{patterns_.slice(0, patterns.size()).region,
                                           const_cast<std::int32_t*>(patterns.data())},
                                     Slice{this->home().region, const_cast<AtomRecord*>(home.data())}});
  reserveIncoming(0);
  unpack(std::array{0}, 0);
  stream.stream().synchronize();
}

void DomainAtoms::checkAtomCount(std::size_t deviceCount) const {
  if (deviceCount == homeCount_) return;
  throw DeviceError(fmt::format("{} counted {} home atoms in a domain that has {}", device_.info().id,
                                deviceCount, homeCount_));
}

void DomainAtoms::enqueueHistogram(const Partition& partition, bool isFirstSplit) {
  const auto cellCount = static_cast<int>(partition.cells().size());
  binCount_ = homeCount_ > 0 ? static_cast<std::size_t>(cellCount) * BinCount : 0;
  if (binCount_ == 0) return;
  cells_.reserve(device_, cellCount, Placement::Both);
  std::ranges::transform(partition.cells(), cells_.host(), &Partition::Cell::bounds);
  histogram_.reserve(device_, binCount_, Placement::Both, 0);
  const Slice<std::uint32_t> histogram = histogram_.slice(0, binCount_);
  stream_.enqueueTimed(Phase::Partition, [&](Stream& stream) {
    if (cellCount > 1) stream.upload(cells_.slice(0, cellCount).region, cells_.host());
    stream.fill(histogram.region, 0);
    launchItems(stream, program_.getKernel("countBins"), homeCount_, partition.reciprocalBox(),
                partition.getSplitAxis().value(), cellCount, reads(cells_.all()),
                reads(isFirstSplit ? homePositions() : Slice<Vec3f>{}), writes(home()), writes(histogram));
    stream.download(histogram.host, histogram.region);
  });
  stream_.stream().flush();
}

std::span<const std::uint32_t> DomainAtoms::waitForHistogram() {
  stream_.stream().synchronize();
  const std::span<const std::uint32_t> counts(histogram_.host(), binCount_);
  checkAtomCount(std::accumulate(counts.begin(), counts.end(), std::size_t{0}));
  return counts;
}

Slice<AtomRecord> DomainAtoms::packByDestination(const ReciprocalBox& box,
                                                 std::span<const FractionBox> destinations) {
  if (homeCount_ == 0) return {};
  destinations_.setRegions(destinations, home());
  outgoing_.reserve(device_, homeCount_, Placement::Device, kAtomGrowthMargin);
  stream_.enqueueTimed(Phase::Partition, [&](Stream& stream) {
    destinations_.enqueueSelect(stream, box, patterns_.all(), false);
    destinations_.enqueuePack(stream, outgoing_.all());
  });
  return outgoing_.all();
}

Slice<AtomRecord> DomainAtoms::reserveIncoming(std::size_t atomCount) {
  incoming_.reserve(device_, atomCount, Placement::Device, kAtomGrowthMargin);
  return incoming_.all();
}

void DomainAtoms::mergeIncoming(std::span<const std::int32_t> runStarts) {
  homeCount_ = runStarts.back();
  if (homeCount_ == 0) return;
  home_.reserve(device_, homeCount_, Placement::Device, kAtomGrowthMargin);
  runStarts_.assign(device_, runStarts, Placement::Both);
  stream_.enqueueTimed(Phase::Partition, [&](Stream& stream) {
    stream.upload(runStarts_.slice(0, runStarts.size()).region, runStarts_.host());
    launchItems(stream, program_.getKernel("mergeRuns"), homeCount_, static_cast<int>(runStarts.size()) - 1,
                reads(runStarts_.all()), reads(incoming_.all()), writes(home()));
  });
}

void DomainAtoms::selectExports(const ReciprocalBox& box, std::span<const FractionBox> regions) {
  exports_.setRegions(regions, home());
  if (homeCount_ == 0) return;
  stream_.enqueueTimed(Phase::Partition,
                       [&](Stream& stream) { exports_.enqueueSelect(stream, box, patterns_.all(), true); });
  stream_.stream().flush();
}

const AtomSelection& DomainAtoms::waitForExports() {
  stream_.stream().synchronize();
  checkAtomCount(exports_.getTotalSize().atoms);
  return exports_;
}

Slice<AtomRecord> DomainAtoms::packExports(std::size_t atomCount) {
  if (atomCount == 0) return {};
  outgoing_.reserve(device_, atomCount, Placement::Device, kAtomGrowthMargin);
  stream_.enqueueTimed(Phase::Partition,
                       [&](Stream& stream) { exports_.enqueuePack(stream, outgoing_.all()); });
  return outgoing_.all();
}

void DomainAtoms::allocateView(int haloCount, std::size_t exclusionCount) {
  const std::size_t count = homeCount_ + haloCount;
  const auto reserve = [this](auto& array, std::size_t size, bool hasHostCopy) {
    array.reserve(device_, size, hasHostCopy ? Placement::Both : Placement::Device, kAtomGrowthMargin);
    return array.slice(0, size);
  };
  reserve(ids_, count, true);
  view_ = {{static_cast<int>(homeCount_), haloCount},
           reserve(positions_, count, true),
           reserve(charges_, count, hostHasParameters_),
           reserve(types_, count, hostHasParameters_),
           reserve(exclusionStart_, count + 1, searchesOnHost_),
           reserve(excluded_, exclusionCount, searchesOnHost_)};
}

void DomainAtoms::unpack(std::span<const std::int32_t> runStarts, std::size_t exclusionCount) {
  allocateView(runStarts.back(), exclusionCount);
  hasHostIds_ = false;
  if (homeCount_ == 0) return;
  runStarts_.assign(device_, runStarts, Placement::Both);
  const auto homeCount = static_cast<int>(homeCount_);
  stream_.enqueueTimed(Phase::Partition, [&](Stream& stream) {
    launchItems(stream, program_.getKernel("unpackRecords"), view_.totalCount(), homeCount, reads(home()),
                reads(incoming_.all()), reads(patterns_.all()), writes(view_.positions), writes(ids_.all()),
                writes(view_.charges), writes(view_.types), writes(view_.exclusionStart));
    if (exclusionCount == 0) {
      stream.fill(view_.exclusionStart.region, 0);
      return;
    }
    scan_.enqueue(stream, view_.exclusionStart, PrefixSum::Summand::Word, view_.exclusionStart);
    stream.upload(runStarts_.slice(0, runStarts.size()).region, runStarts_.host());
    launchItems(stream, program_.getKernel("mapExclusions"), view_.totalCount(), homeCount,
                static_cast<int>(runStarts.size()) - 1, reads(runStarts_.all()), reads(home()),
                reads(incoming_.all()), reads(patterns_.all()), reads(ids_.all()),
                reads(view_.exclusionStart), writes(view_.excluded));
  });
  if (hostHasParameters_) stream_.download(Phase::Partition, {view_.charges, view_.types});
  if (searchesOnHost_) stream_.download(Phase::Partition, {view_.exclusionStart, view_.excluded});
}

std::span<const std::int32_t> DomainAtoms::fetchHomeIds() {
  if (!std::exchange(hasHostIds_, true) && homeCount_ > 0) {
    stream_.download(Phase::Partition, {homeIds()});
    stream_.stream().synchronize();
  }
  return {ids_.host(), homeCount_};
}

std::optional<std::int32_t> DomainAtoms::findInvalidAtom() const {
  stream_.download(Phase::XD2h, {view_.positions, ids_.slice(0, view_.totalCount())});
  stream_.stream().synchronize();
  const auto isValid = [](float coordinate) { return std::abs(coordinate) <= kMaxCoordinate; };
  for (int index = 0; index < view_.totalCount(); ++index) {
    if (!std::ranges::all_of(view_.positions.host[index], isValid)) return ids_.host()[index];
  }
  return std::nullopt;
}

}  // namespace pairbench::domain
