// A literal transcription of the short-range formulas of docs/physics.md, in long double and with no cell
// list.
#pragma once

#include "engine/model/system.h"

namespace pairbench::test {

struct DirectPair {
  Vec3d separation{};  // of i from the nearest image of j
  double distance = 0;
  double energyCoulomb = 0, energyVdw = 0;
  Vec3d force{};  // on i
};

DirectPair computeDirectPair(const System& system, const Frame& frame, int i, int j, bool excluded);
/// Returns forces, energies, virial and pair counts. The time is quadratic in the atom count.
Forces computeDirectSum(const System& system, const Frame& frame);

}  // namespace pairbench::test
