// One mesh, for Coulomb or for dispersion: its physical constants, its fixed-point scale and its phases.
#pragma once

#include <optional>
#include <vector>

#include "engine/model/energies.h"
#include "engine/model/system.h"
#include "engine/pme/convolution.h"
#include "engine/pme/interpolator.h"
#include "engine/runtime/step_plan.h"
#include "engine/runtime/streams.h"

namespace pairbench::pme {

struct MeshSettings {
  bool isDispersion = false;
  PmeGrid grid;
  double beta = 0;  // 1/nm
  /// Converts the function of kernels/influence.h to the Fourier transform of the long-range potential.
  double prefactor = 0;
  /// That function's value for the zero mode. For Coulomb it gives the energy of the neutralising background.
  double zeroModeInfluence = 0;
  bool addsForces = false;  // to those of an earlier mesh
};

/// Returns the meshes that `interactions` requires, in the order in which they run.
std::vector<MeshSettings> listMeshes(const Interactions& interactions);

class Mesh {
 public:
  Mesh(Device& device, const DeviceLimits& limits, const MeshSettings& settings);

  [[nodiscard]] const MeshSettings& settings() const { return settings_; }

  /// `weights` has each atom's charge or sqrt(C6), and must not be empty. Waits for `stream`.
  void setWeights(Stream& stream, std::vector<double> weights);
  void enqueue(const StepPlan& plan, Region positions, Slice<Vec3f> forces, const TimedStream& stream);
  /// The latest step must have computed energies, and be complete.
  [[nodiscard]] Energies getEnergies() const;

 private:
  /// Returns the factor that converts the kernels' energies and forces to kJ/mol and nm.
  [[nodiscard]] double getUnitFactor() const;

  Device& device_;
  DeviceLimits limits_;
  MeshSettings settings_;
  FftPlan fftPlan_;
  std::optional<Convolution> convolution_;
  std::optional<Interpolator> interpolator_;
  double weightSum_ = 0;
  double fixedPointScale_ = 1;  // fixed-point units for a weight of 1
  Box box_{};                   // of the latest step
};

}  // namespace pairbench::pme
