// The formulas of LAMMPS's equal-style variables, and the conditions of its if command.
#pragma once

#include <functional>
#include <string_view>

namespace pairbench::importing::lammps {

/// `getVariable` returns the value of NAME for v_NAME. Throws InputError if the formula is malformed, is not
/// finite, or needs the state of a simulation.
double evaluateFormula(std::string_view formula, const std::function<double(std::string_view)>& getVariable);

}  // namespace pairbench::importing::lammps
