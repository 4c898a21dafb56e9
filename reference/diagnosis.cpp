#include "reference/diagnosis.h"

#include <vector>

#include "reference/geometry.h"
#include "reference/neighbours.h"

namespace pairbench::reference {
namespace {

/// Pair lists extend beyond the cut-off, by up to about this factor, and a kernel may fail to test it.
constexpr double kListRadiusFactor = 1.3;

/// A neighbour of the atom under diagnosis. The radial forces are divided by the distance.
struct CandidatePair : Neighbour {
  double correctForce = 0;
  double forceWithOppositeExclusion = 0;
  double forceWithoutCutoff = 0;
};

class PairDiagnoser {
 public:
  PairDiagnoser(const DiagnosisInput& input, std::int32_t atom) : input_(input), atom_(atom) {
    listCandidates();
    // The zero makes the lower median ignore the partner, if that is the only neighbour.
    std::vector<double> errors{0};
    for (const CandidatePair& pair : candidates_) {
      const double error = norm(getForceError(pair.partner));
      if (std::isfinite(error)) errors.push_back(error);
    }
    std::ranges::sort(errors);
    backgroundError_ = errors[(errors.size() - 1) / 2];
  }

  /// Tries each way in which one pair can be wrong, and returns the one with the smallest residual.
  [[nodiscard]] std::optional<PairDiagnosis> diagnoseFromForces() const {
    const Vec3d error = getForceError(atom_);
    if (norm(error) <= getLimit(atom_)) return std::nullopt;
    std::optional<PairDiagnosis> best;
    double bestScore = std::numeric_limits<double>::infinity();
    for (const CandidatePair& pair : candidates_) {
      const auto testCause = [&](const char* cause, double excessForce, double penalty = 0) {
        const std::optional<double> residual = computeResidual(pair, excessForce);
        if (!residual || !isSignificant(norm(error), *residual) || *residual + penalty >= bestScore) return;
        bestScore = *residual + penalty;
        best = {pair.partner, pair.distance, cause};
      };
      testCause("missing", -pair.correctForce);
      testCause("counted twice", pair.correctForce);
      testCause(pair.isExcluded ? "not excluded as it should be" : "wrongly excluded",
                pair.forceWithOppositeExclusion - pair.correctForce);
      testCause("counted beyond the cut-off", pair.forceWithoutCutoff - pair.correctForce);
      if (pair.correctForce != 0) {
        // This cause has a free parameter, so it ranks after all others.
        testCause("given a wrong force", dot(error, pair.separation) / square(pair.distance), norm(error));
      }
    }
    return best;
  }

  /// Returns the only neighbour whose pair count is off by one in the same direction as the atom's.
  [[nodiscard]] std::optional<PairDiagnosis> diagnoseFromPairCounts() const {
    const std::int64_t countError = getCountError(atom_);
    if (std::abs(countError) != 1) return std::nullopt;
    const bool isMissing = countError < 0;
    const double range = input_.system.interactions.range();
    const CandidatePair* match = nullptr;
    for (const CandidatePair& pair : candidates_) {
      if (countError * getCountError(pair.partner) <= 0 || (isMissing && pair.distance >= range)) continue;
      if (match != nullptr) return std::nullopt;
      match = &pair;
    }
    if (match == nullptr || getCountError(match->partner) != countError) return std::nullopt;
    const double excessForce = isMissing ? -match->correctForce : match->forceWithoutCutoff;
    if (!computeResidual(*match, excessForce) && !computeResidual(*match, 0)) return std::nullopt;
    const char* extraPairCause = match->distance < range ? "counted twice" : "counted beyond the cut-off";
    return PairDiagnosis{match->partner, match->distance, isMissing ? "missing" : extraPairCause};
  }

 private:
  [[nodiscard]] Vec3d getForceError(std::int32_t atom) const {
    return subtract(input_.forces[atom], input_.expectedForces[atom]);
  }
  [[nodiscard]] double getLimit(std::int32_t atom) const {
    return input_.referenceResult.forceTolerance[atom].computeLimit(input_.toleranceFactor);
  }
  [[nodiscard]] std::int64_t getCountError(std::int32_t atom) const {
    if (input_.pairCounts.empty()) return 0;
    return computePairCountError(input_.pairCounts[atom], input_.referenceResult.pairCountRange[atom]);
  }

  /// Returns the larger of the two atoms' errors without `excessForce`, if both are then within tolerance.
  [[nodiscard]] std::optional<double> computeResidual(const CandidatePair& pair, double excessForce) const {
    const double residual = norm(addScaled(getForceError(atom_), -excessForce, pair.separation));
    const double partnerResidual = norm(addScaled(getForceError(pair.partner), excessForce, pair.separation));
    if (!(residual <= getLimit(atom_) && partnerResidual <= getLimit(pair.partner))) return std::nullopt;
    return std::max(residual, partnerResidual);
  }

  /// If all atoms have errors, one of hundreds of neighbours matches loosely by chance. So a match must be
  /// close, or else the error must stand out from the neighbours' errors.
  [[nodiscard]] bool isSignificant(double error, double residual) const {
    return residual <= 0.01 * error || (residual <= 0.5 * error && backgroundError_ <= 0.1 * error);
  }

  void listCandidates() {
    const System& system = input_.system;
    const Potential potential(system.interactions);
    for (const Neighbour& pair :
         listNeighbours(system, input_.frame, atom_, kListRadiusFactor * potential.range)) {
      Neighbour opposite = pair;
      opposite.isExcluded = !pair.isExcluded;
      candidates_.push_back({pair, computePairForceOverR(system, potential, atom_, pair),
                             computePairForceOverR(system, potential, atom_, opposite),
                             computePairForceOverR(system, potential, atom_, pair, kListRadiusFactor)});
    }
  }

  const DiagnosisInput& input_;
  std::int32_t atom_;
  std::vector<CandidatePair> candidates_;
  double backgroundError_ = 0;  // the median of the neighbours' force errors
};

}  // namespace

std::optional<PairDiagnosis> diagnoseAtom(const DiagnosisInput& input, std::int32_t atom) {
  if (!input.system.interactions.terms.shortRange) return std::nullopt;
  const PairDiagnoser diagnoser(input, atom);
  const std::optional<PairDiagnosis> diagnosis = diagnoser.diagnoseFromForces();
  return diagnosis ? diagnosis : diagnoser.diagnoseFromPairCounts();
}

}  // namespace pairbench::reference
