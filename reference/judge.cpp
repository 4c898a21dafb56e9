#include "reference/judge.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/model/errors.h"
#include "reference/diagnosis.h"
#include "reference/geometry.h"

namespace pairbench::reference {
namespace {

/// Returns "12", or "12 (SOL 5 OW)".
std::string formatAtom(std::int32_t atom, const AtomLabeler& getAtomLabel) {
  const std::string label = getAtomLabel ? getAtomLabel(atom) : "";
  return label.empty() ? std::to_string(atom) : fmt::format("{} ({})", atom, label);
}

Outcome convertToOutcome(bool passed) { return passed ? Outcome::Passed : Outcome::Failed; }

void validateSizes(const Forces& forces, std::size_t atomCount) {
  for (const std::size_t size : {forces.force.size(), forces.pairCounts.size()}) {
    if (size != 0 && size != atomCount) {
      throw InputError(fmt::format("the forces are for {} atoms, but the system has {}", size, atomCount));
    }
  }
}

class ForceComparator {
 public:
  ForceComparator(const System& system, const Frame& frame, const ReferenceResult& referenceResult,
                  std::span<const Forces> results, const JudgeOptions& options)
      : system_(system),
        frame_(frame),
        reference_(referenceResult),
        expected_(options.expected != nullptr ? *options.expected : referenceResult.forces),
        results_(results),
        options_(options) {
    for (const Forces& result : results) {
      if (!result.force.empty() && !expected_.force.empty()) forceSets_.emplace_back(result.force);
      if (!result.pairCounts.empty() && !reference_.pairCountRange.empty()) {
        countSets_.emplace_back(result.pairCounts);
      }
    }
  }

  Verdict run() && {
    compareAtoms();
    rejectLooseTolerances();
    computeRmsError();
    compareNetForce();
    compareEnergy(Quantity::CoulombEnergy, &Forces::energyCoulomb, reference_.coulombTolerance);
    compareEnergy(Quantity::VdwEnergy, &Forces::energyVdw, reference_.vdwTolerance);
    compareVirial();
    setOverallOutcome();
    return std::move(verdict_);
  }

 private:
  /// One atom, in the result where its error is largest.
  struct RankedAtom {
    bool failed = false;
    double ratio = 0;
    std::int32_t atom = 0;
    std::size_t forceSet = 0, countSet = 0;

    [[nodiscard]] bool isWorseThan(const RankedAtom& other) const {
      return failed != other.failed ? failed : ratio > other.ratio;
    }
  };

  [[nodiscard]] double computeLimit(const Tolerance& tolerance) const {
    return tolerance.computeLimit(options_.toleranceFactor);
  }

  /// A ratio above 1 fails. It is never NaN: a value that is not finite gives infinity.
  [[nodiscard]] double computeRatio(double error, const Tolerance& tolerance) const {
    if (!std::isfinite(error) || !std::isfinite(computeLimit(tolerance))) {
      return std::numeric_limits<double>::infinity();
    }
    if (error <= tolerance.allowance) return 0;
    return (error - tolerance.allowance) / (options_.toleranceFactor * tolerance.rounding);
  }

  [[nodiscard]] double computeError(std::span<const Vec3d> forces, std::size_t atom) const {
    return norm(subtract(forces[atom], expected_.force[atom]));
  }

