#include "reference/external_forces.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "engine/model/errors.h"
#include "reference/ewald.h"
#include "reference/failure_causes.h"
#include "reference/force_spreading.h"
#include "reference/geometry.h"

namespace pairbench::reference {
namespace {

/// The mesh error allowed on one atom of typical charge, in units of the allowed RMS error.
constexpr double kPeakErrorFactor = 8;
/// A tolerance bounds the worst of many atoms. The RMS rounding error is about a tenth of it.
constexpr double kRmsToToleranceRatio = 0.15;
/// A file whose rounding exceeds this fraction of ReferenceResult::forceScale cannot show an error of that
/// size.
constexpr double kMaxRelativeFileRounding = 1e-3;

/// Returns the forces of the system's terms, with the reciprocal term in the limit of an infinitely fine
/// grid.
std::vector<Vec3d> computeConvergedTerms(System system, const Frame& frame) {
  Terms& terms = system.interactions.terms;
  if (!system.interactions.hasMesh()) return compute(system, frame).forces.force;
  if (terms.shortRange) return computeConvergedForces(system, frame).force;
  std::vector<Vec3d> forces = computeEwaldSum(system, frame).force;
  if (!terms.oneFour) return forces;
  terms.reciprocal = false;
  const std::vector<Vec3d> oneFourForces = compute(system, frame).forces.force;
  for (std::size_t atom = 0; atom < oneFourForces.size(); ++atom)
    forces[atom] = addScaled(forces[atom], 1, oneFourForces[atom]);
  return forces;
}

/// Returns each atom's coupling to the meshes, |q| or sqrt(C6), over the RMS coupling. Mesh errors scale with
/// it.
std::vector<double> computeMeshWeights(const System& system) {
  const Interactions& interactions = system.interactions;
  std::vector<double> weights(system.atomCount());
  const auto addMesh = [&](const auto& getSquaredCoupling) {
    double sum = 0;
    for (std::size_t atom = 0; atom < weights.size(); ++atom) sum += getSquaredCoupling(atom);
    for (std::size_t atom = 0; sum > 0 && atom < weights.size(); ++atom) {
      const double weight = std::sqrt(getSquaredCoupling(atom) * static_cast<double>(weights.size()) / sum);
      weights[atom] = std::max(weights[atom], weight);
    }
  };
  if (interactions.coulomb == CoulombKind::Ewald) {
    addMesh([&](std::size_t atom) { return square(system.charges[atom]); });
  }
  if (interactions.vdw == VdwKind::Ewald) {
    const std::size_t diagonalStride = interactions.typeCount + 1;
    addMesh(
        [&](std::size_t atom) { return std::abs(interactions.c6[system.species[atom] * diagonalStride]); });
  }
  return weights;
}

class ExternalComparator {
 public:
  ExternalComparator(const System& system, const Frame& frame, const Forces& forces,
                     const ExternalOptions& options)
      : system_(system),
        frame_(frame),
        forces_(forces),
        options_(options),
        reference_(compute(system, frame, Threads::All, options.positionRounding)) {}

  ExternalVerdict run() && {
    if (!reference_.coincident) {
      if (options_.expected != nullptr) reference_.forces = *options_.expected;
      if (options_.accuracy) {
        reference_.forces = {.force = computeConvergedTerms(system_, frame_)};
        reference_.netForce = {};
        rmsRounding_ = estimateRmsRounding();
        // The mesh error acts on a virtual site, and so it is added to the tolerance before that is spread.
        addMeshTolerance(*options_.accuracy);
      }
      spreadVirtualSites();
      addFileRounding();
    }
    const double maxRelativeTolerance =
        kMaxRelativeTolerance + 4 * kPeakErrorFactor * options_.accuracy.value_or(0);
    ExternalVerdict verdict{judge(system_, frame_, reference_, std::span(&forces_, 1),
                                  {.toleranceFactor = options_.toleranceFactor,
                                   .getAtomLabel = options_.getAtomLabel,
                                   .maxRelativeTolerance = maxRelativeTolerance})};
    if (verdict.coincident) return verdict;
    verdict.areVirtualSitesSpread = spreader_.has_value();
    rejectCoarseRounding(verdict);
    if (options_.accuracy) checkAccuracy(*options_.accuracy, verdict);
    if (!verdict.passed && options_.findsCause && options_.expected == nullptr) addLikelyCause(verdict);
    return verdict;
  }

