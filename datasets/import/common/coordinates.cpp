#include "datasets/import/common/coordinates.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "datasets/model/frame_conversion.h"
#include "engine/model/validate.h"
#include "support/errors.h"

namespace pairbench::importing {
namespace {

[[noreturn]] void failInNextFrame(const Coordinates& coordinates, const InputError& error) {
  throw InputError(fmt::format("{}: frame {}: {}", coordinates.fileName, coordinates.trajectory.frames.size(),
                               error.what()));
}

}  // namespace

Box convertCellToBox(const Vec3d& lengths, const Vec3d& angles) {
  if (lengths == Vec3d{}) return {};
  if (!std::ranges::all_of(lengths, [](double length) { return length > 0 && std::isfinite(length); })) {
    throw InputError(
        fmt::format("the box lengths are {} Angstrom, but must be positive", fmt::join(lengths, ", ")));
  }
  if (!std::ranges::all_of(angles, [](double angle) { return angle > 0 && angle < 180; })) {
    throw InputError(
        fmt::format("the box angles are {}, but each box angle must be between 0 and 180 degrees",
                    fmt::join(angles, ", ")));
  }
  // This form is exactly 0 at 90 degrees.
  const auto computeCosine = [](double degrees) { return std::sin((90 - degrees) * std::numbers::pi / 180); };
  const double cosGamma = computeCosine(angles[2]);
  const double sinGamma = std::sqrt(1 - cosGamma * cosGamma);
  const double cx = computeCosine(angles[1]);
  const double cy = (computeCosine(angles[0]) - cx * cosGamma) / sinGamma;
  const double czSquared = 1 - cx * cx - cy * cy;
  if (!(czSquared > 1e-12)) {  // the margin covers the rounding of a flat cell, such as 120, 120, 120
    throw InputError(
        fmt::format("the box angles {} do not form a cell with a volume", fmt::join(angles, ", ")));
  }
  const double b = lengths[1] / kAngstromsPerNm;
  const double c = lengths[2] / kAngstromsPerNm;
  return {{{lengths[0] / kAngstromsPerNm, 0, 0},
           {b * cosGamma, b * sinGamma, 0},
           {c * cx, c * cy, c * std::sqrt(czSquared)}}};
}

void Coordinates::checkAtomCount(std::size_t atomCount) const {
  if (request.atomCount && atomCount != *request.atomCount) {
    throw InputError(
        fmt::format("{} has {} atoms, but the topology has {}", fileName, atomCount, *request.atomCount));
  }
}

void Coordinates::checkLimits(std::size_t frameCount, std::size_t atomCount) const {
  if (atomCount > kMaxAtoms) {
    throw InputError(fmt::format("{}: {} atoms: the limit is {}", fileName, atomCount, kMaxAtoms));
  }
  if (frameCount > kMaxFrames || frameCount * atomCount > kMaxPositions) {
    throw InputError(fmt::format(
        "{}: {} frames of {} atoms: the limits are {} frames and {} positions. Read fewer with --max-frames",
        fileName, frameCount, atomCount, kMaxFrames, kMaxPositions));
  }
}

Box Coordinates::convertCell(const Vec3d& lengths, const std::optional<Vec3d>& angles) const {
  try {
    const Box& other = request.defaultBox;
    if (!angles && (other[1][0] != 0 || other[2][0] != 0 || other[2][1] != 0)) {
      throw InputError(
          "the box has lengths but no angles, which is ambiguous because the other files have a triclinic "
          "box: add the angles");
    }
    return convertCellToBox(lengths, angles.value_or(Vec3d{90, 90, 90}));
  } catch (const InputError& error) {
    failInNextFrame(*this, error);
  }
}

void Coordinates::addFrame(Box box, std::span<const Vec3d> positions, std::optional<double> time) {
  checkAtomCount(positions.size());
  if (box == Box{}) {
    box = request.defaultBox;
    if (box == Box{}) {
      throw InputError(fmt::format("{} has no box, and {}", fileName,
                                   request.defaultBoxError.empty()
                                       ? "only periodic systems are supported"
                                       : "the topology's box is invalid: " + request.defaultBoxError));
    }
    assumed.insert(fmt::format("the box from the other files, as {} has none", fileName));
  }
  Frame frame;
  try {
    frame = makeFrame(box, positions);
    validate(frame.positions);
  } catch (const InputError& error) {
    failInNextFrame(*this, error);
  }
  if (frame.box != box) read.emplace("reduced box vectors of the same lattice");
  if (!std::ranges::equal(frame.positions, positions, {}, {}, roundToFloat)) {
    read.emplace("the periodic image inside the box for atoms far outside it");
  }
  auto& [frames, times] = trajectory;
  if (time && times.size() == frames.size()) {
    times.push_back(*time);
  } else {
    times.clear();
  }
  frames.push_back(std::move(frame));
}

}  // namespace pairbench::importing
