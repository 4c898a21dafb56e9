// The geometry of the domains, chosen so that each pair is computed exactly once.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/domain/layout.h"
#include "engine/model/system.h"

namespace pairbench::domain {

/// The part of one domain's halo that another domain owns: the owner's atoms within `region`. There is at
/// most one link in each direction.
struct HaloLink {
  int importer = 0;
  int owner = 0;
  FractionBox region{};
};

/// Divides the box along its vectors into a staggered grid of domains with about equal atom counts. It sees
/// only histograms, so no process needs all positions: while getSplitAxis() returns an axis, pass split() the
/// histograms of the cells along it.
class Partition {
 public:
  /// A part of the box that has atoms. After the last split it is one domain; other domains are empty.
  struct Cell {
    int index = 0;  // among the cells of this split, empty ones included
    FractionBox bounds{};
    std::size_t firstBin = 0, endBin = 0;  // of its atoms in the histograms of the latest split
    std::uint32_t atomCount = 0;
  };

  /// `domainCount` is at least 2. `haloWidth` is in nm.
  Partition(const Box& box, int domainCount, double haloWidth);

  [[nodiscard]] const ReciprocalBox& reciprocalBox() const { return reciprocalBox_; }
  [[nodiscard]] const std::vector<Cell>& cells() const { return cells_; }
  [[nodiscard]] std::optional<int> getSplitAxis() const;
  /// `counts` has BinCount bins for each cell.
  void split(std::span<const std::uint32_t> counts);

  /// Call after the last split. A pair with any image within `haloWidth` is then home-home or home-halo in
  /// exactly one domain.
  [[nodiscard]] std::vector<HaloLink> findLinks() const;

 private:
  [[nodiscard]] int findFirstSplitAxis(int a, int b) const;
  void appendLinks(const Cell& a, const Cell& b, std::vector<HaloLink>& links) const;

  ReciprocalBox reciprocalBox_{};
  std::array<std::uint64_t, 3> haloWidths_{};  // in units of 2^-32 of each box vector; may exceed the box
  std::array<int, 3> grid_{};
  int firstUnsplitAxis_ = 0;
  std::vector<Cell> cells_;
};

}  // namespace pairbench::domain
