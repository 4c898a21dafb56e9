// One frame of another program's force file.
#pragma once

#include <optional>
#include <vector>

#include "engine/model/system.h"

namespace pairbench {

struct ForceFrame {
  Forces forces;  // kJ/mol/nm; only HDF5 has energies and a virial. Non-finite forces are kept
  /// For each atom, a bound (kJ/mol/nm) on the norm of the error from rounding its force to the file's number
  /// format. Empty if that format is double precision.
  std::vector<double> forceRounding;

  std::vector<Vec3d> positions;  // nm; empty if the frame has none
  double positionRounding = 0;   // nm: a bound on the error of a coordinate from printing it as decimal text
  std::optional<Box> box;        // not validated
};

/// Subtracts the forces, and adds the rounding of `part` to that of `total`. An energy or virial that `part`
/// lacks is removed. The atom counts must be equal.
void subtractForces(ForceFrame& total, const ForceFrame& part);

/// `tolerance` (nm) applies to each element.
bool areBoxesEqual(const Box& first, const Box& second, double tolerance);
/// Whether the frames differ only by periodic images, a translation, and `tolerance` (nm) in each coordinate.
bool areFramesEquivalent(const Frame& first, const Frame& second, double tolerance);

}  // namespace pairbench
