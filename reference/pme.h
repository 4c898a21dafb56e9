// Smooth PME in double precision, with the tolerances of a single-precision code on the same grid.
#pragma once

#include "reference/ewald_kernel.h"

namespace pairbench::reference {

/// Adds the mesh's forces, energy and virial to `result`. Throws InputError if `grid` is invalid.
void addPmeMesh(const EwaldKernel& kernel, const PmeGrid& grid, const Frame& frame, Threads threads,
                ReferenceResult& result);

}  // namespace pairbench::reference
