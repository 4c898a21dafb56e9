// Replicates a periodic unit cell. Atom i of copy k is atom k * (atoms per cell) + i of the tiled system.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/system.h"

namespace pairbench {

struct Tiling {
  std::array<int, 3> counts{1, 1, 1};  // along a, b and c

  [[nodiscard]] std::size_t copyCount() const {
    return static_cast<std::size_t>(counts[0]) * counts[1] * counts[2];
  }
  bool operator==(const Tiling&) const = default;
};

/// Parses --tile: "N" or "NxNxN".
Tiling parseTiling(std::string_view text);
/// Parses --pme-grid: "N" or "NxNxN".
GridSize parseGridSize(std::string_view text);
/// Always "NxNxN".
std::string toString(const Tiling& tiling);

/// Returns the reduced box, rounded to float unless there is one copy.
Box tileBox(const Box& cell, const Tiling& tiling);
/// Returns one offset per copy. A tiled position is the float sum `position + offset`, which every device
/// reproduces exactly.
std::vector<Vec3f> computeTileOffsets(const Box& cell, const Tiling& tiling);
Frame tileFrame(const Frame& cell, const Tiling& tiling);
/// Returns the smallest FFT size whose spacing along each tiled box vector is at most that of `size` in
/// `cell`. With one copy it returns `size`.
GridSize tileGridSize(const GridSize& size, const Box& cell, const Tiling& tiling);

/// Throws InputError if the tiled system would exceed a size limit.
void validateTiledSize(const System& cell, const Tiling& tiling);
/// Joins each exclusion and 1-4 pair to the copy at its nearest image in `frame`. Calls validateTiledSize().
System tileSystem(const System& cell, const Frame& frame, const Tiling& tiling);

/// Shifts the atoms of later frames by box vectors to undo their jumps across the periodic boundary, so that
/// the exclusions and 1-4 pairs that were tiled for the first frame are valid in every frame.
void removeJumps(const System& cell, std::vector<Frame>& frames);

}  // namespace pairbench
