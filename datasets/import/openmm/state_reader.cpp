#include "datasets/import/openmm/openmm.h"
#include "datasets/import/openmm/xml_file.h"

namespace pairbench::importing {

Coordinates readOpenmmState(const SourceFile& source, const FrameRequest& request) {
  const XmlFile xml(source);
  const XmlNode list = xml.root().child("Positions");
  if (!list) xml.fail(xml.root(), "the State has no positions: save it from getState(getPositions=True)");
  std::vector<Vec3d> positions;
  positions.reserve(xml.countItems(list));
  for (XmlFile::ItemReader items(xml, list); const XmlNode position = items.next();) {
    positions.push_back(xml.readVector(position));
  }
  Coordinates coordinates{source.name, request};
  coordinates.addFrame(xml.readBox(), positions, xml.readReal(xml.root(), "time", 0));
  return coordinates;
}

std::optional<double> readOpenmmTimeStep(const SourceFile& source) {
  const XmlFile xml(source);
  const double stepSize = xml.readReal(xml.root(), "stepSize", 0);
  return stepSize > 0 ? std::optional(stepSize) : std::nullopt;
}

}  // namespace pairbench::importing
