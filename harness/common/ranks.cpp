#include "harness/common/ranks.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "support/errors.h"

#ifdef PAIRBENCH_HAVE_MPI
#include <mpi.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#include <chrono>
#include <climits>
#include <cstdio>
#include <thread>

#include "support/clock.h"
#endif

namespace pairbench {
namespace {

/// The shell of an interactive allocation is task 0 of a Slurm step, so a program typed there inherits
/// SLURM_STEP_NUM_TASKS although only one process runs.
bool isSlurmTask() {
  std::string parentName;
  std::ifstream(fmt::format("/proc/{}/comm", getppid())) >> parentName;
  return parentName == "slurmstepd" || getIntegerVariable("SLURM_PROCID") > 0 ||
         (getIntegerVariable("PMIX_RANK") && !getIntegerVariable("SLURM_PTY_PORT"));
}

}  // namespace

std::optional<long> getIntegerVariable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::optional(std::strtol(value, nullptr, 10)) : std::nullopt;
}

long countLaunchedProcesses() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const auto size = getIntegerVariable(name)) return *size;
  }
  const long taskCount = getIntegerVariable("SLURM_STEP_NUM_TASKS").value_or(1);
  return taskCount > 1 && isSlurmTask() ? taskCount : 1;
}

Ranks& Ranks::world() {
  static Ranks ranks;
  return ranks;
}

#ifdef PAIRBENCH_HAVE_MPI

namespace {

constexpr int kExchangeTag = 1;
constexpr int kGatherTag = 2;
constexpr int kKeepaliveTag = 3;

bool mpiInitialized = false;
bool gatherTimedOut = false;
MPI_Request keepaliveRequest = MPI_REQUEST_NULL;

int toMessageSize(std::size_t bytes) {
  if (bytes > INT_MAX) {
    throw InputError(fmt::format("a message of {} bytes exceeds the MPI limit of 2 GiB", bytes));
  }
  return static_cast<int>(bytes);
}

/// Returns nothing, without blocking, if no such message has arrived.
std::optional<std::string> tryReceive(int peer, int tag) {
  int arrived = 0;
  MPI_Status status;
  MPI_Iprobe(peer, tag, MPI_COMM_WORLD, &arrived, &status);
  if (arrived == 0) return std::nullopt;
  int count = 0;
  MPI_Get_count(&status, MPI_CHAR, &count);
  std::string text(count, '\0');
  MPI_Recv(text.data(), count, MPI_CHAR, status.MPI_SOURCE, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return text;
}

/// Returns whether there were any.
bool drainKeepalives(int peer) {
  bool received = false;
  while (tryReceive(peer, kKeepaliveTag)) received = true;
  return received;
}

}  // namespace

bool Ranks::canInitializeMpi() {
#ifdef OPEN_MPI
  return getIntegerVariable("OMPI_COMM_WORLD_SIZE") || getIntegerVariable("PMIX_RANK");
#else
  return getIntegerVariable("PMI_SIZE") || getIntegerVariable("PMIX_RANK");
#endif
}

// MPI's default error handler aborts the job, so no call returns an error.
Ranks::Ranks() {
  const long launchedCount = countLaunchedProcesses();
  if (launchedCount <= 1) return;
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided);  // for RankMonitor
  mpiInitialized = true;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
  if (size_ != launchedCount) {
    throw DeviceError(fmt::format(
        "{} processes were launched but MPI_COMM_WORLD has {}: use the launcher of the MPI library that "
        "pairbench was built with, or srun --mpi=pmix",
        launchedCount, size_));
  }
  MPI_Comm host = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &host);
  MPI_Comm_rank(host, &nodeLocalRank_);
  nodeId_ = rank_;
  MPI_Bcast(&nodeId_, 1, MPI_INT, 0, host);
  if (getIntegerVariable("PAIRBENCH_CUDA_IPC") == 0) nodeId_ = -1 - rank_;  // as if alone on its node
  MPI_Comm_free(&host);
}

void Ranks::shutDown(int exitStatus, bool afterError) {
  if (!mpiInitialized) return;
  std::fflush(nullptr);
  if (afterError || gatherTimedOut) MPI_Abort(MPI_COMM_WORLD, exitStatus);
  if (keepaliveRequest != MPI_REQUEST_NULL) MPI_Request_free(&keepaliveRequest);
  MPI_Finalize();
}

