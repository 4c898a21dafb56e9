#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <list>
#include <map>

#include "datasets/import/openmm/custom_forces.h"
#include "datasets/import/openmm/openmm.h"
#include "datasets/import/openmm/virtual_sites.h"
#include "support/errors.h"

namespace pairbench::importing {
namespace {

/// The values of a force's `method`. A CustomNonbondedForce has the first three.
enum class NonbondedMethod : std::uint8_t { NoCutoff, CutoffNonPeriodic, CutoffPeriodic, Ewald, Pme, LjPme };

/// Throws for a non-periodic method.
NonbondedMethod readPeriodicMethod(const XmlFile& xml, XmlNode force) {
  const auto method = static_cast<NonbondedMethod>(xml.readIndex(force, "method", 6));
  if (method < NonbondedMethod::CutoffPeriodic) {
    xml.fail(force, fmt::format("only periodic systems are supported, and this {} has the method {}",
                                force.attribute("type").value(),
                                method == NonbondedMethod::NoCutoff ? "NoCutoff" : "CutoffNonPeriodic"));
  }
  return method;
}

/// The forces without nonbonded terms. Any other type is rejected, so that a new one is never dropped.
bool isOmittedForce(std::string_view type) {
  constexpr std::array<std::string_view, 15> kTypes = {"HarmonicBondForce",
                                                       "HarmonicAngleForce",
                                                       "PeriodicTorsionForce",
                                                       "RBTorsionForce",
                                                       "CMAPTorsionForce",
                                                       "CustomAngleForce",
                                                       "CustomTorsionForce",
                                                       "CustomCompoundBondForce",
                                                       "CustomCentroidBondForce",
                                                       "CustomExternalForce",
                                                       "RMSDForce",
                                                       "RGForce",
                                                       "OrientationRestraintForce",
                                                       "CMMotionRemover",
                                                       "AndersenThermostat"};
  return std::ranges::count(kTypes, type) != 0 || type.ends_with("Barostat");
}

/// The cut-off of a force's Lennard-Jones terms, and the start of their switch (nm).
using VdwRange = std::pair<double, std::optional<double>>;

VdwRange readVdwRange(const XmlFile& xml, XmlNode force) {
  // OpenMM ignores the switch with LJ-PME.
  const bool isSwitched = readPeriodicMethod(xml, force) != NonbondedMethod::LjPme &&
                          xml.readReal(force, "useSwitchingFunction", 0) != 0;
  return {xml.readReal(force, "cutoff"),
          isSwitched ? std::optional(xml.readReal(force, "switchingDistance")) : std::nullopt};
}

void sortAndDeduplicate(std::vector<AtomPair>& pairs) {
  if (!std::ranges::is_sorted(pairs)) std::ranges::sort(pairs);
  // NOLINTNEXTLINE(modernize-use-ranges): Clang 14, which builds the fuzzer, cannot compile ranges::unique.
  pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
}

/// One Ewald sum of a NonbondedForce.
struct EwaldParameters {
  double beta = 0;                   // 1/nm
  double spacing = 0;                // nm, the maximum along the box matrix's diagonal
  std::optional<GridSize> gridSize;  // if set explicitly

  /// Rounds up to an FFT size, and reports that in `assumed`, because OpenMM's Reference platform does not.
  [[nodiscard]] PmeSettings chooseGrid(const Box& box, std::vector<std::string>& assumed) const {
    GridSize minSize{};
    GridSize size{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double pointCount = gridSize ? (*gridSize)[axis] : std::ceil(box[axis][axis] / spacing);
      minSize[axis] = static_cast<int>(std::fmin(std::fmax(pointCount, 6), 1e9));
      size[axis] = roundUpToFftSize(minSize[axis]);
    }
    if (size != minSize) {
      assumed.push_back(fmt::format(
          "the grid {0} for OpenMM's {1}, as the engine's FFT needs small prime factors. To check forces "
          "from OpenMM's Reference platform, use verify --pme-grid {1}. For another platform, set the grid "
          "with "
          "setPMEParameters or setLJPMEParameters (alpha {2})",
          formatGridSize(size), formatGridSize(minSize), beta));
    }
    return {.size = size, .order = 5};
  }
};

/// The charge (or charge product), sigma and epsilon of a particle or an exception.
using NonbondedParameters = std::array<double, 3>;

class SystemReader {
 public:
  SystemReader(const SourceFile& source, const OpenmmOptions& options, Summary& summary)
      : xml_(source), options_(options), summary_(summary), globals_(xml_, options.state, summary) {}

