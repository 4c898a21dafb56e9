// The total forces, and the kernel that sums the stages' forces into them.
#pragma once

#include <span>

#include "engine/nonbonded/force_sums.h"
#include "engine/pairlist/list_update_stage.h"
#include "engine/runtime/force_stage.h"

namespace pairbench {

class ForceReduction {
 public:
  static constexpr std::size_t kMaxSources = 3;

  explicit ForceReduction(Device& device) : device_(device) {}

  void resize(std::size_t atomCount);
  /// Sums `shortRange` and then each source, in order, for the atoms of `locality`. Also ends the step for
  /// the lists unless `report` is empty. The caller times it.
  void enqueue(Locality locality, const AtomDataView& atoms, const AtomGrid& grid,
               const ForceSums& shortRange, std::span<const ForceSource> sources,
               const ReportArguments& report, Stream& stream) const;
  /// Writes only the report, and leaves the lists' state for the force kernel.
  void enqueueReport(const ReportArguments& report, Stream& stream) const;

  [[nodiscard]] Slice<Vec3f> forces() const { return forces_.all(); }

 private:
  Device& device_;
  Kernel* kernel_ = nullptr;
  Array<Vec3f> forces_;
};

}  // namespace pairbench
