#pragma once

#include <cstdint>

#include "engine/model/system.h"
#include "engine/runtime/array.h"
#include "engine/runtime/locality.h"

namespace pairbench {

/// The input of every stage, in the caller's atom order: the home atoms, then the halo.
struct AtomDataView {
  PerLocality<int> atomCounts{};
  Slice<Vec3f> positions;
  Slice<float> charges;        // times sqrt(Coulomb constant / epsilon_r)
  Slice<std::uint32_t> types;  // rows of the kernels' LJ table
  Slice<std::uint32_t> exclusionStart;
  Slice<std::int32_t> excluded;  // an index of totalCount() or more is an atom outside the domain

  [[nodiscard]] int totalCount() const { return atomCounts.local + atomCounts.nonLocal; }

  /// Returns the part of a per-atom array that belongs to `locality`.
  template <class T>
  [[nodiscard]] Slice<T> selectAtoms(Locality locality, const Slice<T>& array) const {
    return array.slice(locality == Locality::Local ? 0 : atomCounts.local, atomCounts[locality]);
  }
};

}  // namespace pairbench
