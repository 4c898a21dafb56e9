#include "reference/cutoff_scan.h"

#include <cmath>
#include <optional>
#include <utility>

#include "reference/geometry.h"
#include "reference/neighbours.h"

namespace pairbench::reference {
namespace {

constexpr double kMinCutoffFactor = 0.5;
constexpr double kMaxCutoffFactor = 1.6;

/// Keeps the width of a switch, and the Ewald tolerances.
void setCutoff(Interactions& interactions, const Interactions& original, double cutoff,
               bool includesCoulomb) {
  interactions.vdwCutoff = cutoff;
  interactions.vdwSwitch = std::max(original.vdwSwitch + cutoff - original.vdwCutoff, 0.0);
  if (original.vdwSwitch == 0) interactions.vdwSwitch = 0;
  interactions.vdwEwaldBeta = original.vdwEwaldBeta * original.vdwCutoff / cutoff;
  if (!includesCoulomb) return;
  interactions.coulombCutoff = cutoff;
  interactions.ewaldBeta = original.ewaldBeta * original.coulombCutoff / cutoff;
}

class CutoffScanner {
 public:
  CutoffScanner(const FailedComparison& comparison, std::span<const std::int32_t> atoms)
      : system_(comparison.system) {
    const Potential potential(system_.interactions);
    for (const std::int32_t atom : atoms) {
      Sample& sample = samples_.emplace_back(
          Sample{atom, listNeighbours(system_, comparison.frame, atom, kMaxCutoffFactor * potential.range)});
      const Vec3d error = subtract(comparison.forces[atom], comparison.referenceResult.forces.force[atom]);
      sample.targetForce = addScaled(error, 1, sumPairForces(sample, potential));
    }
  }

  /// Returns nothing unless a cut-off reduces the error. The candidates are multiples of 0.01 nm for a range
  /// near 1 nm.
  [[nodiscard]] std::optional<double> findBestCutoff(bool includesCoulomb) const {
    const Interactions& original = system_.interactions;
    const double range = original.range();
    const double step = std::pow(10, std::round(std::log10(range)) - 2);
    Interactions candidate = original;
    std::optional<double> bestCutoff;
    double minResidual = computeResidual(original);
    for (auto index = std::lround(kMinCutoffFactor * range / step);
         index <= std::lround(kMaxCutoffFactor * range / step); ++index) {
      const double cutoff = static_cast<double>(index) * step;
      setCutoff(candidate, original, cutoff, includesCoulomb);
      if (const double residual = computeResidual(candidate); residual < minResidual) {
        minResidual = residual;
        bestCutoff = cutoff;
      }
    }
    return bestCutoff;
  }

 private:
  struct Sample {
    std::int32_t atom = 0;
    std::vector<Neighbour> neighbours;
    Vec3d targetForce{};  // the short-range force that would remove the atom's error
  };

  [[nodiscard]] Vec3d sumPairForces(const Sample& sample, const Potential& potential) const {
    Vec3d force{};
    for (const Neighbour& neighbour : sample.neighbours) {
      if (neighbour.distance == 0) continue;
      force = addScaled(force, computePairForceOverR(system_, potential, sample.atom, neighbour),
                        neighbour.separation);
    }
    return force;
  }

  [[nodiscard]] double computeResidual(const Interactions& interactions) const {
    const Potential potential(interactions);
    double residual = 0;
    for (const Sample& sample : samples_)
      residual += norm(subtract(sample.targetForce, sumPairForces(sample, potential)));
    return residual;
  }

  const System& system_;
  std::vector<Sample> samples_;
};

}  // namespace

std::vector<Interactions> proposeCutoffs(const FailedComparison& comparison,
                                         std::span<const std::int32_t> sampleAtoms) {
  const Interactions& original = comparison.system.interactions;
  const CutoffScanner scanner(comparison, sampleAtoms);
  std::vector<Interactions> proposals;
  const auto propose = [&](std::optional<double> cutoff, bool includesCoulomb) {
    if (cutoff) setCutoff(proposals.emplace_back(original), original, *cutoff, includesCoulomb);
  };
  const std::optional<double> vdwCutoff = scanner.findBestCutoff(false);
  propose(vdwCutoff, false);
  if (original.coulomb == CoulombKind::None) return proposals;
  // With a mesh, the Coulomb force barely depends on the cut-off, so only Lennard-Jones reveals it.
  const bool hasCoulombMesh = original.coulomb == CoulombKind::Ewald && original.terms.reciprocal;
  propose(hasCoulombMesh ? vdwCutoff : scanner.findBestCutoff(true), true);
  return proposals;
}

}  // namespace pairbench::reference
