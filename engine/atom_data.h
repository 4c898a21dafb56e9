// A domain's positions, charges, types and exclusions in the kernels' form.
#pragma once

#include <vector>

#include "engine/model/atom_set.h"
#include "engine/nonbonded/pair_potential.h"
#include "engine/runtime/atom_data_view.h"
#include "engine/runtime/streams.h"

namespace pairbench {

class AtomData {
 public:
  /// With `hasExclusionStage`, exclusions go to the device in either search mode, without repeats.
  AtomData(Device& device, const PairPotential& potential, const EngineOptions& options,
           bool hasExclusionStage);

  /// The device must be idle, and `atoms` valid.
  void set(const AtomSet& atoms);
  /// Uses arrays that are already on the device, and that the caller owns.
  void borrow(const AtomDataView& atoms) {
    view_ = atoms;
    isUploaded_ = true;
  }

  /// Returns the uploads of a search step. See EngineOptions::uploadsParametersAtSearch(); everything else is
  /// sent once.
  [[nodiscard]] std::vector<Transfer> takeUploads();

  [[nodiscard]] const AtomDataView& view() const { return view_; }

 private:
  Device& device_;
  const PairPotential& potential_;
  bool uploadsEverySearch_, hasExclusionStage_;
  Placement exclusionPlacement_;
  bool isUploaded_ = false;
  AtomDataView view_;

  Array<Vec3f> positions_;
  Array<float> charges_;
  Array<std::uint32_t> types_, exclusionStart_;
  Array<std::int32_t> excluded_;
};

}  // namespace pairbench
