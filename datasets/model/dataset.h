// The contents of system files and forces files. docs/formats.md has the layouts.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "datasets/model/atom_labels.h"
#include "datasets/model/pme_settings.h"
#include "engine/model/pair_table.h"
#include "engine/model/system.h"

namespace pairbench {

inline constexpr std::int64_t kMaxFrames = 100'000;
inline constexpr std::int64_t kMaxPositions = 500'000'000;  // atoms x frames
inline constexpr std::int64_t kMaxExclusions = kMaxTablePairs;
inline constexpr std::int64_t kMaxOneFourPairs = 250'000'000;
inline constexpr std::int64_t kMaxVirtualSiteParents = 200'000'000;  // summed over the sites

struct Trajectory {
  std::vector<Frame> frames;
  std::vector<double> times;  // ps: one per frame, or empty if unknown
};

/// The forces, energies and virial of one frame. Forces::pairCounts is not stored.
struct StoredForces {
  Forces forces;
  std::string source;  // the program, version and precision that computed them
  /// The terms that were summed, if the file states them.
  std::optional<Terms> terms;
  /// The grids of the reciprocal term, if the file states them. An unused grid has the size 0x0x0.
  std::optional<PmeGrids> pmeGrids;
};

struct Dataset {
  System system;                       // Interactions::terms and ::pmeGrids are not stored
  Trajectory trajectory;               // at least one frame
  std::optional<StoredForces> stored;  // for frame 0; short-range unless it states its terms
  std::string source;                  // free text: the origin of the system
  PmeSettings coulombPme;
  PmeSettings dispersionPme;       // defaults to coulombPme
  std::optional<double> timeStep;  // ps
  AtomLabels labels;
};

/// These throw InputError. They do not compare the boxes with the cut-off, because tiling enlarges them.
void validate(const Trajectory& trajectory);
void validate(const Dataset& dataset);

}  // namespace pairbench
