// The pairs of atoms whose interaction the bond topology changes. Values are in the script's units.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "datasets/import/lammps/data_file.h"

namespace pairbench::importing::lammps {

struct PairWeights {
  double lj = 0, coulomb = 0;

  bool operator==(const PairWeights&) const = default;
};

struct SpecialBonds {
  std::array<PairWeights, 3> weights{};  // of the 1-2, 1-3 and 1-4 pairs
  /// Whether a 1-3 or 1-4 pair is weighted only if it is in a listed angle or dihedral.
  bool requiresAngle = false, requiresDihedral = false;
};

/// A special_bonds command resets whatever it does not set.
SpecialBonds parseSpecialBonds(const Command& command);

/// Calls `onPair` once for each pair with a weight other than 1. Throws InputError if there are too many.
void findSpecialPairs(const DataFile& data, const SpecialBonds& special,
                      const std::function<void(const AtomPair&, const PairWeights&)>& onPair);

/// The weights with which the styles charmm and charmmfsw add a 1-4 pair for each dihedral.
class DihedralStyle {
 public:
  DihedralStyle() = default;
  /// Executes a dihedral_style command.
  explicit DihedralStyle(const Command& command);

  /// Executes a dihedral_coeff command.
  void setCoefficients(const Command& command, const TypeSet& types);
  /// Is 0 for other styles. Throws InputError if `type` has no coefficients.
  [[nodiscard]] double getWeight(int type) const;

 private:
  bool isHybrid_ = false, hasCharmmStyle_ = false;
  std::vector<std::optional<double>> weights_;
};

}  // namespace pairbench::importing::lammps
