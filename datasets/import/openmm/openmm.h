// Readers of the files that OpenMM's XmlSerializer writes.
#pragma once

#include <optional>

#include "datasets/import/common/coordinates.h"
#include "datasets/import/common/source_file.h"
#include "datasets/import/common/summary.h"
#include "datasets/import/common/topology.h"

namespace pairbench::importing {

struct OpenmmOptions {
  /// A State, whose global parameters override the System's defaults. May be null.
  const SourceFile* state = nullptr;
  /// Whether the user chose the Coulomb form, which permits a reaction field that differs from OpenMM's.
  bool hasCoulombOverride = false;
};

Topology readOpenmmSystem(const SourceFile& source, const OpenmmOptions& options, Summary& summary);
Coordinates readOpenmmState(const SourceFile& source, const FrameRequest& request);
/// Returns an Integrator's time step (ps), if it has one.
std::optional<double> readOpenmmTimeStep(const SourceFile& source);

}  // namespace pairbench::importing
