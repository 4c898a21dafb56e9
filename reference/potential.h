// The pair potentials of docs/physics.md. The inline functions have no branch or library call that would
// prevent a loop over them from vectorising.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include "engine/model/system.h"

namespace pairbench::reference {

/// The Coulomb or the Lennard-Jones term of a pair, with g = -dV/dr.
struct PairTerm {
  double energy = 0;
  double forceOverR = 0;
  double slope = 0;  // dg/dr
  /// The magnitudes of the parts of V and g, added before they cancel. Coulomb's have the sign of Q.
  double energyMagnitude = 0;
  double forceMagnitude = 0;

  /// Adds the force of `other`, with its slope and its magnitude.
  void addForce(const PairTerm& other) {
    forceOverR += other.forceOverR;
    slope += other.slope;
    forceMagnitude += std::abs(other.forceMagnitude);
  }
  /// Zeroes the energy and the force, for a term that only rounding can put on this side of a cut-off.
  void keepOnlyTolerances() {
    slope = std::copysign(std::max(std::abs(slope), std::abs(forceOverR)), slope);
    energy = forceOverR = 0;
  }
};

struct LjCoefficients {
  double c6 = 0;
  double c12 = 0;
  double meshC6 = 0;  // the geometric-rule coefficient that the LJ-PME mesh uses

  [[nodiscard]] bool isZero() const { return c6 == 0 && c12 == 0; }
};

template <std::size_t Size>
[[gnu::always_inline]] inline double evaluatePolynomial(const std::array<double, Size>& ascending, double x) {
  static_assert(Size % 2 == 0, "the even and the odd powers form two chains of equal length");
  double even = ascending[Size - 2];
  double odd = ascending[Size - 1];
#pragma GCC unroll 16
  for (std::size_t power = Size - 2; power > 0; power -= 2) {
    even = even * (x * x) + ascending[power - 2];
    odd = odd * (x * x) + ascending[power - 1];
  }
  return even + odd * x;
}

/// Returns 1/first!, 1/(first + 1)!, ...
template <std::size_t Size>
constexpr std::array<double, Size> makeInverseFactorials(int first) {
  std::array<double, Size> values{};
  double factorial = 1;
  for (int n = 0; n < first + static_cast<int>(Size); ++n) {
    if (n >= first) values[n - first] = 1 / factorial;
    factorial *= n + 1;
  }
  return values;
}

inline constexpr double kMaxExponent = 50;  // exp(-50) = 2e-22 counts as 0

/// Returns exp(-y) for y >= 0, as the 256th power of a Taylor series.
[[gnu::always_inline]] inline double computeNegativeExp(double y) {
  constexpr auto kSeries = makeInverseFactorials<10>(0);
  double value = evaluatePolynomial(kSeries, std::min(y, kMaxExponent) * (-1.0 / 256));
#pragma GCC unroll 8
  for (int squaring = 0; squaring < 8; ++squaring) value *= value;
  return y < kMaxExponent ? value : 0;
}

class CoulombPotential {
 public:
  explicit CoulombPotential(const Interactions& interactions);

  CoulombKind kind;
  double cutoff;  // 0 with no Coulomb term
  double factor;  // Q = factor * qi * qj; 0 with no Coulomb term

  template <CoulombKind Kind>
  [[gnu::always_inline]] [[nodiscard]] PairTerm evaluateIncludedPair(double q, double r, double rInv) const {
    const double rInv2 = rInv * rInv;
    if constexpr (Kind == CoulombKind::Ewald) {
      const double x = beta_ * r;
      const double gaussian = computeNegativeExp(x * x);
      const double screened = gaussian * evaluatePolynomial(scaledErfc_, mapErfcArgument(x)) * rInv;
      const double gaussianTerm = 2 * std::numbers::inv_sqrtpi * beta_ * gaussian;
      const double forceOverR = (screened + gaussianTerm) * rInv2;
      return {q * (screened - shift_), q * forceOverR, -2 * q * (forceOverR + beta_ * beta_ * gaussianTerm),
              q * (2 * rInv - screened), q * (2 * rInv2 - forceOverR * r)};
    } else if constexpr (Kind == CoulombKind::ReactionField) {
      const double rInv3 = rInv2 * rInv;
      return {q * (rInv + reactionFieldK_ * r * r - shift_), q * (rInv3 - 2 * reactionFieldK_),
              -2 * q * (rInv3 + reactionFieldK_), q * (rInv + std::abs(reactionFieldK_) * r * r + shift_),
              q * (rInv2 + 2 * std::abs(reactionFieldK_) * r)};
    } else {
      return {};
    }
  }

  /// Ignores the cut-off. `r` may be 0 if the pair is excluded or has no direct interaction.
  [[nodiscard]] PairTerm evaluatePair(double q, double r, bool isExcluded) const;
  [[nodiscard]] double computeSelfEnergy(double charge) const { return selfEnergyFactor_ * charge * charge; }

