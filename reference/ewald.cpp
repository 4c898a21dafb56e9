#include "reference/ewald.h"

#include <fmt/format.h>

#include "engine/model/errors.h"
#include "engine/model/validate.h"
#include "reference/direct_ewald.h"
#include "reference/listed_pairs.h"
#include "reference/pme.h"
#include "reference/result_builder.h"

namespace pairbench::reference {
namespace {

/// Returns a grid on which PME is within 1e-9 of the direct sum, or within 1e-7 in a large box.
PmeGrid chooseFineGrid(const EwaldKernel& kernel, const Box& box) {
  constexpr int kOrder = 12;
  constexpr double kPreferredMaxPointCount = 1 << 24;
  constexpr int kSizeMultiple = 4;  // the real FFT is twice as fast for these sizes
  const double meanLength = std::cbrt(norm(box[0]) * norm(box[1]) * norm(box[2]));
  const double spacing =
      std::clamp(meanLength / std::cbrt(kPreferredMaxPointCount), 0.2 / kernel.beta(), 0.3 / kernel.beta());
  Vec3d minSizes{};
  for (int axis = 0; axis < 3; ++axis) minSizes[axis] = std::max<double>(norm(box[axis]) / spacing, kOrder);
  if (minSizes[0] * minSizes[1] * minSizes[2] > static_cast<double>(kMaxGridPointCount) ||
      std::ranges::max(minSizes) > kSizeMultiple * kMaxGridSize) {
    throw InputError(fmt::format(
        "the converged Ewald sum needs a grid of {:.0f}x{:.0f}x{:.0f} points in this box: the limits are {} "
        "along a box vector and {} in total",
        minSizes[0], minSizes[1], minSizes[2], kSizeMultiple * kMaxGridSize, kMaxGridPointCount));
  }
  PmeGrid grid{.order = kOrder};
  for (int axis = 0; axis < 3; ++axis) {
    grid.size[axis] =
        kSizeMultiple * roundUpToFftSize(static_cast<int>(std::ceil(minSizes[axis] / kSizeMultiple)), 5);
  }
  return grid;
}

bool isDirectSumAffordable(const EwaldKernel& kernel, const Frame& frame) {
  constexpr double kMaxTermCount = 4e7;
  constexpr double kSetupCostInAtoms = 20;
  const double cost = static_cast<double>(frame.positions.size()) + kSetupCostInAtoms;
  return cost * estimateWaveCount(kernel, frame.box) <= kMaxTermCount;
}

/// Computes the given terms of `system`.
Forces computeTerms(System system, const Frame& frame, const Terms& terms, Threads threads) {
  system.interactions.terms = terms;
  ReferenceResult result = compute(system, frame, threads);
  if (result.coincident) {
    throw InputError(fmt::format("atoms {} and {} interact and coincide, so the forces are undefined",
                                 result.coincident->front(), result.coincident->back()));
  }
  return std::move(result.forces);
}

Forces computePairTerms(const System& system, const Frame& frame, Threads threads) {
  return computeTerms(system, frame, {.oneFour = system.interactions.terms.oneFour}, threads);
}

void addForces(const Forces& term, Forces& sum) {
  for (std::size_t atom = 0; atom < sum.force.size(); ++atom) {
    sum.force[atom] = addScaled(sum.force[atom], 1, term.force[atom]);
  }
  *sum.energyCoulomb += *term.energyCoulomb;
  *sum.energyVdw += *term.energyVdw;
  for (int row = 0; row < 3; ++row)
    (*sum.virial)[row] = addScaled((*sum.virial)[row], 1, (*term.virial)[row]);
}

double computeRmsNorm(std::span<const Vec3d> vectors) {
  double sum = 0;
  for (const Vec3d& vector : vectors) sum += dot(vector, vector);
  return vectors.empty() ? 0 : std::sqrt(sum / static_cast<double>(vectors.size()));
}

ForceError measureForceError(std::vector<Vec3d> forces, std::span<const Vec3d> expected) {
  ForceError error{.rmsForce = computeRmsNorm(expected)};
  for (std::size_t atom = 0; atom < forces.size(); ++atom) {
    forces[atom] = subtract(forces[atom], expected[atom]);
    error.maxError = std::max(error.maxError, norm(forces[atom]));
  }
  error.rmsError = computeRmsNorm(forces);
  return error;
}

}  // namespace

Forces computeEwaldSum(const System& system, const Frame& frame, EwaldMethod method, Threads threads) {
  ReferenceResult result = validateAndMakeZeroResult(system, frame);
  for (const EwaldKernel& kernel : makeEwaldKernels(system)) {
    if (method == EwaldMethod::Automatic ? isDirectSumAffordable(kernel, frame)
                                         : method == EwaldMethod::Direct) {
      addDirectEwaldSum(kernel, frame, result);
    } else {
      addPmeMesh(kernel, chooseFineGrid(kernel, frame.box), frame, threads, result);
    }
    kernel.addNetChargeTerm(frame.box, result);
  }
  addDistantExclusions(system, frame, CoordinateRounding(frame, system.interactions.range()), result);
  return std::move(result.forces);
}

ForceError computeDiscretizationError(const System& system, const Frame& frame, Threads threads) {
  return computeDiscretizationError(
      system, frame, computeEwaldSum(system, frame, EwaldMethod::Automatic, threads).force, threads);
}

ForceError computeDiscretizationError(const System& system, const Frame& frame,
                                      std::span<const Vec3d> unitCellEwaldForces, Threads threads) {
  const std::size_t atomCount = system.atomCount();
  const std::size_t cellAtomCount = unitCellEwaldForces.size();
  if (atomCount > 0 && (cellAtomCount == 0 || atomCount % cellAtomCount != 0)) {
    throw InputError(fmt::format("the atom count ({}) is not a multiple of unitCellEwaldForces.size() ({})",
                                 atomCount, cellAtomCount));
  }
  std::vector<Vec3d> totalForces = computePairTerms(system, frame, threads).force;
  std::vector<Vec3d> converged(atomCount);
  for (std::size_t atom = 0; atom < atomCount; ++atom) {
    converged[atom] = unitCellEwaldForces[atom % cellAtomCount];
    totalForces[atom] = addScaled(totalForces[atom], 1, converged[atom]);
  }
  ForceError error = measureForceError(
      computeTerms(system, frame, {.shortRange = false, .reciprocal = true}, threads).force, converged);
  error.rmsForce = computeRmsNorm(totalForces);
  return error;
}

Forces computeConvergedForces(const System& system, const Frame& frame, Threads threads) {
  // The cut-offs may be as long as the box allows, so the betas grow instead.
  constexpr double kTruncatedFraction = 1e-9;
  validate(system.interactions);
  System converged = system;
  Interactions& interactions = converged.interactions;
  if (interactions.coulomb == CoulombKind::Ewald) {
    interactions.coulombCutoff = interactions.range();
    interactions.ewaldBeta = computeEwaldBeta(interactions.coulombCutoff, kTruncatedFraction);
  }
  if (interactions.vdw == VdwKind::Ewald) {
    interactions.vdwEwaldBeta = computeVdwEwaldBeta(interactions.vdwCutoff, kTruncatedFraction);
  }
  Forces forces = computeEwaldSum(converged, frame, EwaldMethod::Automatic, threads);
  addForces(computePairTerms(converged, frame, threads), forces);
  return forces;
}

ForceError computeTotalForceError(const System& system, const Frame& frame,
                                  std::span<const Vec3d> convergedForces, Threads threads) {
  if (convergedForces.size() != system.atomCount()) {
    throw InputError(fmt::format("convergedForces has {} elements, but the system has {} atoms",
                                 convergedForces.size(), system.atomCount()));
  }
  const Terms terms{.reciprocal = true, .oneFour = system.interactions.terms.oneFour};
  return measureForceError(computeTerms(system, frame, terms, threads).force, convergedForces);
}

}  // namespace pairbench::reference
