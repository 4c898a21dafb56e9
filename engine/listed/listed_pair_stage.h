// The base of the stages that sum over an explicit list of pairs.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "engine/runtime/force_stage.h"
#include "engine/runtime/launch.h"

namespace pairbench {

/// ListedBox of kernels/listed_pairs.h.
struct ListedBox {
  explicit ListedBox(const Box& box);

  std::array<double, 10> values;
};

class ListedPairStage : public ForceStage {
 public:
  void prepare(const StepPlan& plan) override;
  [[nodiscard]] Energies getEnergies() const override;

 protected:
  static constexpr int kGroupSize = 128;

  /// `source` defines the kernel computeListedForces, and must outlive the stage.
  ListedPairStage(Device& device, std::string_view programName, std::string_view source)
      : device_(device), programName_(programName), source_(source) {}

  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] Program& getProgram(bool withEnergies);
  void allocateOutput(std::size_t atomCount);

  /// Launches computeListedForces with `arguments` after the common ones. Returns the forces.
  template <class... Arguments>
  Region enqueueKernel(Phase phase, const StepPlan& plan, const AtomDataView& atoms,
                       const TimedStream& stream, const Arguments&... arguments) {
    const auto forces = forces_.slice(0, atoms.totalCount());
    const auto partialSums = partialSums_.slice(0, groupCount_ * kSumCount);
    {
      const auto scope = stream.timeKernels(phase);
      launch(stream.stream(), *kernels_.at(plan.computesEnergies()), {groupCount_, kGroupSize},
             ListedBox(plan.box), atoms.totalCount(), reads(atoms.positions), writes(forces),
             plan.computesEnergies() ? writes(partialSums.region) : Argument{}, arguments...);
    }
    if (plan.computesEnergies()) stream.download(Phase::EnergyD2h, {partialSums});
    return forces.region;
  }

 private:
  Device& device_;
  std::string_view programName_, source_;
  std::array<Program*, 2> programs_{};  // without and with energies, as are the kernels
  std::array<Kernel*, 2> kernels_{};
  std::size_t groupCount_ = 0;
  Array<Vec3f> forces_;
  Array<double> partialSums_;
};

}  // namespace pairbench
