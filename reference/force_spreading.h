// Spreads the forces on virtual sites to their parents, by the chain rule.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "reference/reference.h"

namespace pairbench::reference {

/// Returns the position of `site` for these positions of its parents, which must be in one periodic image.
Vec3d constructVirtualSite(const VirtualSite& site, std::span<const Vec3d> parentPositions);

/// What a code reports for a site after it has added the site's force to the parents.
enum class SpreadSiteForce {
  Zeroed,    // GROMACS and AMBER
  Retained,  // OpenMM
};

class ForceSpreader {
 public:
  /// `system` must outlive this object. Throws InputError if System::virtualSites is invalid.
  ForceSpreader(const System& system, const Frame& frame, SpreadSiteForce siteForce);

  void spreadForces(std::span<Vec3d> forces) const;
  /// Spreads the forces and their tolerances. Removes the virial if spreading changes it.
  void spreadResult(ReferenceResult& result) const;

 private:
  struct Contribution {
    std::int32_t site = 0, parent = 0;
    Matrix3d jacobian{};  // row k is the derivative of the site's position by component k of the parent's
  };

  std::span<const VirtualSite> sites_;
  SpreadSiteForce siteForce_;
  std::vector<Contribution> contributions_;  // those to a site precede those from it
};

}  // namespace pairbench::reference