  Topology read() {
    findForces();
    topology_.box = xml_.readBox();
    readAtoms();
    readOptionalData(kVirtualSitesDescription, summary_, [&] {
      topology_.system.virtualSites = readOpenmmVirtualSites(xml_, topology_.system.atomCount());
    });

    Interactions& interactions = topology_.system.interactions;
    const auto [cutoff, switchStart] =
        readVdwRange(xml_, customForces_.empty() ? standardForce_ : customForces_[0]);
    interactions.potentialShift = false;
    interactions.coulomb = CoulombKind::None;
    interactions.coulombCutoff = interactions.vdwCutoff = cutoff;
    if (switchStart) {
      interactions.vdw = VdwKind::PotentialSwitch;
      interactions.vdwSwitch = *switchStart;
    }
    if (!standardForce_.empty()) {
      readExceptions();
      readStandardPhysics();
    }
    for (const XmlNode force : customForces_) checkCustomForce(force);
    readCustomBondForces();
    if ((standardHasVdw_ && standardForce_.attribute("dispersionCorrection").as_bool()) ||
        std::ranges::any_of(customForces_, [](XmlNode force) {
          return force.attribute("useLongRangeCorrection").as_bool();
        })) {
      summary_.omitted.emplace_back("the dispersion correction");
    }
    reportOmittedTerms(omittedTerms_, summary_);
    return std::move(topology_);
  }

 private:
  void findForces() {
    for (const XmlNode force : xml_.getChild(xml_.root(), "Forces")) {
      const std::string_view type = force.attribute("type").value();
      if (type == "NonbondedForce") {
        if (!standardForce_.empty()) xml_.fail(force, formatUnsupported("a second NonbondedForce"));
        standardForce_ = force;
      } else if (type == "CustomNonbondedForce") {
        customForces_.push_back(force);
      } else if (type == "CustomBondForce") {
        customBondForces_.push_back(force);
      } else if (isOmittedForce(type)) {
        omittedTerms_.emplace(type);
      } else {
        const bool isPolarisable =
            type == "DrudeForce" || contains(type, "Multipole") || type.starts_with("Hippo");
        xml_.fail(force, formatUnsupported(fmt::format("the force {}{}", quoteExcerpt(type),
                                                       isPolarisable ? " (polarisation)" : "")));
      }
    }
    if (!standardForce_ && customForces_.empty()) xml_.fail(xml_.root(), "the System has no NonbondedForce");
    if (!xml_.root().child("Constraints").first_child().empty()) omittedTerms_.emplace("constraints");
  }

  using OffsetsByIndex = std::map<std::size_t, NonbondedParameters>;

  /// Sums the parameter offsets in the list `listName`, scaled by their global parameters.
  OffsetsByIndex readOffsets(const char* listName, const char* indexAttribute, std::size_t itemCount) {
    OffsetsByIndex offsets;
    for (XmlFile::ItemReader items(xml_, standardForce_.child(listName));
         const XmlNode offset = items.next();) {
      const std::string name = offset.attribute("parameter").value();
      const auto scale = globals_.find(standardForce_, name);
      if (!scale)
        xml_.fail(offset, fmt::format("this offset has the undeclared parameter {}", quoteExcerpt(name)));
      NonbondedParameters& sum = offsets[xml_.readIndex(offset, indexAttribute, itemCount)];
      for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += *scale * xml_.readReal(offset, kAttributes[i]);
    }
    return offsets;
  }

  [[nodiscard]] NonbondedParameters readParameters(XmlNode item, std::size_t index,
                                                   const OffsetsByIndex& offsets) const {
    const auto offset = offsets.find(index);
    NonbondedParameters parameters = offset != offsets.end() ? offset->second : NonbondedParameters{};
    for (std::size_t i = 0; i < parameters.size(); ++i) parameters[i] += xml_.readReal(item, kAttributes[i]);
    return parameters;
  }

  [[nodiscard]] std::size_t countAtoms() const {
    const std::size_t atomCount = xml_.countItems(xml_.getChild(xml_.root(), "Particles"));
    if (atomCount > kMaxAtoms)
      xml_.fail(xml_.root(), fmt::format("{} atoms: the limit is {}", atomCount, kMaxAtoms));
    std::vector<XmlNode> forces = customForces_;
    if (!standardForce_.empty()) forces.push_back(standardForce_);
    for (const XmlNode force : forces) {
      if (const std::size_t count = xml_.countItems(force.child("Particles")); count != atomCount) {
        xml_.fail(force, fmt::format("this {} has {} particles, but the System has {}",
                                     force.attribute("type").value(), count, atomCount));
      }
    }
    return atomCount;
  }

