// The reciprocal-space part of smooth PME and LJ-PME on one device.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "engine/runtime/force_stage.h"

namespace pairbench {
namespace pme {
class Mesh;
struct DeviceLimits;
}  // namespace pme

/// Computes the forces, energies and virial of the Coulomb and dispersion meshes, with the net-charge term
/// but without the self terms or the corrections of excluded pairs.
///
/// The forces repeat bit for bit, and depend neither on the order of the atoms nor on earlier steps. A search
/// step sorts the atoms into grid tiles again, which changes only the speed of later steps.
class PmeStage final : public ForceStage {
 public:
  /// Returns the device memory that the stage allocates; 0 unless Interactions::hasMesh().
  static std::size_t estimateDeviceBytes(const Interactions& interactions, std::size_t atomCount);

  /// Requires Interactions::hasMesh(). Throws InputError, with the nearest valid size, if a grid is invalid
  /// or too large for the device.
  PmeStage(Device& device, const Interactions& interactions);
  /// Plans the kernels for `limits`, which the device must satisfy. Tests run a GPU's kernels on a CPU with
  /// it.
  PmeStage(Device& device, const Interactions& interactions, const pme::DeviceLimits& limits);
  ~PmeStage() override;

  /// Compiles the kernels and allocates all buffers. `atoms` must have no halo.
  [[nodiscard]] bool setAtoms(const AtomSet& atoms, const TimedStream& stream) override;
  [[nodiscard]] ForceSource enqueue(const StepPlan& plan, const AtomDataView& atoms,
                                    const TimedStream& stream) override;
  [[nodiscard]] Energies getEnergies() const override;

 private:
  Device& device_;
  std::vector<std::unique_ptr<pme::Mesh>> meshes_;
  std::vector<double> dispersionWeights_;  // sqrt(C6) of each species, for LJ-PME
  Array<Vec3f> forces_;
};

}  // namespace pairbench
