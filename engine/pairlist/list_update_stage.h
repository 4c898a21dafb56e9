// The pair-list work of every step: coordinate conversion, dynamic pruning and the step's report.
#pragma once

#include <cstdint>

#include "engine/pairlist/programs.h"
#include "engine/pairlist/search_stage.h"

namespace pairbench {

/// The arguments of writeReport() in kernels/report.h. A kernel of its own would add 2 us to every step, so
/// the step's last kernel calls it.
struct ReportArguments {
  int reportIndex = 0;
  Argument geometry, localities, lists, reports;
};

class ListUpdateStage {
 public:
  /// `search` must outlive the stage.
  ListUpdateStage(Device& device, const SearchStage& search, const WarpSetup& setup);

  /// Compiles and allocates, so that no launch has to. Call it after SearchStage::prepare().
  void prepare(const StepPlan& plan);

  /// Fills sortedAtoms() for the stream's locality.
  void enqueueConversion(const StepPlan& plan, const AtomDataView& atoms, const TimedStream& stream) const;
  void enqueuePrune(const StepPlan& plan, const TimedStream& stream) const;
  [[nodiscard]] ReportArguments getReportArguments(const StepPlan& plan) const;
  /// Enqueues nothing if kernels can write to host memory.
  void downloadReport(const StepPlan& plan, const TimedStream& stream) const;
  /// The step must be complete.
  [[nodiscard]] const kernels::Report& getReport(std::int64_t stepNumber) const {
    return reports_.host()[getRingIndex(stepNumber)];
  }

  /// Positions and charges, by slot.
  [[nodiscard]] Slice<kernels::Float4> sortedAtoms() const { return sortedAtoms_.all(); }
  [[nodiscard]] Slice<std::uint16_t> sortedTypes() const { return sortedTypes_.all(); }
  /// Each cluster's largest displacement since the last prune, in nm.
  [[nodiscard]] Slice<float> displacements() const { return displacements_.all(); }

 private:
  Device& device_;
  const SearchStage& search_;
  WarpSetup setup_;
  Kernel *convertKernel_ = nullptr, *pruneKernel_ = nullptr;
  Array<kernels::Float4> sortedAtoms_, xAtPrune_;
  Array<std::uint16_t> sortedTypes_;
  Array<float> displacements_;
  Array<kernels::Report> reports_;
};

}  // namespace pairbench
