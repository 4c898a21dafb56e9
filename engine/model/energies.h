#pragma once

#include "engine/model/system.h"

namespace pairbench {

/// kJ/mol.
struct Energies {
  double coulomb = 0;
  double vdw = 0;
  Matrix3d virial{};  // -1/2 sum of r (x) F

  Energies& operator+=(const Energies& other) {
    coulomb += other.coulomb;
    vdw += other.vdw;
    for (int row = 0; row < 3; ++row) {
      for (int column = 0; column < 3; ++column) virial[row][column] += other.virial[row][column];
    }
    return *this;
  }
};

}  // namespace pairbench
