#include "harness/accept/pattern_sweeper.h"

#include "harness/accept/kernel_program.h"

namespace pairbench::accept {
namespace {

// As in kernels.h.
constexpr int kSweepGroupSize = 128;
constexpr std::size_t kQuadsPerThread = 32;

/// Rounds of 32 multiply-adds for each 16 bytes. An H100 then draws over its power limit. With many more
/// rounds the memory idles, and the power falls.
constexpr std::uint32_t kGpuRoundCount = 3;

}  // namespace

PatternSweeper::PatternSweeper(Device& device)
    : kernel_(getAcceptKernel(device, "sweepPattern")),
      roundCount_(device.info().kind == DeviceKind::Cpu ? 1 : kGpuRoundCount),
      errors_(device.createBuffer(sizeof(SweepErrors))),
      expectedResults_(device.createBuffer(kSweepGroupSize * sizeof(std::uint32_t))),
      stream_(device.createStream("memory pattern", StreamPriority::Normal)) {
  stream_->fill(getFullRegion(*errors_), 0);
  stream_->launch(getAcceptKernel(device, "computeExpectedResults"), {1, kSweepGroupSize},
                  {writes(getFullRegion(*expectedResults_)), byValue(roundCount_)});
  stream_->synchronize();
}

void PatternSweeper::enqueueSweep(Stream& stream, Buffer& buffer, Pattern pattern, SweepMode mode) {
  constexpr std::size_t kQuadsPerGroup = kSweepGroupSize * kQuadsPerThread;
  const auto quadCount = static_cast<std::uint32_t>(buffer.bytes() / kAlignmentBytes);
  const std::uint32_t roundCount = mode == SweepMode::WithArithmetic ? roundCount_ : 0;
  stream.launch(kernel_, {(quadCount + kQuadsPerGroup - 1) / kQuadsPerGroup, kSweepGroupSize},
                {writes(getFullRegion(buffer)), byValue(quadCount), byValue(pattern.blockIndex),
                 byValue(pattern.generation), byValue(roundCount), reads(getFullRegion(*expectedResults_)),
                 accumulates(getFullRegion(*errors_))});
}

SweepErrors PatternSweeper::takeErrors() {
  SweepErrors errors;
  stream_->download(&errors, getFullRegion(*errors_));
  stream_->fill(getFullRegion(*errors_), 0);
  stream_->synchronize();
  return errors;
}

}  // namespace pairbench::accept
