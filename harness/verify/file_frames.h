// Pairs each frame of forces in a file with the positions and the box that they belong to.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "datasets/force_files/force_file.h"
#include "datasets/load.h"

namespace pairbench {

struct ForceFileInputs {
  std::string path;                         // --forces
  std::optional<std::string> subtractPath;  // --subtract
  std::optional<std::string> units;         // --units, for both files
};

/// With neither member set, every frame of the file is selected.
struct FrameSelection {
  std::optional<std::size_t> index;  // --frame K
  bool isAll = false;                // --frame all
};

struct FileFrame {
  std::size_t index = 0;  // in the file, or in the system if the file has no positions
  bool hasOwnPositions = false;
  Frame frame;
  ForceFrame values;  // after the subtraction. Its positions and box have moved to `frame`
};

/// All functions throw InputError if a file is invalid, or matches neither the system nor the other file.
class FileFrameReader {
 public:
  /// `loaded` must outlive this object.
  FileFrameReader(const LoadedSystem& loaded, const ForceFileInputs& inputs, const FrameSelection& selection);

  [[nodiscard]] ForceFormat getFormat() const { return file_.getFormat(); }
  /// Returns the next selected frame. The first call returns a frame.
  std::optional<FileFrame> readSelectedFrame();

 private:
  std::optional<ForceFrame> readDifference();
  void checkFrameCount() const;
  [[nodiscard]] FileFrame attachSystemFrame(ForceFrame values, std::size_t index) const;
  [[nodiscard]] FileFrame attachOwnFrame(ForceFrame values, std::size_t index) const;
  [[nodiscard]] Frame convertFrame(const ForceFrame& values, const ForceFile& file, std::size_t index) const;

  const LoadedSystem& loaded_;
  FrameSelection selection_;
  ForceFile file_;
  std::optional<ForceFile> subtractedFile_;
  std::size_t readCount_ = 0;
  bool hasPositions_ = false;  // in the first frame, and therefore in all
  bool isFinished_ = false;
};

}  // namespace pairbench
