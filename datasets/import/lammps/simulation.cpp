#include "datasets/import/lammps/simulation.h"

#include <fmt/format.h>

#include <cmath>

#include "datasets/model/frame_conversion.h"
#include "engine/model/box_geometry.h"
#include "engine/model/validate.h"
#include "support/errors.h"

namespace pairbench::importing::lammps {
namespace {

constexpr double kCharmmCoulombConstant = 332.0716;  // kcal Angstrom / (mol e^2); lj/charmmfsw switches to it

class Converter {
 public:
  Converter(const Simulation& simulation, Summary& summary)
      : simulation_(simulation),
        data_(simulation.data),
        style_(simulation.pairStyle),
        units_(simulation.units),
        summary_(summary) {}

  Topology convert() && {
    summary_.read.push_back(fmt::format("{}, in {} units", style_.formatLabel(), units_.name));
    if (units_.time == 0) {
      summary_.assumed.emplace_back("that the reduced units of length and energy are 1 nm and 1 kJ/mol");
    } else {
      topology_.timeStep = simulation_.timeStep ? *simulation_.timeStep * units_.time : 1e-3;
    }
    convertAtoms();
    convertPairCoefficients();
    convertCoulomb();
    convertSpecialPairs();
    convertOneFourPairs();
    std::set<std::string> omitted = data_.bondedTermNames;
    for (const std::string& style : simulation_.fixStyles) omitted.insert("fix " + style);
    reportOmittedTerms(omitted, summary_);
    if (style_.hasTailCorrection) summary_.omitted.emplace_back("the tail correction");
    return std::move(topology_);
  }

 private:
  [[nodiscard]] Vec3d convertVector(const Vec3d& v) const {
    return {v[0] * units_.length, v[1] * units_.length, v[2] * units_.length};
  }

  [[nodiscard]] LennardJonesTerms convertLj(const LjParameters& lj, double weight) const {
    return convertSigmaEpsilon(lj.sigma * units_.length, weight * lj.epsilon * units_.energy);
  }

  void convertAtoms() {
    std::vector<std::string> typeNames(data_.atomTypes.count);
    for (int type = 0; type < data_.atomTypes.count; ++type)
      typeNames[type] = fmt::format("type{}", type + 1);
    for (const auto& [label, type] : data_.atomTypes.indexByLabel) typeNames[type] = label;
    const bool hasMolecules = findAtomColumns(simulation_.atomStyle).value_or(AtomColumns{}).hasMolecule;

    std::vector<std::int32_t> speciesByType(data_.atomTypes.count, -1);
    System& system = topology_.system;
    topology_.positions.reserve(data_.atoms.size());
    for (const Atom& atom : data_.atoms) {
      if (speciesByType[atom.type] < 0) {
        speciesByType[atom.type] = static_cast<std::int32_t>(usedTypes_.size());
        usedTypes_.push_back(atom.type);
      }
      system.species.push_back(speciesByType[atom.type]);
      system.charges.push_back(atom.charge);
      topology_.positions.push_back(convertVector(atom.position));
      if (hasMolecules) {
        appendAtomLabel(topology_.labels, typeNames[atom.type], "mol", atom.molecule);
      } else {
        topology_.labels.atomNames.append(std::string_view(typeNames[atom.type]).substr(0, kMaxNameBytes));
      }
    }
    if (usedTypes_.size() > kMaxTypes)
      throw InputError(
          fmt::format("{} atom types are in use: the limit is {}", usedTypes_.size(), kMaxTypes));
    for (int row = 0; row < 3; ++row) topology_.box[row] = convertVector(data_.box[row]);
  }

