// The pairs of a single atom, for diagnosing its error.
#pragma once

#include <cstdint>
#include <vector>

#include "reference/potential.h"

namespace pairbench::reference {

struct Neighbour {
  std::int32_t partner = 0;
  Vec3d separation{};  // from the partner's nearest image
  double distance = 0;
  bool isExcluded = false;
};

/// Returns the atoms within `radius` (nm) of `atom`. Takes one pass over all atoms and exclusions.
std::vector<Neighbour> listNeighbours(const System& system, const Frame& frame, std::int32_t atom,
                                      double radius);

/// Returns the radial short-range force of the pair over its distance, with the cut-offs times
/// `cutoffFactor`.
double computePairForceOverR(const System& system, const Potential& potential, std::int32_t atom,
                             const Neighbour& neighbour, double cutoffFactor = 1);

}  // namespace pairbench::reference
