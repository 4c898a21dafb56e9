// Extracts Lennard-Jones and Coulomb terms from OpenMM's custom forces.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "datasets/import/common/topology.h"
#include "datasets/import/openmm/expression.h"
#include "datasets/import/openmm/global_parameters.h"

namespace pairbench::importing {

/// An expression over r, global parameters and the parameters of one list item (a particle or a bond).
class ItemExpression {
 public:
  /// `declarations` is the force's child that names the item's parameters.
  ItemExpression(const XmlFile& xml, XmlNode force, const char* declarations, std::string_view text,
                 GlobalParameters& globals);

  void loadItem(XmlNode item);
  LaurentPolynomial evaluate(const LaurentPolynomial& distance);

 private:
  const XmlFile& xml_;
  Expression expression_;
  std::vector<LaurentPolynomial> values_;
  std::vector<std::pair<std::size_t, std::string>> attributes_;  // index into values_, attribute name
  std::optional<std::size_t> distanceIndex_;
};

/// A CustomNonbondedForce whose energy must be c12/r^12 - c6/r^6 for every pair of atoms.
class CustomLennardJones {
 public:
  CustomLennardJones(const XmlFile& xml, XmlNode force, GlobalParameters& globals);

  /// The number of per-atom values that the energy depends on.
  [[nodiscard]] std::size_t valueCount() const { return atomValues_.size(); }
  /// Appends valueCount() values for the next atom.
  void readNextAtom(std::vector<double>& values);
  /// `i` and `j` start with the values of two atoms. Throws unless their energy is Lennard-Jones.
  LennardJonesTerms computeTerms(std::span<const double> i, std::span<const double> j);

 private:
  struct Binding {
    std::size_t variableIndex, valueIndex;
    bool isSecondAtom;
  };

  LennardJonesTerms evaluateEnergy(std::span<const double> first, std::span<const double> second);

  const XmlFile& xml_;
  XmlNode force_;
  XmlFile::ItemReader particles_;
  Expression energy_;
  std::vector<LaurentPolynomial> variables_;
  std::vector<Binding> bindings_;
  std::vector<ItemExpression> atomValues_;
};

/// Appends the bonds of a CustomBondForce that are Coulomb and Lennard-Jones terms, such as CHARMM's 1-4
/// terms. Returns whether it also has bonded terms. Throws if it has pair interactions of another form.
bool readCustomBondPairs(const XmlFile& xml, XmlNode force, GlobalParameters& globals, std::size_t atomCount,
                         std::vector<OneFourPair>& pairs);

}  // namespace pairbench::importing
