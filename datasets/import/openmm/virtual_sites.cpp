#include "datasets/import/openmm/virtual_sites.h"

#include <fmt/format.h>

#include <string>
#include <tuple>
#include <utility>

namespace pairbench::importing {
namespace {

VirtualSite readSiteElement(const XmlFile& xml, XmlNode node, std::int32_t atom, std::size_t atomCount) {
  VirtualSite site{atom};
  for (std::string name = "p1"; !node.attribute(name.c_str()).empty();
       name = fmt::format("p{}", site.parents.size() + 1)) {
    site.parents.push_back(xml.readIndex(node, name.c_str(), atomCount));
  }
  const auto readSeries = [&](std::string_view prefix, std::size_t count) {
    for (std::size_t number = 1; number <= count; ++number)
      site.parameters.push_back(xml.readReal(node, fmt::format("{}{}", prefix, number).c_str()));
  };
  const std::string_view type = node.name();
  if (type == "TwoParticleAverageSite" || type == "ThreeParticleAverageSite") {
    readSeries("w", site.parents.size());
  } else if (type == "OutOfPlaneSite") {
    site.kind = VirtualSiteKind::OutOfPlane;
    site.parameters = {xml.readReal(node, "w12"), xml.readReal(node, "w13"), xml.readReal(node, "wc")};
  } else if (type == "LocalCoordinatesSite") {
    site.kind = VirtualSiteKind::LocalFrame;
    for (const std::string_view prefix : {"wo", "wx", "wy"}) readSeries(prefix, site.parents.size());
    readSeries("pos", 3);
  } else {
    xml.fail(node, fmt::format("{} is not supported", quoteExcerpt(type)));
  }
  return site;
}

}  // namespace

std::vector<VirtualSite> readOpenmmVirtualSites(const XmlFile& xml, std::size_t atomCount) {
  std::vector<VirtualSite> sites;
  XmlFile::ItemReader particles(xml, xml.getChild(xml.root(), "Particles"));
  for (std::int32_t atom = 0; std::cmp_less(atom, atomCount); ++atom) {
    const XmlNode node = particles.next().first_child();
    if (node.type() == pugi::node_element) sites.push_back(readSiteElement(xml, node, atom, atomCount));
  }
  std::ignore = orderVirtualSites(sites, atomCount);
  return sites;
}

}  // namespace pairbench::importing