  void compareAtoms() {
    Check& forces = verdict_[Quantity::Force];
    Check& counts = verdict_[Quantity::PairCount];
    std::vector<RankedAtom> worst;
    RankedAtom worstForce;
    for (std::int32_t atom = 0; atom < std::ssize(system_.charges); ++atom) {
      RankedAtom ranked{.atom = atom};
      for (std::size_t set = 0; set < forceSets_.size(); ++set) {
        const double ratio =
            computeRatio(computeError(forceSets_[set], atom), reference_.forceTolerance[atom]);
        if (ratio > ranked.ratio) ranked = {ratio > 1, ratio, atom, set};
      }
      if (ranked.isWorseThan(worstForce)) worstForce = ranked;
      forces.failedAtomCount += ranked.failed ? 1 : 0;
      if (!forceSets_.empty()) {
        const auto bin = std::ranges::lower_bound(kHistogramEdges, ranked.ratio) - kHistogramEdges.begin();
        ++verdict_.histogram[bin];
      }
      for (std::size_t set = 0; set < countSets_.size(); ++set) {
        const std::int64_t error =
            computePairCountError(countSets_[set][atom], reference_.pairCountRange[atom]);
        if (error == 0) continue;
        counts.error = std::max(counts.error, std::abs(static_cast<double>(error)));
        ++counts.failedAtomCount;
        ranked.failed = true;
        ranked.countSet = set;
        break;
      }
      if (worst.size() == kWorstAtomCount && !ranked.isWorseThan(worst.back())) continue;
      worst.insert(std::ranges::upper_bound(worst, ranked, &RankedAtom::isWorseThan), ranked);
      worst.resize(std::min(worst.size(), kWorstAtomCount));
    }
    summarizeAtoms(worstForce);
    if (forceSets_.empty()) return;
    for (const RankedAtom& ranked : worst) verdict_.worstAtoms.push_back(makeAtomError(ranked));
    if (!worst.front().failed) return;
    const std::string diagnosis = formatAtomDiagnosis(verdict_.worstAtoms.front(), options_.getAtomLabel);
    (worst.front().ratio > 1 ? forces : counts).detail +=
        fmt::format(", worst on atom {}{}{}", formatAtom(worst.front().atom, options_.getAtomLabel),
                    diagnosis.empty() ? "" : ": ", diagnosis);
  }

  void summarizeAtoms(const RankedAtom& worstForce) {
    Check& forces = verdict_[Quantity::Force];
    Check& counts = verdict_[Quantity::PairCount];
    const std::size_t atomCount = system_.atomCount();
    const auto formatDetail = [&](const Check& check, const std::string& passDetail) {
      return check.failedAtomCount == 0
                 ? passDetail
                 : fmt::format("wrong on {} of {} atoms", check.failedAtomCount, atomCount);
    };
    if (atomCount == 0 && !results_.empty()) {
      forces = {.outcome = Outcome::Passed, .detail = "there are no atoms"};
    }
    if (!forceSets_.empty()) {
      const std::span<const Vec3d> forceSet = forceSets_[worstForce.forceSet];
      const std::int32_t atom = worstForce.atom;
      forces = {convertToOutcome(forces.failedAtomCount == 0),
                norm(forceSet[atom]),
                norm(expected_.force[atom]),
                computeError(forceSet, atom),
                computeLimit(reference_.forceTolerance[atom]),
                worstForce.ratio,
                forces.failedAtomCount};
      forces.detail =
          formatDetail(forces, fmt::format("the worst atom uses {:.2g} of its tolerance", worstForce.ratio));
    }
    if (!countSets_.empty()) {
      counts.outcome = convertToOutcome(counts.failedAtomCount == 0);
      counts.detail = formatDetail(counts, "correct on every atom");
    }
  }

  /// Fails a force check that passed, if it is meaningless for most of the atoms that have a force term.
  void rejectLooseTolerances() {
    Check& forces = verdict_[Quantity::Force];
    if (forces.outcome != Outcome::Passed) return;
    std::int64_t interactingCount = 0;
    std::int64_t looseCount = 0;
    for (std::size_t atom = 0; atom < system_.atomCount(); ++atom) {
      const double scale = reference_.forceScale[atom];
      if (scale == 0) continue;
      ++interactingCount;
      if (options_.toleranceFactor * reference_.forceTolerance[atom].rounding >
          options_.maxRelativeTolerance * scale) {
        ++looseCount;
      }
    }
    if (2 * looseCount <= interactingCount) return;
    forces.outcome = Outcome::Failed;
    forces.detail = fmt::format(
        "the check is too loose to be meaningful: with a tolerance factor of {:g}, the tolerance of {} of {} "
        "atoms exceeds {:g} % of the magnitude of their force terms",
        options_.toleranceFactor, looseCount, system_.atomCount(), 100 * options_.maxRelativeTolerance);
  }

