// The lists of the largest systems have more than 2^31 words. These tests place a small system's lists at
// such offsets, so that they touch little memory.
#include <gtest/gtest.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <memory>

#include "datasets/load.h"
#include "engine/atom_data.h"
#include "engine/nonbonded/nonbonded_stage.h"
#include "engine/pairlist/host_outer_list.h"
#include "tests/support/support.h"

namespace pairbench {
namespace {

constexpr std::uint64_t kWordLimit = std::uint64_t{1} << 31;

TEST(LargeIndices, TheSearchWritesEntriesAndExclusionsPastWord2ToThe32) {
  using namespace kernels;
  constexpr std::uint32_t kFirstQuad = 2 * kWordLimit / 4 + 5;
  constexpr std::size_t kBytes = (kFirstQuad + 64) * sizeof(Quad);
  void* memory =
      mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) GTEST_SKIP() << "16 GiB of address space cannot be reserved";
  const auto unmap = [](Quad* pointer) { munmap(pointer, kBytes); };
  const std::unique_ptr<Quad, decltype(unmap)> quads(static_cast<Quad*>(memory), unmap);

  // Cluster 0 lists itself and cluster 1. Its atom 2 excludes atom 3 of cluster 1.
  const ListShape shape{.taskCapacity = 1, .quadCapacity = kFirstQuad + 64};
  ListState state{.firstTasks = 1, .outerQuads = kFirstQuad};
  OuterTask task{};
  TaskWriter writer{&state, &task, quads.get(), shape, 1, 0, SpanClusters};
  PendingSpans spans{};
  threadAllocation = {};
  addSpan(writer, spans, {0, kSpanFound | kSpanFound << 4});
  writeTask(writer, spans, false);

  std::array<SortedAtom, ClusterSize> iAtoms{};
  iAtoms[2].atom = 1;
  const std::array atomSlots{ClusterSize + 3, 2};
  const std::array<kernels::uint, 3> exclusionStart{0, 0, 1};
  const std::array excluded{0};
  listExclusions(2, {.atomCount = {2, 0}}, shape, iAtoms.data(), atomSlots.data(), exclusionStart.data(),
                 excluded.data(), &state, &task, quads.get());

  EXPECT_EQ(task.firstQuad, kFirstQuad);
  EXPECT_EQ(task.exclusionCount, 1U);
  const Quad& written = quads.get()[kFirstQuad];
  EXPECT_EQ(written.word[1], kernels::uint{ClusterSize << ShiftBits});
  EXPECT_EQ(written.word[2], (1U * ClusterSize + 3) * ClusterSize + 2);
}

/// Runs a search step stage by stage, with the inner list starting at `firstWord`. Returns the pair counts by
/// slot.
std::vector<float> countPairsWithInnerListAt(Device& device, std::uint64_t firstWord) {
  const LoadedSystem loaded = loadSystem("datasets/systems/water-moving.h5");
  const Frame frame = loaded.frame(0);
  const EngineOptions options{.streams = StreamMode::Single};
  const PairPotential potential = makePairPotential(loaded.system.interactions);
  const StepPlan plan{.number = 0,
                      .box = frame.box,
                      .hasNewBox = true,
                      .output = Output::PairCounts,
                      .search = ListBuffers{},
                      .prune = PruneMode::Always,
                      .confirmsLists = true};
  StreamSet streams(device, options.streams, false);
  const TimedStream local = streams[StreamId::Local];
  AtomData atoms(device, potential, options, false);
  SearchStage search(device, {potential.range, potential.closeRange, 0, potential.lj.ljTypeCount}, options);
  ListUpdateStage lists(device, search, chooseWarpSetup(device.info(), options));
  NonbondedStage nonbonded(device, potential, search, lists, options, {});
  atoms.set(allAtoms(loaded.system));
  std::ranges::copy(frame.positions, atoms.view().positions.host);

  // Report an earlier list of this size, so that the stage allocates for it, margins included.
  search.prepare(plan, atoms.view());
  const auto firstBatch = static_cast<std::uint32_t>(firstWord / kernels::BatchSize);
  search.observeListSize(Locality::Local, search.list(Locality::Local).estimate(),
                         {.outerQuads = 50'000, .innerBatches = firstBatch + 20'000});
  search.prepare(plan, atoms.view());
  lists.prepare(plan);
  nonbonded.prepare(plan);

  search.uploadGeometry(plan, local);
  local.upload(Phase::AtomDataH2d, atoms.takeUploads());
  local.upload(Phase::AtomDataH2d, nonbonded.takeUploads());
  local.upload(Phase::XH2d, {atoms.view().positions});
  search.enqueue(atoms.view(), local);
  local.stream().fill({search.listStates().region.buffer, offsetof(kernels::ListState, innerBatches), 4},
                      firstBatch);
  nonbonded.sums().enqueueClear(local);
  lists.enqueueConversion(plan, atoms.view(), local);
  lists.enqueuePrune(plan, local);
  EXPECT_TRUE(search.confirmList(local));
  EXPECT_GT(search.listStates().host->innerBatches, firstBatch);
  nonbonded.enqueue(plan, local);

  std::vector<kernels::Float4> sorted(frame.positions.size());
  local.stream().download(sorted.data(),
                          nonbonded.sums().selectSlots(Locality::Local).slice(0, sorted.size()).region);
  streams.synchronize();
  std::vector<float> counts(sorted.size());
  std::ranges::transform(sorted, counts.begin(), &kernels::Float4::x);
  return counts;
}

TEST(LargeIndices, PruneAndForceKernelsUseAnInnerListPast4GiB) {
  for (Device* device : test::getTestDevices()) {
    SCOPED_TRACE(device->info().id);
    // Past word 2^31 where one buffer can be that large, and otherwise past byte 2^32.
    constexpr double kBytesPerWord = 1.2 * sizeof(std::uint32_t);  // with the growth margins
    const std::size_t limit = device->info().capabilities.maxBufferBytes;
    if (limit < kBytesPerWord * kWordLimit / 2)
      GTEST_SKIP() << device->info().id << " has no buffer above 4 GiB";
    const std::vector<float> expected = countPairsWithInnerListAt(*device, 0);
    ASSERT_GT(expected.front(), 100);
    EXPECT_EQ(
        countPairsWithInnerListAt(*device, limit > kBytesPerWord * kWordLimit ? kWordLimit : kWordLimit / 2),
        expected);
  }
}

}  // namespace
}  // namespace pairbench
