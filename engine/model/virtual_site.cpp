#include "engine/model/virtual_site.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/model/errors.h"

namespace pairbench {
namespace {

void validateVirtualSite(const VirtualSite& site, std::size_t atomCount) {
  const auto isAtom = [&](std::int32_t atom) { return atom >= 0 && std::cmp_less(atom, atomCount); };
  if (!isAtom(site.atom) || !std::ranges::all_of(site.parents, isAtom)) {
    throw InputError(
        fmt::format("virtual site {} or one of its parents is not among the {} atoms", site.atom, atomCount));
  }
  const std::size_t parameterCount = countVirtualSiteParameters(site.kind, site.parents.size());
  if (site.parameters.size() != parameterCount ||
      !std::ranges::all_of(site.parameters, [](double value) { return std::isfinite(value); })) {
    throw InputError(fmt::format("virtual site {} needs {} finite parameters", site.atom, parameterCount));
  }
}

}  // namespace

std::size_t countVirtualSiteParameters(VirtualSiteKind kind, std::size_t parentCount) {
  // The reference differentiates a local frame numerically, in a time that is quadratic in the parent count.
  constexpr std::size_t kMaxLocalFrameParents = 64;
  const auto requireParents = [&](bool isValid, std::size_t parameterCount) {
    if (isValid) return parameterCount;
    throw InputError(fmt::format("a virtual site of the kind {} cannot have {} parents",
                                 kVirtualSiteKindNames[static_cast<std::size_t>(kind)], parentCount));
  };
  switch (kind) {
    case VirtualSiteKind::Linear:
      return requireParents(parentCount >= 1, parentCount);
    case VirtualSiteKind::TwoFixedDistance:
      return requireParents(parentCount == 2, 1);
    case VirtualSiteKind::ThreeFixedDistance:
    case VirtualSiteKind::ThreeFixedAngle:
    case VirtualSiteKind::Bisector:
      return requireParents(parentCount == 3, 2);
    case VirtualSiteKind::OutOfPlane:
      return requireParents(parentCount == 3, 3);
    case VirtualSiteKind::FourFixedDistance:
    case VirtualSiteKind::FourFixedNormal:
      return requireParents(parentCount == 4, 3);
    case VirtualSiteKind::LocalFrame:
      return requireParents(parentCount >= 2 && parentCount <= kMaxLocalFrameParents, 3 * parentCount + 3);
  }
  throw InputError(fmt::format("{} is not a VirtualSiteKind", static_cast<int>(kind)));
}

std::vector<std::size_t> orderVirtualSites(std::span<const VirtualSite> sites, std::size_t atomCount) {
  if (sites.empty()) return {};
  std::vector<std::int32_t> siteIndexByAtom(atomCount, -1);
  std::vector<std::int32_t> dependentCountByAtom(atomCount);
  for (std::size_t index = 0; index < sites.size(); ++index) {
    const VirtualSite& site = sites[index];
    validateVirtualSite(site, atomCount);
    if (std::exchange(siteIndexByAtom[site.atom], static_cast<std::int32_t>(index)) >= 0) {
      throw InputError(fmt::format("virtual site {} has two constructions", site.atom));
    }
    for (const std::int32_t parent : site.parents) ++dependentCountByAtom[parent];
  }
  std::vector<std::size_t> order;
  for (std::size_t index = 0; index < sites.size(); ++index) {
    if (dependentCountByAtom[sites[index].atom] == 0) order.push_back(index);
  }
  for (std::size_t next = 0; next < order.size(); ++next) {
    for (const std::int32_t parent : sites[order[next]].parents) {
      if (--dependentCountByAtom[parent] == 0 && siteIndexByAtom[parent] >= 0)
        order.push_back(siteIndexByAtom[parent]);
    }
  }
  if (order.size() != sites.size()) throw InputError("the constructions of the virtual sites form a cycle");
  return order;
}

}  // namespace pairbench
