#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "datasets/io/read_groups.h"
#include "datasets/model/physics.h"
#include "engine/model/errors.h"
#include "engine/model/validate.h"

namespace pairbench::hdf5 {
namespace {

constexpr auto kParameterAttributes = std::to_array<std::string_view>(
    {"coulomb", "coulomb_cutoff", "ewald_beta", "epsilon_r", "epsilon_rf", "vdw", "vdw_cutoff", "vdw_switch",
     "vdw_ewald_beta", "potential_shift", "pme_grid", "pme_spacing", "pme_order", "vdw_pme_grid",
     "vdw_pme_spacing", "vdw_pme_order", "time_step", "source"});
constexpr auto kParameterChildren = std::to_array<std::string_view>({"c6", "c12", "one_four"});
constexpr auto kOneFourChildren = std::to_array<std::string_view>({"charge_product", "c6", "c12"});
constexpr auto kAnnotations =
    std::to_array<std::string_view>({"author", "comment", "date", "description", "note", "notes", "title"});

constexpr std::string_view kC6Unit = "kJ mol-1 nm6";
constexpr std::string_view kC12Unit = "kJ mol-1 nm12";

bool containsName(std::span<const std::string_view> keys, std::string_view name) {
  return std::ranges::find(keys, normalizeName(name)) != keys.end();
}

void rejectUnknownNames(const Node& group, std::span<const std::string_view> attributes,
                        std::span<const std::string_view> children) {
  const auto requireKnown = [&group](const std::vector<std::string>& names,
                                     std::span<const std::string_view> keys, std::string_view kind) {
    for (const std::string& name : names) {
      if (containsName(keys, name) || containsName(kAnnotations, name)) continue;
      group.throwError(fmt::format("has the unknown {} {:?}. The valid names are: {}", kind, name,
                                   fmt::join(keys.empty() ? kAnnotations : keys, ", ")));
    }
  };
  requireKnown(group.listAttributeNames(), attributes, "attribute");
  requireKnown(group.listChildNames(), children, "member");
}

std::vector<int> readIntegersAttribute(const Node& group, const std::string& name,
                                       std::size_t expectedCount) {
  const std::vector<double> values = group.readNumbersAttribute(name);
  const auto isInteger = [](double value) { return std::abs(value) <= 1e9 && value == std::round(value); };
  if (!values.empty() && (values.size() != expectedCount || !std::ranges::all_of(values, isInteger))) {
    group.throwError(
        fmt::format("has {} = {}, which must be {}", name, fmt::join(values, ", "),
                    expectedCount == 1 ? "an integer" : fmt::format("{} integers", expectedCount)));
  }
  return {values.begin(), values.end()};
}

VdwKind readVdwKind(const Node& group) {
  if (const auto name = group.readStringAttribute("vdw")) return parseVdwKind(*name);
  for (const char* parameter : {"vdw_switch", "vdw_ewald_beta"}) {
    if (group.readNumberAttribute(parameter).value_or(0) != 0) {
      group.throwError(
          fmt::format("has the attribute {}, but lacks the attribute vdw that would enable it", parameter));
    }
  }
  return VdwKind::Cutoff;
}

Interactions readPotential(const Node& group) {
  const auto readParameter = [&group](const char* name, bool isRequired, double defaultValue = 0) {
    const auto value = group.readNumberAttribute(name);
    if (isRequired && !value) group.throwError(fmt::format("lacks the attribute {}", name));
    return value.value_or(defaultValue);
  };
  const auto coulomb = group.readStringAttribute("coulomb");
  if (!coulomb) group.throwError("lacks the attribute coulomb");

  Interactions physics;
  physics.vdw = readVdwKind(group);
  physics.vdwCutoff = readParameter("vdw_cutoff", true);
  physics.vdwSwitch = readParameter("vdw_switch", isSwitched(physics.vdw));
  physics.vdwEwaldBeta = readParameter("vdw_ewald_beta", physics.vdw == VdwKind::Ewald);
  physics.coulomb = parseCoulombKind(*coulomb);
  physics.coulombCutoff =
      readParameter("coulomb_cutoff", physics.coulomb != CoulombKind::None, physics.vdwCutoff);
  if (physics.coulomb == CoulombKind::Ewald) {
    physics.ewaldBeta =
        readParameter("ewald_beta", false, computeEwaldBeta(physics.coulombCutoff, kDefaultEwaldTolerance));
  }
  physics.epsilonR = readParameter("epsilon_r", false, 1);
  physics.epsilonRf = readParameter("epsilon_rf", false);
  if (physics.epsilonRf == HUGE_VAL) physics.epsilonRf = 0;
  const double shift = readParameter("potential_shift", false, 1);
  if (shift != 0 && shift != 1) {
    group.throwError(fmt::format("has potential_shift {}, which must be 0 or 1", shift));
  }
  physics.potentialShift = shift == 1;
  return physics;
}

/// Reads `dataset` in `targetUnit`, and appends its unit to `units`.
std::vector<double> readCoefficients(const Node& dataset, std::string_view targetUnit,
                                     std::vector<DatasetUnit>& units) {
  return dataset.readReals(units.emplace_back(readUnit(dataset, targetUnit)).factor);
}

void readTables(const Node& group, Interactions& physics, std::vector<DatasetUnit>& units) {
  const Node c6 = group.getChild("c6");
  const Node c12 = group.getChild("c12");
  const Shape shape = c6.getShape();
  c6.requireShape(shape.size() == 2 && shape[0] == shape[1], "types x types");
  if (shape[0] > kMaxTypes) c6.throwError(fmt::format("has {} types: the limit is {}", shape[0], kMaxTypes));
  c12.requireShape(c12.getShape() == shape, "that of c6");
  physics.typeCount = static_cast<int>(shape[0]);
  physics.c6 = readCoefficients(c6, kC6Unit, units);
  physics.c12 = readCoefficients(c12, kC12Unit, units);
}

std::optional<std::vector<OneFourPair>> readOneFourPairs(const Node& root, const Node& parameters,
                                                         std::vector<DatasetUnit>& units) {
  if (!parameters.findChild("one_four") && !root.findChild("connectivity/one_four_pairs"))
    return std::nullopt;
  const auto atoms = readAtomPairs(root.getChild("connectivity/one_four_pairs"), kMaxOneFourPairs);
  std::vector<OneFourPair> pairs(atoms.size());
  if (pairs.empty() && !parameters.findChild("one_four")) return pairs;

  const Node group = parameters.getChild("one_four");
  const auto getColumn = [&](std::string_view name) {
    Node column = group.getChild(name);
    column.requireShape(column.getShape() == Shape{pairs.size()},
                        fmt::format("({}), one for each 1-4 pair", pairs.size()));
    return column;
  };
  const Node chargeColumn = getColumn("charge_product");
  const auto chargeProducts = chargeColumn.readReals(readUnit(chargeColumn, "e2").factor);
  const auto c6 = readCoefficients(getColumn("c6"), kC6Unit, units);
  const auto c12 = readCoefficients(getColumn("c12"), kC12Unit, units);
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    pairs[index] = {atoms[index], chargeProducts[index], c6[index], c12[index]};
  }
  return pairs;
}

/// Whether a type pair has a sigma beyond the cut-off, as tables in Angstrom do when they are read as nm.
bool hasSigmaBeyondCutoff(const Interactions& physics) {
  const double cutoffToTheSixth = std::pow(physics.vdwCutoff, 6);
  for (std::size_t index = 0; index < physics.c6.size(); ++index) {
    if (physics.c6[index] > 0 && physics.c12[index] > cutoffToTheSixth * physics.c6[index]) return true;
  }
  return false;
}

}  // namespace

