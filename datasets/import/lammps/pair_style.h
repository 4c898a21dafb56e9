// A pair style with its settings and coefficients. Values are in the script's units.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "datasets/import/lammps/command.h"
#include "engine/model/system.h"

namespace pairbench::importing::lammps {

struct LjParameters {
  double epsilon = 0, sigma = 0;
};

struct PairCoefficients {
  LjParameters lj, oneFour;  // oneFour is for CHARMM's dihedral styles
  double vdwCutoff = 0, coulombCutoff = 0;
};

enum class MixingRule : std::uint8_t { Geometric, Arithmetic, SixthPower };

class PairStyle {
 public:
  /// Executes a pair_style command. Coefficients and pair_modify settings remain if the style is the same.
  void setStyle(const Command& command);
  /// Executes a pair_modify command.
  void modify(const Command& command);
  /// Executes a pair_coeff command.
  void setCoefficients(const Command& command, const TypeSet& types);

  /// Mixes the coefficients unless they are explicit. Throws InputError if they are missing.
  [[nodiscard]] PairCoefficients getCoefficients(int typeI, int typeJ) const;
  /// Such as "pair_style lj/cut with geometric mixing".
  [[nodiscard]] std::string formatLabel() const;

  std::string name;  // without an accelerator suffix; empty before pair_style
  CoulombKind coulomb = CoulombKind::None;
  VdwKind vdw = VdwKind::Cutoff;
  double vdwSwitch = 0, vdwCutoff = 0, coulombCutoff = 0;
  bool isShifted = false, hasTailCorrection = false;

 private:
  [[nodiscard]] const PairCoefficients* findExplicit(int typeI, int typeJ) const;

  MixingRule mixingRule_ = MixingRule::Geometric;
  std::vector<PairCoefficients> coefficients_;
  /// For types i <= j, the entry j (j + 1) / 2 + i is an index into coefficients_, or -1.
  std::vector<std::int32_t> coefficientIndices_;
};

}  // namespace pairbench::importing::lammps
