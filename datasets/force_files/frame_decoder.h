// The interface that each force file format implements.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "datasets/force_files/force_frame.h"
#include "datasets/import/common/source_file.h"

namespace pairbench {

struct ForceFileOptions {
  std::size_t atomCount = 0;  // of the system; every frame must match it
  /// --units: LAMMPS's "real", "metal" or "lj", or a force unit such as "kcal/mol/Angstrom". Required for a
  /// LAMMPS dump that does not state its units.
  std::optional<std::string> units;
};

/// Returns the factor from `units`, a value of ForceFileOptions::units, to kJ/mol/nm. Throws InputError.
double computeForceUnitFactor(std::string_view units);

/// All functions throw InputError with the file's name and the frame or line.
class FrameDecoder {
 public:
  FrameDecoder(importing::SourceFile source, ForceFileOptions options);
  FrameDecoder(const FrameDecoder&) = delete;
  FrameDecoder& operator=(const FrameDecoder&) = delete;
  virtual ~FrameDecoder() = default;

  /// Returns the next frame that has forces, or nothing at the end of the file.
  std::optional<ForceFrame> readFrame();

 protected:
  virtual std::optional<ForceFrame> decodeFrame() = 0;

  [[nodiscard]] const importing::SourceFile& getSource() const { return source_; }
  [[nodiscard]] const ForceFileOptions& getOptions() const { return options_; }
  /// The zero-based index of the frame that decodeFrame() must return, among those with forces.
  [[nodiscard]] std::size_t getFrameIndex() const { return frameIndex_; }

  [[noreturn]] void failInFrame(std::string_view message) const;
  void checkAtomCount(std::size_t atomCount) const;
  /// Returns the factor to kJ/mol/nm. `statedUnits` are the file's, and must agree with the option. With
  /// neither, the factor is 1.
  [[nodiscard]] double resolveUnitFactor(std::optional<std::string_view> statedUnits) const;

 private:
  importing::SourceFile source_;
  ForceFileOptions options_;
  std::size_t frameIndex_ = 0;
};

/// Sets ForceFrame::forceRounding for forces that were stored in single precision.
void setSinglePrecisionRounding(ForceFrame& frame);
/// Multiplies the forces and their rounding bounds by `factor`.
void scaleForces(ForceFrame& frame, double factor);

std::unique_ptr<FrameDecoder> makeTrrDecoder(importing::SourceFile source, ForceFileOptions options);
std::unique_ptr<FrameDecoder> makeNetcdfDecoder(importing::SourceFile source, ForceFileOptions options);
std::unique_ptr<FrameDecoder> makeNpyDecoder(importing::SourceFile source, ForceFileOptions options);
std::unique_ptr<FrameDecoder> makeLammpsDumpDecoder(importing::SourceFile source, ForceFileOptions options);
std::unique_ptr<FrameDecoder> makeColumnDecoder(importing::SourceFile source, ForceFileOptions options);

}  // namespace pairbench