 private:
  /// Adds to a tolerance a part that the tolerance factor does not scale.
  void addUnscaled(Tolerance& tolerance, double limit) const {
    tolerance.rounding += limit / options_.toleranceFactor;
  }

  /// Returns the RMS error (kJ/mol/nm) that rounding may cause.
  [[nodiscard]] double estimateRmsRounding() const {
    double sum = 0;
    for (const Tolerance& tolerance : reference_.forceTolerance)
      sum += square(kRmsToToleranceRatio * options_.toleranceFactor * tolerance.rounding);
    for (const double rounding : options_.forceRounding)
      sum += std::isfinite(rounding) ? square(rounding) : 0;
    return sum == 0 ? 0 : std::sqrt(sum / static_cast<double>(system_.atomCount()));
  }

  void addMeshTolerance(double accuracy) {
    double squaredForces = 0;
    for (const Vec3d& force : reference_.forces.force) squaredForces += dot(force, force);
    const auto atomCount = static_cast<double>(system_.atomCount());
    const double rmsForce = std::sqrt(squaredForces / std::max(atomCount, 1.0));
    const std::vector<double> weights = computeMeshWeights(system_);
    for (std::size_t atom = 0; atom < weights.size(); ++atom) {
      addUnscaled(reference_.forceTolerance[atom], kPeakErrorFactor * accuracy * rmsForce * weights[atom]);
    }
    // A mesh method need not conserve momentum, and at worst all atoms have the same error.
    addUnscaled(reference_.netForceTolerance, atomCount * accuracy * rmsForce);
  }

  void spreadVirtualSites() {
    if (system_.virtualSites.empty() || options_.virtualSites == VirtualSiteForces::Unspread) return;
    const auto isZeroed = [&](const VirtualSite& site) {
      return std::cmp_less(site.atom, forces_.force.size()) && site.atom >= 0 &&
             forces_.force[site.atom] == Vec3d{};
    };
    spreader_.emplace(system_, frame_,
                      std::ranges::all_of(system_.virtualSites, isZeroed) ? SpreadSiteForce::Zeroed
                                                                          : SpreadSiteForce::Retained);
    if (options_.virtualSites == VirtualSiteForces::Auto) {
      std::vector<Vec3d> spread = reference_.forces.force;
      spreader_->spreadForces(spread);
      if (sumErrors(reference_.forces.force) < sumErrors(spread)) spreader_.reset();
    }
    if (spreader_) spreader_->spreadResult(reference_);
  }

  /// Returns the sum of the finite norms of the differences between the program's forces and `expected`.
  [[nodiscard]] double sumErrors(std::span<const Vec3d> expected) const {
    double sum = 0;
    for (std::size_t atom = 0; atom < expected.size(); ++atom) {
      const double error = norm(subtract(forces_.force[atom], expected[atom]));
      if (std::isfinite(error)) sum += error;
    }
    return sum;
  }

  void addFileRounding() {
    for (std::size_t atom = 0; atom < options_.forceRounding.size(); ++atom) {
      // A bound that is not finite belongs to such a force, which fails in any case.
      const double rounding = std::isfinite(options_.forceRounding[atom]) ? options_.forceRounding[atom] : 0;
      addUnscaled(reference_.forceTolerance[atom], rounding);
      addUnscaled(reference_.netForceTolerance, rounding);
    }
  }

