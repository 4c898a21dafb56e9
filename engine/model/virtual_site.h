// Massless sites whose positions are functions of other atoms. The engine treats them as ordinary atoms;
// their constructions serve only to compare with codes that spread a site's force to its parents.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace pairbench {

/// docs/formats.md gives each construction, with its parents and parameters.
enum class VirtualSiteKind {
  Linear,
  TwoFixedDistance,
  ThreeFixedDistance,
  ThreeFixedAngle,
  OutOfPlane,
  FourFixedDistance,
  FourFixedNormal,
  LocalFrame,
  Bisector,
};
inline constexpr std::array<std::string_view, 9> kVirtualSiteKindNames = {
    "linear", "2fd", "3fd", "3fad", "3out", "4fd", "4fdn", "local-frame", "bisector"};

struct VirtualSite {
  std::int32_t atom = 0;
  VirtualSiteKind kind = VirtualSiteKind::Linear;
  std::vector<std::int32_t> parents;  // may be virtual sites too
  std::vector<double> parameters;     // lengths in nm

  bool operator==(const VirtualSite&) const = default;
};

/// Returns the size of VirtualSite::parameters. Throws InputError if `kind` cannot have `parentCount`
/// parents.
std::size_t countVirtualSiteParameters(VirtualSiteKind kind, std::size_t parentCount);

/// Returns the indices of `sites` with each site before its parents, which is the order for spreading forces.
/// Throws InputError if a site is invalid or is constructed twice, or if constructions form a cycle.
std::vector<std::size_t> orderVirtualSites(std::span<const VirtualSite> sites, std::size_t atomCount);

}  // namespace pairbench
