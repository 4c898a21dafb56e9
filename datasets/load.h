// Turns the command line's SYSTEM and options into the input of the engine and the reference.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "datasets/model/dataset.h"
#include "datasets/model/physics.h"
#include "datasets/model/term_names.h"
#include "datasets/tiling.h"

namespace pairbench {

struct LoadOptions {
  Tiling tiling;
  PhysicsOverrides physics;
  std::optional<TermSelection> terms;  // --terms; short-range if empty
  /// --pme-grid, --pme-spacing and --pme-order. They apply to both grids, and the size is that of the tiled
  /// box.
  PmeSettings pme;

  bool operator==(const LoadOptions&) const = default;
};

/// A system that is valid in every frame.
struct LoadedSystem {
  std::string name;  // the built-in system's name, or the path as given
  /// 16 hex digits that identify the file's physics, atoms, exclusions and frames, and its 1-4 pairs if they
  /// are among the terms. The storage layout, tiling and overrides do not change it.
  std::string checksum;
  System system;  // tiled, with the overrides, Interactions::terms and ::pmeGrids applied
  Tiling tiling;
  Trajectory cell;  // the unit cell: not tiled
  /// For frame 0. Empty if the file has none or they do not apply, and then `missingStoredReason` says why.
  std::optional<StoredForces> stored;
  std::string missingStoredReason;
  /// A sentence for the user if the terms are "all" but the file lacks its 1-4 parameters, otherwise empty.
  std::string missingTermsNote;
  std::optional<double> timeStep;  // ps
  AtomLabels labels;               // of the unit cell

  [[nodiscard]] std::size_t frameCount() const { return cell.frames.size(); }
  /// Returns the tiled frame. Throws InputError if `index` is out of range.
  [[nodiscard]] Frame frame(std::size_t index) const;
};

/// `name` is a built-in system (water, peptide, argon) or else a path; "./water" is a file.
Dataset readNamedSystem(const std::string& name);
/// Throws every InputError that loadSystem() would for these arguments, without tiling `dataset`.
/// Returns the interactions that loadSystem() would give, with the terms and grids resolved.
Interactions validateLoadOptions(const std::string& name, const Dataset& dataset, const LoadOptions& options);
LoadedSystem loadSystem(const std::string& name, const LoadOptions& options = {});
/// `dataset` must be valid.
LoadedSystem loadSystem(std::string name, Dataset dataset, const LoadOptions& options = {});

/// Returns why `stored` is not comparable with a calculation of `system`: it states other terms or another
/// PME grid. Returns "" otherwise. Terms that are zero for this system are ignored.
std::string explainTermMismatch(const StoredForces& stored, const System& system);

}  // namespace pairbench
