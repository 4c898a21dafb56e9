#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "engine/domain/domain.h"

namespace pairbench::domain {

/// Computes the terms that a halo cannot serve, for the whole system: the PME meshes, their corrections of
/// excluded pairs, and the 1-4 pairs. It runs on one domain's device, on the PME stream. Its input and output
/// are in the domains' order: the home atoms of domain 0, then those of domain 1, and so on.
class MeshEngine {
 public:
  /// `host` must outlive it.
  MeshEngine(Domain& host, const Interactions& interactions, StreamMode streamMode, const AtomSet& allAtoms);

  [[nodiscard]] const TimedStream& stream() const { return stream_; }
  /// Each atom's index in the system.
  [[nodiscard]] Slice<std::int32_t> ids() const { return ids_.slice(0, atomCount_); }
  [[nodiscard]] Slice<Vec3f> positions() const { return positions_.slice(0, atomCount_); }
  [[nodiscard]] Slice<Vec3f> forces() const { return forces_.slice(0, atomCount_); }

  /// Reads positions(). Every step with forces and every search step starts with it.
  void enqueuePositions() const;
  /// On a search step, waits for the stream and returns whether an excluded pair could reach the cut-off if
  /// its distance changed by `maxDistanceChange` (nm).
  [[nodiscard]] bool findDistantExclusions(const StepPlan& plan, double maxDistanceChange);
  void enqueueForces(const StepPlan& plan);
  /// Waits for the latest step, which must have computed energies.
  [[nodiscard]] Energies waitForEnergies() const;

 private:
  Program& program_;
  std::size_t atomCount_;
  std::unique_ptr<Stream> ownStream_;  // null with StreamMode::Single
  TimedStream stream_;
  std::vector<std::unique_ptr<ForceStage>> stages_;
  ExclusionStage* exclusionStage_;  // one of them, or null
  std::vector<ForceStage*> activeStages_;
  AtomData atomData_;
  Array<std::int32_t> ids_;
  Array<Vec3f> positions_, forces_;
  Array<std::uint32_t> hostFlag_;
};

}  // namespace pairbench::domain