  void readAtoms() {
    System& system = topology_.system;
    const std::size_t atomCount = countAtoms();
    std::list<CustomLennardJones> customTerms;
    for (const XmlNode force : customForces_) customTerms.emplace_back(xml_, force, globals_);
    const OffsetsByIndex offsets = readOffsets("ParticleOffsets", "particle", atomCount);

    // A type is sigma and epsilon in the NonbondedForce, followed by the values of each custom force.
    std::map<std::vector<double>, std::int32_t> typeIndices;
    std::vector<std::span<const double>> types;
    std::vector<double> key;
    XmlFile::ItemReader particles(xml_, standardForce_.child("Particles"));
    for (std::size_t atom = 0; atom < atomCount; ++atom) {
      const XmlNode particle = particles.next();
      const auto [charge, sigma, epsilon] =
          particle.empty() ? NonbondedParameters{} : readParameters(particle, atom, offsets);
      if (epsilon < 0) xml_.fail(particle, "eps is negative");
      standardHasVdw_ = standardHasVdw_ || epsilon != 0;
      key.assign({epsilon != 0 ? sigma : 0, epsilon});
      for (CustomLennardJones& custom : customTerms) custom.readNextAtom(key);
      const auto [entry, isNew] = typeIndices.try_emplace(key, static_cast<std::int32_t>(types.size()));
      if (isNew) types.emplace_back(entry->first);
      if (types.size() > kMaxTypes) {
        xml_.fail(xml_.root(), fmt::format("too many Lennard-Jones types: the limit is {}", kMaxTypes));
      }
      system.charges.push_back(charge);
      system.species.push_back(entry->second);
    }
    fillTables(system.interactions, types.size(), [&](std::size_t i, std::size_t j) {
      LennardJonesTerms sum =
          convertSigmaEpsilon((types[i][0] + types[j][0]) / 2, std::sqrt(types[i][1] * types[j][1]));
      std::size_t offset = 2;
      for (CustomLennardJones& custom : customTerms) {
        const auto [c6, c12] = custom.computeTerms(types[i].subspan(offset), types[j].subspan(offset));
        sum = {sum.c6 + c6, sum.c12 + c12};
        offset += custom.valueCount();
      }
      return sum;
    });
  }

  /// Every exception is an exclusion, and one with nonzero parameters is also a 1-4 pair.
  void readExceptions() {
    System& system = topology_.system;
    const XmlNode list = standardForce_.child("Exceptions");
    const std::size_t exceptionCount = xml_.countItems(list);
    const OffsetsByIndex offsets = readOffsets("ExceptionOffsets", "exception", exceptionCount);
    system.exclusions.reserve(exceptionCount);
    for (XmlFile::ItemReader items(xml_, list); const XmlNode exception = items.next();) {
      const auto [chargeProduct, sigma, epsilon] =
          readParameters(exception, system.exclusions.size(), offsets);
      system.exclusions.push_back(xml_.readAtomPair(exception, system.atomCount()));
      if (chargeProduct == 0 && epsilon == 0) continue;
      const auto [c6, c12] = convertSigmaEpsilon(sigma, epsilon);
      oneFourPairs_.push_back({system.exclusions.back(), chargeProduct, c6, c12});
    }
    sortAndDeduplicate(system.exclusions);
  }

  void readReactionField() {
    System& system = topology_.system;
    Interactions& interactions = system.interactions;
    const bool hasCharges =
        std::ranges::any_of(system.charges, [](double charge) { return charge != 0; }) ||
        std::ranges::any_of(oneFourPairs_, [](const OneFourPair& pair) { return pair.chargeProduct != 0; });
    interactions.epsilonRf = xml_.readReal(standardForce_, "rfDielectric");
    if (!hasCharges) return;
    interactions.coulomb = CoulombKind::ReactionField;
    summary_.assumed.emplace_back(
        "GROMACS's form of the reaction field, which has terms for excluded pairs and a self energy");
    const auto isCharged = [&](const AtomPair& pair) {
      return system.charges[pair[0]] * system.charges[pair[1]] != 0;
    };
    if (!options_.hasCoulombOverride && interactions.epsilonRf != 1 &&
        std::ranges::any_of(system.exclusions, isCharged)) {
      xml_.fail(
          standardForce_,
          "not supported: OpenMM's form of the reaction field (CutoffPeriodic), which skips excluded pairs. "
          "Add --coulomb reaction-field to use GROMACS's form, whose forces on those pairs differ");
    }
  }

  /// `attributes` names beta and the three grid sizes, which apply if beta is not 0.
  [[nodiscard]] EwaldParameters readEwaldParameters(NonbondedMethod method,
                                                    const std::array<const char*, 4>& attributes,
                                                    double spacingFactor) const {
    const double tolerance = xml_.readReal(standardForce_, "ewaldTolerance");
    EwaldParameters parameters{
        method == NonbondedMethod::Ewald ? 0 : xml_.readReal(standardForce_, attributes[0], 0)};
    GridSize size{};
    for (std::size_t axis = 0; axis < 3; ++axis)
      size[axis] = standardForce_.attribute(attributes[axis + 1]).as_int();
    if (parameters.beta == 0) {
      parameters.beta = std::sqrt(-std::log(2 * tolerance)) / topology_.system.interactions.coulombCutoff;
    } else if (std::ranges::min(size) > 0) {
      parameters.gridSize = size;
    }
    parameters.spacing = spacingFactor * std::pow(tolerance, 0.2) / parameters.beta;
    return parameters;
  }

