#include "datasets/import/amber/extra_points.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <tuple>

#include "datasets/import/common/coordinates.h"

namespace pairbench::importing {
namespace {

struct BondedAtom {
  std::int32_t atom = 0;
  double bondLength = 0;  // nm
};

/// Returns each atom's bonded atoms, in the order of the file.
std::vector<std::vector<BondedAtom>> readBondGraph(const PrmtopFile& file, std::int32_t atomCount) {
  const std::vector<double> lengths = file.readReals("BOND_EQUIL_VALUE");
  std::vector<std::vector<BondedAtom>> graph(atomCount);
  for (const auto* flag : {"BONDS_INC_HYDROGEN", "BONDS_WITHOUT_HYDROGEN"}) {
    // An entry is two offsets into the coordinate array and a type.
    const auto values = file.readIntegers(flag, {}, 0, std::numeric_limits<std::int32_t>::max());
    for (std::size_t start = 0; start + 2 < values.size(); start += 3) {
      const std::int32_t i = values[start] / 3;
      const std::int32_t j = values[start + 1] / 3;
      const std::int32_t type = values[start + 2] - 1;
      if (std::max(i, j) >= atomCount || type < 0 || type >= std::ssize(lengths)) {
        file.getSection(flag).fail(fmt::format("entry {} of {} is out of range", start / 3 + 1, flag));
      }
      graph[i].push_back({j, lengths[type] / kAngstromsPerNm});
      graph[j].push_back({i, lengths[type] / kAngstromsPerNm});
    }
  }
  return graph;
}

}  // namespace

std::vector<VirtualSite> readExtraPoints(const PrmtopFile& file, std::int32_t atomCount) {
  constexpr double kMaxHydrogenMass = 4.5;  // allows for isotopes and for repartitioned masses
  const std::vector<double> masses = file.readReals("MASS", atomCount);
  const auto graph = readBondGraph(file, atomCount);
  std::vector<VirtualSite> sites;
  for (std::int32_t centre = 0; centre < atomCount; ++centre) {
    if (masses[centre] == 0) continue;
    std::vector<std::int32_t> parents{centre};
    std::vector<BondedAtom> points;
    for (const BondedAtom& bonded : graph[centre]) {
      if (masses[bonded.atom] == 0) {
        points.push_back(bonded);
      } else {
        parents.push_back(bonded.atom);
      }
    }
    if (points.empty()) continue;
    if (points.size() > 2 || parents.size() != 3 ||
        std::max(masses[parents[1]], masses[parents[2]]) > kMaxHydrogenMass) {
      file.getSection("MASS").fail(
          fmt::format("the extra point {} is not part of a water molecule", points[0].atom + 1));
    }
    for (std::size_t index = 0; index < points.size(); ++index) {
      const auto [atom, length] = points[index];
      // Two points lie opposite the hydrogens, at the tetrahedral angle from each other.
      const double along = points.size() == 1 ? length : -length / std::numbers::sqrt3;
      const double across = points.size() == 1 ? 0 : (index == 0 ? 1 : -1) * std::numbers::sqrt2 * along;
      sites.push_back({atom, VirtualSiteKind::Bisector, parents, {along, across}});
    }
  }
  std::ignore = orderVirtualSites(sites, atomCount);
  return sites;
}

}  // namespace pairbench::importing
