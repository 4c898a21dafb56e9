// The text that LAMMPS's `dump custom` writes. Rows are sorted by atom ID, which is the order of an imported
// data file.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <utility>

#include "datasets/force_files/decimal_parser.h"
#include "datasets/force_files/frame_decoder.h"
#include "datasets/import/common/coordinates.h"

namespace pairbench {
namespace {

using ColumnIndices = std::array<std::size_t, 3>;

struct DumpColumns {
  std::size_t count = 0;
  std::size_t id = 0;
  ColumnIndices force{};
  std::optional<ColumnIndices> position;
  bool isPositionScaled = false;  // in units of the box vectors
};

/// In the length unit of the dump.
struct DumpBox {
  Box vectors{};
  Vec3d origin{};
};

class LammpsDumpDecoder final : public FrameDecoder {
 public:
  LammpsDumpDecoder(importing::SourceFile source, ForceFileOptions options)
      : FrameDecoder(std::move(source), std::move(options)), lines_(getSource()) {}

 private:
  std::optional<ForceFrame> decodeFrame() override {
    if (!readNonBlankLine()) return std::nullopt;
    std::optional<DumpBox> box;
    bool hasAtomCount = false;
    for (;; requireNonBlankLine("ITEM: ATOMS")) {
      const std::string item = parseItemName();
      if (item.starts_with("atoms")) {
        if (!hasAtomCount || !box)
          lines_.fail("ITEM: NUMBER OF ATOMS and ITEM: BOX BOUNDS must precede the atoms");
        return readAtoms(parseColumns(item), *box);
      }
      if (item.starts_with("box bounds")) {
        box = readBox(item);
        continue;
      }
      if (item != "units" && item != "number of atoms" && item != "timestep" && item != "time") {
        lines_.fail(
            fmt::format("{} is not an item of `dump custom`", importing::quoteExcerpt(lines_.text())));
      }
      requireNonBlankLine("the value of the item");
      if (item == "units") statedUnits_ = toLowercase(words_.front());
      if (item == "number of atoms") {
        checkAtomCount(lines_.parseInteger(words_.front(), "the number of atoms", 0, kMaxAtoms));
        hasAtomCount = true;
      }
    }
  }

  /// Splits the line into words_, without any comment. Returns false at the end of the file.
  bool readNonBlankLine() {
    while (lines_.next()) {
      importing::splitWords(lines_.text().substr(0, lines_.text().find('#')), words_);
      if (!words_.empty()) return true;
    }
    return false;
  }

  void requireNonBlankLine(std::string_view description) {
    if (!readNonBlankLine()) {
      lines_.fail(fmt::format("the file is truncated in frame {}, before {}", getFrameIndex(), description));
    }
  }

  /// Returns the words after "ITEM:", in lower case and with single spaces.
  [[nodiscard]] std::string parseItemName() const {
    if (toLowercase(words_.front()) != "item:") {
      lines_.fail(fmt::format("expected ITEM:, not {}", importing::quoteExcerpt(lines_.text())));
    }
    return toLowercase(fmt::to_string(fmt::join(words_.begin() + 1, words_.end(), " ")));
  }

  DumpBox readBox(std::string_view item) {
    const bool hasTilts = importing::contains(item, "xy xz yz");
    if (item != "box bounds" && item != "box bounds xy xz yz" && !item.ends_with(" pp pp pp")) {
      lines_.fail("the box must be periodic in all directions (pp pp pp)");
    }
    if (importing::contains(item, "abc")) {
      lines_.fail("a general triclinic box is not supported: use dump_modify triclinic/general no");
    }
    Matrix3d rows{};  // low bound, high bound, tilt
    for (Vec3d& row : rows) {
      requireNonBlankLine("the end of the box bounds");
      if (words_.size() != (hasTilts ? 3 : 2)) {
        lines_.fail(fmt::format("a line of box bounds must have {} numbers", hasTilts ? 3 : 2));
      }
      for (std::size_t index = 0; index < words_.size(); ++index)
        row[index] = lines_.parseReal(words_[index], "a box bound");
    }
    // The bounds are those of the bounding box of the tilted cell.
    const double xy = rows[0][2];
    const double xz = rows[1][2];
    const double yz = rows[2][2];
    const Vec3d low{rows[0][0] - std::min({0.0, xy, xz, xy + xz}), rows[1][0] - std::min(0.0, yz),
                    rows[2][0]};
    const Vec3d high{rows[0][1] - std::max({0.0, xy, xz, xy + xz}), rows[1][1] - std::max(0.0, yz),
                     rows[2][1]};
    return {{{{high[0] - low[0], 0, 0}, {xy, high[1] - low[1], 0}, {xz, yz, high[2] - low[2]}}}, low};
  }

  [[nodiscard]] DumpColumns parseColumns(std::string_view item) const {
    importing::Words names;
    importing::splitWords(importing::getTextAfter(item, " "), names);
    const auto findColumn = [&](std::string_view name) -> std::size_t {
      return std::ranges::find(names, name) - names.begin();
    };
    const auto findVector = [&](std::string_view prefix, std::string_view suffix) {
      ColumnIndices indices{};
      for (int axis = 0; axis < 3; ++axis)
        indices[axis] = findColumn(fmt::format("{}{}{}", prefix, "xyz"[axis], suffix));
      return std::ranges::max(indices) < names.size() ? std::optional(indices) : std::nullopt;
    };
    const std::optional<ColumnIndices> force = findVector("f", "");
    if (!force || findColumn("id") == names.size()) {
      lines_.fail(
          "the dump needs the columns id, fx, fy and fz: use `dump ID all custom N FILE id x y z fx fy fz`");
    }
    DumpColumns columns{names.size(), findColumn("id"), *force};
    for (const std::string_view suffix : {"", "u", "s", "su"}) {
      columns.position = findVector("", suffix);
      columns.isPositionScaled = suffix.starts_with('s');
      if (columns.position) break;
    }
    return columns;
  }

