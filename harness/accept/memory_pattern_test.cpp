#include "harness/accept/memory_pattern_test.h"

#include <algorithm>

#include "engine/device/probes.h"

namespace pairbench::accept {

MemoryPatternTest::MemoryPatternTest(Device& device, std::size_t totalBytes, std::size_t blockBytes)
    : device_(device),
      blockBytes_(blockBytes - blockBytes % PatternSweeper::kAlignmentBytes),
      blocks_(std::max<std::size_t>(totalBytes / blockBytes_, 1)),
      sweeper_(device) {
  for (std::size_t index = 0; index < blocks_.size(); ++index) allocateBlock(index);
  sweeper_.stream().synchronize();
}

void MemoryPatternTest::allocateBlock(std::size_t index) {
  blocks_[index] = {device_.createBuffer(blockBytes_)};
  enqueueSweep(sweeper_.stream(), index);
}

void MemoryPatternTest::enqueueSweep(Stream& stream, std::size_t index, SweepMode mode) {
  Block& block = blocks_[index];
  if (!block.memory) return;  // between freeBlock() and reallocateBlock()
  sweeper_.enqueueSweep(stream, *block.memory, {static_cast<std::uint32_t>(index), block.generation++}, mode);
}

SweepErrors MemoryPatternTest::sweepBlocks(std::size_t maxBlockCount) {
  for (std::size_t i = 0; i < std::min(maxBlockCount, blocks_.size()); ++i)
    enqueueSweep(sweeper_.stream(), advanceSweepIndex());
  return sweeper_.takeErrors();
}

void MemoryPatternTest::enqueueLoadedSweep(Stream& stream) {
  enqueueSweep(stream, advanceSweepIndex(), SweepMode::WithArithmetic);
}

double MemoryPatternTest::measureBandwidth(int sweepCount) {
  Stream& stream = sweeper_.stream();
  return measureMedianGbPerSecond(device_, stream, 2 * blockBytes_, sweepCount,
                                  [&](int) { enqueueSweep(stream, advanceSweepIndex()); });
}

void MemoryPatternTest::freeBlock() {
  // A prime stride visits every block, and spreads the first visits across the memory.
  constexpr std::size_t kStride = 1'000'003;
  freedIndex_ = (freedIndex_ + kStride) % blocks_.size();
  enqueueSweep(sweeper_.stream(), freedIndex_);
  sweeper_.stream().synchronize();
  blocks_[freedIndex_].memory.reset();
}

void MemoryPatternTest::reallocateBlock() {
  allocateBlock(freedIndex_);
  sweeper_.stream().synchronize();
}

}  // namespace pairbench::accept
