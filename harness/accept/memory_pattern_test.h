#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "harness/accept/pattern_sweeper.h"

namespace pairbench::accept {

/// Fills device memory with blocks that hold a pattern, and detects bits that change.
class MemoryPatternTest {
 public:
  /// There is at least one block.
  MemoryPatternTest(Device& device, std::size_t totalBytes, std::size_t blockBytes);

  /// Checks and rewrites up to `maxBlockCount` blocks, round robin. Returns the errors since the last call.
  [[nodiscard]] SweepErrors sweepBlocks(std::size_t maxBlockCount = SIZE_MAX);
  /// Sweeps the next block with arithmetic. Synchronise `stream` before calling any other method.
  void enqueueLoadedSweep(Stream& stream);
  /// Sweeps the next `sweepCount` blocks, and returns their median rate in GB/s, read plus written.
  [[nodiscard]] double measureBandwidth(int sweepCount);
  /// Checks and frees one block, a different one on each call, so that the next allocations reuse its memory.
  void freeBlock();
  /// Allocates and fills a replacement for the block that freeBlock() freed.
  void reallocateBlock();

 private:
  struct Block {
    std::unique_ptr<Buffer> memory;
    std::uint32_t generation = 0;
  };

  void allocateBlock(std::size_t index);
  void enqueueSweep(Stream& stream, std::size_t index, SweepMode mode = SweepMode::MemoryOnly);
  std::size_t advanceSweepIndex() { return nextSweepIndex_++ % blocks_.size(); }

  Device& device_;
  std::size_t blockBytes_;
  std::vector<Block> blocks_;
  std::size_t nextSweepIndex_ = 0, freedIndex_ = 0;
  PatternSweeper sweeper_;
};

}  // namespace pairbench::accept
