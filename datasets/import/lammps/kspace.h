// The Ewald parameter and the grid that LAMMPS derives from a kspace accuracy. Values are in the script's
// units.
#pragma once

#include <optional>

#include "datasets/import/lammps/data_file.h"
#include "engine/model/pme_grid.h"

namespace pairbench::importing::lammps {

struct KspaceSettings {
  KspaceSettings() = default;
  /// Executes a kspace_style command.
  explicit KspaceSettings(const Command& command);
  /// Executes a kspace_modify command.
  void modify(const Command& command);

  enum class Method : std::uint8_t { None, Ewald, Pppm };
  Method method = Method::None;
  double accuracy = 0;          // relative to the force between two unit charges at unit distance
  double absoluteAccuracy = 0;  // replaces `accuracy` if positive
  double beta = 0;              // gewald; 0 if LAMMPS chooses it
  GridSize gridSize{};          // zeros if LAMMPS chooses it
  int order = 5;
  bool isStaggered = false, hasAnalyticDerivative = false;
};

struct KspaceParameters {
  double beta = 0;
  std::optional<GridSize> gridSize;
  bool isBetaEstimated = false;  // LAMMPS refines it by a rule that is not reproduced
};

/// `coulombConstant` does not include `dielectric`. Throws InputError if no parameters reach the accuracy.
KspaceParameters chooseKspaceParameters(const KspaceSettings& settings, const DataFile& data, double cutoff,
                                        double coulombConstant, double dielectric);

}  // namespace pairbench::importing::lammps
