// The processes of an MPI job. Outside mpirun and srun there is one rank, and MPI is not initialised.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/domain/communicator.h"

namespace pairbench {

/// Returns the value of the environment variable `name`, if it is set.
std::optional<long> getIntegerVariable(const char* name);
/// The job size that Open MPI, MPICH or srun passes in the environment.
long countLaunchedProcesses();

/// Main thread only.
class Ranks final : public Communicator {
 public:
  /// Initialises MPI on the first call if a launcher started several processes. Throws DeviceError if one did
  /// and the program was built without MPI.
  static Ranks& world();
  /// Whether the program has MPI, and the launcher provides a process manager interface that its library
  /// uses.
  static bool canInitializeMpi();
  /// Finalises MPI if it was initialised. With `afterError`, or after a gather() timeout, it aborts the job
  /// with `exitStatus` instead, because other ranks could block indefinitely.
  static void shutDown(int exitStatus, bool afterError);

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  /// The index of this rank among the ranks on its host.
  [[nodiscard]] int nodeLocalRank() const { return nodeLocalRank_; }

  void exchange(std::span<const Outgoing> sends, std::span<const Incoming> receives) const override;
  void allGather(std::span<const std::byte> local, std::span<std::byte> all) const override;
  void sumOverRanks(std::span<std::uint32_t> values) const override;
  [[nodiscard]] int getNodeId() const override { return nodeId_; }
  [[nodiscard]] bool acceptsDeviceMemory() const override;

  /// Returns the texts of all ranks on rank 0, in rank order, and an empty vector elsewhere. Entries stay
  /// empty once `timeoutSeconds` pass without a keepalive from any rank whose text is still missing.
  [[nodiscard]] std::vector<std::optional<std::string>> gather(
      const std::string& text, std::optional<double> timeoutSeconds = {}) const;
  /// Call periodically on every rank during long work. Rank 0 receives keepalives and the others send one.
  /// It never blocks.
  void pollKeepalives() const;
  /// Returns rank 0's value on every rank.
  [[nodiscard]] int broadcast(int value) const;
  void waitForAllRanks() const;

 private:
  Ranks();

  int rank_ = 0;
  int size_ = 1;
  int nodeLocalRank_ = 0;
  int nodeId_ = 0;
};

}  // namespace pairbench
