// The pair search: the box geometry, the atom grid and the outer lists, built on the device or on the host.
#pragma once

#include <optional>

#include "engine/pairlist/atom_grid.h"
#include "engine/pairlist/list_geometry.h"
#include "engine/pairlist/pair_list.h"
#include "engine/pairlist/programs.h"
#include "engine/runtime/step_plan.h"
#include "engine/runtime/streams.h"

namespace pairbench {

/// What the lists need to know of the pair potential.
struct SearchParameters {
  double range = 0;       // nm: the largest cut-off
  double closeRange = 0;  // nm: pairs that can come closer go to the close part of the inner list
  int overriddenTypeCount = 0;
  int ljTypeCount = 0;
  bool listsPairs = true;  // if false, atoms are only sorted
};

class SearchStage {
 public:
  SearchStage(Device& device, const SearchParameters& parameters, const EngineOptions& options);

  /// Updates the geometry, and on a search step sizes the grid and the lists. If the plan confirms its
  /// lists, the host copy of the positions must be this step's.
  void prepare(const StepPlan& plan, const AtomDataView& atoms);
  void uploadGeometry(const StepPlan& plan, const TimedStream& stream);
  /// Searches the stream's locality, local first. A host search is complete on return.
  void enqueue(const AtomDataView& atoms, const TimedStream& stream);
  /// Waits for the prune on `stream`. If the list overflowed, grows it and returns false.
  [[nodiscard]] bool confirmList(const TimedStream& stream);
  void observeListSize(Locality locality, const ListSize& estimate, const kernels::ListState& state) {
    lists_[locality].observeSize(estimate, state);
  }

  [[nodiscard]] const ListGeometry& geometry() const { return *geometry_; }
  [[nodiscard]] Slice<kernels::Geometry> deviceGeometry() const { return stagedGeometry_; }
  [[nodiscard]] const AtomGrid& grid() const { return grid_; }
  [[nodiscard]] const PairList& list(Locality locality) const { return lists_[locality]; }
  [[nodiscard]] Slice<kernels::ListState> listStates() const { return listStates_.all(); }

 private:
  [[nodiscard]] bool usesProtrusions(Locality locality) const;
  void clearStates(const TimedStream& stream) const;
  void listPairsOnHost(Locality locality, const AtomDataView& atoms) const;
  void searchOnDevice(const AtomDataView& atoms, const TimedStream& stream) const;
  void searchOnHost(const AtomDataView& atoms, const TimedStream& stream);
  void uploadHostSearch(const AtomDataView& atoms, const TimedStream& stream) const;
  [[nodiscard]] bool growIfOverflowed(const TimedStream& stream);

  Device& device_;
  SearchParameters parameters_;
  SearchMode mode_;
  WarpSetup setup_;
  Program* program_ = nullptr;  // stays null for the host search
  std::optional<ListGeometry> geometry_;
  Array<kernels::Geometry>
      geometries_;  // the device uses element 0; the host has one for each step in flight
  Slice<kernels::Geometry> stagedGeometry_;
  Vec3d origin_{};  // this and the density are measured by each search that confirms its lists
  double density_ = 0;
  AtomGrid grid_;
  PerLocality<PairList> lists_;
  Array<kernels::ListState> listStates_;
  Array<std::uint8_t> protrusions_;  // see kernels/protrusion.h
};

}  // namespace pairbench
