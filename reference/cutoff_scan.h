// Estimates the cut-off with which another program computed its forces.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "reference/failure_causes.h"

namespace pairbench::reference {

/// Returns variants of the system's interactions with the cut-offs, between half and 1.6 times the range,
/// that best reduce the errors of `sampleAtoms`. Each has another Lennard-Jones cut-off, and may have that
/// Coulomb cut-off too, at the same Ewald tolerance.
std::vector<Interactions> proposeCutoffs(const FailedComparison& comparison,
                                         std::span<const std::int32_t> sampleAtoms);

}  // namespace pairbench::reference
