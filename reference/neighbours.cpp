#include "reference/neighbours.h"

#include <unordered_set>

#include "reference/geometry.h"

namespace pairbench::reference {

std::vector<Neighbour> listNeighbours(const System& system, const Frame& frame, std::int32_t atom,
                                      double radius) {
  std::unordered_set<std::int32_t> excludedAtoms;
  for (const auto& [i, j] : system.exclusions) {
    if (i == atom || j == atom) excludedAtoms.insert(i == atom ? j : i);
  }
  const Vec3d centre = wrapIntoCell(frame.box, frame.positions[atom]);
  std::vector<Vec3d> images;
  forEachShift(frame.box, {centre, centre}, radius,
               [&](const Vec3d& shift, int /*sign*/) { images.push_back(subtract(centre, shift)); });

  std::vector<Neighbour> neighbours;
  for (std::int32_t partner = 0; partner < std::ssize(frame.positions); ++partner) {
    const Vec3d position = wrapIntoCell(frame.box, frame.positions[partner]);
    Vec3d nearest{radius, radius, radius};
    for (const Vec3d& image : images) {
      const Vec3d separation = subtract(image, position);
      if (dot(separation, separation) < dot(nearest, nearest)) nearest = separation;
    }
    const double distance = norm(nearest);
    if (partner != atom && distance < radius) {
      neighbours.push_back({partner, nearest, distance, excludedAtoms.contains(partner)});
    }
  }
  return neighbours;
}

double computePairForceOverR(const System& system, const Potential& potential, std::int32_t atom,
                             const Neighbour& neighbour, double cutoffFactor) {
  const double r = neighbour.distance;
  double forceOverR = 0;
  if (r < cutoffFactor * potential.coulomb.cutoff) {
    const double q = potential.coulomb.factor * system.charges[atom] * system.charges[neighbour.partner];
    forceOverR += potential.coulomb.evaluatePair(q, r, neighbour.isExcluded).forceOverR;
  }
  if (r < cutoffFactor * potential.vdw.cutoff) {
    const LjCoefficients lj = potential.table.at(system.species[atom], system.species[neighbour.partner]);
    forceOverR += potential.vdw.evaluatePair(lj, r, neighbour.isExcluded).forceOverR;
  }
  return forceOverR;
}

}  // namespace pairbench::reference
