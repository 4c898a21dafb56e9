// Converts and validates the frames of every coordinate and trajectory reader.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>

#include "datasets/model/dataset.h"

namespace pairbench::importing {

inline constexpr double kAngstromsPerNm = 10;

/// Converts cell lengths (Angstrom) and the angles alpha, beta and gamma (degrees). Returns a box of zeros if
/// all lengths are 0. Throws InputError if no cell has these values.
Box convertCellToBox(const Vec3d& lengths, const Vec3d& angles);

struct FrameRequest {
  std::size_t maxFrames = 1;
  std::optional<std::size_t> atomCount;  // of the topology
  Box defaultBox{};                      // for frames without a box; zeros if there is none
  std::string defaultBoxError;           // why there is none, if the topology's box is invalid
};

/// The frames of one file. Its functions throw InputError with the file's name.
struct Coordinates {
  std::string fileName;
  FrameRequest request;

  Trajectory trajectory;
  AtomLabels labels;
  bool hasMoreFrames = false;  // than FrameRequest::maxFrames
  /// Entries for the Summary lists of the same names.
  std::set<std::string> read, assumed;

  /// Throws if `atomCount` differs from the topology's.
  void checkAtomCount(std::size_t atomCount) const;
  /// Throws if the counts exceed the limits of a system file.
  void checkLimits(std::size_t frameCount, std::size_t atomCount) const;
  /// Calls convertCellToBox() for the next frame. Without `angles` the cell is rectangular.
  [[nodiscard]] Box convertCell(const Vec3d& lengths, const std::optional<Vec3d>& angles) const;
  /// `box` is all zeros if the frame has none. `positions` are in nm, and `time` is in ps.
  void addFrame(Box box, std::span<const Vec3d> positions, std::optional<double> time);
};

}  // namespace pairbench::importing
