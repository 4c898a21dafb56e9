// The pair potential for the force kernel: its compile-time definitions and its constants.
#pragma once

#include <span>
#include <string>

#include "engine/model/system.h"
#include "engine/nonbonded/layout.h"
#include "engine/nonbonded/lj_table.h"

namespace pairbench {

struct PairPotential {
  kernels::Potential constants{};
  LjTable lj;
  double range = 0;
  double closeRange = 0;   // nm: the fast form of the Ewald term is valid only beyond this
  double chargeScale = 0;  // folds the Coulomb constant into the charges
  /// `constants` and `lj` are for lengths multiplied by this power of two. It is 1 for cut-offs of molecular
  /// size.
  double lengthScale = 1;
  std::string definitions;  // for kernels/potential.h
  std::string name;         // as in "ewald_lj-cutoff_table"
};

/// Throws InputError if the interactions are not valid, or cannot be fitted in single precision.
PairPotential makePairPotential(const Interactions& interactions);

/// Returns kernels::Potential::sumRounder, a power of two in kJ/mol/nm, for atoms with these charges (e).
float chooseSumRounder(const PairPotential& potential, std::span<const double> charges);

}  // namespace pairbench
