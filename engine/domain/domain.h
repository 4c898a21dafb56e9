#pragma once

#include <memory>
#include <vector>

#include "engine/domain/domain_atoms.h"
#include "engine/domain/exclusion_patterns.h"
#include "engine/engine.h"
#include "engine/step_pipeline.h"

namespace pairbench::domain {

class Domain;

struct DomainPlacement {
  int index = 0, domainCount = 0;
  Device* device = nullptr;
  Stream* sharedStream = nullptr;  // as in DomainRole
  /// If set, the local force kernel starts once this domain's forces are complete, and so overlaps their
  /// download.
  Domain* predecessor = nullptr;
};

/// One of several domains: its atoms, and the engine that computes their short-range forces.
class Domain {
 public:
  /// Until the first repartitioning, the home atoms are this domain's equal share of consecutive atoms.
  Domain(const DomainPlacement& placement, const Interactions& interactions, const EngineOptions& options,
         const AtomSet& allAtoms, const ExclusionPatterns& patterns);

  [[nodiscard]] int index() const { return index_; }
  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] Engine& engine() { return engine_; }
  [[nodiscard]] DomainAtoms& atoms() { return atoms_; }
  [[nodiscard]] const PairPotential& potential() { return engine_.pipeline().potential(); }
  /// Returns the stream of `streamLocality`, whose work is recorded under `workLocality`.
  [[nodiscard]] TimedStream getStream(Locality streamLocality = Locality::Local,
                                      Locality workLocality = Locality::Local);
  /// Home atoms, then halo.
  [[nodiscard]] Slice<Vec3f> getForces() { return engine_.pipeline().getAllForces(); }
  [[nodiscard]] Slice<Vec3f> getHomeForces() { return getForces().slice(0, atoms_.homeCount()); }

  /// Passes the repartitioned atoms to the engine. Its next step must search.
  void commitAtoms();
  /// Enqueues the non-local stream's work, and then the rest of the engine's step unless there is a
  /// predecessor.
  void launchNonLocalWork();
  /// Enqueues that rest, if there is a predecessor. Its markForcesComplete() must come first.
  void launchDeferredWork();
  void markForcesComplete();
  /// Makes the next search wait until its lists fit.
  void invalidateLists() { engine_.invalidateLists(); }
  /// Sets whether the mesh device computes the Ewald corrections of all excluded pairs; see ExclusionStage.
  void setExclusionDelegation(bool delegates);

 private:
  int index_;
  Device& device_;
  Domain* predecessor_;
  std::unique_ptr<Event> forcesComplete_;   // null unless this is a predecessor
  std::unique_ptr<Buffer> delegationFlag_;  // null without a mesh
  Engine engine_;
  DomainAtoms atoms_;
  int measuredAtomCount_ = 0;  // when the engine last estimated the density
};

/// Has an entry for each domain, null if it is in another process.
using DomainTable = std::vector<std::unique_ptr<Domain>>;

/// Returns a function from a domain's index to Domain::getStream(). `domains` must outlive it.
inline auto selectStreams(const DomainTable& domains, Locality streamLocality = Locality::Local,
                          Locality workLocality = Locality::Local) {
  return [&domains, streamLocality, workLocality](int domain) {
    return domains[domain]->getStream(streamLocality, workLocality);
  };
}

}  // namespace pairbench::domain
