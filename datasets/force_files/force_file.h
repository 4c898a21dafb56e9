// Reads the forces that another program wrote, one frame at a time. docs/formats.md lists the formats.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "datasets/force_files/force_format.h"

namespace pairbench {

/// Whether the terms and grids that an HDF5 file states must be those of the system.
enum class TermCheck {
  Required,
  Skipped,  // for an operand of a subtraction, as only the difference has the system's terms
};

/// Holds the memory of one frame, however many the file has. All functions throw InputError, with the file's
/// name and the frame or line.
class ForceFile {
 public:
  /// `system` supplies the atom count. `units` is ForceFileOptions::units.
  ForceFile(const std::filesystem::path& path, const System& system, const std::optional<std::string>& units,
            TermCheck termCheck = TermCheck::Required);

  [[nodiscard]] const std::string& getName() const { return source_.name; }
  [[nodiscard]] ForceFormat getFormat() const { return format_; }
  /// Returns the next frame that has forces, or nothing at the end of the file. The first call returns a
  /// frame.
  std::optional<ForceFrame> readFrame();

 private:
  importing::SourceFile source_;
  ForceFormat format_;
  std::unique_ptr<FrameDecoder> decoder_;  // null for HDF5
  std::optional<ForceFrame> hdf5Frame_;
};

/// Reads an HDF5 forces file, whose atom count must be that of `system`.
Forces readMatchingForces(const std::filesystem::path& path, const System& system,
                          TermCheck termCheck = TermCheck::Required);

}  // namespace pairbench
