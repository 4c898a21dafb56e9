// The short-range force kernel, with its tables and its output.
#pragma once

#include <array>
#include <string>

#include "engine/model/energies.h"
#include "engine/nonbonded/force_program.h"
#include "engine/nonbonded/force_sums.h"
#include "engine/pairlist/list_update_stage.h"

namespace pairbench {

class NonbondedStage {
 public:
  /// The references must outlive the stage. `delegationFlag` is the exclusion stage's flag, if there is one.
  NonbondedStage(Device& device, const PairPotential& potential, const SearchStage& search,
                 const ListUpdateStage& lists, const EngineOptions& options, Region delegationFlag);

  /// Selects the kernel variant for these atoms.
  void setAtoms(std::span<const double> charges);
  /// Compiles and allocates, so that no launch has to. Call it after SearchStage::prepare().
  void prepare(const StepPlan& plan);
  /// Returns the tables that have not been uploaded yet.
  [[nodiscard]] std::vector<Transfer> takeUploads();

  /// Adds the forces of the stream's list to sums().
  void enqueue(const StepPlan& plan, const TimedStream& stream) const;
  /// These two do nothing on a step without energies. The first must follow both lists' kernels; the caller
  /// times it.
  void enqueueEnergySum(const StepPlan& plan, Stream& stream) const;
  void downloadEnergies(const StepPlan& plan, const TimedStream& stream) const;
  /// Returns the energies of the latest step, which must have computed them and be complete.
  [[nodiscard]] Energies getEnergies() const;

  [[nodiscard]] const ForceSums& sums() const { return sums_; }
  [[nodiscard]] const std::string& getKernelName(Output output) const {
    return kernelNames_.at(static_cast<int>(output));
  }

 private:
  struct WorkShape {
    LaunchShape launch;
    kernels::WorkSplit split;
  };
  [[nodiscard]] std::uint32_t choosePartBits(Locality locality) const;
  [[nodiscard]] WorkShape chooseWorkShape(Locality locality, Output output) const;
  [[nodiscard]] std::size_t countWarpSums(Locality locality) const;
  [[nodiscard]] bool hasPairs() const { return search_.list(Locality::Local).mayHavePairs(); }

  Device& device_;
  const PairPotential& potential_;
  const SearchStage& search_;
  const ListUpdateStage& lists_;
  ForceVariant variant_;
  Region delegationFlag_;
  std::array<std::string, 3> kernelNames_;  // by Output, as are the kernels
  std::array<Kernel*, 3> forceKernels_{};
  Kernel* sumKernel_ = nullptr;
  kernels::Potential constants_;
  bool tablesAreUploaded_ = false;

  Array<kernels::TypeParameters> typeParameters_;
  Array<kernels::LjPair> ljTable_;
  ForceSums sums_;
  Array<double> warpSums_, partialSums_;
};

}  // namespace pairbench
