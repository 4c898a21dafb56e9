#pragma once

#include <optional>
#include <vector>

#include "engine/domain/channel.h"
#include "engine/domain/mesh_engine.h"

namespace pairbench::domain {

/// Sends every domain's home positions to the MeshEngine on domain 0's device, and adds the forces that it
/// returns. Each direction is the other's acknowledgement; see Channel.
class MeshExchange {
 public:
  static constexpr int kMeshDomain = 0;

  /// Whether the terms need a MeshEngine.
  [[nodiscard]] static bool isNeeded(const Interactions& interactions, const AtomSet& allAtoms) {
    return allAtoms.size() > 0 && (interactions.hasMesh() || !allAtoms.oneFourPairs.empty());
  }

  /// `domains` and `interconnect` must outlive it.
  MeshExchange(const DomainTable& domains, Interconnect& interconnect, const Interactions& interactions,
               StreamMode streamMode, const AtomSet& allAtoms);

  /// Call after each repartitioning. Sends the search step's positions, and decides whether the domains
  /// delegate their excluded pairs; `maxDistanceChange` is as for MeshEngine.
  void connect(const StepPlan& plan, std::span<const std::size_t> homeCounts, double maxDistanceChange);

  // A step with forces makes these calls in order. Those for a domain use its local stream.
  /// Not on a search step.
  void sendPositions(const Domain& domain) { positions_.send(domain.index()); }
  void computeForces(const StepPlan& plan);
  void transferForces() { forces_.transfer(); }
  void addForces(Domain& domain);

  /// Returns zeros if the mesh is in another process.
  [[nodiscard]] Energies waitForEnergies() const { return engine_ ? engine_->waitForEnergies() : Energies{}; }
  void synchronize() const {
    if (engine_) engine_->stream().stream().synchronize();
  }

 private:
  struct Client {
    Region forces;  // where the domain reads the mesh's forces
    Array<Vec3f> forceBuffer;
    Kernel* addKernel = nullptr;
  };

  void connectChannels(std::span<const std::size_t> homeCounts);

  const DomainTable& domains_;
  Interconnect& interconnect_;
  std::optional<MeshEngine> engine_;
  std::vector<Client> clients_;  // by domain
  Channel ids_, positions_, forces_;
};

}  // namespace pairbench::domain