void rejectUnknownParameters(const Node& parameters) {
  rejectUnknownNames(parameters, kParameterAttributes, kParameterChildren);
  if (const auto oneFour = parameters.findChild("one_four"))
    rejectUnknownNames(*oneFour, {}, kOneFourChildren);
}

void rejectMisnamedChild(const Node& group, std::string_view prefix, std::string_view expectedPath,
                         std::initializer_list<std::string_view> knownNames) {
  for (const std::string& name : group.listChildNames()) {
    if (normalizeName(name).starts_with(prefix) && !containsName(knownNames, name)) {
      group.throwError(fmt::format("has the unknown member {:?}, and {} is missing: rename or remove it",
                                   name, expectedPath));
    }
  }
}

std::vector<AtomPair> readAtomPairs(const Node& dataset, hsize_t maxPairCount) {
  auto pairs = allocateRows<std::int32_t, 2>(dataset, maxPairCount);
  dataset.readIntegers(reinterpret_cast<std::int32_t*>(pairs.data()));
  return pairs;
}

PmeSettings readPmeSettings(const Node& group, const std::string& prefix) {
  PmeSettings settings{.spacing = group.readNumberAttribute(prefix + "spacing")};
  if (const auto size = readIntegersAttribute(group, prefix + "grid", 3); !size.empty()) {
    settings.size = {size[0], size[1], size[2]};
  }
  if (const auto order = readIntegersAttribute(group, prefix + "order", 1); !order.empty())
    settings.order = order[0];
  validate(settings, prefix);
  return settings;
}

void readParameters(const Node& root, const Node& parameters, const DatasetUnit& positionUnit,
                    Dataset& dataset) {
  Interactions& physics = dataset.system.interactions;
  physics = readPotential(parameters);
  std::vector<DatasetUnit> units;
  readTables(parameters, physics, units);
  dataset.system.oneFourPairs = readOneFourPairs(root, parameters, units);
  // Tables in the default units may accompany positions in Angstrom, unless their values contradict that.
  if (positionUnit.text && hasSigmaBeyondCutoff(physics)) units.push_back(positionUnit);
  rejectMixedUnits(units);

  dataset.coulombPme = readPmeSettings(parameters, "pme_");
  dataset.dispersionPme = readPmeSettings(parameters, "vdw_pme_");
  dataset.timeStep = parameters.readNumberAttribute("time_step");
  dataset.source = parameters.readStringAttribute("source").value_or("");
}

}  // namespace pairbench::hdf5
