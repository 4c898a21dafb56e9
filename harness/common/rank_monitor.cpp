#include "harness/common/rank_monitor.h"

#ifdef PAIRBENCH_HAVE_MPI

#include <fmt/format.h>
#include <mpi.h>

#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <mutex>

#include "harness/common/errors.h"

namespace pairbench {
namespace {

constexpr int kHeartbeatTag = 100;  // differs from the tags in ranks.cpp
constexpr int kHeartbeatsPerTimeout = 30;

double readRankTimeoutSeconds() {
  constexpr double kDefaultSeconds = 30;
  const char* text = std::getenv("PAIRBENCH_RANK_TIMEOUT");
  if (text == nullptr) return kDefaultSeconds;
  char* end = nullptr;
  const double seconds = std::strtod(text, &end);
  if (*end != '\0' || !(seconds >= 1 && seconds <= 1e6))
    throw InputError(fmt::format("PAIRBENCH_RANK_TIMEOUT is '{}', but must be 1 to 1000000 seconds", text));
  return seconds;
}

/// Returns whether any had arrived.
bool receiveHeartbeats(int sender) {
  for (bool hasReceived = false;; hasReceived = true) {
    int hasArrived = 0;
    MPI_Iprobe(sender, kHeartbeatTag, MPI_COMM_WORLD, &hasArrived, MPI_STATUS_IGNORE);
    if (hasArrived == 0) return hasReceived;
    MPI_Recv(nullptr, 0, MPI_BYTE, sender, kHeartbeatTag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
}

/// Counts intervals instead of reading a clock, so that a job that was suspended as a whole can resume.
void exchangeHeartbeats(const std::stop_token& stop, int rank, int rankCount, double timeoutSeconds) {
  const int previous = (rank + rankCount - 1) % rankCount;
  const std::chrono::duration<double> interval(timeoutSeconds / kHeartbeatsPerTimeout);
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any stopSignal;
  for (int missedCount = 0; missedCount < kHeartbeatsPerTimeout;) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Isend(nullptr, 0, MPI_BYTE, (rank + 1) % rankCount, kHeartbeatTag, MPI_COMM_WORLD, &request);
    MPI_Request_free(&request);
    stopSignal.wait_for(lock, stop, interval, [] { return false; });
    missedCount = receiveHeartbeats(previous) ? 0 : missedCount + 1;
    if (stop.stop_requested()) return;
  }
  printError(
      {reports::ErrorKind::Device,
       fmt::format("rank {} has sent no heartbeat for {} s (PAIRBENCH_RANK_TIMEOUT), so the job is aborted",
                   previous, timeoutSeconds)});
  MPI_Abort(MPI_COMM_WORLD, toExitStatus(reports::ErrorKind::Device));
}

}  // namespace

RankMonitor::RankMonitor(const Ranks& ranks) {
  if (ranks.size() == 1) return;
  int threadSupport = 0;
  MPI_Query_thread(&threadSupport);
  if (threadSupport != MPI_THREAD_MULTIPLE) return;
  thread_ = std::jthread(exchangeHeartbeats, ranks.rank(), ranks.size(), readRankTimeoutSeconds());
}

}  // namespace pairbench

#else

pairbench::RankMonitor::RankMonitor(const Ranks& /*ranks*/) {}

#endif
