// An atom line is "%5d%-5s%5s%5d", followed by a position and an optional velocity in fields of equal width.
#include <fmt/format.h>

#include <algorithm>

#include "datasets/import/gromacs/gromacs.h"

namespace pairbench::importing {
namespace {

constexpr std::size_t kGroLabelWidth = 5;
constexpr std::size_t kGroPositionColumn = 4 * kGroLabelWidth;

/// As in GROMACS, the field width is the distance between the decimal points.
std::optional<Vec3d> parsePositionByColumns(std::string_view line) {
  const std::size_t firstPoint = line.find('.', 3 * kGroLabelWidth);
  if (firstPoint == std::string_view::npos || firstPoint < kGroPositionColumn) return {};
  const std::size_t secondPoint = line.find('.', firstPoint + 1);
  if (secondPoint == std::string_view::npos) return {};
  const std::size_t width = secondPoint - firstPoint;
  if (firstPoint >= kGroPositionColumn + width || line.size() < kGroPositionColumn + 3 * width ||
      line[secondPoint + width] != '.') {
    return {};
  }
  Vec3d position;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto value = tryParseReal(trimWhitespace(line.substr(kGroPositionColumn + axis * width, width)));
    if (!value) return {};
    position[axis] = *value;
  }
  return position;
}

/// For a line with altered spacing.
std::optional<Vec3d> parsePositionByWords(std::string_view line, Words& words) {
  splitWords(line, words);
  const auto first =
      std::ranges::find_if(words, [](auto word) { return contains(word, ".") && tryParseReal(word); });
  const auto numberCount = words.end() - first;
  const auto labelCount = first - words.begin();  // adjacent labels may have no separator
  if ((numberCount != 3 && numberCount != 6) || labelCount < 2 || labelCount > 4 ||
      !isDigit(first[-1].back())) {
    return {};
  }
  Vec3d position;
  for (int axis = 0; axis < 3; ++axis) {
    const auto value = tryParseReal(first[axis]);
    if (!value) return {};
    position[axis] = *value;
  }
  return position;
}

/// Appends the atom's names to `labels` unless it is null or the line's columns have moved.
Vec3d readGroAtom(const LineReader& lines, Words& words, AtomLabels* labels) {
  const std::string_view line = lines.text();
  const auto byColumns = parsePositionByColumns(line);
  // GROMACS writes four characters before the point. In another layout the columns may have moved.
  if (!byColumns || line[kGroPositionColumn + 4] != '.' || !isDigit(line[kGroPositionColumn - 1])) {
    const auto byWords = parsePositionByWords(line, words);
    if (byWords && byWords != byColumns) return *byWords;
  }
  if (!byColumns) lines.fail(fmt::format("expected an atom and its position, not {}", quoteExcerpt(line)));
  if (labels != nullptr) {
    const auto getField = [&](std::size_t index) {
      return trimWhitespace(line.substr(index * kGroLabelWidth, kGroLabelWidth));
    };
    appendAtomLabel(*labels, getField(2), getField(1),
                    static_cast<std::int32_t>(tryParseInteger(getField(0)).value_or(0)));
  }
  return *byColumns;
}

/// As in GROMACS, the off-diagonal elements count only if all six are present, and text may follow.
Box readGroBox(LineReader& lines, Words& words, Coordinates& coordinates) {
  splitColumns(lines.requireLine("the box"), 10, words);
  const auto numberCount =
      std::ranges::find_if(words, [](auto word) { return !tryParseReal(word); }) - words.begin();
  // A damaged number must not turn a triclinic box into a rectangular one.
  const bool hasDamagedNumber = numberCount < 9 && numberCount < std::ssize(words) &&
                                (words[numberCount].find_first_of("0123456789+-.*") == 0 ||
                                 contains(toLowercase(words[numberCount]), "nan"));
  if (numberCount < 3 || hasDamagedNumber) {
    lines.fail(fmt::format("expected the box (3 or 9 numbers), not {}", quoteExcerpt(lines.text())));
  }
  if (numberCount > 3 && numberCount < 9) {
    coordinates.assumed.insert(
        fmt::format("a rectangular box from the first 3 of the {} box numbers in {}, as GROMACS does",
                    numberCount, coordinates.fileName));
  }
  constexpr std::array<std::size_t, 9> kElementIndices = {0, 4, 8, 1, 2, 3, 5, 6, 7};
  Box box{};
  for (std::size_t i = 0; i < (numberCount < 9 ? 3 : 9); ++i) {
    box[kElementIndices[i] / 3][kElementIndices[i] % 3] = lines.parseReal(words[i], "a box element");
  }
  return box;
}

}  // namespace

Coordinates readGro(const SourceFile& source, const FrameRequest& request) {
  Coordinates coordinates{source.name, request};
  LineReader lines(source);
  Words words;
  std::vector<Vec3d> positions;
  do {
    const std::size_t frameIndex = coordinates.trajectory.frames.size();
    auto timeText = getTextAfter(lines.requireLine("the title"), " t=");
    auto countLine = lines.requireLine("the number of atoms");
    const auto countWord = takeWord(countLine);
    const auto countPrefix = getIntegerPrefix(countWord);
    const auto atomCount = static_cast<std::size_t>(lines.parseInteger(
        countPrefix.empty() ? countWord : countPrefix, "the number of atoms", 0, kMaxAtoms));
    coordinates.checkLimits(frameIndex + 1, atomCount);
    positions.clear();
    // The file's size bounds the allocation for a wrong count.
    positions.reserve(std::min(atomCount, lines.remainder().size() / 12));
    while (positions.size() < atomCount) {
      if (!lines.next()) {
        lines.fail(fmt::format("the file ends after {} of {} atoms", positions.size(), atomCount));
      }
      positions.push_back(readGroAtom(lines, words, frameIndex == 0 ? &coordinates.labels : nullptr));
    }
    if (coordinates.labels.atomNames.size() != atomCount) coordinates.labels = {};
    const Box box = readGroBox(lines, words, coordinates);
    coordinates.addFrame(box, positions, tryParseReal(takeWord(timeText)));
    coordinates.hasMoreFrames = !std::ranges::all_of(lines.remainder(), isWhitespace);
  } while (coordinates.hasMoreFrames && coordinates.trajectory.frames.size() < request.maxFrames);
  return coordinates;
}

}  // namespace pairbench::importing
