// Checks of the input types. Each throws InputError, naming the cause.
#pragma once

#include <span>

#include "engine/model/system.h"

namespace pairbench {

inline constexpr double kMaxBoxEdge = 10'000;  // nm; single precision resolves 0.001 nm there
inline constexpr double kMaxCharge = 1e15;     // e; products of two stay finite in single precision
inline constexpr double kMaxCoordinate = 1e6;  // nm

void validate(const Interactions& interactions);
void validate(const System& system);
void validateAtoms(std::span<const double> charges, std::span<const std::int32_t> species, int typeCount);
void validate(std::span<const OneFourPair> pairs, std::size_t atomCount);
/// The box must be reduced, and large enough that a pair has at most one image within `range`.
void validate(const Box& box, double range);
void validate(std::span<const Vec3f> positions);
void validate(const System& system, const Frame& frame);

/// Returns the beta (1/nm) with erfc(beta * cutoff) = tolerance.
double computeEwaldBeta(double cutoff, double tolerance);
/// Returns the LJ-PME beta (1/nm) at which the fraction `tolerance` of the dispersion remains at the cut-off.
double computeVdwEwaldBeta(double cutoff, double tolerance);

}  // namespace pairbench