  [[nodiscard]] AtomError makeAtomError(const RankedAtom& ranked) const {
    const std::int32_t atom = ranked.atom;
    DiagnosisInput input{
        system_, frame_, reference_, options_.toleranceFactor, forceSets_[ranked.forceSet], expected_.force};
    AtomError error{.atom = atom,
                    .failed = ranked.failed,
                    .force = input.forces[atom],
                    .expected = expected_.force[atom],
                    .error = computeError(input.forces, atom),
                    .tolerance = computeLimit(reference_.forceTolerance[atom])};
    if (!reference_.pairCountRange.empty()) {
      error.minPairCount = reference_.pairCountRange[atom].min;
      error.maxPairCount = reference_.pairCountRange[atom].max;
    }
    if (!countSets_.empty()) {
      input.pairCounts = countSets_[ranked.countSet];
      error.pairCount = input.pairCounts[atom];
    }
    if (ranked.failed) error.diagnosis = diagnoseAtom(input, atom);
    return error;
  }

  void computeRmsError() {
    double squaredForces = 0;
    for (const Vec3d& force : reference_.forces.force) squaredForces += dot(force, force);
    if (squaredForces > 0) {
      verdict_.rmsForce = std::sqrt(squaredForces / static_cast<double>(system_.atomCount()));
    }
    for (const std::span<const Vec3d> forces : forceSets_) {
      double squaredErrors = 0;
      for (std::size_t atom = 0; atom < forces.size(); ++atom) {
        const double excess = computeError(forces, atom) - reference_.forceTolerance[atom].allowance;
        squaredErrors += excess <= 0 ? 0 : excess * excess;  // propagates a NaN
      }
      const double relative = squaredErrors == 0 ? 0 : std::sqrt(squaredErrors / squaredForces);
      if (std::isnan(relative) || relative > verdict_.relativeRmsError) verdict_.relativeRmsError = relative;
    }
  }

  /// Records the comparison if `error` is the largest so far. All values of a quantity share one tolerance.
  void recordIfWorst(Quantity quantity, double value, double expected, double error,
                     const Tolerance& tolerance, std::string_view prefix = {}) {
    Check& check = verdict_[quantity];
    if (check.outcome != Outcome::NotChecked && (std::isnan(check.error) || error <= check.error)) return;
    const double ratio = computeRatio(error, tolerance);
    check = {convertToOutcome(ratio <= 1), value, expected, error, computeLimit(tolerance), ratio};
    check.detail = fmt::format("{}{:.9g}, expected {:.9g}", prefix, value, expected);
  }

  void compareNetForce() {
    for (const std::span<const Vec3d> forces : forceSets_) {
      Vec3d netForce{};
      for (const Vec3d& force : forces) netForce = addScaled(netForce, 1, force);
      recordIfWorst(Quantity::NetForce, norm(netForce), norm(reference_.netForce),
                    norm(subtract(netForce, reference_.netForce)), reference_.netForceTolerance);
    }
  }

  void compareEnergy(Quantity quantity, std::optional<double> Forces::*energy, const Tolerance& tolerance) {
    const std::optional<double>& expected = expected_.*energy;
    for (const Forces& result : results_) {
      const std::optional<double>& value = result.*energy;
      if (value && expected)
        recordIfWorst(quantity, *value, *expected, std::abs(*value - *expected), tolerance);
    }
  }

  void compareVirial() {
    for (const Forces& result : results_) {
      if (!result.virial || !expected_.virial) continue;
      for (int row = 0; row < 3; ++row) {
        for (int column = 0; column < 3; ++column) {
          const double value = (*result.virial)[row][column];
          const double expected = (*expected_.virial)[row][column];
          recordIfWorst(Quantity::Virial, value, expected, std::abs(value - expected),
                        reference_.virialTolerance, fmt::format("{}{} is ", "xyz"[row], "xyz"[column]));
        }
      }
    }
  }