  ForceFrame readAtoms(const DumpColumns& columns, const DumpBox& box) {
    if (!statedUnits_ && !getOptions().units) {
      lines_.fail(
          "the dump does not state its units: give --units real or --units metal, or write it with "
          "`dump_modify ID units yes`");
    }
    const double unitFactor = resolveUnitFactor(statedUnits_);
    const std::size_t atomCount = getOptions().atomCount;
    ForceFrame frame;
    frame.forces.force.resize(atomCount);
    if (columns.position) frame.positions.resize(atomCount);
    std::vector<std::int64_t> ids(atomCount);
    DecimalParser forceParser;
    DecimalParser positionParser;
    for (std::size_t row = 0; row < atomCount; ++row) {
      requireNonBlankLine("the last atom");
      if (words_.size() != columns.count) {
        lines_.fail(fmt::format("row {} of the {} in frame {} has {} columns, but ITEM: ATOMS names {}",
                                row + 1, atomCount, getFrameIndex(), words_.size(), columns.count));
      }
      ids[row] = lines_.parseInteger(words_[columns.id], "the atom ID", 1, INT64_MAX);
      for (int axis = 0; axis < 3; ++axis) {
        frame.forces.force[row][axis] =
            forceParser.parse(lines_, words_[columns.force[axis]], "a force component");
        if (!columns.position) continue;
        frame.positions[row][axis] =
            positionParser.parse(lines_, words_[(*columns.position)[axis]], "a coordinate");
      }
    }
    if (columns.force[2] == columns.count - 1) forceParser.rejectTruncatedNumber(lines_, getSource().bytes);

    sortRowsById(ids, frame);
    forceParser.setForceRounding(frame);
    scaleForces(frame, unitFactor);
    // A force unit of kJ/mol/nm implies nm. Real and metal units both have lengths in Angstrom.
    const double lengthsPerNm = unitFactor == 1 ? 1 : importing::kAngstromsPerNm;
    convertPositions(box, lengthsPerNm, columns.isPositionScaled, positionParser, frame);
    return frame;
  }

  /// Returns the row indices in the order of ascending IDs.
  [[nodiscard]] std::vector<std::int32_t> orderRowsById(const std::vector<std::int64_t>& ids) const {
    std::vector<std::int32_t> rows(ids.size(), -1);
    // IDs from 1 to the atom count need no comparison sort.
    if (std::ranges::max(ids) == std::ssize(ids)) {
      for (std::int32_t row = 0; row < std::ssize(ids); ++row) rows[ids[row] - 1] = row;
      if (std::ranges::min(rows) >= 0) return rows;
    }
    std::iota(rows.begin(), rows.end(), 0);
    const auto getId = [&ids](std::int32_t row) { return ids[row]; };
    std::ranges::sort(rows, {}, getId);
    if (const auto repeated = std::ranges::adjacent_find(rows, {}, getId); repeated != rows.end()) {
      failInFrame(fmt::format("the atom ID {} appears more than once", ids[*repeated]));
    }
    return rows;
  }

  void sortRowsById(const std::vector<std::int64_t>& ids, ForceFrame& frame) const {
    if (std::ranges::adjacent_find(ids, std::greater_equal<>()) == ids.end()) return;
    const std::vector<std::int32_t> rows = orderRowsById(ids);
    std::vector<Vec3d> sorted(rows.size());
    for (std::vector<Vec3d>* vectors : {&frame.forces.force, &frame.positions}) {
      if (vectors->empty()) continue;
      for (std::size_t atom = 0; atom < rows.size(); ++atom) sorted[atom] = (*vectors)[rows[atom]];
      vectors->swap(sorted);
    }
  }

  /// Converts to nm, relative to the origin of the box, where single precision is most accurate.
  static void convertPositions(const DumpBox& box, double lengthsPerNm, bool isScaled,
                               const DecimalParser& parser, ForceFrame& frame) {
    Box& vectors = frame.box.emplace(box.vectors);
    double maxExtent = 0;
    for (int axis = 0; axis < 3; ++axis) {
      for (Vec3d& vector : vectors) vector[axis] /= lengthsPerNm;
      maxExtent = std::max(
          maxExtent, std::abs(vectors[0][axis]) + std::abs(vectors[1][axis]) + std::abs(vectors[2][axis]));
    }
    double maxCoordinate = 0;
    for (Vec3d& position : frame.positions) {
      const Vec3d stored = position;
      for (int axis = 0; axis < 3; ++axis) {
        maxCoordinate = std::max(maxCoordinate, std::abs(stored[axis]));
        position[axis] = isScaled ? stored[0] * vectors[0][axis] + stored[1] * vectors[1][axis] +
                                        stored[2] * vectors[2][axis]
                                  : (stored[axis] - box.origin[axis]) / lengthsPerNm;
      }
    }
    frame.positionRounding =
        parser.computeRounding(maxCoordinate) * (isScaled ? maxExtent : 1 / lengthsPerNm);
  }

  importing::LineReader lines_;
  importing::Words words_;
  std::optional<std::string> statedUnits_;  // only the first frame has ITEM: UNITS
};

}  // namespace

std::unique_ptr<FrameDecoder> makeLammpsDumpDecoder(importing::SourceFile source, ForceFileOptions options) {
  return std::make_unique<LammpsDumpDecoder>(std::move(source), std::move(options));
}

}  // namespace pairbench
