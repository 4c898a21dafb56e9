#include "datasets/load.h"

#include <fmt/format.h>

#include <filesystem>
#include <utility>

#include "datasets/checksum.h"
#include "datasets/io/files.h"
#include "engine/model/errors.h"
#include "engine/model/validate.h"

namespace pairbench {

namespace embedded {
std::string_view waterSystem();
std::string_view peptideSystem();
std::string_view argonSystem();
}  // namespace embedded

namespace {

void validateTiledBoxes(const Trajectory& cell, const Tiling& tiling, double range) {
  for (std::size_t index = 0; index < cell.frames.size(); ++index) {
    try {
      validate(tileBox(cell.frames[index].box, tiling), range);
    } catch (const InputError& error) {
      throw InputError(fmt::format("frame {}: {}", index, error.what()));
    }
  }
}

Terms resolveTerms(const System& system, const LoadOptions& options) {
  if (!options.terms && options.pme != PmeSettings{}) {
    throw InputError("--pme-grid, --pme-spacing and --pme-order need --terms all or --terms reciprocal");
  }
  auto [terms, isAll] = options.terms.value_or(TermSelection{});
  if (terms.oneFour && !system.oneFourPairs) {
    if (!isAll) {
      throw InputError(
          "--terms one-four needs 1-4 parameters, but the file has no /connectivity/one_four_pairs: "
          "`pairbench import` writes them");
    }
    terms.oneFour = false;
  }
  return terms;
}

/// The grid is chosen for the box of frame 0, and serves every frame.
PmeGrid resolvePmeGrid(const PmeSettings& fileSettings, const Box& cell, const LoadOptions& options) {
  const auto [size, spacing, order] = mergePmeSettings(options.pme, fileSettings);
  PmeGrid grid;
  grid.order = order.value_or(grid.order);
  if (!size)
    return choosePmeGrid(tileBox(cell, options.tiling), spacing.value_or(kDefaultPmeSpacing), grid.order);
  grid.size = options.pme.size ? *size : tileGridSize(*size, cell, options.tiling);
  validate(grid, FftSizes::Any);
  return grid;
}

/// Applies `options` to `physics`, the interactions of `cell` or a copy of them, and checks the tiling.
/// Returns whether the pair potential changed.
bool applyLoadOptions(const std::string& name, const Dataset& cell, const LoadOptions& options,
                      Interactions& physics) {
  validate(options.pme, "--pme-");
  try {
    const bool isPotentialChanged = applyOverrides(physics, options.physics);
    validateTiledBoxes(cell.trajectory, options.tiling, physics.range());
    validateTiledSize(cell.system, options.tiling);
    physics.terms = resolveTerms(cell.system, options);
    physics.pmeGrids = {};
    const Box& box = cell.trajectory.frames.at(0).box;
    if (physics.terms.reciprocal && physics.coulomb == CoulombKind::Ewald) {
      physics.pmeGrids.coulomb = resolvePmeGrid(cell.coulombPme, box, options);
    }
    if (physics.terms.reciprocal && physics.vdw == VdwKind::Ewald) {
      physics.pmeGrids.dispersion =
          resolvePmeGrid(mergePmeSettings(cell.dispersionPme, cell.coulombPme), box, options);
    }
    return isPotentialChanged;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", name, error.what()));
  }
}

/// Returns why `stored` does not apply to `loaded`, or "" if it does.
std::string explainMissingStored(const std::optional<StoredForces>& stored, const LoadedSystem& loaded,
                                 const LoadOptions& options, bool isPotentialChanged) {
  if (!stored) return fmt::format("{} has no stored forces (/reference)", loaded.name);
  const std::string prefix = fmt::format("the stored forces of {} do not apply", loaded.name);
  if (loaded.tiling.copyCount() > 1) return prefix + " to a tiled system";
  const bool mayUseOtherGrid =
      loaded.system.interactions.pmeGrids != PmeGrids{} && options.pme != PmeSettings{} && !stored->pmeGrids;
  if (isPotentialChanged || mayUseOtherGrid) return prefix + " once options change the physics";
  const std::string mismatch = explainTermMismatch(*stored, loaded.system);
  return mismatch.empty() ? "" : fmt::format("{}: {}", prefix, mismatch);
}

/// For the built-in systems whose molecules have fewer than four atoms.
Dataset readSystemWithoutOneFourPairs(std::string_view bytes, const std::string& name) {
  Dataset dataset = readSystemImage(bytes, name);
  dataset.system.oneFourPairs.emplace();
  return dataset;
}

}  // namespace

std::string explainTermMismatch(const StoredForces& stored, const System& system) {
  const Interactions& physics = system.interactions;
  const bool hasCoulombGrid = physics.coulomb == CoulombKind::Ewald;
  const bool hasDispersionGrid = physics.vdw == VdwKind::Ewald;
  const auto removeZeroTerms = [&](Terms terms) {
    if (!hasCoulombGrid && !hasDispersionGrid) terms.reciprocal = false;
    if (system.oneFourPairs && system.oneFourPairs->empty()) terms.oneFour = false;
    return terms;
  };
  if (stored.terms && removeZeroTerms(*stored.terms) != removeZeroTerms(physics.terms)) {
    return fmt::format("the forces are for --terms {}, not {}", formatTerms(*stored.terms),
                       formatTerms(physics.terms));
  }
  if (!physics.terms.reciprocal || !stored.pmeGrids) return "";
  for (const auto& [isUsed, member] :
       {std::pair(hasCoulombGrid, &PmeGrids::coulomb), {hasDispersionGrid, &PmeGrids::dispersion}}) {
    const PmeGrid& storedGrid = *stored.pmeGrids.*member;
    const PmeGrid& grid = physics.pmeGrids.*member;
    if (isUsed && storedGrid.size != GridSize{} && storedGrid != grid) {
      return fmt::format("the forces are for --pme-grid {} --pme-order {}, not {} and order {}",
                         formatGridSize(storedGrid.size), storedGrid.order, formatGridSize(grid.size),
                         grid.order);
    }
  }
  return "";
}

Dataset readNamedSystem(const std::string& name) {
  if (name == "water") return readSystemWithoutOneFourPairs(embedded::waterSystem(), name);
  if (name == "argon") return readSystemWithoutOneFourPairs(embedded::argonSystem(), name);
  if (name == "peptide") return readSystemImage(embedded::peptideSystem(), name);
  std::error_code error;
  if (!std::filesystem::exists(name, error) && !error) {
    throw InputError(
        fmt::format("{}: no such file, and not a built-in system (water, peptide, argon)", name));
  }
  return readSystemFile(name);
}

Frame LoadedSystem::frame(std::size_t index) const {
  if (index >= frameCount()) {
    throw InputError(
        fmt::format("{} has no frame {}: its frames are 0 to {}", name, index, frameCount() - 1));
  }
  return tileFrame(cell.frames[index], tiling);
}

Interactions validateLoadOptions(const std::string& name, const Dataset& dataset,
                                 const LoadOptions& options) {
  Interactions physics = dataset.system.interactions;
  applyLoadOptions(name, dataset, options, physics);
  return physics;
}

LoadedSystem loadSystem(const std::string& name, const LoadOptions& options) {
  return loadSystem(name, readNamedSystem(name), options);
}

LoadedSystem loadSystem(std::string name, Dataset dataset, const LoadOptions& options) {
  const TermSelection selection = options.terms.value_or(TermSelection{});
  LoadedSystem loaded{.name = std::move(name), .tiling = options.tiling, .timeStep = dataset.timeStep};
  loaded.checksum = computeChecksum(dataset, selection.terms);
  const bool isPotentialChanged =
      applyLoadOptions(loaded.name, dataset, options, dataset.system.interactions);
  if (selection.isAll && !dataset.system.oneFourPairs) {
    loaded.missingTermsNote = fmt::format(
        "{} lacks its 1-4 parameters (/connectivity/one_four_pairs), so --terms all omits any 1-4 pairs",
        loaded.name);
  }
  loaded.labels = std::move(dataset.labels);
  loaded.cell = std::move(dataset.trajectory);
  if (loaded.tiling.copyCount() > 1) {
    loaded.system = tileSystem(dataset.system, loaded.cell.frames.at(0), loaded.tiling);
    removeJumps(dataset.system, loaded.cell.frames);
  } else {
    loaded.system = std::move(dataset.system);
  }

  if (dataset.stored && !dataset.stored->terms) dataset.stored->terms.emplace();
  loaded.missingStoredReason = explainMissingStored(dataset.stored, loaded, options, isPotentialChanged);
  if (loaded.missingStoredReason.empty()) loaded.stored = std::move(dataset.stored);
  return loaded;
}

}  // namespace pairbench
