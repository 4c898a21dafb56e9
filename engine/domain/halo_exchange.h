#pragma once

#include <optional>
#include <vector>

#include "engine/domain/channel.h"
#include "engine/domain/repartitioner.h"

namespace pairbench::domain {

/// Moves halo positions from their owners, and halo forces back. On one device, the owner's kernels access
/// the importer's arrays directly. Each direction is the other's acknowledgement; see Channel.
class HaloExchange {
 public:
  /// The arguments must outlive it.
  HaloExchange(const DomainTable& domains, Interconnect& interconnect);

  /// Call after each repartitioning, once the engines have their atoms.
  void connect(std::span<const ActiveLink> links);

  // A step makes these calls in order. A search step already has its halo positions.
  /// Before the engine's local work.
  void sendPositions(Domain& domain);
  void transferPositions() { positions_.transfer(); }
  /// On the non-local stream, before and after the engine's non-local work.
  void receivePositions(const Domain& domain) { positions_.receive(domain.index()); }
  void sendForces(const Domain& domain) { forces_.send(domain.index()); }
  void transferForces() { forces_.transfer(); }
  /// These two are on the local stream. The second adds to the home forces, in a fixed order.
  void receiveForces(const Domain& domain) { forces_.receive(domain.index()); }
  void addForces(Domain& domain);

 private:
  /// Where an owner's kernels write one link's positions, and read its forces.
  struct Export {
    std::size_t region = 0;  // as in ActiveLink
    Region positions, forces;
  };
  struct Owner {
    std::vector<Export> exports;
    std::size_t bytes = 0;          // of the exported positions
    std::size_t bufferedCount = 0;  // exported atoms that pass through the buffers
    Array<Vec3f> positionBuffer, forceBuffer;
    std::optional<StreamDependency> positionsWritten;  // from the local stream to the one that sends
    Kernel* sendKernel = nullptr;
    Kernel* addKernel = nullptr;
  };

  [[nodiscard]] bool isDirect(const ActiveLink& link) const;
  void allocateBuffers(std::span<const ActiveLink> links);
  void enqueueKernel(Domain& domain, Locality streamLocality, Kernel& kernel, Phase directPhase,
                     const Argument& homeVectors, Region Export::*linkVectors, Access linkAccess) const;

  const DomainTable& domains_;
  Interconnect& interconnect_;
  Locality sendLocality_;      // the stream that sends positions; a download would delay the local kernels
  std::vector<Owner> owners_;  // by domain
  Channel positions_, forces_;
};

}  // namespace pairbench::domain