  void readStandardPhysics() {
    if (xml_.readReal(standardForce_, "includeDirectSpace", 1) == 0) {
      xml_.fail(standardForce_,
                "the NonbondedForce has includeDirectSpace off, so it has no short-range terms");
    }
    Interactions& interactions = topology_.system.interactions;
    const NonbondedMethod method = readPeriodicMethod(xml_, standardForce_);
    interactions.coulombCutoff = xml_.readReal(standardForce_, "cutoff");
    if (method == NonbondedMethod::CutoffPeriodic) return readReactionField();

    const EwaldParameters coulomb = readEwaldParameters(method, {"alpha", "nx", "ny", "nz"}, 1.5);
    interactions.coulomb = CoulombKind::Ewald;
    interactions.ewaldBeta = coulomb.beta;
    if (method == NonbondedMethod::Ewald) {
      summary_.assumed.emplace_back("smooth PME for the reciprocal term, instead of the Ewald sum");
      return;
    }
    std::optional<EwaldParameters> dispersion;
    if (method == NonbondedMethod::LjPme) {
      if (!customForces_.empty())
        xml_.fail(standardForce_, formatUnsupported("LJ-PME with a CustomNonbondedForce"));
      dispersion = readEwaldParameters(method, {"ljAlpha", "ljnx", "ljny", "ljnz"}, 3);
      interactions.vdw = VdwKind::Ewald;
      interactions.vdwEwaldBeta = dispersion->beta;
      summary_.assumed.emplace_back(
          "no potential shift. OpenMM shifts only LJ-PME, which changes only its energy");
    }
    // OpenMM sizes its grids for the System's default box, not for the State's.
    topology_.chooseMesh = [coulomb, dispersion, defaultBox = topology_.box](const Box& frameBox) {
      const Box& box = defaultBox != Box{} ? defaultBox : frameBox;
      MeshSettings mesh;
      mesh.coulomb = coulomb.chooseGrid(box, mesh.assumed);
      if (dispersion) mesh.dispersion = dispersion->chooseGrid(box, mesh.assumed);
      return mesh;
    };
  }

  /// A system file has one exclusion list and one Lennard-Jones range, so all forces must agree on them.
  void checkCustomForce(XmlNode force) {
    System& system = topology_.system;
    std::vector<AtomPair> exclusions;
    for (XmlFile::ItemReader items(xml_, force.child("Exclusions")); const XmlNode item = items.next();) {
      exclusions.push_back(xml_.readAtomPair(item, system.atomCount()));
    }
    sortAndDeduplicate(exclusions);
    if (standardForce_.empty() && force == customForces_[0]) {
      system.exclusions = std::move(exclusions);
    } else if (exclusions != system.exclusions) {
      xml_.fail(force,
                formatUnsupported("a CustomNonbondedForce whose exclusions differ from another force's"));
    }
    if (readVdwRange(xml_, force) !=
        readVdwRange(xml_, standardHasVdw_ ? standardForce_ : customForces_[0])) {
      xml_.fail(force,
                formatUnsupported("Lennard-Jones terms in two forces with different cut-offs or switches"));
    }
  }

  void readCustomBondForces() {
    for (const XmlNode force : customBondForces_) {
      try {
        if (readCustomBondPairs(xml_, force, globals_, topology_.system.atomCount(), oneFourPairs_)) {
          omittedTerms_.emplace("CustomBondForce");
        }
      } catch (const InputError& error) {
        topology_.oneFourError = error.what();
      }
    }
    if (topology_.oneFourError.empty()) topology_.system.oneFourPairs = std::move(oneFourPairs_);
  }

  static constexpr std::array<const char*, 3> kAttributes = {"q", "sig", "eps"};  // of NonbondedParameters

  XmlFile xml_;
  const OpenmmOptions& options_;
  Summary& summary_;
  GlobalParameters globals_;
  XmlNode standardForce_;  // the NonbondedForce, if any
  std::vector<XmlNode> customForces_, customBondForces_;
  bool standardHasVdw_ = false;
  std::set<std::string> omittedTerms_;
  std::vector<OneFourPair> oneFourPairs_;
  Topology topology_;
};

}  // namespace

Topology readOpenmmSystem(const SourceFile& source, const OpenmmOptions& options, Summary& summary) {
  return SystemReader(source, options, summary).read();
}

}  // namespace pairbench::importing
