// The parts of `verify` that concern the PME mesh.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "datasets/load.h"
#include "reports/record/result.h"

namespace pairbench {

/// The mesh force is about 5 % of the total, so the total's tolerance could hide an error in it.
inline constexpr Terms kMeshTerms{.shortRange = false, .reciprocal = true};

/// Adds the checks of `mesh`, a verification of kMeshTerms alone, to `total` with the prefix "mesh_". If only
/// the mesh failed, its worst atoms replace those of `total`.
void mergeMeshVerification(reports::Verification& total, reports::Verification mesh);

/// Returns the RMS error of the PME grids against the converged Ewald sum, over the RMS of the whole force.
/// Throws InputError if the box is too large for the converged sum.
double computeRelativeDiscretizationError(const LoadedSystem& loaded, std::size_t frameIndex);

/// Sets Verification::discretizationError to the result of `compute`. If that throws, appends a note instead.
void addDiscretizationError(reports::Verification& record, std::vector<std::string>& notes,
                            const std::function<double()>& compute);

}  // namespace pairbench
