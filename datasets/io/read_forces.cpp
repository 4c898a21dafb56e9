#include <fmt/format.h>

#include "datasets/io/h5md.h"
#include "datasets/io/read_groups.h"
#include "datasets/io/units.h"
#include "datasets/model/term_names.h"

namespace pairbench::hdf5 {
namespace {

constexpr std::string_view kEnergyUnit = "kJ mol-1";

std::optional<double> readEnergy(const Node& group, std::string_view name, std::vector<DatasetUnit>& units) {
  const auto dataset = group.findChild(name);
  if (!dataset) {
    rejectMisnamedChild(group, "energy", fmt::format("{}/{}", group.path(), name),
                        {"energy_coulomb", "energy_vdw"});
    return std::nullopt;
  }
  dataset->requireShape(dataset->getShape().empty() || dataset->getShape() == Shape{1}, "a scalar");
  return dataset->readReals(units.emplace_back(readUnit(*dataset, kEnergyUnit)).factor).front();
}

std::optional<Matrix3d> readVirial(const Node& group, std::vector<DatasetUnit>& units) {
  const auto dataset = group.findChild("virial");
  if (!dataset) {
    rejectMisnamedChild(group, "vir", group.path() + "/virial");
    return std::nullopt;
  }
  dataset->requireShape(dataset->getShape() == Shape{3, 3}, "3 x 3");
  Matrix3d virial{};
  dataset->readReals(reinterpret_cast<double*>(&virial),
                     units.emplace_back(readUnit(*dataset, kEnergyUnit)).factor);
  return virial;
}

void sortForcesById(const Node& id, std::vector<Vec3d>& force) {
  const Shape shape{force.size()};
  id.requireShape(id.getShape() == shape, fmt::format("({}), one for each force", force.size()));
  force = h5md::gatherRows<Vec3d>(force, h5md::sortRowsById(id.readIntegerBlock({0}, shape), id));
}

PmeGrid readStoredGrid(const Node& group, const std::string& prefix) {
  const PmeSettings settings = readPmeSettings(group, prefix);
  if (settings.size.has_value() != settings.order.has_value()) {
    group.throwError(fmt::format("must have both or neither of the attributes {0}grid and {0}order", prefix));
  }
  return settings.size ? PmeGrid{*settings.size, *settings.order} : PmeGrid{};
}

}  // namespace

StoredForces readStoredForces(const Node& group) {
  StoredForces stored;
  stored.source = group.readStringAttribute("source").value_or("");
  if (const auto terms = group.readStringAttribute("terms")) stored.terms = parseTerms(*terms).terms;
  const PmeGrids grids{readStoredGrid(group, "pme_"), readStoredGrid(group, "vdw_pme_")};
  if (grids != PmeGrids{}) stored.pmeGrids = grids;

  Forces& forces = stored.forces;
  const Node force = group.getChild("force");
  DatasetUnit forceUnit = readUnit(force, "kJ mol-1 nm-1", {&group});
  forces.force = allocateRows<double, 3>(force, kMaxAtoms);
  force.readReals(reinterpret_cast<double*>(forces.force.data()), forceUnit.factor);
  if (const auto id = group.findChild("id")) sortForcesById(*id, forces.force);

  // Only the energy part of the force unit is compared: kJ/mol/Angstrom is consistent with energies in
  // kJ/mol.
  if (forceUnit.text) forceUnit.factor = computeEnergyFactor(*forceUnit.text);
  std::vector<DatasetUnit> units{forceUnit};
  forces.energyCoulomb = readEnergy(group, "energy_coulomb", units);
  forces.energyVdw = readEnergy(group, "energy_vdw", units);
  forces.virial = readVirial(group, units);
  rejectMixedUnits(units);
  return stored;
}

}  // namespace pairbench::hdf5
