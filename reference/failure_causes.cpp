#include "reference/failure_causes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "engine/model/errors.h"
#include "reference/cutoff_scan.h"
#include "reference/geometry.h"
#include "support/statistics.h"

namespace pairbench::reference {
namespace {

/// A cause fits if it reduces the median error of the failed atoms to this fraction.
constexpr double kMaxResidualFraction = 0.1;

using ForceArray = std::vector<Vec3d>;

struct NamedForceUnit {
  std::string_view name;
  double factor = 1;  // to kJ/mol/nm
};
constexpr std::array<NamedForceUnit, 6> kForceUnits{{{"kJ/mol/nm", 1},
                                                     {"kcal/mol/Angstrom", 41.84},
                                                     {"eV/Angstrom", 964.8533212},
                                                     {"kJ/mol/Angstrom", 10},
                                                     {"kcal/mol/nm", 4.184},
                                                     {"eV/nm", 96.48533212}}};

/// Describes forces that are `scale` times the expected ones.
std::string describeScale(double scale) {
  const auto isMagnitude = [&](double value) { return std::abs(std::abs(scale) / value - 1) < 2e-3; };
  const std::string_view sign = "the forces have the opposite sign, as gradients do";
  if (scale < 0 && isMagnitude(1)) return std::string(sign);
  for (const NamedForceUnit& assumed : kForceUnits) {
    for (const NamedForceUnit& actual : kForceUnits) {
      if (&assumed == &actual || !isMagnitude(assumed.factor / actual.factor)) continue;
      return fmt::format(
          "the forces are {:.4g} times the expected ones, as if values in {} were read as {}{}{}", scale,
          actual.name, assumed.name, scale < 0 ? ", and " : "", scale < 0 ? sign : "");
    }
  }
  return fmt::format("the forces are {:.6g} times the expected ones", scale);
}

std::string describeTermChange(const Terms& selected, const Terms& fitted) {
  std::vector<std::string> changes;
  std::vector<std::string_view> names;
  for (const auto& [member, name] : {std::pair(&Terms::shortRange, "short-range"),
                                     {&Terms::reciprocal, "reciprocal"},
                                     {&Terms::oneFour, "one-four"}}) {
    if (fitted.*member) names.emplace_back(name);
    if (fitted.*member != selected.*member) {
      changes.push_back(fmt::format("{} the {} term", fitted.*member ? "include" : "lack", name));
    }
  }
  return fmt::format("the forces {}, so they match the terms {}", fmt::join(changes, " and "),
                     fmt::join(names, "+"));
}

/// Returns up to `maxCount` evenly spaced elements.
std::vector<std::int32_t> sampleEvenly(std::span<const std::int32_t> atoms, std::size_t maxCount) {
  std::vector<std::int32_t> sample(std::min(atoms.size(), maxCount));
  for (std::size_t index = 0; index < sample.size(); ++index)
    sample[index] = atoms[index * atoms.size() / sample.size()];
  return sample;
}

/// Returns for each atom the lowest index in its connected component of the exclusion graph.
std::vector<std::int32_t> labelMolecules(const System& system) {
  std::vector<std::int32_t> roots(system.atomCount());
  std::iota(roots.begin(), roots.end(), 0);
  const auto findRoot = [&](std::int32_t atom) {
    while (roots[atom] != atom) atom = roots[atom] = roots[roots[atom]];
    return atom;
  };
  for (const auto& [i, j] : system.exclusions) {
    const auto [low, high] = std::minmax({findRoot(i), findRoot(j)});
    roots[high] = low;
  }
  for (std::int32_t& root : roots) root = roots[root];
  return roots;
}

class CauseFinder {
 public:
  explicit CauseFinder(const FailedComparison& comparison)
      : comparison_(comparison),
        system_(comparison.system),
        forces_(comparison.forces),
        expected_(comparison.referenceResult.forces.force) {
    for (std::int32_t atom = 0; atom < std::ssize(forces_); ++atom) {
      const double error = norm(getError(atom));
      if (std::isfinite(error) && error > getLimit(atom)) failedAtoms_.push_back(atom);
    }
    sampleAtoms_ = sampleEvenly(failedAtoms_, 1001);
  }

