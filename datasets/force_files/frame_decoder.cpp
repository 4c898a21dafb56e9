#include "datasets/force_files/frame_decoder.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "datasets/import/common/text.h"
#include "datasets/io/units.h"
#include "support/errors.h"

namespace pairbench {

double computeForceUnitFactor(std::string_view units) {
  const std::string name = trimAndLowercase(units);
  if (name == "real") return computeForceUnitFactor("kcal/mol/Angstrom");
  if (name == "metal") return computeForceUnitFactor("eV/Angstrom");
  if (name == "lj") return 1;  // as the LAMMPS importer maps reduced units
  try {
    return computeUnitFactor(units, "kJ/mol/nm");
  } catch (const InputError&) {
    throw InputError(fmt::format(
        "the units {} are not supported: use real, metal, lj, or a force unit such as kcal/mol/Angstrom",
        importing::quoteExcerpt(units)));
  }
}

FrameDecoder::FrameDecoder(importing::SourceFile source, ForceFileOptions options)
    : source_(std::move(source)), options_(std::move(options)) {}

std::optional<ForceFrame> FrameDecoder::readFrame() {
  std::optional<ForceFrame> frame = decodeFrame();
  if (!frame && frameIndex_ == 0) throw InputError(fmt::format("{} has no frame with forces", source_.name));
  if (frame) ++frameIndex_;
  return frame;
}

void FrameDecoder::failInFrame(std::string_view message) const {
  throw InputError(fmt::format("{}: frame {}: {}", source_.name, frameIndex_, message));
}

void FrameDecoder::checkAtomCount(std::size_t atomCount) const {
  if (atomCount != options_.atomCount) {
    failInFrame(fmt::format("it has {} atoms, but the system has {}", atomCount, options_.atomCount));
  }
}

double FrameDecoder::resolveUnitFactor(std::optional<std::string_view> statedUnits) const {
  const double optionFactor = options_.units ? computeForceUnitFactor(*options_.units) : 1;
  if (!statedUnits) return optionFactor;
  double statedFactor = 1;
  try {
    statedFactor = computeForceUnitFactor(*statedUnits);
  } catch (const InputError& error) {
    failInFrame(error.what());
  }
  if (options_.units && std::abs(optionFactor / statedFactor - 1) > 1e-12) {
    failInFrame(fmt::format("its units are {}, but --units is {}", importing::quoteExcerpt(*statedUnits),
                            importing::quoteExcerpt(*options_.units)));
  }
  return statedFactor;
}

void setSinglePrecisionRounding(ForceFrame& frame) {
  frame.forceRounding.reserve(frame.forces.force.size());
  for (const auto& [x, y, z] : frame.forces.force) {
    frame.forceRounding.push_back(0x1p-24 * std::sqrt(x * x + y * y + z * z));
  }
}

void scaleForces(ForceFrame& frame, double factor) {
  for (Vec3d& force : frame.forces.force) {
    for (double& component : force) component *= factor;
  }
  for (double& rounding : frame.forceRounding) rounding *= factor;
}

}  // namespace pairbench
