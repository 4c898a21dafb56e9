// Plain text with one atom's three force components on each line. Frames follow each other.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "datasets/force_files/decimal_parser.h"
#include "datasets/force_files/frame_decoder.h"

namespace pairbench {
namespace {

/// Splits at whitespace, commas and semicolons, and removes quotes and a comment that starts with '#'.
void splitFields(std::string_view line, importing::Words& fields) {
  const auto isSeparator = [](char c) {
    return c <= ';' && (importing::isWhitespace(c) || c == ',' || c == ';' || c == '"');
  };
  fields.clear();
  line = line.substr(0, line.find('#'));
  const char* const end = line.data() + line.size();
  for (const char* start = line.data(); (start = std::find_if_not(start, end, isSeparator)) != end;) {
    const char* const fieldEnd = std::find_if(start, end, isSeparator);
    fields.emplace_back(start, fieldEnd);
    start = fieldEnd;
  }
}

struct ColumnLayout {
  std::size_t count = 3;
  std::array<std::size_t, 3> indices{0, 1, 2};  // of the force components
};

class ColumnDecoder final : public FrameDecoder {
 public:
  ColumnDecoder(importing::SourceFile source, ForceFileOptions options)
      : FrameDecoder(std::move(source), std::move(options)), lines_(getSource()) {}

 private:
  std::optional<ForceFrame> decodeFrame() override {
    const std::size_t atomCount = getOptions().atomCount;
    ForceFrame frame;
    std::vector<Vec3d>& forces = frame.forces.force;
    DecimalParser parser;
    while (forces.size() < atomCount && lines_.next()) {
      splitFields(lines_.text(), fields_);
      if (forces.empty() && (fields_.empty() || isHeaderLine())) {
        readColumnNames();
        continue;
      }
      if (fields_.empty()) continue;
      if (forces.empty()) forces.reserve(atomCount);
      forces.push_back(parseRow(parser));
    }
    if (forces.empty()) {
      if (getFrameIndex() > 0) return std::nullopt;
      lines_.fail(
          "no forces: expected HDF5, TRR, AMBER NetCDF, .npy, a LAMMPS dump, or lines of three numbers");
    }
    if (forces.size() < atomCount) {
      lines_.fail(
          fmt::format("the file ends after {} rows of forces, but each frame needs {}, one for each atom",
                      getFrameIndex() * atomCount + forces.size(), atomCount));
    }
    parser.setForceRounding(frame);
    scaleForces(frame, resolveUnitFactor(std::nullopt));
    return frame;
  }

  /// A title or column names, which may precede a frame. A row with a mistyped first number is not a header.
  [[nodiscard]] bool isHeaderLine() const {
    const auto isNumber = [](std::string_view field) { return DecimalParser().tryParse(field).has_value(); };
    return !isNumber(fields_.front()) && std::ranges::count_if(fields_, isNumber) < 2;
  }

  /// Sets namedColumns_ if the line, which may be a comment, names fx, fy and fz.
  void readColumnNames() {
    std::string line = toLowercase(lines_.text());
    std::ranges::replace(line, '#', ' ');
    importing::Words names;
    splitFields(line, names);
    ColumnLayout layout{names.size()};
    for (int axis = 0; axis < 3; ++axis)
      layout.indices[axis] = std::ranges::find(names, fmt::format("f{}", "xyz"[axis])) - names.begin();
    if (std::ranges::max(layout.indices) < names.size()) namedColumns_ = layout;
  }

  Vec3d parseRow(DecimalParser& parser) const {
    const ColumnLayout layout = fields_.size() == namedColumns_.count ? namedColumns_ : ColumnLayout{};
    if (fields_.size() != layout.count) {
      lines_.fail(fmt::format(
          "expected the three components of a force, with decimal points, but {} has {} fields. With more "
          "columns, a header must name fx, fy and fz",
          importing::quoteExcerpt(lines_.text()), fields_.size()));
    }
    Vec3d force{};
    for (int axis = 0; axis < 3; ++axis)
      force[axis] = parser.parse(lines_, fields_[layout.indices[axis]], "a force component");
    if (layout.indices[2] == layout.count - 1) parser.rejectTruncatedNumber(lines_, getSource().bytes);
    return force;
  }

  importing::LineReader lines_;
  importing::Words fields_;
  ColumnLayout namedColumns_;
};

}  // namespace

std::unique_ptr<FrameDecoder> makeColumnDecoder(importing::SourceFile source, ForceFileOptions options) {
  return std::make_unique<ColumnDecoder>(std::move(source), std::move(options));
}

}  // namespace pairbench
