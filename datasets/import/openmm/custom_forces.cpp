#include "datasets/import/openmm/custom_forces.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "support/errors.h"

namespace pairbench::importing {
namespace {

/// Such as "a CustomBondForce with the energy 'k*r'".
std::string formatCustomForce(XmlNode force) {
  return fmt::format("a {} with the energy {}", force.attribute("type").value(),
                     quoteExcerpt(force.attribute("energy").value()));
}

Expression::Function readDiscreteFunction(const XmlFile& xml, XmlNode force, const std::string& name) {
  const XmlNode function = force.child("Functions").find_child_by_attribute("name", name.c_str());
  constexpr std::array<std::string_view, 3> kTypes = {"Discrete1DFunction", "Discrete2DFunction",
                                                      "Discrete3DFunction"};
  const auto* type = std::ranges::find(kTypes, std::string_view(function.attribute("type").value()));
  if (type == kTypes.end()) {
    throw InputError(fmt::format("{} is not a built-in or discrete function", quoteExcerpt(name)));
  }
  std::vector<double> values;
  for (XmlFile::ItemReader items(xml, function.child("Values")); const XmlNode value = items.next();) {
    values.push_back(xml.readReal(value, "v"));
  }
  const std::size_t rank = type - kTypes.begin() + 1;
  std::vector<double> shape;
  double expectedCount = 1;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    shape.push_back(rank == 1
                        ? static_cast<double>(values.size())
                        : xml.readIndex(function, std::array{"xsize", "ysize", "zsize"}[axis], kMaxAtoms));
    expectedCount *= shape.back();
  }
  if (expectedCount != static_cast<double>(values.size())) {
    throw InputError(
        fmt::format("{} has {} values, but needs {}", quoteExcerpt(name), values.size(), expectedCount));
  }
  return {rank, [&xml, function, name, shape, values = std::move(values)](std::span<const double> arguments) {
            double offset = 0;  // x varies fastest
            for (std::size_t axis = shape.size(); axis-- > 0;) {
              const double index = std::round(arguments[axis]);
              if (!(index >= 0 && index < shape[axis])) {
                xml.fail(function, fmt::format("the index {} is outside the table {}", arguments[axis],
                                               quoteExcerpt(name)));
              }
              offset = offset * shape[axis] + index;
            }
            return values[static_cast<std::size_t>(offset)];
          }};
}

Expression parseExpression(const XmlFile& xml, XmlNode force, std::string_view text) {
  try {
    return {text, [&](const std::string& name) { return readDiscreteFunction(xml, force, name); }};
  } catch (const InputError& error) {
    xml.fail(force, fmt::format("cannot read {}: {}", formatCustomForce(force), error.what()));
  }
}

/// An item's parameters are the attributes param1, param2 and so on, in the order of their declarations.
std::optional<std::string> findParameterAttribute(XmlNode declarations, std::string_view name) {
  int number = 1;
  for (const XmlNode parameter : declarations) {
    if (name == parameter.attribute("name").value()) return fmt::format("param{}", number);
    ++number;
  }
  return {};
}

LaurentPolynomial readGlobalValue(const XmlFile& xml, XmlNode force, const std::string& name,
                                  GlobalParameters& globals) {
  const auto value = globals.find(force, name);
  if (!value)
    xml.fail(force, fmt::format("{} has no parameter {}", formatCustomForce(force), quoteExcerpt(name)));
  return LaurentPolynomial(*value);
}

/// A pair interaction diverges at short distances or decays at long ones. Bonds and restraints do neither.
bool isPairInteraction(ItemExpression& energy) {
  const auto computeMagnitude = [&](double distance) {
    return std::abs(energy.evaluate(LaurentPolynomial(distance)).getCoefficient(0));
  };
  return computeMagnitude(1e-7) > 100 * computeMagnitude(1e-4) + 1 ||
         computeMagnitude(1e3) < 0.01 * computeMagnitude(0.3);
}

}  // namespace

ItemExpression::ItemExpression(const XmlFile& xml, XmlNode force, const char* declarations,
                               std::string_view text, GlobalParameters& globals)
    : xml_(xml), expression_(parseExpression(xml, force, text)), values_(expression_.variables().size()) {
  for (std::size_t index = 0; index < values_.size(); ++index) {
    const std::string& name = expression_.variables()[index];
    if (const auto attribute = findParameterAttribute(force.child(declarations), name)) {
      attributes_.emplace_back(index, *attribute);
    } else if (name == "r") {
      distanceIndex_ = index;
    } else {
      values_[index] = readGlobalValue(xml, force, name, globals);
    }
  }
}

void ItemExpression::loadItem(XmlNode item) {
  for (const auto& [index, attribute] : attributes_) {
    values_[index] = LaurentPolynomial(xml_.readReal(item, attribute.c_str()));
  }
}

