// The result of a topology reader, and helpers that build it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "datasets/model/dataset.h"

namespace pairbench::importing {

struct MeshSettings {
  PmeSettings coulomb, dispersion;
  std::vector<std::string> assumed;  // entries for Summary::assumed
};

struct Topology {
  System system;
  std::string oneFourError;  // why System::oneFourPairs is unknown
  AtomLabels labels;
  std::optional<double> timeStep;  // ps
  /// Applies the MD code's rule for PME grids to the first frame's box. Empty if the input does not use PME.
  std::function<MeshSettings(const Box&)> chooseMesh;

  Box box{};                     // zeros if the file has no valid box
  std::string boxError;          // why the file's box is invalid
  std::vector<Vec3d> positions;  // nm; only a GROMACS run input and a LAMMPS input have them
};

struct LennardJonesTerms {
  double c6 = 0, c12 = 0;

  bool operator==(const LennardJonesTerms&) const = default;
};

LennardJonesTerms convertSigmaEpsilon(double sigma, double epsilon);

/// Fills the symmetric c6 and c12 tables with computeTerms(i, j), which is called for i >= j.
template <typename Function>
void fillTables(Interactions& interactions, std::size_t typeCount, Function computeTerms) {
  interactions.typeCount = static_cast<int>(typeCount);
  interactions.c6.resize(typeCount * typeCount);
  interactions.c12.resize(typeCount * typeCount);
  for (std::size_t i = 0; i < typeCount; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      const LennardJonesTerms terms = computeTerms(i, j);
      interactions.c6[i * typeCount + j] = interactions.c6[j * typeCount + i] = terms.c6;
      interactions.c12[i * typeCount + j] = interactions.c12[j * typeCount + i] = terms.c12;
    }
  }
}

/// Removes unused types and merges types with equal rows, because small tables are faster on a device.
void compactTypes(System& system);

/// Names are truncated to kMaxNameBytes.
void appendAtomLabel(AtomLabels& labels, std::string_view atomName, std::string_view residueName,
                     std::int32_t residueNumber);

}  // namespace pairbench::importing