  void setOverallOutcome() {
    const auto* failure = std::ranges::find(verdict_.checks, Outcome::Failed, &Check::outcome);
    if (failure != verdict_.checks.end()) {
      verdict_.reason =
          fmt::format("{}: {}", kQuantityNames[failure - verdict_.checks.begin()], failure->detail);
      if (!verdict_.worstAtoms.empty() && verdict_.worstAtoms.front().failed) {
        const AtomError& worst = verdict_.worstAtoms.front();
        verdict_.reason +=
            fmt::format("; atom {} has the force ({:.7g}), expected ({:.7g}) within {:.2g}",
                        formatAtom(worst.atom, options_.getAtomLabel), fmt::join(worst.force, ", "),
                        fmt::join(worst.expected, ", "), worst.tolerance);
      }
    } else if (verdict_[Quantity::Force].outcome == Outcome::NotChecked) {
      verdict_.reason = "there are no forces to compare";
    } else {
      verdict_.passed = true;
    }
  }

  const System& system_;
  const Frame& frame_;
  const ReferenceResult& reference_;
  const Forces& expected_;
  std::span<const Forces> results_;
  const JudgeOptions& options_;
  std::vector<std::span<const Vec3d>> forceSets_;
  std::vector<std::span<const std::int32_t>> countSets_;
  Verdict verdict_;
};

Verdict makeCoincidenceVerdict(const AtomPair& pair, const AtomLabeler& getAtomLabel) {
  Verdict verdict{.coincident = pair};
  verdict.reason = fmt::format(
      "atoms {} and {} interact directly, and are at the same position to within single precision",
      formatAtom(pair[0], getAtomLabel), formatAtom(pair[1], getAtomLabel));
  verdict[Quantity::Force] = {.outcome = Outcome::Failed, .failedAtomCount = 2, .detail = verdict.reason};
  return verdict;
}

}  // namespace

Verdict judge(const System& system, const Frame& frame, const ReferenceResult& referenceResult,
              std::span<const Forces> results, const JudgeOptions& options) {
  if (!(options.toleranceFactor > 0 && std::isfinite(options.toleranceFactor))) {
    throw InputError(
        fmt::format("the tolerance factor must be a positive number, not {}", options.toleranceFactor));
  }
  for (const Forces& result : results) validateSizes(result, system.atomCount());
  if (options.expected != nullptr) validateSizes(*options.expected, system.atomCount());
  if (referenceResult.coincident)
    return makeCoincidenceVerdict(*referenceResult.coincident, options.getAtomLabel);
  validateSizes(referenceResult.forces, system.atomCount());
  return ForceComparator(system, frame, referenceResult, results, options).run();
}

Verdict judge(const System& system, const Frame& frame, const Forces& result, const JudgeOptions& options) {
  return judge(system, frame, compute(system, frame), std::span(&result, 1), options);
}

std::string formatAtomDiagnosis(const AtomError& atom, const AtomLabeler& getAtomLabel) {
  std::vector<std::string> parts;
  if (atom.pairCount && computePairCountError(*atom.pairCount, {atom.minPairCount, atom.maxPairCount}) != 0) {
    parts.push_back(fmt::format("it has {} pairs, expected {}", *atom.pairCount, atom.minPairCount));
    if (atom.maxPairCount != atom.minPairCount) parts.back() += fmt::format(" to {}", atom.maxPairCount);
  }
  if (atom.diagnosis) {
    parts.push_back(fmt::format("its pair with atom {}, at {:.4f} nm, is {}",
                                formatAtom(atom.diagnosis->partner, getAtomLabel), atom.diagnosis->distance,
                                atom.diagnosis->cause));
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

}  // namespace pairbench::reference