  /// Tests the cheapest and most specific causes first, and stops at the first that fits.
  [[nodiscard]] std::optional<std::string> findCause() const {
    if (failedAtoms_.size() <= 2) return std::nullopt;
    for (const auto test :
         {&CauseFinder::testZeroForces, &CauseFinder::testAtomOrder, &CauseFinder::testTerms,
          &CauseFinder::testIntramolecularTerms, &CauseFinder::testPotentialScale, &CauseFinder::testCutoff,
          &CauseFinder::testMesh}) {
      try {
        if (auto cause = (this->*test)()) return cause;
      } catch (const InputError&) {
        continue;  // the variant of the system that this test needs is invalid in this box
      }
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] Vec3d getError(std::int32_t atom) const { return subtract(forces_[atom], expected_[atom]); }
  [[nodiscard]] double getLimit(std::int32_t atom) const {
    return comparison_.referenceResult.forceTolerance[atom].computeLimit(comparison_.toleranceFactor);
  }

  /// Returns the median of the finite values of `getValue(atom)` over the sample, or NaN if there are none.
  template <class GetValue>
  [[nodiscard]] double computeSampleMedian(GetValue getValue) const {
    std::vector<double> values;
    for (const std::int32_t atom : sampleAtoms_) {
      if (const double value = getValue(atom); std::isfinite(value)) values.push_back(value);
    }
    return values.empty() ? std::numeric_limits<double>::quiet_NaN() : computeMedian(std::move(values));
  }

  /// Returns the median fraction of an atom's error that remains if `hypothesis` is expected instead, and the
  /// forces are divided by `scale`. An error counts as at most the hypothetical force, so that matching the
  /// magnitude alone is no fit.
  [[nodiscard]] double computeResidualFraction(const ForceArray& hypothesis, double scale = 1) const {
    return computeSampleMedian([&](std::int32_t atom) {
      const double residual = norm(addScaled(hypothesis[atom], -1 / scale, forces_[atom]));
      return residual == 0 ? 0 : residual / std::min(norm(getError(atom)), norm(hypothesis[atom]));
    });
  }

  [[nodiscard]] std::optional<std::string> testZeroForces() const {
    if (!std::ranges::all_of(forces_, [](const Vec3d& force) { return force == Vec3d{}; }))
      return std::nullopt;
    return "all forces are zero. With a subtraction, the two sets of forces are equal";
  }

  [[nodiscard]] std::optional<std::string> testAtomOrder() const {
    const std::vector<std::int32_t> rows = sampleEvenly(failedAtoms_, 20);
    std::vector<AtomPair> matches;
    for (const std::int32_t row : rows) {
      const auto match = std::ranges::find_if(failedAtoms_, [&](std::int32_t atom) {
        const double distance = norm(subtract(forces_[row], expected_[atom]));
        return distance <= getLimit(atom) && distance < 0.01 * norm(expected_[atom]);
      });
      if (match != failedAtoms_.end()) matches.push_back({row, *match});
    }
    if (2 * matches.size() <= rows.size()) return std::nullopt;
    return fmt::format("the atom order differs: for example, row {} has the force of atom {}", matches[0][0],
                       matches[0][1]);
  }

  /// Returns the forces of each term that is not zero for the system, with the member of Terms that selects
  /// it.
  [[nodiscard]] std::vector<std::pair<bool Terms::*, ForceArray>> computeEachTerm() const {
    System variant = system_;
    Interactions& interactions = variant.interactions;
    if (!interactions.terms.reciprocal) {
      const PmeGrid grid = choosePmeGrid(comparison_.frame.box, kDefaultPmeSpacing, PmeGrid{}.order);
      interactions.pmeGrids = {grid, grid};
    }
    std::vector<std::pair<bool Terms::*, ForceArray>> terms;
    for (const auto member : {&Terms::shortRange, &Terms::reciprocal, &Terms::oneFour}) {
      interactions.terms = {.shortRange = false};
      interactions.terms.*member = true;
      if (member == &Terms::reciprocal && !interactions.hasMesh()) continue;
      if (member == &Terms::oneFour && (!system_.oneFourPairs || system_.oneFourPairs->empty())) continue;
      terms.emplace_back(member, comparison_.computeExpected(variant));
    }
    return terms;
  }

  struct TermFit {
    Terms terms;
    double scale = 1;
    double residualFraction = 0;
    double meanResidual = 0;  // over all atoms, in the units of the expected forces
  };

  [[nodiscard]] TermFit fitTerms(const Terms& terms, const ForceArray& hypothesis) const {
    TermFit fit{terms, 1, computeResidualFraction(hypothesis)};
    const double scale = computeSampleMedian([&](std::int32_t atom) {
      return dot(forces_[atom], hypothesis[atom]) / dot(hypothesis[atom], hypothesis[atom]);
    });
    if (const double fraction = computeResidualFraction(hypothesis, scale);
        fraction < fit.residualFraction / 3) {
      fit = {terms, scale, fraction};
    }
    for (std::size_t atom = 0; atom < forces_.size(); ++atom) {
      const double residual = norm(addScaled(hypothesis[atom], -1 / fit.scale, forces_[atom]));
      if (std::isfinite(residual)) fit.meanResidual += residual / static_cast<double>(forces_.size());
    }
    return fit;
  }

  /// Tests each combination of terms, with a free common factor for the unit and the sign.
  [[nodiscard]] std::optional<std::string> testTerms() const {
    const Terms& selected = system_.interactions.terms;
    const auto eachTerm = computeEachTerm();
    TermFit best = fitTerms(selected, expected_);
    for (unsigned mask = 1; mask < 1U << eachTerm.size(); ++mask) {
      Terms terms = selected;
      ForceArray hypothesis(forces_.size());
      for (std::size_t index = 0; index < eachTerm.size(); ++index) {
        const auto& [member, termForces] = eachTerm[index];
        terms.*member = (mask >> index & 1U) != 0;
        for (std::size_t atom = 0; terms.*member && atom < hypothesis.size(); ++atom)
          hypothesis[atom] = addScaled(hypothesis[atom], 1, termForces[atom]);
      }
      const TermFit fit = fitTerms(terms, hypothesis);
      // The median ignores a term that acts on few atoms, such as the 1-4 pairs of a solute, so the mean
      // decides.
      if (terms != selected && fit.residualFraction <= kMaxResidualFraction &&
          fit.meanResidual < best.meanResidual) {
        best = fit;
      }
    }
    if (!(best.residualFraction <= kMaxResidualFraction)) return std::nullopt;
    std::vector<std::string> parts;
    if (best.scale != 1) parts.push_back(describeScale(best.scale));
    if (best.terms != selected) parts.push_back(describeTermChange(selected, best.terms));
    return fmt::to_string(fmt::join(parts, "; also, "));
  }

  /// Forces within a molecule cancel in its sum.
  [[nodiscard]] std::optional<std::string> testIntramolecularTerms() const {
    struct MoleculeSums {
      Vec3d error{};
      double errorNorms = 0, limits = 0;
    };
    const std::vector<std::int32_t> molecules = labelMolecules(system_);
    std::vector<MoleculeSums> sums(molecules.size());
    for (std::int32_t atom = 0; atom < std::ssize(molecules); ++atom) {
      MoleculeSums& molecule = sums[molecules[atom]];
      molecule.error = addScaled(molecule.error, 1, getError(atom));
      molecule.errorNorms += norm(getError(atom));
      molecule.limits += getLimit(atom);
    }
    const bool cancels = std::ranges::all_of(sampleAtoms_, [&](std::int32_t atom) {
      const MoleculeSums& molecule = sums[molecules[atom]];
      return norm(molecule.error) <= molecule.limits;
    });
    const double medianExcess = computeSampleMedian(
        [&](std::int32_t atom) { return sums[molecules[atom]].errorNorms / sums[molecules[atom]].limits; });
    if (!cancels || !(medianExcess > 10)) return std::nullopt;
    return "the errors cancel within each molecule, so the forces include bonded terms, or have other 1-4 "
           "pairs or "
           "exclusions. Subtract a calculation of the bonded terms alone";
  }

  /// Tests a factor on the Coulomb or the Lennard-Jones forces alone, including 0.
  [[nodiscard]] std::optional<std::string> testPotentialScale() const {
    System uncharged = system_;
    std::ranges::fill(uncharged.charges, 0);
    if (uncharged.oneFourPairs) {
      for (OneFourPair& pair : *uncharged.oneFourPairs) pair.chargeProduct = 0;
    }
    const ForceArray vdw = comparison_.computeExpected(uncharged);
    ForceArray coulomb(vdw.size());
    std::ranges::transform(expected_, vdw, coulomb.begin(), subtract);
    for (const bool isCoulomb : {true, false}) {
      const ForceArray& part = isCoulomb ? coulomb : vdw;
      const double excess = computeSampleMedian(
          [&](std::int32_t atom) { return dot(getError(atom), part[atom]) / dot(part[atom], part[atom]); });
      const double fraction = computeSampleMedian([&](std::int32_t atom) {
        return norm(addScaled(getError(atom), -excess, part[atom])) / norm(getError(atom));
      });
      if (!(fraction <= kMaxResidualFraction)) continue;
      const std::string_view name = isCoulomb ? "Coulomb" : "Lennard-Jones";
      return std::abs(1 + excess) < 1e-3
                 ? fmt::format("the forces lack the {} part", name)
                 : fmt::format("the {} forces are {:.6g} times the expected ones", name, 1 + excess);
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<std::string> testCutoff() const {
    if (!system_.interactions.terms.shortRange) return std::nullopt;
    // Another Ewald coefficient changes the mesh error too. That matters least where the tolerance is
    // tightest.
    std::vector<std::int32_t> worstAtoms(std::min<std::size_t>(failedAtoms_.size(), 16));
    const auto getRatio = [&](std::int32_t atom) { return norm(getError(atom)) / getLimit(atom); };
    std::ranges::partial_sort_copy(failedAtoms_, worstAtoms, std::greater<>(), getRatio, getRatio);
    std::optional<std::string> cause;
    double minFraction = kMaxResidualFraction;
    System variant = system_;
    for (Interactions& proposal : proposeCutoffs(comparison_, worstAtoms)) {
      variant.interactions = std::move(proposal);
      const double fraction = computeResidualFraction(comparison_.computeExpected(variant));
      if (!(fraction < minFraction)) continue;
      minFraction = fraction / 2;  // a later proposal changes more, so it must fit clearly better
      const bool isVdwOnly = variant.interactions.coulombCutoff == system_.interactions.coulombCutoff;
      cause = fmt::format("the forces match a {}cut-off of {:.4g} nm, not {:.4g} nm",
                          isVdwOnly ? "Lennard-Jones " : "", variant.interactions.vdwCutoff,
                          system_.interactions.vdwCutoff);
    }
    return cause;
  }

  /// A mesh error is on most atoms, and is a small part of the mesh force.
  [[nodiscard]] std::optional<std::string> testMesh() const {
    constexpr double kMaxRelativeMeshError = 0.1;
    if (!system_.interactions.hasMesh() || comparison_.isConverged ||
        2 * failedAtoms_.size() < forces_.size()) {
      return std::nullopt;
    }
    System variant = system_;
    variant.interactions.terms = {.shortRange = false, .reciprocal = true};
    const ForceArray mesh = comparison_.computeExpected(variant);
    const double medianError = computeSampleMedian([&](std::int32_t atom) { return norm(getError(atom)); });
    const double medianForce = computeSampleMedian([&](std::int32_t atom) { return norm(mesh[atom]); });
    if (!(medianError <= kMaxRelativeMeshError * medianForce)) return std::nullopt;
    return "the errors have the size of a mesh error, so the program may use another PME grid, order or "
           "Ewald "
           "coefficient, or another method such as PPPM. Give its grid, or state its accuracy";
  }

  const FailedComparison& comparison_;
  const System& system_;
  std::span<const Vec3d> forces_;
  const ForceArray& expected_;
  std::vector<std::int32_t> failedAtoms_;  // without those whose force is not finite
  std::vector<std::int32_t> sampleAtoms_;  // of failedAtoms_
};

}  // namespace

std::optional<std::string> findLikelyCause(const FailedComparison& comparison) {
  return CauseFinder(comparison).findCause();
}

}  // namespace pairbench::reference
