#pragma once

#include <cstdint>
#include <memory>

#include "engine/device/device.h"

namespace pairbench::accept {

/// The layout matches the `errors` argument of the kernel sweepPattern.
struct SweepErrors {
  std::uint32_t wordCount = 0, bitMask = 0, blockIndex = 0;  // of corrupt memory
  std::uint32_t arithmeticCount = 0;                         // threads with a wrong floating-point result
};

struct Pattern {
  std::uint32_t blockIndex = 0;  // selects the pseudo-random sequence
  std::uint32_t generation = 0;
};

/// WithArithmetic keeps the floating-point units busy while the memory streams, which draws the most power.
enum class SweepMode { MemoryOnly, WithArithmetic };

/// Launches the kernel that checks and rewrites a memory pattern, and collects its errors.
class PatternSweeper {
 public:
  /// Buffer sizes must be multiples of this.
  static constexpr std::size_t kAlignmentBytes = 16;

  explicit PatternSweeper(Device& device);

  /// Checks that `buffer` holds the generation before `pattern`, unless that is generation 0, and writes
  /// `pattern`.
  void enqueueSweep(Stream& stream, Buffer& buffer, Pattern pattern, SweepMode mode = SweepMode::MemoryOnly);
  /// Synchronises stream(), and returns the errors since the last call. Other streams must be idle.
  [[nodiscard]] SweepErrors takeErrors();
  [[nodiscard]] Stream& stream() { return *stream_; }

 private:
  Kernel& kernel_;
  std::uint32_t roundCount_;
  std::unique_ptr<Buffer> errors_, expectedResults_;
  std::unique_ptr<Stream> stream_;
};

}  // namespace pairbench::accept
