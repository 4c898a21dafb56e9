#include "reference/listed_pairs.h"

#include "reference/exclusion_table.h"
#include "reference/result_builder.h"

namespace pairbench::reference {
namespace {

struct ListedPair {
  ListedPair(const Frame& frame, const CoordinateRounding& rounding, const AtomPair& atomPair)
      : atoms(atomPair),
        separation{findMinimumImage(frame, atoms[0], atoms[1])},
        r(norm(separation)),
        distanceError(rounding.computePairError(atoms[0], atoms[1], separation)),
        hasWrappingError(rounding.isWrappingError(distanceError)) {}

  AtomPair atoms;
  Vec3d separation;  // from atoms[1] to atoms[0]
  double r;
  double distanceError;
  bool hasWrappingError;
};

class ListedPairAccumulator {
 public:
  ListedPairAccumulator(const Box& box, ReferenceResult& result) : box_(box), result_(result) {}

  void addPair(const ListedPair& pair, const PairTerm& coulomb, const PairTerm& vdw) {
    atomSums_.resize(result_.forces.force.size());
    totals_.coulomb.add(coulomb, pair.r, pair.distanceError);
    totals_.vdw.add(vdw, pair.r, pair.distanceError);
    if (pair.hasWrappingError) totals_.hasWrappingError = true;
    PairTerm sum;
    sum.addForce(coulomb);
    sum.addForce(vdw);
    AtomSums sums = accumulatePair(pair.separation, pair.r, sum, pair.distanceError, totals_.virial);
    atomSums_[pair.atoms[0]].add(sums);
    sums.force = subtract({}, sums.force);
    atomSums_[pair.atoms[1]].add(sums);
    // Another image at the same distance gives the same energy, and a force in another direction.
    if (hasEquidistantImage(pair)) addForceAllowance(pair, 2 * norm(sums.force));
  }

  /// Allows `coulomb` and `vdw` to be either included or omitted.
  void addAllowance(const ListedPair& pair, const PairTerm& coulomb, const PairTerm& vdw) {
    totals_.coulombAllowance += std::abs(coulomb.energy);
    totals_.vdwAllowance += std::abs(vdw.energy);
    addForceAllowance(pair, (std::abs(coulomb.forceOverR) + std::abs(vdw.forceOverR)) * pair.r);
  }

  void addToResult() { addPairSums(atomSums_, totals_, {}, result_); }

 private:
  [[nodiscard]] bool hasEquidistantImage(const ListedPair& pair) const {
    const double limit = pair.r + 2 * pair.distanceError;
    int imageCount = 0;
    forEachImage(box_, pair.separation, {limit, limit, limit},
                 [&](const Vec3d& image) { imageCount += norm(image) <= limit ? 1 : 0; });
    return imageCount > 1;
  }

  void addForceAllowance(const ListedPair& pair, double allowance) {
    for (const std::int32_t atom : pair.atoms) result_.forceTolerance[atom].allowance += allowance;
    totals_.forceAllowance += allowance;
    totals_.virialAllowance += allowance * pair.r / 2;
  }

  const Box& box_;
  ReferenceResult& result_;
  std::vector<AtomSums> atomSums_;  // empty until the first pair
  PairTotals totals_;
};

void addDistantExclusion(const System& system, const Potential& potential, const ListedPair& pair,
                         ListedPairAccumulator& accumulator) {
  const auto [i, j] = pair.atoms;
  const double coulombDistance = pair.r - potential.coulomb.cutoff;  // beyond the cut-off
  const double vdwDistance = pair.r - potential.vdw.cutoff;
  const bool hasCoulomb =
      potential.coulomb.kind == CoulombKind::Ewald && coulombDistance >= -pair.distanceError;
  const bool hasVdw = potential.vdw.kind == VdwKind::Ewald && vdwDistance >= -pair.distanceError;
  if (!hasCoulomb && !hasVdw) return;

  const double q = potential.coulomb.factor * system.charges[i] * system.charges[j];
  const LjCoefficients lj = potential.table.at(system.species[i], system.species[j]);
  PairTerm coulomb = hasCoulomb ? potential.coulomb.evaluatePair(q, pair.r, true) : PairTerm{};
  PairTerm vdw = hasVdw ? potential.vdw.evaluatePair(lj, pair.r, true) : PairTerm{};
  // With the short-range term, the correction is continuous at the cut-off and needs no allowance.
  if (!system.interactions.terms.shortRange) {
    accumulator.addAllowance(pair, coulombDistance <= pair.distanceError ? coulomb : PairTerm{},
                             vdwDistance <= pair.distanceError ? vdw : PairTerm{});
  }
  if (coulombDistance < 0) coulomb.keepOnlyTolerances();
  if (vdwDistance < 0) vdw.keepOnlyTolerances();
  accumulator.addPair(pair, coulomb, vdw);
}

}  // namespace

void addOneFourPairs(const System& system, const Frame& frame, const CoordinateRounding& rounding,
                     ReferenceResult& result) {
  if (!system.oneFourPairs) return;
  const double coulombFactor = CoulombPotential(system.interactions).factor;
  const VdwPotential plainVdw(Interactions{.vdw = VdwKind::Cutoff, .potentialShift = false});
  ListedPairAccumulator accumulator(frame.box, result);
  for (const OneFourPair& parameters : *system.oneFourPairs) {
    const double q = coulombFactor * parameters.chargeProduct;
    const LjCoefficients lj{parameters.c6, parameters.c12};
    if (q == 0 && lj.isZero()) continue;
    const ListedPair pair(frame, rounding, parameters.atoms);
    if (pair.r <= kCoincidenceFactor * pair.distanceError) {
      result.coincident = {std::ranges::min(pair.atoms), std::ranges::max(pair.atoms)};
      return;
    }
    const double energy = q / pair.r;
    const double forceOverR = energy / square(pair.r);
    const PairTerm coulomb{energy, forceOverR, -2 * forceOverR, energy, energy / pair.r};
    accumulator.addPair(pair, coulomb, plainVdw.evaluatePair(lj, pair.r, false));
  }
  accumulator.addToResult();
}

void addDistantExclusions(const System& system, const Frame& frame, const CoordinateRounding& rounding,
                          ReferenceResult& result) {
  const Potential potential(system.interactions);
  const ExclusionTable exclusions(system);
  ListedPairAccumulator accumulator(frame.box, result);
  for (std::int32_t atom = 0; atom < std::ssize(system.charges); ++atom) {
    std::int32_t previous = atom;  // skips (atom, atom), repeats, and the pairs that the lower index handles
    for (const std::int32_t partner : exclusions.getPartners(atom)) {
      if (partner <= previous) continue;
      previous = partner;
      addDistantExclusion(system, potential, ListedPair(frame, rounding, {atom, partner}), accumulator);
    }
  }
  accumulator.addToResult();
}

}  // namespace pairbench::reference
