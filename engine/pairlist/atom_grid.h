// The search grid: atoms sorted into columns and clusters.
#pragma once

#include <cstdint>

#include "engine/model/options.h"
#include "engine/pairlist/layout.h"
#include "engine/runtime/atom_data_view.h"

namespace pairbench {

class SearchLauncher;

class AtomGrid {
 public:
  /// The type counts are those of kernels::Grid.
  AtomGrid(Device& device, SearchMode mode, int overriddenTypeCount, int ljTypeCount);

  /// Chooses the grid for `density` (atoms/nm^3), and allocates its arrays.
  void resize(const AtomDataView& atoms, const Box& box, double density);
  /// The locality's state must be zero.
  void sortAtoms(const SearchLauncher& launcher, Locality locality, const AtomDataView& atoms,
                 const Slice<kernels::Geometry>& geometry) const;

  [[nodiscard]] const kernels::Grid& shape() const { return shape_; }
  [[nodiscard]] std::size_t slotCapacity() const { return shape_.slotCapacity[0] + shape_.slotCapacity[1]; }

  /// Returns the part of a per-slot array that belongs to `locality`.
  template <class T>
  [[nodiscard]] Slice<T> selectSlots(Locality locality, const Slice<T>& array) const {
    return array.slice(toIndex(locality) * shape_.slotCapacity[0], shape_.slotCapacity[toIndex(locality)]);
  }
  /// Returns the slots that the list of `locality` refers to: the home slots, and the halo's if non-local.
  template <class T>
  [[nodiscard]] Slice<T> selectListSlots(Locality locality, const Slice<T>& array) const {
    return array.slice(0, shape_.slotCapacity[0] + toIndex(locality) * shape_.slotCapacity[1]);
  }
  [[nodiscard]] Slice<std::int32_t> selectListAtomSlots(Locality locality) const {
    return atomSlots_.slice(0, shape_.atomCount[0] + toIndex(locality) * shape_.atomCount[1]);
  }

  [[nodiscard]] Slice<kernels::LocalityState> localityStates() const { return localityStates_.all(); }
  [[nodiscard]] Slice<std::int32_t> atomSlots() const { return atomSlots_.all(); }
  [[nodiscard]] Slice<kernels::SortedAtom> xAtSearch() const { return xAtSearch_.all(); }
  /// These two exist only where the search runs.
  [[nodiscard]] Slice<std::uint32_t> selectListCells(Locality locality) const {
    return cells_.slice(0, (toIndex(locality) + 1) * shape_.cellWords);
  }
  [[nodiscard]] Slice<float> bounds() const { return bounds_.all(); }

 private:
  Device& device_;
  SearchMode mode_;
  kernels::Grid shape_{};
  Array<kernels::LocalityState> localityStates_;
  Array<std::int32_t> atomSlots_;
  Array<kernels::SortedAtom> xAtSearch_, sortScratch_;
  Array<std::uint32_t> cells_;
  Array<float> bounds_;
};

}  // namespace pairbench
