#pragma once

#include <thread>

#include "harness/common/ranks.h"

namespace pairbench {

/// Aborts the job if a rank dies or freezes, which a launcher such as srun may not do. While it exists, a
/// thread on each rank sends heartbeats to the next rank, so a rank that is only busy is never suspected.
class RankMonitor {
 public:
  /// Create it on all ranks at about the same time. The timeout is $PAIRBENCH_RANK_TIMEOUT seconds, or 30. It
  /// does nothing with one rank, or if the MPI library lacks MPI_THREAD_MULTIPLE.
  explicit RankMonitor(const Ranks& ranks);

 private:
  std::jthread thread_;
};

}  // namespace pairbench
