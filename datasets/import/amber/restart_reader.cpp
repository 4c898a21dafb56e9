// A text restart has positions, optional velocities and an optional box, with no marker between them.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "datasets/import/amber/amber.h"
#include "datasets/import/amber/fortran_number.h"

namespace pairbench::importing {
namespace {

/// The fields after the positions. Velocities are not parsed, so they may have overflowed their columns.
struct TrailingFields {
  std::size_t count = 0;
  std::size_t countInLastLine = 0;
  std::array<std::string_view, 3> first;
  std::array<std::string_view, 6> last;  // ring buffer, indexed by count
  FileLocation lastLocation;

  void append(std::string_view word) {
    if (count < first.size()) first[count] = word;
    last[count++ % last.size()] = word;
  }

  /// Parses three fields, starting `distance` fields before the end.
  [[nodiscard]] Vec3d parseFromEnd(std::size_t distance, std::string_view description) const {
    Vec3d values;
    for (std::size_t i = 0; i < 3; ++i) {
      values[i] = parseFortranReal(lastLocation, last[(count - distance + i) % last.size()], description);
    }
    return values;
  }

  /// Returns 0, 3 or 6, or nothing if `count` fits no combination of velocities and a box.
  [[nodiscard]] std::optional<std::size_t> countBoxFields(std::size_t atomCount) const {
    // Three lengths must have a line of their own, or a file that lacks one atom would be accepted.
    const auto isBoxSize = [&](std::size_t size) {
      return size == 0 || size == 6 || (size == 3 && countInLastLine == 3);
    };
    const bool fitsWithVelocities = count >= 3 * atomCount && isBoxSize(count - 3 * atomCount);
    // Both fit only for one or two atoms. 10 is a small box in Angstrom, and 20 km/s as a velocity.
    const bool startsWithLengths =
        std::ranges::all_of(first, [](auto word) { return tryParseReal(word).value_or(0) >= 10; });
    if (isBoxSize(count) && (!fitsWithVelocities || startsWithLengths)) return count;
    return fitsWithVelocities ? std::optional(count - 3 * atomCount) : std::nullopt;
  }
};

}  // namespace

Coordinates readAmberRestart(const SourceFile& source, const FrameRequest& request) {
  constexpr std::size_t kColumnWidth = 12;
  LineReader lines(source);
  lines.requireLine("the title");
  auto header = lines.requireLine("the number of atoms");
  const auto atomCount =
      static_cast<std::size_t>(lines.parseInteger(takeWord(header), "the number of atoms", 1, kMaxAtoms));

  std::vector<Vec3d> positions;
  positions.reserve(std::min(atomCount, lines.remainder().size() / kColumnWidth));
  std::size_t coordinateCount = 0;
  TrailingFields trailing;
  for (Words words; lines.next();) {
    splitColumns(lines.text(), kColumnWidth, words);
    if (words.empty()) continue;
    trailing.countInLastLine = words.size();
    trailing.lastLocation = lines.location();
    for (const auto word : words) {
      if (coordinateCount == 3 * atomCount) {
        trailing.append(word);
        continue;
      }
      if (coordinateCount % 3 == 0) positions.emplace_back();
      positions.back()[coordinateCount++ % 3] =
          parseFortranReal(lines, word, "a coordinate") / kAngstromsPerNm;
    }
  }
  const auto boxFieldCount = trailing.countBoxFields(atomCount);
  if (coordinateCount < 3 * atomCount || !boxFieldCount) {
    lines.fail(
        fmt::format("the file ends after {} numbers, but {} atoms need {}, or twice that with velocities, "
                    "and a line of 3 or 6 more for a box",
                    coordinateCount + trailing.count, atomCount, 3 * atomCount));
  }
  Coordinates coordinates{source.name, request};
  Box box{};
  if (*boxFieldCount > 0) {
    const Vec3d lengths = trailing.parseFromEnd(*boxFieldCount, "a box length");
    box = coordinates.convertCell(
        lengths, *boxFieldCount == 6 ? std::optional(trailing.parseFromEnd(3, "a box angle")) : std::nullopt);
  }
  coordinates.addFrame(box, positions, tryParseReal(takeWord(header)));
  return coordinates;
}

}  // namespace pairbench::importing
