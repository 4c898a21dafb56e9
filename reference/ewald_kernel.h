// The reciprocal-space form of the Coulomb and dispersion interactions. The symbols are those of
// docs/physics.md.
#pragma once

#include <vector>

#include "reference/geometry.h"
#include "reference/reference.h"

namespace pairbench::reference {

/// theta, and its derivative with respect to m^2.
struct KernelValue {
  double theta = 0;
  double derivative = 0;
};

/// The energy and the virial of a set of wave vectors.
struct WaveSums {
  double energy = 0;
  Matrix3d moments{};  // the sum of theta' |S|^2 m (x) m / (2 V)

  /// `weight` is |S|^2 / (2 V), times the number of wave vectors that `m` represents.
  void add(const Vec3d& m, const KernelValue& value, double weight) {
    energy += value.theta * weight;
    for (int row = 0; row < 3; ++row) {
      moments[row] = addScaled(moments[row], value.derivative * weight * m[row], m);
    }
  }
  void add(const WaveSums& other) {
    energy += other.energy;
    for (int row = 0; row < 3; ++row) moments[row] = addScaled(moments[row], 1, other.moments[row]);
  }
};

class EwaldKernel {
 public:
  enum class Kind { Coulomb, Dispersion };

  EwaldKernel(const System& system, Kind kind);

  [[nodiscard]] bool isCoulomb() const { return kind_ == Kind::Coulomb; }
  [[nodiscard]] double beta() const { return beta_; }
  /// For each atom, its charge or the square root of its C6.
  [[nodiscard]] const std::vector<double>& weights() const { return weights_; }

  /// `m2` is the squared wave vector, in 1/nm^2. The Coulomb kernel is zero at 0.
  [[nodiscard]] KernelValue evaluate(double m2) const;
  /// Adds `sums` to the energy of this interaction and to the virial, and the roundings to their tolerances.
  void addEnergyAndVirial(const WaveSums& sums, double energyRounding, double virialRounding,
                          ReferenceResult& result) const;
  /// Adds the energy and the virial of the neutralising background. Dispersion has none.
  void addNetChargeTerm(const Box& box, ReferenceResult& result) const;

 private:
  Kind kind_;
  double beta_;           // 1/nm
  double coulombFactor_;  // kJ nm / (mol e^2)
  std::vector<double> weights_;
};

/// Returns one kernel for each interaction of the Ewald kind.
std::vector<EwaldKernel> makeEwaldKernels(const System& system);

}  // namespace pairbench::reference
