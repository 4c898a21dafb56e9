#include "datasets/io/dataset_units.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "datasets/io/units.h"
#include "datasets/model/contacts.h"
#include "engine/model/box_geometry.h"
#include "engine/model/errors.h"
#include "support/strings.h"

namespace pairbench::hdf5 {
namespace {

std::optional<std::string> readUnitText(const Node& node) {
  for (const char* name : {"unit", "units"}) {
    auto text = node.readStringAttribute(name);
    if (text && !trimWhitespace(*text).empty()) return text;
  }
  return std::nullopt;
}

/// Condensed matter in Angstrom, read as nm, resembles a dilute gas. Unlike a real gas, it has no close
/// contact.
bool isGasWithoutContacts(const System& system, const Frame& frame, double density) {
  constexpr std::size_t kMinAtomCount = 30;
  constexpr double kMinDensity = 1e-3;       // atoms/nm^3
  constexpr double kMaxContactDistance = 1;  // nm
  if (frame.positions.size() < kMinAtomCount || density < kMinDensity) return false;
  const auto contact = findClosestContact(system, frame);
  return contact && contact->distance >= kMaxContactDistance;
}

/// Excluded atoms are bonded neighbours. In Angstrom, read as nm, most of them are too far apart for that.
bool hasStretchedMolecules(const System& system, const Frame& frame) {
  constexpr double kMinBoxEdge = 10;      // nm: a box of 10 Angstrom fits no usual cut-off
  constexpr double kMaxBondLength = 0.8;  // nm: coarse-grained bonds are shorter, and O-H is 0.96 Angstrom
  const auto& [box, positions] = frame;
  if (std::min({box[0][0], box[1][1], box[2][2]}) < kMinBoxEdge) return false;
  const std::vector<AtomPair> pairs = getUniqueExclusions(system);
  const std::size_t stretchedCount = std::ranges::count_if(pairs, [&frame](const AtomPair& pair) {
    const Vec3f& from = frame.positions[pair[0]];
    const Vec3f& to = frame.positions[pair[1]];
    const auto [x, y, z] = computeSeparation(frame.box, from, to, findNearestImage(frame.box, from, to));
    return std::hypot(x, y, z) > kMaxBondLength;
  });
  // Not all of them: a virtual site or a Drude particle is close to its parent atom.
  return 3 * stretchedCount > 2 * pairs.size();
}

}  // namespace

DatasetUnit readUnit(const Node& dataset, std::string_view targetUnit,
                     std::initializer_list<const Node*> groups) {
  DatasetUnit unit{.datasetPath = dataset.path()};
  unit.text = readUnitText(dataset);
  for (const Node* group : groups) {
    if (!unit.text) unit.text = readUnitText(*group);
  }
  try {
    if (unit.text) unit.factor = computeUnitFactor(*unit.text, targetUnit);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", dataset.path(), error.what()));
  }
  return unit;
}

void rejectMixedUnits(const std::vector<DatasetUnit>& units) {
  const auto converted =
      std::ranges::find_if(units, [](const DatasetUnit& unit) { return std::abs(unit.factor - 1) > 1e-12; });
  const auto unstated = std::ranges::find_if(units, [](const DatasetUnit& unit) { return !unit.text; });
  if (converted == units.end() || unstated == units.end()) return;
  throw InputError(fmt::format("{} has the unit {:?}, but {} has no unit: give it the attribute unit too",
                               converted->datasetPath, converted->text.value(), unstated->datasetPath));
}

void rejectLikelyAngstrom(const System& system, const Frame& frame) {
  constexpr double kMaxDensity = 0.3;  // atoms/nm^3: a thousandth of the densest matter
  const double density = static_cast<double>(frame.positions.size()) / computeVolume(frame.box);
  if (density > kMaxDensity) return;
  if (!hasStretchedMolecules(system, frame) && !isGasWithoutContacts(system, frame, density)) return;
  throw InputError(fmt::format(
      "the density is {:.3g} atoms/nm^3 and neighbouring atoms are too far apart, so lengths are probably in "
      "Angstrom: "
      "give the positions and the box edges the attribute unit = \"Angstrom\" (or \"nm\", if they are in nm)",
      density));
}

}  // namespace pairbench::hdf5
