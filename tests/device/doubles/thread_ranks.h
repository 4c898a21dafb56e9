// The ranks of a job as threads of one process.
#pragma once

#include <functional>

#include "engine/domain/communicator.h"

namespace pairbench::test {

/// Calls work(rank, communicator) for each rank, all on one node. Only one runs at a time, until it waits for
/// a message, so they can share a device and their order repeats. Rethrows the first exception of any rank.
void runThreadRanks(int rankCount, const std::function<void(int, const Communicator&)>& work);

}  // namespace pairbench::test