 private:
  /// exp(x^2) erfc(x) is nearly linear in this variable, which maps x = 0 to 1 and x = 8 to -1.
  static double mapErfcArgument(double x) { return 12 / (std::min(x, 8.0) + 4) - 2; }
  static std::array<double, 16> fitScaledErfc();

  double beta_ = 0;
  double reactionFieldK_ = 0;
  double shift_ = 0;
  double selfEnergyFactor_ = 0;
  std::array<double, 16> scaledErfc_{};
};

class VdwPotential {
 public:
  explicit VdwPotential(const Interactions& interactions);

  VdwKind kind;
  double cutoff;

  template <VdwKind Kind>
  [[gnu::always_inline]] [[nodiscard]] PairTerm evaluateIncludedPair(const LjCoefficients& c, double r,
                                                                     double rInv) const {
    const double rInv2 = rInv * rInv;
    const double rInv6 = rInv2 * rInv2 * rInv2;
    const double repulsion = c.c12 * rInv6 * rInv6;
    const double dispersion = c.c6 * rInv6;
    PairTerm term{repulsion - dispersion - (c.c12 * shift12_ - c.c6 * shift6_),
                  (12 * repulsion - 6 * dispersion) * rInv2, (42 * dispersion - 156 * repulsion) * rInv2,
                  std::abs(repulsion) + std::abs(dispersion),
                  (12 * std::abs(repulsion) + 6 * std::abs(dispersion)) * rInv};
    const double t = std::max(r - switchStart_, 0.0);
    if constexpr (Kind == VdwKind::ForceSwitch) {
      const double a = (c.c12 * a12_ - c.c6 * a6_) * t;
      const double b = (c.c12 * b12_ - c.c6 * b6_) * t * t;
      term.energy -= (a * (1.0 / 3) + b * 0.25) * t * t;
      term.forceOverR += (a + b) * t * rInv;
      term.slope += 2 * a + 3 * b;
      term.energyMagnitude += std::abs(c.c12 * shift12_) + std::abs(c.c6 * shift6_);
      term.forceMagnitude += (std::abs(a) + std::abs(b)) * t;
    } else if constexpr (Kind == VdwKind::PotentialSwitch) {
      const double z = t * inverseWidth_;
      const double s = 1 - z * z * z * (10 - z * (15 - 6 * z));
      const double ds = -30 * z * z * (1 - z) * (1 - z) * inverseWidth_;
      const double dds = -60 * z * (1 - z) * (1 - 2 * z) * inverseWidth_ * inverseWidth_;
      applyPotentialSwitch({s, ds, dds}, r, rInv, term);
    } else if constexpr (Kind == VdwKind::CharmmForceSwitch) {
      applyCharmmForceSwitch<true>(c, r, rInv, term);
    } else if constexpr (Kind == VdwKind::CharmmPotentialSwitch) {
      applyPotentialSwitch(evaluateCharmmSwitch(r), r, rInv, term);
    } else if constexpr (Kind == VdwKind::LammpsForceSwitch) {
      const SwitchValue s = evaluateCharmmSwitch(r);
      term.slope = term.slope * s.value + term.forceOverR * r * s.slope;
      term.forceOverR *= s.value;
      applyCharmmForceSwitch<false>(c, r, rInv, term);
    } else if constexpr (Kind == VdwKind::Ewald) {
      const PairTerm mesh = computeMeshCorrection(c.meshC6, r);
      term.energy += mesh.energy - c.meshC6 * meshShift_;
      term.forceOverR += mesh.forceOverR;
      term.slope += mesh.slope;
      term.energyMagnitude += mesh.energyMagnitude;
      term.forceMagnitude += mesh.forceMagnitude;
    }
    return term;
  }

  /// Ignores the cut-off. `r` may be 0 if the pair is excluded or has no direct interaction.
  [[nodiscard]] PairTerm evaluatePair(const LjCoefficients& c, double r, bool isExcluded) const;
  [[nodiscard]] double computeSelfEnergy(double c6) const { return beta6_ * c6 / 12; }

 private:
  /// A switching function, and its first and second derivatives with respect to r.
  struct SwitchValue {
    double value, slope, curvature;
  };

  [[gnu::always_inline]] static void applyPotentialSwitch(const SwitchValue& s, double r, double rInv,
                                                          PairTerm& term) {
    term.slope = term.slope * s.value + 2 * term.forceOverR * r * s.slope - term.energy * s.curvature;
    term.forceOverR = term.forceOverR * s.value - term.energy * s.slope * rInv;
    term.energy *= s.value;
    term.forceMagnitude += term.energyMagnitude * std::abs(s.slope);
  }