LaurentPolynomial ItemExpression::evaluate(const LaurentPolynomial& distance) {
  if (distanceIndex_) values_[*distanceIndex_] = distance;
  return expression_.evaluate(values_);
}

CustomLennardJones::CustomLennardJones(const XmlFile& xml, XmlNode force, GlobalParameters& globals)
    : xml_(xml),
      force_(force),
      particles_(xml, force.child("Particles")),
      energy_(parseExpression(xml, force, force.attribute("energy").value())),
      variables_(energy_.variables().size()) {
  if (!force.child("InteractionGroups").first_child().empty()) {
    xml.fail(force, formatUnsupported("a CustomNonbondedForce with interaction groups"));
  }
  constexpr const char* kDeclarations = "PerParticleParameters";
  std::map<std::string, std::size_t> valueIndices;
  for (std::size_t index = 0; index < variables_.size(); ++index) {
    // A per-atom value has the suffix 1 or 2, and is a parameter or is computed from parameters.
    const std::string& name = energy_.variables()[index];
    const std::string stem = name.substr(0, name.size() - 1);
    const XmlNode computed = force.child("ComputedValues").find_child_by_attribute("name", stem.c_str());
    if ((name.ends_with('1') || name.ends_with('2')) &&
        (!computed.empty() || findParameterAttribute(force.child(kDeclarations), stem))) {
      const auto [entry, isNew] = valueIndices.try_emplace(stem, atomValues_.size());
      if (isNew) {
        atomValues_.emplace_back(xml, force, kDeclarations,
                                 computed.attribute("expression").as_string(stem.c_str()), globals);
      }
      bindings_.push_back({index, entry->second, name.ends_with('2')});
    } else {
      variables_[index] = name == "r" ? LaurentPolynomial(1, 1) : readGlobalValue(xml, force, name, globals);
    }
  }
}

void CustomLennardJones::readNextAtom(std::vector<double>& values) {
  const XmlNode particle = particles_.next();
  for (ItemExpression& expression : atomValues_) {
    expression.loadItem(particle);
    const LaurentPolynomial value = expression.evaluate(LaurentPolynomial::makeInvalid());
    values.push_back(value.getCoefficient(0));
    if (!value.isConstant() || !std::isfinite(values.back())) {
      xml_.fail(particle, "a computed value of this particle is not a finite number");
    }
  }
}

LennardJonesTerms CustomLennardJones::evaluateEnergy(std::span<const double> first,
                                                     std::span<const double> second) {
  for (const auto& [variableIndex, valueIndex, isSecondAtom] : bindings_) {
    variables_[variableIndex] = LaurentPolynomial((isSecondAtom ? second : first)[valueIndex]);
  }
  const LaurentPolynomial energy = energy_.evaluate(variables_);
  if (!energy.hasOnlyPowers({-6, -12})) {
    xml_.fail(force_, formatUnsupported(formatCustomForce(force_) + ", which is not plain Lennard-Jones"));
  }
  return {0 - energy.getCoefficient(-6), energy.getCoefficient(-12)};
}

LennardJonesTerms CustomLennardJones::computeTerms(std::span<const double> i, std::span<const double> j) {
  const LennardJonesTerms terms = evaluateEnergy(i, j);
  const LennardJonesTerms swapped = evaluateEnergy(j, i);
  const auto differ = [](double a, double b) { return std::abs(a - b) > 1e-12 * std::abs(a); };
  if (differ(terms.c6, swapped.c6) || differ(terms.c12, swapped.c12)) {
    xml_.fail(force_, formatCustomForce(force_) + " is not symmetric in its two particles");
  }
  return terms;
}

bool readCustomBondPairs(const XmlFile& xml, XmlNode force, GlobalParameters& globals, std::size_t atomCount,
                         std::vector<OneFourPair>& pairs) {
  if (force.child("Bonds").first_child().empty()) return false;
  ItemExpression energy(xml, force, "PerBondParameters", force.attribute("energy").value(), globals);
  bool hasBondedTerms = false;
  for (XmlFile::ItemReader bonds(xml, force.child("Bonds")); const XmlNode bond = bonds.next();) {
    energy.loadItem(bond);
    const LaurentPolynomial terms = energy.evaluate(LaurentPolynomial(1, 1));
    if (terms.hasOnlyPowers({})) continue;
    if (terms.hasOnlyPowers({-1, -6, -12})) {
      pairs.push_back({xml.readAtomPair(bond, atomCount), terms.getCoefficient(-1) / kCoulombConstant,
                       0 - terms.getCoefficient(-6), terms.getCoefficient(-12)});
    } else if (isPairInteraction(energy)) {
      xml.fail(force, formatCustomForce(force) +
                          " is a pair interaction other than plain Coulomb and Lennard-Jones");
    } else {
      hasBondedTerms = true;
    }
  }
  return hasBondedTerms;
}

}  // namespace pairbench::importing