  void convertPairCoefficients() {
    std::optional<double> vdwCutoff;
    std::optional<double> coulombCutoff;
    Interactions& interactions = topology_.system.interactions;
    fillTables(interactions, usedTypes_.size(), [&](std::size_t i, std::size_t j) {
      const auto requireCommonCutoff = [&](std::optional<double>& common, double cutoff) {
        if (common.value_or(cutoff) != cutoff) {
          throw InputError(fmt::format(
              "cut-offs that depend on the atom types are not supported: types {} and {} have {}, "
              "and others have {}",
              usedTypes_[j] + 1, usedTypes_[i] + 1, cutoff, common.value_or(0)));
        }
        common = cutoff;
      };
      const PairCoefficients coefficients = style_.getCoefficients(usedTypes_[i], usedTypes_[j]);
      const LennardJonesTerms terms =
          coefficients.vdwCutoff == 0 ? LennardJonesTerms{} : convertLj(coefficients.lj, 1);
      if (terms != LennardJonesTerms{}) requireCommonCutoff(vdwCutoff, coefficients.vdwCutoff);
      if (style_.coulomb != CoulombKind::None) requireCommonCutoff(coulombCutoff, coefficients.coulombCutoff);
      return terms;
    });
    interactions.vdw = style_.vdw;
    interactions.vdwSwitch = style_.vdwSwitch * units_.length;
    interactions.vdwCutoff = vdwCutoff.value_or(style_.vdwCutoff) * units_.length;
    interactions.coulombCutoff = coulombCutoff ? *coulombCutoff * units_.length : interactions.vdwCutoff;
  }

  void convertCoulomb() {
    Interactions& interactions = topology_.system.interactions;
    interactions.coulomb = style_.coulomb;
    const bool isEwald = style_.coulomb == CoulombKind::Ewald;
    if (isEwald == (simulation_.kspace.method == KspaceSettings::Method::None)) {
      throw InputError(
          fmt::format("pair_style {} {} a kspace_style", style_.name, isEwald ? "needs" : "cannot have"));
    }
    interactions.potentialShift = style_.isShifted && !isEwald;
    if (style_.isShifted && isEwald)
      summary_.omitted.emplace_back("pair_modify shift, which changes only the energy");

    const bool usesCharmmConstant = style_.vdw == VdwKind::LammpsForceSwitch && units_.name == "real";
    const double constant = usesCharmmConstant ? kCharmmCoulombConstant : units_.coulombConstant;
    interactions.epsilonR = simulation_.dielectric;
    if (usesCharmmConstant || units_.time == 0) {  // otherwise the constants agree to 1e-7
      interactions.epsilonR *= kCoulombConstant / (constant * units_.energy * units_.length);
      if (style_.coulomb != CoulombKind::None)
        summary_.read.push_back(fmt::format("the Coulomb constant {}, as a factor of epsilon_r", constant));
    }
    if (style_.coulomb == CoulombKind::None) return;
    if (!findAtomColumns(simulation_.atomStyle).value_or(AtomColumns{}).hasCharge)
      throw InputError(fmt::format("pair_style {} needs charges, which atom_style {} lacks", style_.name,
                                   simulation_.atomStyle));
    if (isEwald) {
      convertKspace(constant);
    } else {
      interactions.epsilonRf = interactions.epsilonR;
      summary_.assumed.emplace_back(
          "a Coulomb potential that is shifted to 0 at the cut-off, which changes only the energy");
    }
  }

  void convertKspace(double coulombConstant) {
    const KspaceParameters parameters = chooseKspaceParameters(
        simulation_.kspace, data_, style_.coulombCutoff, coulombConstant, simulation_.dielectric);
    topology_.system.interactions.ewaldBeta = parameters.beta / units_.length;
    if (parameters.isBetaEstimated) {
      summary_.assumed.push_back(
          fmt::format("the Ewald parameter {:.8g}, from which LAMMPS's G vector differs with "
                      "these kspace settings: set both with kspace_modify gewald",
                      parameters.beta));
    }
    if (parameters.gridSize) {
      topology_.chooseMesh =
          [mesh = PmeSettings{.size = parameters.gridSize, .order = simulation_.kspace.order}](const Box&) {
            return MeshSettings{mesh};
          };
    }
  }

