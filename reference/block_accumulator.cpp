#include "reference/block_accumulator.h"

namespace pairbench::reference {
namespace {

/// The distance of padding and of skipped pairs, in search radii.
constexpr double kOutOfRangeFactor = 20;

}  // namespace

SharedPairState::SharedPairState(const System& system, const Frame& inputFrame,
                                 const CoordinateRounding& coordinateRounding, ReferenceResult& target)
    : frame(inputFrame),
      potential(system.interactions),
      hasReciprocalTerm(system.interactions.terms.reciprocal),
      rounding(coordinateRounding),
      searchRadius(potential.range + rounding.getMaxError()),
      cells(system, frame, searchRadius),
      exclusions(system),
      atomSums(system.atomCount()),
      mutexes(system.atomCount() / kAtomsPerMutex + 1),
      result(target) {}

BlockAccumulator::BlockAccumulator(SharedPairState& shared) : shared_(shared) {
  const double maxError = shared.rounding.getMaxError();
  boundaries_.coincidenceLimit = square(kCoincidenceFactor * maxError);
  const std::array cutoffs{shared.potential.coulomb.cutoff, shared.potential.vdw.cutoff};
  for (int term = 0; term < 2; ++term) {
    boundaries_.lower[term] = square(cutoffs[term] - maxError);
    boundaries_.upper[term] = square(cutoffs[term] + maxError);
  }
  batch_.distanceError.fill(shared.rounding.getMinError());
}

void BlockAccumulator::addBlock(AtomRange block) {
  if (shared_.isCancelled) return;
  shared_.cells.gatherNeighbourhood(block, neighbourhood_);
  if (neighbourhood_.index.size() == 1) return;
  neighbourSums_.assign(neighbourhood_.index.size(), {});
  for (std::int32_t begin = block.begin; begin < block.end; begin += kClusterSize) {
    addCluster(block, {begin, std::min(begin + kClusterSize, block.end)});
  }
  flushNeighbourSums();
}

void BlockAccumulator::addCluster(AtomRange block, AtomRange cluster) {
  const auto atoms = shared_.cells.atoms().subspan(cluster.begin, cluster.end - cluster.begin);
  const auto markExclusions = [&](bool value) {
    for (const SortedAtom& atom : atoms) {
      for (const std::int32_t partner : shared_.exclusions.getPartners(atom.id)) {
        exclusionFilter_[partner % exclusionFilter_.size()] = value;
      }
    }
  };
  const int firstEntry = cluster.begin - block.begin;
  selectWithinRadius(neighbourhood_, firstEntry, shared_.cells.computeBoundingBox(cluster),
                     shared_.searchRadius, entries_);
  markExclusions(true);
  for (std::size_t offset = 0; offset < entries_.size() && !shared_.isCancelled;
       offset += PairBatch::kCapacity) {
    const auto entries = std::span(entries_).subspan(
        offset, std::min<std::size_t>(PairBatch::kCapacity, entries_.size() - offset));
    loadBatch(entries);
    for (int member = 0; member < std::ssize(atoms); ++member) {
      // The first batch begins with the i-cluster itself, in which an atom pairs only with later atoms.
      neighbourSums_[firstEntry + member].add(addAtom(atoms[member], offset == 0 ? member + 1 : 0));
    }
    storeBatch(entries);
  }
  markExclusions(false);
}

void BlockAccumulator::loadBatch(std::span<const std::int32_t> entries) {
  const auto size = static_cast<int>(entries.size());
  const auto atoms = shared_.cells.atoms();
  jAtoms_.resize(size);
  exclusionCandidateSlots_.clear();
  for (int slot = 0; slot < size; ++slot) {
    const std::int32_t entry = entries[slot];
    const SortedAtom& jAtom = atoms[neighbourhood_.index[entry]];
    jAtoms_[slot] = &jAtom;
    batch_.x[slot] = neighbourhood_.x[entry];
    batch_.y[slot] = neighbourhood_.y[entry];
    batch_.z[slot] = neighbourhood_.z[entry];
    batch_.charge[slot] = jAtom.charge;
    if (exclusionFilter_[jAtom.id % exclusionFilter_.size()]) exclusionCandidateSlots_.push_back(slot);
  }
  batch_.vectorCount = (size + PairBatch::kLaneCount - 1) / PairBatch::kLaneCount;
  const int paddedSize = batch_.vectorCount * PairBatch::kLaneCount;
  std::fill(batch_.x.begin() + size, batch_.x.begin() + paddedSize,
            -kOutOfRangeFactor * shared_.searchRadius);
  for (auto* sums : {&batch_.fx, &batch_.fy, &batch_.fz, &batch_.squaredMagnitudes,
                     &batch_.squaredCoordinateErrors, &batch_.pairCount}) {
    std::fill_n(sums->begin(), paddedSize, 0);
  }
  loadedSpecies_ = -1;
}

void BlockAccumulator::storeBatch(std::span<const std::int32_t> entries) {
  for (std::size_t slot = 0; slot < entries.size(); ++slot) {
    neighbourSums_[entries[slot]].add({{batch_.fx[slot], batch_.fy[slot], batch_.fz[slot]},
                                       batch_.squaredMagnitudes[slot],
                                       batch_.squaredCoordinateErrors[slot],
                                       batch_.pairCount[slot]});
  }
}

AtomSums BlockAccumulator::addAtom(const SortedAtom& atom, int skippedSlotCount) {
  const Potential& potential = shared_.potential;
  selectScalarPathPairs(atom, skippedSlotCount);
  batch_.setCoulombTerms(potential.coulomb, potential.coulomb.factor * atom.charge, totals_.coulomb);
  if (potential.table.hasTerms(atom.species)) {
    for (std::size_t slot = 0; loadedSpecies_ != atom.species && slot < jAtoms_.size(); ++slot) {
      const LjCoefficients coefficients = potential.table.at(atom.species, jAtoms_[slot]->species);
      batch_.c6[slot] = coefficients.c6;
      batch_.c12[slot] = coefficients.c12;
      batch_.meshC6[slot] = coefficients.meshC6;
    }
    loadedSpecies_ = atom.species;
    batch_.addVdwTerms(potential.vdw, totals_.vdw);
  }
  for (const ScalarPathPair& pair : scalarPathPairs_) evaluateScalarPathPair(atom, pair);
  return batch_.accumulatePairs(atom.position, potential.range, totals_.virial);
}

/// Computes the squared distances, and sets those of skipped and scalar-path pairs out of range.
void BlockAccumulator::selectScalarPathPairs(const SortedAtom& atom, int skippedSlotCount) {
  const double squaredRadius = square(shared_.searchRadius);
  const double outOfRange = square(kOutOfRangeFactor) * squaredRadius;
  const auto selectPair = [&](int slot, bool isExcluded) {
    scalarPathPairs_.push_back({slot, std::sqrt(batch_.r[slot]), isExcluded});
    batch_.r[slot] = outOfRange;
  };
  scalarPathPairs_.clear();
  // In the first batch, the atom's zero distance from itself always counts as a boundary distance.
  const bool hasBoundaryPair =
      batch_.computeSquaredDistances(atom.position, boundaries_) > (skippedSlotCount > 0 ? 1 : 0);
  std::fill_n(batch_.r.begin(), skippedSlotCount, outOfRange);
  if (!shared_.rounding.isUniform()) updateDistanceErrors(atom);
  for (const int slot : exclusionCandidateSlots_) {
    if (batch_.r[slot] <= squaredRadius && shared_.exclusions.isExcluded(atom.id, jAtoms_[slot]->id)) {
      selectPair(slot, true);
    }
  }
  for (int slot = 0; hasBoundaryPair && slot < std::ssize(jAtoms_); ++slot) {
    if (batch_.r[slot] <= squaredRadius && boundaries_.contains(batch_.r[slot])) selectPair(slot, false);
  }
}

void BlockAccumulator::updateDistanceErrors(const SortedAtom& atom) {
  for (std::size_t slot = 0; slot < jAtoms_.size(); ++slot) {
    if (batch_.r[slot] > square(shared_.searchRadius)) continue;
    const Vec3d separation = subtract(atom.position, {batch_.x[slot], batch_.y[slot], batch_.z[slot]});
    batch_.distanceError[slot] = shared_.rounding.computePairError(atom.id, jAtoms_[slot]->id, separation);
    if (shared_.rounding.isWrappingError(batch_.distanceError[slot])) totals_.hasWrappingError = true;
  }
}

void BlockAccumulator::evaluateScalarPathPair(const SortedAtom& atom, const ScalarPathPair& pair) {
  const SortedAtom& jAtom = *jAtoms_[pair.slot];
  const Potential& potential = shared_.potential;
  const double distanceError = batch_.distanceError[pair.slot];
  const double q = potential.coulomb.factor * atom.charge * jAtom.charge;
  const LjCoefficients lj = potential.table.at(atom.species, jAtom.species);
  if (!pair.isExcluded && pair.r <= kCoincidenceFactor * distanceError && (q != 0 || !lj.isZero())) {
    if (!shared_.isCancelled.exchange(true)) {
      shared_.result.coincident = {std::min(atom.id, jAtom.id), std::max(atom.id, jAtom.id)};
    }
    return;
  }
  // addDistantExclusions() must see the same distance, so that exactly one term corrects an excluded pair.
  const bool needsSameDistance = pair.isExcluded && boundaries_.contains(square(pair.r));
  const double r = needsSameDistance ? norm(findMinimumImage(shared_.frame, atom.id, jAtom.id)) : pair.r;

  PairTerm sum;
  double forceAllowance = 0;
  const auto addTerm = [&](PairTerm term, double cutoff, bool isEwald, EnergySums& sums, double& allowance) {
    if (r > cutoff + distanceError) return;
    const bool isContinuous = pair.isExcluded && isEwald && shared_.hasReciprocalTerm;
    if (r >= cutoff - distanceError && !isContinuous) {
      forceAllowance += std::abs(term.forceOverR * r);
      allowance += std::abs(term.energy);
    }
    if (r >= cutoff) term.keepOnlyTolerances();
    sums.add(term, r, distanceError);
    sum.addForce(term);
  };
  addTerm(potential.coulomb.evaluatePair(q, r, pair.isExcluded), potential.coulomb.cutoff,
          potential.coulomb.kind == CoulombKind::Ewald, totals_.coulomb, totals_.coulombAllowance);
  addTerm(potential.vdw.evaluatePair(lj, r, pair.isExcluded), potential.vdw.cutoff,
          potential.vdw.kind == VdwKind::Ewald, totals_.vdw, totals_.vdwAllowance);
  batch_.r[pair.slot] = r;
  batch_.forceOverR[pair.slot] = sum.forceOverR;
  batch_.slope[pair.slot] = sum.slope;
  batch_.forceMagnitude[pair.slot] = sum.forceMagnitude;
  addBoundaryMargins({atom.id, jAtom.id}, r, distanceError, forceAllowance);
}

/// Widens both atoms' force tolerances and pair count ranges for a pair at a cut-off.
void BlockAccumulator::addBoundaryMargins(const AtomPair& atoms, double r, double distanceError,
                                          double forceAllowance) {
  const double range = shared_.potential.range;
  const bool isCountAmbiguous = std::abs(r - range) <= distanceError;
  if (forceAllowance == 0 && !isCountAmbiguous) return;
  totals_.forceAllowance += forceAllowance;
  totals_.virialAllowance += forceAllowance * r / 2;
  for (const std::int32_t id : atoms) {
    std::atomic_ref(shared_.result.forceTolerance[id].allowance) += forceAllowance;
    PairCountRange& counts = shared_.result.pairCountRange[id];
    if (isCountAmbiguous && r < range) --std::atomic_ref(counts.min);
    if (isCountAmbiguous && r >= range) ++std::atomic_ref(counts.max);
  }
}

void BlockAccumulator::flushNeighbourSums() {
  const std::vector<std::int32_t>& index = neighbourhood_.index;
  for (std::size_t entry = 0; entry < index.size();) {
    const int stripe = index[entry] / SharedPairState::kAtomsPerMutex;
    const std::scoped_lock lock(shared_.mutexes[stripe]);
    for (; entry < index.size() && index[entry] / SharedPairState::kAtomsPerMutex == stripe; ++entry) {
      shared_.atomSums[index[entry]].add(neighbourSums_[entry]);
    }
  }
}

}  // namespace pairbench::reference
