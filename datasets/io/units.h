#pragma once

#include <string_view>

namespace pairbench {

/// Returns the factor that converts a value in `unit` to `targetUnit`. Both are products such as "kcal mol-1
/// Angstrom-1" or "kJ/(mol nm)". Throws InputError if a unit is unknown or their dimensions differ.
double computeUnitFactor(std::string_view unit, std::string_view targetUnit);

/// Returns the factor to kJ of the energy unit within `unit`: 4.184 for "kcal/mol/A". `unit` must be valid.
double computeEnergyFactor(std::string_view unit);

}  // namespace pairbench
