#include "reference/pair_batch.h"

// Compiles a function once for each vector width. The dynamic loader selects the widest that the CPU
// supports.
#if defined(__x86_64__) && !defined(__clang__)
#define PAIRBENCH_VECTOR_CLONES __attribute__((target_clones("avx512f", "fma", "default")))
#else
#define PAIRBENCH_VECTOR_CLONES
#endif

namespace pairbench::reference {
namespace {

template <CoulombKind Kind>
[[gnu::always_inline]] inline EnergySums runCoulombLoop(PairBatch& __restrict batch,
                                                        const CoulombPotential& __restrict coulomb,
                                                        double q) {
  EnergySums sums;
  const int size = batch.vectorCount * PairBatch::kLaneCount;
  for (int j = 0; j < size; ++j) {
    const double r = batch.r[j];
    const PairTerm term =
        coulomb.evaluateIncludedPair<Kind>((r < coulomb.cutoff ? q : 0) * batch.charge[j], r, batch.rInv[j]);
    batch.forceOverR[j] = term.forceOverR;
    batch.slope[j] = term.slope;
    batch.forceMagnitude[j] = std::abs(term.forceMagnitude);
    sums.add(term, r, batch.distanceError[j]);
  }
  return sums;
}

template <VdwKind Kind>
[[gnu::always_inline]] inline EnergySums runVdwLoop(PairBatch& __restrict batch,
                                                    const VdwPotential& __restrict vdw) {
  EnergySums sums;
  const int size = batch.vectorCount * PairBatch::kLaneCount;
  for (int j = 0; j < size; ++j) {
    const double r = batch.r[j];
    const double weight = r < vdw.cutoff ? 1 : 0;
    const PairTerm term = vdw.evaluateIncludedPair<Kind>(
        {weight * batch.c6[j], weight * batch.c12[j], weight * batch.meshC6[j]}, r, batch.rInv[j]);
    batch.forceOverR[j] += term.forceOverR;
    batch.slope[j] += term.slope;
    batch.forceMagnitude[j] += term.forceMagnitude;
    sums.add(term, r, batch.distanceError[j]);
  }
  return sums;
}

}  // namespace

PAIRBENCH_VECTOR_CLONES int PairBatch::computeSquaredDistances(const Vec3d& position,
                                                               const BoundaryDistances& boundaries) {
  const auto [xi, yi, zi] = position;
  const BoundaryDistances limits = boundaries;
  const int size = vectorCount * kLaneCount;
  double count = 0;
  for (int j = 0; j < size; ++j) {
    const double r2 = (xi - x[j]) * (xi - x[j]) + (yi - y[j]) * (yi - y[j]) + (zi - z[j]) * (zi - z[j]);
    r[j] = r2;
    count += limits.contains(r2) ? 1.0 : 0.0;
  }
  return static_cast<int>(count);
}

PAIRBENCH_VECTOR_CLONES void PairBatch::setCoulombTerms(const CoulombPotential& coulomb, double q,
                                                        EnergySums& sums) {
  const int size = vectorCount * kLaneCount;
  for (int j = 0; j < size; ++j) {
    r[j] = std::sqrt(r[j]);
    rInv[j] = 1 / r[j];
  }
  switch (q == 0 ? CoulombKind::None : coulomb.kind) {
    case CoulombKind::None:
      return sums.add(runCoulombLoop<CoulombKind::None>(*this, coulomb, q));
    case CoulombKind::Ewald:
      return sums.add(runCoulombLoop<CoulombKind::Ewald>(*this, coulomb, q));
    case CoulombKind::ReactionField:
      return sums.add(runCoulombLoop<CoulombKind::ReactionField>(*this, coulomb, q));
  }
}

PAIRBENCH_VECTOR_CLONES void PairBatch::addVdwTerms(const VdwPotential& vdw, EnergySums& sums) {
  switch (vdw.kind) {
    case VdwKind::Cutoff:
      return sums.add(runVdwLoop<VdwKind::Cutoff>(*this, vdw));
    case VdwKind::ForceSwitch:
      return sums.add(runVdwLoop<VdwKind::ForceSwitch>(*this, vdw));
    case VdwKind::PotentialSwitch:
      return sums.add(runVdwLoop<VdwKind::PotentialSwitch>(*this, vdw));
    case VdwKind::CharmmForceSwitch:
      return sums.add(runVdwLoop<VdwKind::CharmmForceSwitch>(*this, vdw));
    case VdwKind::CharmmPotentialSwitch:
      return sums.add(runVdwLoop<VdwKind::CharmmPotentialSwitch>(*this, vdw));
    case VdwKind::LammpsForceSwitch:
      return sums.add(runVdwLoop<VdwKind::LammpsForceSwitch>(*this, vdw));
    case VdwKind::Ewald:
      return sums.add(runVdwLoop<VdwKind::Ewald>(*this, vdw));
  }
}

PAIRBENCH_VECTOR_CLONES AtomSums PairBatch::accumulatePairs(const Vec3d& position, double range,
                                                            VirialSums& virial) {
  const auto [xi, yi, zi] = position;
  const int size = vectorCount * kLaneCount;
  AtomSums iAtomSums;
  VirialSums virialSums;
  for (int j = 0; j < size; ++j) {
    const PairTerm term{.forceOverR = forceOverR[j], .slope = slope[j], .forceMagnitude = forceMagnitude[j]};
    AtomSums pair =
        accumulatePair({xi - x[j], yi - y[j], zi - z[j]}, r[j], term, distanceError[j], virialSums);
    pair.pairCount = r[j] < range ? 1 : 0;
    iAtomSums.add(pair);
    fx[j] -= pair.force[0];
    fy[j] -= pair.force[1];
    fz[j] -= pair.force[2];
    squaredMagnitudes[j] += pair.squaredMagnitudes;
    squaredCoordinateErrors[j] += pair.squaredCoordinateErrors;
    pairCount[j] += pair.pairCount;
  }
  virial.add(virialSums);
  return iAtomSums;
}

PAIRBENCH_VECTOR_CLONES void selectWithinRadius(const Neighbourhood& neighbourhood, int first,
                                                const BoundingBox& bounds, double radius,
                                                std::vector<std::int32_t>& entries) {
  constexpr int kChunkSize = 256;
  const auto end = static_cast<int>(neighbourhood.index.size());
  entries.resize(end - first);
  std::size_t count = 0;
  const BoundingBox localBounds = bounds;  // a copy cannot alias `entries`
  std::array<double, kChunkSize> squaredDistances;
  for (; first < end; first += kChunkSize) {
    const int size = std::min(kChunkSize, end - first);
    for (int k = 0; k < size; ++k) {
      squaredDistances[k] = localBounds.computeSquaredDistance(
          neighbourhood.x[first + k], neighbourhood.y[first + k], neighbourhood.z[first + k]);
    }
    for (int k = 0; k < size; ++k) {
      entries[count] = first + k;
      count += squaredDistances[k] <= radius * radius ? 1 : 0;
    }
  }
  entries.resize(count);
}

}  // namespace pairbench::reference
