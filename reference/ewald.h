// The converged Ewald sum, and the error of a PME setting against it. docs/physics.md gives the methods.
// Each function throws InputError if the input is invalid, if atoms coincide, or if the box is so large that
// the converged sum needs a grid of more than kMaxGridPointCount points.
#pragma once

#include <span>

#include "reference/reference.h"

namespace pairbench::reference {

enum class EwaldMethod {
  Automatic,  // Direct for a small system, and otherwise FineMesh
  Direct,     // a sum over wave vectors; its time grows with the atom count times the volume
  FineMesh,   // PME of order 12
};

/// The difference between two sets of forces, in kJ/mol/nm.
struct ForceError {
  double rmsError = 0;
  double maxError = 0;  // of the worst atom
  double rmsForce = 0;  // of the whole force, which normalises the error

  [[nodiscard]] double getRelativeError() const { return rmsError == 0 ? 0 : rmsError / rmsForce; }
};

/// Returns the reciprocal term alone, at the system's Ewald betas and in the limit of an infinitely fine
/// grid. Interactions::terms and ::pmeGrids are ignored.
[[nodiscard]] Forces computeEwaldSum(const System& system, const Frame& frame,
                                     EwaldMethod method = EwaldMethod::Automatic,
                                     Threads threads = Threads::All);

/// Returns the error of the system's grids: the PME force against computeEwaldSum(). `rmsForce` is that of
/// the short-range and reciprocal terms together, with the 1-4 pairs if Terms::oneFour is set.
[[nodiscard]] ForceError computeDiscretizationError(const System& system, const Frame& frame,
                                                    Threads threads = Threads::All);

/// The same for a tiled system, in far less time. `unitCellEwaldForces` is computeEwaldSum() of the unit
/// cell, and atom i uses element i modulo its size. The rounding of the tiled positions adds to the error.
[[nodiscard]] ForceError computeDiscretizationError(const System& system, const Frame& frame,
                                                    std::span<const Vec3d> unitCellEwaldForces,
                                                    Threads threads = Threads::All);

/// Returns the short-range and reciprocal terms, with the 1-4 pairs if Terms::oneFour is set, free of the
/// errors of the grid and of the real-space truncation. With Ewald electrostatics the result does not depend
/// on the Coulomb cut-off, the betas or the grids. The Lennard-Jones cut-off stays part of the model.
[[nodiscard]] Forces computeConvergedForces(const System& system, const Frame& frame,
                                            Threads threads = Threads::All);

/// Returns the total error of the system's cut-offs, betas and grids: the terms of computeConvergedForces(),
/// evaluated with those settings, against `convergedForces`. One converged result serves every setting.
[[nodiscard]] ForceError computeTotalForceError(const System& system, const Frame& frame,
                                                std::span<const Vec3d> convergedForces,
                                                Threads threads = Threads::All);

}  // namespace pairbench::reference
