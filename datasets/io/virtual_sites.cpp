#include "datasets/io/virtual_sites.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "datasets/io/hdf5_writer.h"
#include "datasets/io/read_groups.h"
#include "support/strings.h"

namespace pairbench::hdf5 {
namespace {

void requireVectorShape(const Node& dataset, hsize_t size) {
  dataset.requireShape(dataset.getShape() == Shape{size}, fmt::format("({})", size));
  dataset.requireStored({size});
}

std::vector<std::int32_t> readIntegerVector(const Node& dataset, hsize_t size) {
  requireVectorShape(dataset, size);
  std::vector<std::int32_t> values(size);
  dataset.readIntegers(values.data());
  return values;
}

VirtualSiteKind parseVirtualSiteKind(const Node& dataset, std::string_view text) {
  const auto* name = std::ranges::find(kVirtualSiteKindNames, trimAndLowercase(text));
  if (name == kVirtualSiteKindNames.end()) {
    dataset.throwError(
        fmt::format("has the value {:?}, which is none of {}", text, fmt::join(kVirtualSiteKindNames, ", ")));
  }
  return static_cast<VirtualSiteKind>(name - kVirtualSiteKindNames.begin());
}

}  // namespace

std::vector<VirtualSite> readVirtualSites(const Node& root) {
  const auto group = root.findChild("connectivity/virtual_sites");
  if (!group) return {};
  const Node atomDataset = group->getChild("atom");
  const Shape shape = atomDataset.getShape();
  atomDataset.requireShape(shape.size() == 1 && shape[0] <= kMaxAtoms, "one index for each site");
  const hsize_t siteCount = shape[0];
  if (siteCount == 0) return {};
  const std::vector<std::int32_t> atoms = readIntegerVector(atomDataset, siteCount);
  const std::vector<std::int32_t> parentCounts =
      readIntegerVector(group->getChild("parent_count"), siteCount);
  const Node kindDataset = group->getChild("kind");
  requireVectorShape(kindDataset, siteCount);
  const std::vector<std::string> kindNames = kindDataset.readStringBlock({0}, shape);

  std::vector<VirtualSite> sites(siteCount);
  hsize_t totalParentCount = 0;
  hsize_t totalParameterCount = 0;
  for (std::size_t index = 0; index < siteCount; ++index) {
    sites[index] = {atoms[index], parseVirtualSiteKind(kindDataset, kindNames[index])};
    const std::size_t parentCount = std::max(parentCounts[index], 0);
    totalParentCount += parentCount;
    totalParameterCount += countVirtualSiteParameters(sites[index].kind, parentCount);
  }
  if (totalParentCount > kMaxVirtualSiteParents) {
    group->throwError(
        fmt::format("has {} parents: the limit is {}", totalParentCount, kMaxVirtualSiteParents));
  }
  const std::vector<std::int32_t> parents = readIntegerVector(group->getChild("parents"), totalParentCount);
  const Node parameterDataset = group->getChild("parameters");
  requireVectorShape(parameterDataset, totalParameterCount);
  const std::vector<double> parameters = parameterDataset.readReals(1);

  auto nextParent = parents.begin();
  auto nextParameter = parameters.begin();
  for (std::size_t index = 0; index < siteCount; ++index) {
    VirtualSite& site = sites[index];
    site.parents.assign(nextParent, nextParent + parentCounts[index]);
    nextParent += parentCounts[index];
    const auto parameterCount =
        static_cast<std::ptrdiff_t>(countVirtualSiteParameters(site.kind, site.parents.size()));
    site.parameters.assign(nextParameter, nextParameter + parameterCount);
    nextParameter += parameterCount;
  }
  return sites;
}

void writeVirtualSites(const Handle& connectivity, const std::vector<VirtualSite>& sites) {
  if (sites.empty()) return;
  std::vector<std::int32_t> atoms;
  std::vector<std::int32_t> parentCounts;
  std::vector<std::int32_t> parents;
  std::vector<double> parameters;
  NameList kindNames;
  for (const VirtualSite& site : sites) {
    atoms.push_back(site.atom);
    kindNames.append(kVirtualSiteKindNames[static_cast<std::size_t>(site.kind)]);
    parentCounts.push_back(static_cast<std::int32_t>(site.parents.size()));
    parents.insert(parents.end(), site.parents.begin(), site.parents.end());
    parameters.insert(parameters.end(), site.parameters.begin(), site.parameters.end());
  }
  const Handle group = addGroup(connectivity, "virtual_sites");
  addDataset<std::int32_t>(group, "atom", {atoms.size()}, atoms.data());
  addNameDataset(group, "kind", kindNames);
  addDataset<std::int32_t>(group, "parent_count", {parentCounts.size()}, parentCounts.data());
  addDataset<std::int32_t>(group, "parents", {parents.size()}, parents.data());
  addDataset<double>(group, "parameters", {parameters.size()}, parameters.data());
}

}  // namespace pairbench::hdf5
