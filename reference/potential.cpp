#include "reference/potential.h"

namespace pairbench::reference {

CoulombPotential::CoulombPotential(const Interactions& interactions)
    : kind(interactions.coulomb),
      cutoff(kind == CoulombKind::None ? 0 : interactions.coulombCutoff),
      factor(kind == CoulombKind::None ? 0 : kCoulombConstant / interactions.epsilonR) {
  if (kind == CoulombKind::Ewald) {
    static const auto kScaledErfc = fitScaledErfc();
    scaledErfc_ = kScaledErfc;
    beta_ = interactions.ewaldBeta;
    shift_ = interactions.potentialShift ? std::erfc(beta_ * cutoff) / cutoff : 0;
    selfEnergyFactor_ = -factor * beta_ * std::numbers::inv_sqrtpi;
  } else if (kind == CoulombKind::ReactionField) {
    const double epsilonR = interactions.epsilonR;
    const double epsilonRf = interactions.epsilonRf;
    reactionFieldK_ =
        (epsilonRf == 0 ? 0.5 : (epsilonRf - epsilonR) / (2 * epsilonRf + epsilonR)) / std::pow(cutoff, 3);
    shift_ = 1 / cutoff + reactionFieldK_ * cutoff * cutoff;
    selfEnergyFactor_ = -factor * shift_ / 2;
  }
}

/// Interpolates at the Chebyshev nodes: divided differences, then Newton's form expanded into monomials.
std::array<double, 16> CoulombPotential::fitScaledErfc() {
  std::array<double, 16> coefficients{};
  constexpr int kSize = coefficients.size();
  std::array<long double, kSize> nodes{};
  std::array<long double, kSize> values{};
  for (int k = 0; k < kSize; ++k) {
    nodes[k] = std::cos(std::numbers::pi_v<long double> * (k + 0.5L) / kSize);
    const long double x = 12 / (nodes[k] + 2) - 4;  // inverts mapErfcArgument()
    values[k] = std::exp(x * x) * std::erfc(x);
  }
  for (int order = 1; order < kSize; ++order) {
    for (int k = kSize - 1; k >= order; --k) {
      values[k] = (values[k] - values[k - 1]) / (nodes[k] - nodes[k - order]);
    }
  }
  for (int node = kSize - 2; node >= 0; --node) {
    for (int k = node; k < kSize - 1; ++k) values[k] -= nodes[node] * values[k + 1];
  }
  for (int k = 0; k < kSize; ++k) coefficients[k] = static_cast<double>(values[k]);
  return coefficients;
}

PairTerm CoulombPotential::evaluatePair(double q, double r, bool isExcluded) const {
  if (q == 0) return {};
  if (kind == CoulombKind::ReactionField) {
    if (!isExcluded) return evaluateIncludedPair<CoulombKind::ReactionField>(q, r, 1 / r);
    return {q * (reactionFieldK_ * r * r - shift_), -2 * q * reactionFieldK_, -2 * q * reactionFieldK_,
            q * (std::abs(reactionFieldK_) * r * r + shift_), 2 * q * std::abs(reactionFieldK_) * r};
  }
  if (!isExcluded) return evaluateIncludedPair<CoulombKind::Ewald>(q, r, 1 / r);

  const double y = beta_ * beta_ * r * r;
  const double gaussianTerm = 2 * std::numbers::inv_sqrtpi * beta_ * std::exp(-y);
  double forceFactor = 0;  // (erf(beta r) / r - gaussianTerm) / r^2
  if (y < 0.01) {          // the difference loses digits, but its series has only positive terms
    const double series =
        1 + y * 2 / 5 * (1 + y * 2 / 7 * (1 + y * 2 / 9 * (1 + y * 2 / 11 * (1 + y * 2 / 13))));
    forceFactor = gaussianTerm * beta_ * beta_ * 2 / 3 * series;
  } else {
    forceFactor = (std::erf(beta_ * r) / r - gaussianTerm) / (r * r);
  }
  const double erfOverR = gaussianTerm + forceFactor * r * r;
  return {-q * erfOverR, -q * forceFactor, 2 * q * (forceFactor - beta_ * beta_ * gaussianTerm), q * erfOverR,
          q * forceFactor * r};
}

VdwPotential::VdwPotential(const Interactions& interactions)
    : kind(interactions.vdw), cutoff(interactions.vdwCutoff) {
  const double width = cutoff - interactions.vdwSwitch;
  if (isSwitched(kind)) {
    switchStart_ = interactions.vdwSwitch;
    inverseWidth_ = 1 / width;
    inverseSquareWidth_ = inverseWidth_ / (cutoff + switchStart_);
  }
  if (kind == VdwKind::CharmmForceSwitch || kind == VdwKind::LammpsForceSwitch) {
    const double cubedRatio = std::pow(switchStart_ / cutoff, 3);
    cutoffRoot6_ = std::pow(cutoff, -3);
    rootScale6_ = 1 / (1 - cubedRatio);
    rootScale12_ = 1 / (1 - cubedRatio * cubedRatio);
    shift6_ = switchStart_ > 0 ? std::pow(switchStart_ * cutoff, -3) : 0;
    shift12_ = shift6_ * shift6_;
  }
  if (kind == VdwKind::ForceSwitch) {
    const auto computeConstants = [&](int n, double& a, double& b, double& shift) {
      const double scale = n / (std::pow(cutoff, n + 2) * width * width);
      a = -scale * ((n + 4) * cutoff - (n + 1) * switchStart_);
      b = scale * ((n + 3) * cutoff - (n + 1) * switchStart_) / width;
      shift = std::pow(cutoff, -n) - a * std::pow(width, 3) / 3 - b * std::pow(width, 4) / 4;
    };
    computeConstants(6, a6_, b6_, shift6_);
    computeConstants(12, a12_, b12_, shift12_);
  }
  if (kind == VdwKind::Ewald) {
    beta2_ = interactions.vdwEwaldBeta * interactions.vdwEwaldBeta;
    beta6_ = beta2_ * beta2_ * beta2_;
  }
  if (!isSwitched(kind) && interactions.potentialShift) {
    shift6_ = std::pow(cutoff, -6);
    shift12_ = shift6_ * shift6_;
    meshShift_ = computeMeshCorrection(1, cutoff).energy;
  }
}

PairTerm VdwPotential::evaluatePair(const LjCoefficients& c, double r, bool isExcluded) const {
  if (isExcluded) return kind == VdwKind::Ewald ? computeMeshCorrection(c.meshC6, r) : PairTerm{};
  if (c.isZero()) {
    PairTerm term = evaluatePair(c, r, true);
    term.energy -= c.meshC6 * meshShift_;
    return term;
  }
  switch (kind) {
    case VdwKind::Cutoff:
      return evaluateIncludedPair<VdwKind::Cutoff>(c, r, 1 / r);
    case VdwKind::ForceSwitch:
      return evaluateIncludedPair<VdwKind::ForceSwitch>(c, r, 1 / r);
    case VdwKind::PotentialSwitch:
      return evaluateIncludedPair<VdwKind::PotentialSwitch>(c, r, 1 / r);
    case VdwKind::CharmmForceSwitch:
      return evaluateIncludedPair<VdwKind::CharmmForceSwitch>(c, r, 1 / r);
    case VdwKind::CharmmPotentialSwitch:
      return evaluateIncludedPair<VdwKind::CharmmPotentialSwitch>(c, r, 1 / r);
    case VdwKind::LammpsForceSwitch:
      return evaluateIncludedPair<VdwKind::LammpsForceSwitch>(c, r, 1 / r);
    case VdwKind::Ewald:
      break;
  }
  return evaluateIncludedPair<VdwKind::Ewald>(c, r, 1 / r);
}

LjTable::LjTable(const Interactions& interactions)
    : interactions_(interactions), sqrtC6_(interactions.typeCount), hasTerms_(interactions.typeCount) {
  for (int i = 0; i < interactions.typeCount; ++i) {
    if (interactions.vdw == VdwKind::Ewald) sqrtC6_[i] = std::sqrt(at(i, i).c6);
    for (int j = 0; j < interactions.typeCount && !hasTerms_[i]; ++j) {
      hasTerms_[i] = !at(i, j).isZero();
    }
  }
}

}  // namespace pairbench::reference