  void rejectCoarseRounding(ExternalVerdict& verdict) const {
    std::int64_t interactingCount = 0;
    std::int64_t coarseCount = 0;
    for (std::size_t atom = 0; atom < options_.forceRounding.size(); ++atom) {
      const double scale = reference_.forceScale[atom];
      interactingCount += scale > 0 ? 1 : 0;
      coarseCount += scale > 0 && options_.forceRounding[atom] > kMaxRelativeFileRounding * scale ? 1 : 0;
    }
    Check& check = verdict[Quantity::Force];
    if (check.failedAtomCount > 0 || 2 * coarseCount <= interactingCount) return;
    check.outcome = Outcome::Failed;
    check.detail = fmt::format(
        "the forces have too few digits to be checked: on {} of {} atoms, their rounding exceeds {:g} % of "
        "the "
        "magnitude of the force terms",
        coarseCount, system_.atomCount(), 100 * kMaxRelativeFileRounding);
    verdict.passed = false;
    verdict.reason = "forces: " + check.detail;
  }

  void checkAccuracy(double accuracy, ExternalVerdict& verdict) const {
    const double error = verdict.relativeRmsError;
    const double limit = std::hypot(accuracy, verdict.rmsForce > 0 ? rmsRounding_ / verdict.rmsForce : 0);
    const bool isAccurate = error <= limit;
    verdict.accuracy = {
        isAccurate ? Outcome::Passed : Outcome::Failed, error, 0, error, limit, error / limit};
    verdict.accuracy.detail = fmt::format(
        "the RMS error against the converged Ewald sum is {:.2e} of the RMS force, with a limit of {:.2e}",
        error, limit);
    if (isAccurate || !verdict.passed) return;
    verdict.passed = false;
    verdict.reason = "accuracy: " + verdict.accuracy.detail;
  }

  void addLikelyCause(ExternalVerdict& verdict) const {
    const auto computeExpected = [&](const System& system) {
      std::vector<Vec3d> forces =
          options_.accuracy ? computeConvergedTerms(system, frame_) : compute(system, frame_).forces.force;
      if (forces.empty()) throw InputError("atoms coincide");
      if (spreader_) spreader_->spreadForces(forces);
      return forces;
    };
    verdict.likelyCause =
        findLikelyCause({system_, frame_, forces_.force, reference_, options_.toleranceFactor,
                         computeExpected, options_.accuracy.has_value()});
    if (!verdict.likelyCause) return;
    const std::string sentence = ". Likely cause: " + *verdict.likelyCause;
    verdict[Quantity::Force].detail += sentence;
    verdict.reason += sentence;
  }

  const System& system_;
  const Frame& frame_;
  const Forces& forces_;
  const ExternalOptions& options_;
  ReferenceResult reference_;
  double rmsRounding_ = 0;                 // kJ/mol/nm; set only with an accuracy
  std::optional<ForceSpreader> spreader_;  // empty if the forces on virtual sites are not spread
};

}  // namespace

void validateAccuracy(double accuracy, const Interactions& interactions) {
  if (!(accuracy > 0 && accuracy <= kMaxAccuracy)) {
    throw InputError(
        fmt::format("the accuracy must be above 0 and at most {}, not {}", kMaxAccuracy, accuracy));
  }
  if (!interactions.hasMesh()) {
    throw InputError(
        "an accuracy applies to a mesh: it needs a system with Ewald interactions, and the reciprocal term "
        "among "
        "the terms");
  }
}

ExternalVerdict judgeExternalForces(const System& system, const Frame& frame, const Forces& forces,
                                    const ExternalOptions& options) {
  const auto requireOnePerAtom = [&](std::size_t count, std::string_view description) {
    if (count != system.atomCount()) {
      throw InputError(
          fmt::format("{} are for {} atoms, but the system has {}", description, count, system.atomCount()));
    }
  };
  requireOnePerAtom(forces.force.size(), "the forces");
  if (options.expected != nullptr) requireOnePerAtom(options.expected->force.size(), "the expected forces");
  if (!options.forceRounding.empty()) requireOnePerAtom(options.forceRounding.size(), "the rounding bounds");
  if (options.accuracy) {
    validateAccuracy(*options.accuracy, system.interactions);
    if (options.expected != nullptr) throw InputError("an accuracy excludes other expected forces");
  }
  return ExternalComparator(system, frame, forces, options).run();
}

}  // namespace pairbench::reference
