// The revision of the kernels that accept times. It is part of their measurements' keys, because a baseline
// from slower kernels would let a slow GPU pass.
#pragma once

#include <array>
#include <string_view>

namespace pairbench::accept {

/// The fingerprint of each revision's sources, which tests/accept/test_kernel_revision.py computes and
/// checks. When that test fails, append the new fingerprint, and measure or remove the files in baselines/.
/// Replace the last one instead only if its revision is unreleased, or timings show that the speed is
/// unchanged.
inline constexpr auto kKernelFingerprints = std::to_array<std::string_view>({
    "0.1.0",             // revision 1, which its results do not state
    "2d41b81d3e3190b6",  // revision 2
    "45f06e215a43bfb3",  // revision 3
});

inline constexpr int kKernelRevision = kKernelFingerprints.size();

}  // namespace pairbench::accept
