// Detects the format of an input file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

#include "datasets/import/common/source_file.h"

namespace pairbench::importing {

enum class Format : std::uint8_t {
  // Topologies
  Top,
  Tpr,
  Dump,
  Prmtop,
  OpenmmSystem,
  LammpsScript,
  // Settings
  Mdp,
  OpenmmIntegrator,
  // Coordinates
  Gro,
  AmberRestart,
  NetcdfRestart,
  OpenmmState,
  LammpsData,
  // Trajectories
  NetcdfTrajectory,
  H5md,
  Xtc,
  Trr,
  Dcd
};

/// What a file contributes to an import.
enum class Role : std::uint8_t { Topology, Settings, Coordinates, Frames };

Role getRole(Format format);
/// Such as "GROMACS coordinates".
std::string_view getFormatName(Format format);
std::optional<Format> findFormatByExtension(const std::filesystem::path& path);

/// Uses the contents, and falls back on the extension so that the reader can report what is wrong with a
/// damaged file. Throws for any other file, with advice if its format is a known one.
Format detectFormat(const SourceFile& source);

}  // namespace pairbench::importing