void Ranks::exchange(std::span<const Outgoing> sends, std::span<const Incoming> receives) const {
  if (size_ == 1) return;
  std::vector<MPI_Request> requests(sends.size() + receives.size());
  MPI_Request* request = requests.data();
  for (const auto& [peer, bytes] : receives) {
    MPI_Irecv(bytes.data(), toMessageSize(bytes.size()), MPI_BYTE, peer, kExchangeTag, MPI_COMM_WORLD,
              request++);
  }
  for (const auto& [peer, bytes] : sends) {
    MPI_Isend(bytes.data(), toMessageSize(bytes.size()), MPI_BYTE, peer, kExchangeTag, MPI_COMM_WORLD,
              request++);
  }
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
}

void Ranks::allGather(std::span<const std::byte> local, std::span<std::byte> all) const {
  if (size_ == 1) {
    std::ranges::copy(local, all.begin());
    return;
  }
  const int count = toMessageSize(local.size());
  MPI_Allgather(local.data(), count, MPI_BYTE, all.data(), count, MPI_BYTE, MPI_COMM_WORLD);
}

void Ranks::sumOverRanks(std::span<std::uint32_t> values) const {
  if (size_ == 1) return;
  MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_UINT32_T, MPI_SUM,
                MPI_COMM_WORLD);
}

bool Ranks::acceptsDeviceMemory() const {
  if (const auto setting = getIntegerVariable("PAIRBENCH_CUDA_AWARE_MPI")) return *setting != 0;
#ifdef MPIX_CUDA_AWARE_SUPPORT
  return size_ > 1 && MPIX_Query_cuda_support() != 0;
#else
  return false;
#endif
}

std::vector<std::optional<std::string>> Ranks::gather(const std::string& text,
                                                      std::optional<double> timeoutSeconds) const {
  if (rank_ != 0) {
    MPI_Send(text.data(), toMessageSize(text.size()), MPI_CHAR, 0, kGatherTag, MPI_COMM_WORLD);
    return {};
  }
  std::vector<std::optional<std::string>> texts(size_);
  texts[0] = text;
  Stopwatch sinceKeepalive;
  for (int missingCount = size_ - 1; missingCount > 0;) {
    // MPI_ANY_SOURCE could match a fast rank's message for the next gather.
    for (int peer = 1; peer < size_; ++peer) {
      if (texts[peer]) continue;
      texts[peer] = tryReceive(peer, kGatherTag);
      if (drainKeepalives(peer)) sinceKeepalive = {};
      if (texts[peer]) --missingCount;
    }
    if (missingCount == 0) break;
    if (timeoutSeconds && sinceKeepalive.seconds() > *timeoutSeconds) {
      gatherTimedOut = true;
      break;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return texts;
}

void Ranks::pollKeepalives() const {
  if (size_ == 1) return;
  if (rank_ == 0) {
    drainKeepalives(MPI_ANY_SOURCE);
    return;
  }
  int previousSent = 0;
  MPI_Test(&keepaliveRequest, &previousSent, MPI_STATUS_IGNORE);
  if (previousSent != 0) MPI_Isend(nullptr, 0, MPI_CHAR, 0, kKeepaliveTag, MPI_COMM_WORLD, &keepaliveRequest);
}

int Ranks::broadcast(int value) const {
  if (size_ > 1) MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD);
  return value;
}

void Ranks::waitForAllRanks() const {
  if (size_ > 1) MPI_Barrier(MPI_COMM_WORLD);
}

#else

Ranks::Ranks() {
  if (countLaunchedProcesses() > 1) {
    throw DeviceError(
        "this build has no MPI, so it cannot run as several ranks: rebuild with MPI installed, or start one "
        "process in each job and merge the results with `pairbench compare`");
  }
}

bool Ranks::canInitializeMpi() { return false; }
void Ranks::shutDown(int /*exitStatus*/, bool /*afterError*/) {}
void Ranks::exchange(std::span<const Outgoing> /*sends*/, std::span<const Incoming> /*receives*/) const {}
void Ranks::allGather(std::span<const std::byte> local, std::span<std::byte> all) const {
  std::ranges::copy(local, all.begin());
}
std::vector<std::optional<std::string>> Ranks::gather(const std::string& text,
                                                      std::optional<double> /*timeoutSeconds*/) const {
  return {text};
}
void Ranks::sumOverRanks(std::span<std::uint32_t> /*values*/) const {}
bool Ranks::acceptsDeviceMemory() const { return false; }
void Ranks::pollKeepalives() const {}
int Ranks::broadcast(int value) const { return value; }
void Ranks::waitForAllRanks() const {}

#endif

}  // namespace pairbench