  [[nodiscard]] OneFourPair makePair(const AtomPair& atoms, const PairWeights& weights,
                                     LjParameters PairCoefficients::*parameters) const {
    const Atom& first = data_.atoms[atoms[0]];
    const Atom& second = data_.atoms[atoms[1]];
    const PairCoefficients coefficients = style_.getCoefficients(first.type, second.type);
    const auto [c6, c12] = convertLj(coefficients.*parameters, coefficients.vdwCutoff == 0 ? 0 : weights.lj);
    return {atoms, weights.coulomb * first.charge * second.charge, c6, c12};
  }

  /// LAMMPS computes a weighted pair with the pair style, which equals a 1-4 pair only within its cut-offs.
  void checkPairDistance(const OneFourPair& pair, const Box& box) const {
    const Interactions& interactions = topology_.system.interactions;
    const Vec3f from = wrapAndRoundPosition(box, topology_.positions[pair.atoms[0]]);
    const Vec3f to = wrapAndRoundPosition(box, topology_.positions[pair.atoms[1]]);
    const auto [x, y, z] = computeSeparation(box, from, to, findNearestImage(box, from, to));
    const double distance = std::hypot(x, y, z);
    const double vdwLimit = isSwitched(interactions.vdw) ? interactions.vdwSwitch : interactions.vdwCutoff;
    const bool hasCoulomb = pair.chargeProduct != 0 && interactions.coulomb != CoulombKind::None;
    if ((pair.c12 != 0 && distance >= vdwLimit) || (hasCoulomb && distance >= interactions.coulombCutoff)) {
      throw InputError(
          fmt::format("special_bonds weights the atoms with IDs {} and {}, which are {:.3g} nm apart, where "
                      "LAMMPS switches or cuts off their interaction",
                      data_.atoms[pair.atoms[0]].id, data_.atoms[pair.atoms[1]].id, distance));
    }
  }

  void convertSpecialPairs() {
    findSpecialPairs(data_, simulation_.specialBonds, [&](const AtomPair& atoms, const PairWeights& weights) {
      topology_.system.exclusions.push_back(atoms);
      if (weights != PairWeights{}) oneFourPairs_.push_back(makePair(atoms, weights, &PairCoefficients::lj));
    });
  }

  /// An error here leaves the 1-4 pairs unknown, as the short-range term does not need them.
  void convertOneFourPairs() {
    const Box box = validateAndReduceBox(topology_.box);
    validate(makeFrame(box, topology_.positions).positions);
    try {
      for (const OneFourPair& pair : oneFourPairs_) checkPairDistance(pair, box);
      for (const auto& [atoms, type] : data_.dihedrals) {
        const double weight = simulation_.dihedralStyle.getWeight(type);
        if (weight == 0) continue;
        if (!isSwitched(style_.vdw))
          throw InputError(fmt::format(
              "dihedral type {} has a 1-4 weight, which needs an lj/charmm pair style", type + 1));
        oneFourPairs_.push_back(makePair({atoms[0], atoms[3]}, {weight, weight}, &PairCoefficients::oneFour));
      }
      topology_.system.oneFourPairs = std::move(oneFourPairs_);
    } catch (const InputError& error) {
      topology_.oneFourError = error.what();
    }
  }

  const Simulation& simulation_;
  const DataFile& data_;
  const PairStyle& style_;
  const Units& units_;
  Summary& summary_;
  Topology topology_;
  std::vector<int> usedTypes_;  // the atom type of each species
  std::vector<OneFourPair> oneFourPairs_;
};

}  // namespace

Topology convertSimulation(const Simulation& simulation, Summary& summary) {
  if (simulation.data.atoms.empty())
    throw InputError("the script has no read_data command before its first run");
  if (simulation.pairStyle.name.empty())
    throw InputError("the script has no pair_style command before its first run");
  return Converter(simulation, summary).convert();
}

}  // namespace pairbench::importing::lammps
