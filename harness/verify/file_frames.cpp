#include "harness/verify/file_frames.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "datasets/model/frame_conversion.h"
#include "engine/model/validate.h"
#include "support/errors.h"

namespace pairbench {
namespace {

/// Coordinates with a larger rounding error (nm) would hide a force error of 0.1 %.
constexpr double kMaxPositionRounding = 1e-5;

[[noreturn]] void failInFileFrame(const ForceFile& file, std::size_t index, std::string_view message) {
  throw InputError(fmt::format("{}: frame {}: {}", file.getName(), index, message));
}

/// Returns a bound (nm) on the difference between two single-precision copies of a coordinate near `box`.
double computeFloatTolerance(const Box& box) { return 0x1p-21 * std::max({box[0][0], box[1][1], box[2][2]}); }

}  // namespace

FileFrameReader::FileFrameReader(const LoadedSystem& loaded, const ForceFileInputs& inputs,
                                 const FrameSelection& selection)
    : loaded_(loaded),
      selection_(selection),
      file_(inputs.path, loaded.system, inputs.units,
            inputs.subtractPath ? TermCheck::Skipped : TermCheck::Required) {
  if (inputs.subtractPath)
    subtractedFile_.emplace(*inputs.subtractPath, loaded.system, inputs.units, TermCheck::Skipped);
}

std::optional<FileFrame> FileFrameReader::readSelectedFrame() {
  std::optional<ForceFrame> onlyFrame;
  while (!isFinished_) {
    std::optional<ForceFrame> values = readDifference();
    if (!values) break;
    const std::size_t index = readCount_++;
    if (index == 0) hasPositions_ = !values->positions.empty();
    if (hasPositions_ == values->positions.empty()) {
      failInFileFrame(
          file_, index,
          "either all frames with forces must have positions, or none. In GROMACS, make nstfout a "
          "multiple of nstxout");
    }
    if (!hasPositions_ && index >= loaded_.frameCount()) {
      failInFileFrame(
          file_, index,
          fmt::format("the file has no positions, and {} has no frame {}. Write the positions with the "
                      "forces, or import them with --frames",
                      loaded_.name, index));
    }
    if (selection_.index.value_or(index) == index) {
      isFinished_ = selection_.index && hasPositions_;
      return hasPositions_ ? attachOwnFrame(std::move(*values), index)
                           : attachSystemFrame(std::move(*values), index);
    }
    onlyFrame = index == 0 && !hasPositions_ ? std::move(values) : std::nullopt;
  }
  if (std::exchange(isFinished_, true)) return std::nullopt;
  // The forces of a single frame without positions belong to whichever frame of the system is selected.
  if (onlyFrame) return attachSystemFrame(std::move(*onlyFrame), selection_.index.value());
  checkFrameCount();
  return std::nullopt;
}

std::optional<ForceFrame> FileFrameReader::readDifference() {
  std::optional<ForceFrame> total = file_.readFrame();
  if (!subtractedFile_) return total;
  const std::optional<ForceFrame> part = subtractedFile_->readFrame();
  if (total.has_value() != part.has_value()) {
    failInFileFrame(total ? file_ : *subtractedFile_, readCount_,
                    fmt::format("{} has no such frame", (total ? *subtractedFile_ : file_).getName()));
  }
  if (!total || !part) return std::nullopt;
  if (!total->positions.empty() && !part->positions.empty()) {
    const Frame frame = convertFrame(*total, file_, readCount_);
    const double tolerance =
        total->positionRounding + part->positionRounding + computeFloatTolerance(frame.box);
    if (!areFramesEquivalent(frame, convertFrame(*part, *subtractedFile_, readCount_), tolerance)) {
      failInFileFrame(*subtractedFile_, readCount_,
                      fmt::format("its positions or its box differ from those in {}", file_.getName()));
    }
  }
  subtractForces(*total, *part);
  return total;
}

void FileFrameReader::checkFrameCount() const {
  if (selection_.index && *selection_.index >= readCount_) {
    throw InputError(fmt::format("{} has no frame {}: its frames with forces are 0 to {}", file_.getName(),
                                 *selection_.index, readCount_ - 1));
  }
  if (selection_.isAll && !hasPositions_ && readCount_ != loaded_.frameCount()) {
    throw InputError(fmt::format("--frame all: {} has {} frames, but {} has forces for {}", loaded_.name,
                                 loaded_.frameCount(), file_.getName(), readCount_));
  }
}

FileFrame FileFrameReader::attachSystemFrame(ForceFrame values, std::size_t index) const {
  Frame frame = loaded_.frame(index);
  if (values.box && *values.box != Box{} &&
      !areBoxesEqual(convertFrame(values, file_, index).box, frame.box,
                     kMaxPositionRounding + computeFloatTolerance(frame.box))) {
    failInFileFrame(
        file_, index,
        fmt::format("the file has no positions, and its box differs from that of {}", loaded_.name));
  }
  return {index, false, std::move(frame), std::move(values)};
}

FileFrame FileFrameReader::attachOwnFrame(ForceFrame values, std::size_t index) const {
  Frame frame = convertFrame(values, file_, index);
  values.positions = {};
  // Short decimal positions may be a print of the system's own, which then have more digits.
  if (const double floatTolerance = computeFloatTolerance(frame.box);
      values.positionRounding > floatTolerance / 8 && index < loaded_.frameCount()) {
    Frame systemFrame = loaded_.frame(index);
    if (areFramesEquivalent(frame, systemFrame, values.positionRounding + floatTolerance)) {
      frame = std::move(systemFrame);
      values.positionRounding = 0;
    }
  }
  if (values.positionRounding > kMaxPositionRounding) {
    failInFileFrame(
        file_, index,
        fmt::format("the positions are rounded by up to {:.1g} nm, and the limit is {} nm. Write more "
                    "digits, with `dump_modify ID format float %.17g`",
                    values.positionRounding, kMaxPositionRounding));
  }
  return {index, true, std::move(frame), std::move(values)};
}

Frame FileFrameReader::convertFrame(const ForceFrame& values, const ForceFile& file,
                                    std::size_t index) const {
  try {
    const bool hasBox = values.box && *values.box != Box{};
    Frame frame = makeFrame(hasBox ? *values.box : tileBox(loaded_.cell.frames.front().box, loaded_.tiling),
                            values.positions);
    validate(frame.box, loaded_.system.interactions.range());
    validate(frame.positions);
    return frame;
  } catch (const InputError& error) {
    failInFileFrame(file, index, error.what());
  }
}

}  // namespace pairbench
