// The reciprocal-space Ewald sum, evaluated directly over wave vectors.
#pragma once

#include "reference/ewald_kernel.h"

namespace pairbench::reference {

/// Returns the approximate number of wave vectors in the sum, whose time is that times the atom count.
double estimateWaveCount(const EwaldKernel& kernel, const Box& box);

/// Adds the converged sum to `result`, with no tolerances. Throws InputError if the box is too large.
void addDirectEwaldSum(const EwaldKernel& kernel, const Frame& frame, ReferenceResult& result);

}  // namespace pairbench::reference