  /// With CHARMM's switches dg/dr is discontinuous at vdw_switch. A pair that rounding can move past that
  /// distance takes the slope of the switching region.
  [[gnu::always_inline]] [[nodiscard]] bool hasSwitchedSlope(double r) const {
    return r > switchStart_ - 1e-4 * cutoff;
  }

  [[gnu::always_inline]] [[nodiscard]] SwitchValue evaluateCharmmSwitch(double r) const {
    const double z = std::max(r * r - switchStart_ * switchStart_, 0.0) * inverseSquareWidth_;
    const double dz = 2 * r * inverseSquareWidth_;
    const double curvature = 6 * (2 * z - 1) * dz * dz - 12 * z * (1 - z) * inverseSquareWidth_;
    return {1 - z * z * (3 - 2 * z), -6 * z * (1 - z) * dz, hasSwitchedSlope(r) ? curvature : 0};
  }

  /// Replaces the energy of `term` in the switching region, and its force too if `kSwitchesForce`.
  template <bool kSwitchesForce>
  [[gnu::always_inline]] void applyCharmmForceSwitch(const LjCoefficients& c, double r, double rInv,
                                                     PairTerm& term) const {
    const double rInv2 = rInv * rInv;
    const double x6 = rInv2 * rInv;  // the square roots of r^-6 and r^-12
    const double x12 = x6 * x6;
    const double d6 = x6 - cutoffRoot6_;
    const double d12 = x12 - cutoffRoot6_ * cutoffRoot6_;
    const double k6 = c.c6 * rootScale6_;
    const double k12 = c.c12 * rootScale12_;
    const bool isInSwitch = r > switchStart_;
    term.energy = isInSwitch ? k12 * d12 * d12 - k6 * d6 * d6 : term.energy;
    term.energyMagnitude += isInSwitch ? 0 : std::abs(c.c12 * shift12_) + std::abs(c.c6 * shift6_);
    if constexpr (kSwitchesForce) {
      term.forceOverR = isInSwitch ? (12 * k12 * x12 * d12 - 6 * k6 * x6 * d6) * rInv2 : term.forceOverR;
      const double slope = (6 * k6 * x6 * (4 * d6 + 3 * x6) - 12 * k12 * x12 * (7 * d12 + 6 * x12)) * rInv2;
      term.slope = hasSwitchedSlope(r) ? slope : term.slope;
    }
  }

  /// Returns W(r) of LJ-PME. At small r the closed form loses digits, so a series of positive terms is used.
  [[gnu::always_inline]] [[nodiscard]] PairTerm computeMeshCorrection(double meshC6, double r) const {
    constexpr auto kSeries = makeInverseFactorials<14>(4);
    const double y = beta2_ * r * r;
    const double gaussian = computeNegativeExp(y);
    const double closed =
        (1 - gaussian * (1 + y * (1 + y * (0.5 + y * (1.0 / 6))))) / std::max(y * y * y * y, 1.0);
    const double series = gaussian * evaluatePolynomial(kSeries, std::min(y, 1.0));
    const double tail = y < 1 ? series : closed;  // exp(-y) (1/4! + y/5! + ...)
    const double energy = meshC6 * beta6_ * (gaussian * (1.0 / 6) + y * tail);
    const double scale = 6 * meshC6 * beta6_ * beta2_;
    return {energy, scale * tail, scale * (gaussian * (1.0 / 3) - 7 * tail), energy, scale * tail * r};
  }

  double shift6_ = 0, shift12_ = 0, meshShift_ = 0;
  double switchStart_ = 0, inverseWidth_ = 0;
  double a6_ = 0, b6_ = 0, a12_ = 0, b12_ = 0;
  double inverseSquareWidth_ = 0;
  double cutoffRoot6_ = 0, rootScale6_ = 0, rootScale12_ = 0;
  double beta2_ = 0, beta6_ = 0;
};

/// The Lennard-Jones coefficients of each pair of species. `interactions` must outlive the table.
class LjTable {
 public:
  explicit LjTable(const Interactions& interactions);

  [[nodiscard]] LjCoefficients at(int i, int j) const {
    const std::size_t entry = static_cast<std::size_t>(i) * interactions_.typeCount + j;
    return {interactions_.c6[entry], interactions_.c12[entry], sqrtC6_[i] * sqrtC6_[j]};
  }
  [[nodiscard]] bool hasTerms(int type) const { return hasTerms_[type]; }

 private:
  const Interactions& interactions_;
  std::vector<double> sqrtC6_;
  std::vector<bool> hasTerms_;
};

struct Potential {
  explicit Potential(const Interactions& interactions)
      : coulomb(interactions), vdw(interactions), table(interactions), range(interactions.range()) {}

  CoulombPotential coulomb;
  VdwPotential vdw;
  LjTable table;
  double range;
};

}  // namespace pairbench::reference
