#include "datasets/import/gromacs/virtual_sites.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

namespace pairbench::importing {
namespace {

struct SiteFunction {
  std::string_view dumpName;
  std::size_t parentCount = 0;
  std::int64_t topNumber = 0;  // in the section for `parentCount` parents
  std::size_t parameterCount = 0;
  VirtualSiteKind kind = VirtualSiteKind::Linear;
};

constexpr std::array<SiteFunction, 9> kSiteFunctions{
    {{"VSITE1", 1, 1, 0},
     {"VSITE2", 2, 1, 1},
     {"VSITE2FD", 2, 2, 1, VirtualSiteKind::TwoFixedDistance},
     {"VSITE3", 3, 1, 2},
     {"VSITE3FD", 3, 2, 2, VirtualSiteKind::ThreeFixedDistance},
     {"VSITE3FAD", 3, 3, 2, VirtualSiteKind::ThreeFixedAngle},
     {"VSITE3OUT", 3, 4, 3, VirtualSiteKind::OutOfPlane},
     {"VSITE4FD", 4, 1, 3, VirtualSiteKind::FourFixedDistance},
     {"VSITE4FDN", 4, 2, 3, VirtualSiteKind::FourFixedNormal}}};

/// `atoms` are the site and its parents.
VirtualSite makeVirtualSite(VirtualSiteKind kind, std::span<const std::int32_t> atoms,
                            std::vector<double> parameters) {
  // GROMACS leaves the weight of the first parent implicit.
  if (kind == VirtualSiteKind::Linear) {
    parameters.insert(parameters.begin(), 1 - std::accumulate(parameters.begin(), parameters.end(), 0.0));
  }
  return {atoms.front(), kind, {atoms.begin() + 1, atoms.end()}, std::move(parameters)};
}

std::int32_t readSiteAtom(const TopLine& line, std::size_t column, std::span<const double> masses) {
  return static_cast<std::int32_t>(line.readInteger(column, "an atom number", 1, std::ssize(masses)) - 1);
}

/// The columns are the site, the function and the parents. With function 3 a weight follows each parent.
VirtualSite readCentreSite(const TopLine& line, std::span<const double> masses) {
  line.requireWords(3, "a site, a function and its atoms");
  VirtualSite site{readSiteAtom(line, 0, masses)};
  const std::int64_t function = line.readInteger(1, "the function", 1, 3);
  for (std::size_t column = 2; column < line.words.size(); ++column) {
    site.parents.push_back(readSiteAtom(line, column, masses));
    double weight = function == 2 ? masses[site.parents.back()] : 1;
    if (function == 3) {
      line.requireWords(++column + 1, "a weight for each atom");
      weight = line.readReal(column, "a weight");
    }
    site.parameters.push_back(weight);
  }
  const double totalWeight = std::accumulate(site.parameters.begin(), site.parameters.end(), 0.0);
  if (!std::isnormal(totalWeight)) line.fail("the weights or masses of this site have no valid sum");
  for (double& weight : site.parameters) weight /= totalWeight;
  return site;
}

}  // namespace

VirtualSite readTopVirtualSite(const TopLine& line, std::span<const double> masses) {
  const char suffix = line.sectionName.back();
  if (suffix == 'n' || suffix == 'N') return readCentreSite(line, masses);
  if (suffix < '1' || suffix > '4') line.fail("this kind of virtual site is not supported");
  const auto parentCount = static_cast<std::size_t>(suffix - '0');
  line.requireWords(parentCount + 1, "a site and its atoms");
  std::vector<std::int32_t> atoms;
  for (std::size_t column = 0; column <= parentCount; ++column)
    atoms.push_back(readSiteAtom(line, column, masses));

  // A negative function selects the mirror image of parameters that grompp derives.
  const std::size_t functionColumn = parentCount + 1;
  const std::int64_t number =
      functionColumn < line.words.size() ? line.readInteger(functionColumn, "the function", -4, 4) : 1;
  const auto* function = std::ranges::find_if(kSiteFunctions, [&](const SiteFunction& entry) {
    return entry.parentCount == parentCount && entry.topNumber == number;
  });
  if (function == kSiteFunctions.end() ||
      (function->parameterCount > 0 && line.words.size() <= functionColumn + function->parameterCount)) {
    line.fail("this site has no explicit parameters: import the .tpr file, in which grompp has derived them");
  }
  std::vector<double> parameters;
  for (std::size_t index = 1; index <= function->parameterCount; ++index)
    parameters.push_back(line.readReal(functionColumn + index, "a parameter"));
  if (function->kind == VirtualSiteKind::ThreeFixedAngle) {
    const double angle = parameters[0] * std::numbers::pi / 180;
    const double distance = parameters[1];
    parameters = {distance * std::cos(angle), distance * std::sin(angle)};
  }
  return makeVirtualSite(function->kind, atoms, std::move(parameters));
}

void appendDumpVirtualSite(std::string_view function, std::span<const std::int32_t> atoms,
                           std::vector<double> parameters, const FileLocation& location,
                           std::vector<VirtualSite>& sites) {
  if (function == "VSITEN" && atoms.size() == 2 && parameters.size() == 1) {
    if (sites.empty() || sites.back().atom != atoms[0]) sites.push_back({atoms[0]});
    sites.back().parents.push_back(atoms[1]);
    sites.back().parameters.push_back(parameters[0]);
    return;
  }
  const auto* entry = std::ranges::find(kSiteFunctions, function, &SiteFunction::dumpName);
  if (entry == kSiteFunctions.end() || atoms.size() != entry->parentCount + 1 ||
      parameters.size() != entry->parameterCount) {
    location.fail(fmt::format("this {} entry is not supported", quoteExcerpt(function)));
  }
  sites.push_back(makeVirtualSite(entry->kind, atoms, std::move(parameters)));
}

}  // namespace pairbench::importing
