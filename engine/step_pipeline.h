// The stages of one engine, and the order in which a step runs them. docs/architecture.md has a diagram.
#pragma once

#include <memory>
#include <vector>

#include "engine/atom_data.h"
#include "engine/force_reduction.h"
#include "engine/halo/halo_stage.h"
#include "engine/listed/exclusion_stage.h"
#include "engine/nonbonded/nonbonded_stage.h"
#include "engine/step_ring.h"

namespace pairbench {

/// Makes an engine one domain of a DomainSet. It then computes only the short-range term, on atoms from
/// setDeviceAtoms(), and copies no positions or forces. The set orders its halo exchange around the non-local
/// stream's work.
struct DomainRole {
  std::span<const double> systemCharges;  // read during construction
  Region delegationFlag;                  // as ExclusionStage::flag(); empty without a mesh
  Stream* sharedStream = nullptr;         // the local stream, if the device's domains share one
  /// The local force kernel is enqueued after the non-local work.
  bool defersLocalForces = false;
};

/// Appends the stages that the terms call for, besides the short-range one. Returns the exclusion stage, or
/// null.
ExclusionStage* addForceStages(std::vector<std::unique_ptr<ForceStage>>& stages, Device& device,
                               const Interactions& interactions, const PairPotential& potential);

class StepPipeline {
 public:
  /// `role` is null for an engine on its own.
  StepPipeline(Device& device, const Interactions& interactions, const EngineOptions& options,
               const DomainRole* role);
  StepPipeline(const StepPipeline&) = delete;
  StepPipeline& operator=(const StepPipeline&) = delete;
  /// Waits for the device.
  ~StepPipeline();

  /// Throws InputError if `atoms` is not valid, or the terms do not support it.
  void validateAtoms(const AtomSet& atoms) const;
  /// Waits for the device.
  void setAtoms(const AtomSet& atoms);
  /// For a DomainRole. Earlier steps must be complete, and the local stream must fill the arrays.
  void setDeviceAtoms(const AtomDataView& atoms);

  /// Compiles and allocates. It enqueues no part of the step, so the step can be retried if this throws.
  void prepare(const StepPlan& plan);
  /// Enqueues the work that does not need the halo's positions.
  void enqueueLocal(const StepPlan& plan);
  /// Enqueues the non-local stream's work. Only a DomainRole calls it; otherwise enqueueNonLocal() does.
  void enqueueHalo(const StepPlan& plan);
  /// Enqueues the rest of the step, without flushing the local stream.
  void enqueueNonLocal(const StepPlan& plan);

  [[nodiscard]] ListSnapshot takeListSnapshot() const;
  /// Returns the device's report of a completed step, and corrects the list size estimates with it.
  [[nodiscard]] const kernels::Report& readReport(std::int64_t stepNumber, const ListSnapshot& lists);
  /// Returns the energies of the latest step, which must have computed them and be complete.
  [[nodiscard]] Energies getEnergies() const;

  [[nodiscard]] bool isResident() const { return isDomain_ || options_.data == DataMode::Resident; }
  [[nodiscard]] bool hasHalo() const { return atoms().atomCounts.nonLocal > 0; }
  [[nodiscard]] const EngineOptions& options() const { return options_; }
  [[nodiscard]] double range() const { return potential_.range; }
  [[nodiscard]] StreamSet& streams() { return streams_; }
  [[nodiscard]] const AtomDataView& atoms() const { return atomData_.view(); }
  [[nodiscard]] Slice<Vec3f> getPositions(Locality locality) const {
    return atoms().selectAtoms(locality, atoms().positions);
  }
  [[nodiscard]] Slice<Vec3f> getForces(Locality locality) const {
    return atoms().selectAtoms(locality, reduction_.forces());
  }
  [[nodiscard]] Slice<Vec3f> getAllForces() const {
    return reduction_.forces().slice(0, atoms().totalCount());
  }
  [[nodiscard]] const PairPotential& potential() const { return potential_; }
  [[nodiscard]] const HaloStage& haloStage() const { return halo_; }
  [[nodiscard]] const NonbondedStage& nonbondedStage() const { return nonbonded_; }
  /// Recorded on every step that has a halo, except in a DomainRole.
  [[nodiscard]] Event& haloForcesDownloaded() const { return *haloForcesDownloaded_; }
  [[nodiscard]] bool reportsEarly() const { return options_.reportsEarly && isResident() && !hasHalo(); }
  /// Recorded on every step if reportsEarly().
  [[nodiscard]] Event& reportWritten() const { return *reportWritten_; }

 private:
  void beginSubmission(const StepPlan& plan, const TimedStream& stream) const;
  void uploadInputs(const StepPlan& plan);
  void enqueueForceStages(const StepPlan& plan);
  void updateLists(const StepPlan& plan, const TimedStream& stream);
  void enqueueEarlyReport(const StepPlan& plan);
  void enqueueHomeResults(const StepPlan& plan);

  EngineOptions options_;
  bool isDomain_, defersLocalForces_;
  PairPotential potential_;
  StreamSet streams_;

  /// The stages besides the short-range one, which run on the PME stream.
  std::vector<std::unique_ptr<ForceStage>> forceStages_;
  ExclusionStage* exclusionStage_;         // one of them, or null
  std::vector<ForceStage*> activeStages_;  // those with work for the current atoms
  std::vector<ForceSource> forceSources_;  // their outputs in the current step

  AtomData atomData_;
  SearchStage search_;
  ListUpdateStage listUpdate_;
  NonbondedStage nonbonded_;
  HaloStage halo_;
  ForceReduction reduction_;

  StreamDependency homeConverted_, nonLocalForcesComputed_;
  StreamDependency positionsUploaded_, forceStagesComputed_;
  std::unique_ptr<Event> haloForcesDownloaded_, reportWritten_;
};

}  // namespace pairbench
