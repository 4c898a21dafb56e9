#include "engine/nonbonded/nonbonded_stage.h"

#include <algorithm>
#include <utility>

#include "engine/runtime/force_stage.h"
#include "engine/runtime/launch.h"

namespace pairbench {
namespace {

constexpr int kPartialSumValues = 256 * kSumCount;

}  // namespace

NonbondedStage::NonbondedStage(Device& device, const PairPotential& potential, const SearchStage& search,
                               const ListUpdateStage& lists, const EngineOptions& options,
                               Region delegationFlag)
    : device_(device),
      potential_(potential),
      search_(search),
      lists_(lists),
      variant_{.setup = chooseWarpSetup(device.info(), options),
               .splitsTasks = device.info().kind == DeviceKind::Cpu,  // so that one program serves all sizes
               .hasExclusionStage = delegationFlag.buffer != nullptr},
      delegationFlag_(delegationFlag),
      constants_(potential.constants),
      sums_(device, search.grid(), options.deterministic) {
  for (const Output output : {Output::Forces, Output::ForcesAndEnergies, Output::PairCounts}) {
    kernelNames_.at(static_cast<int>(output)) = formatForceKernelName(potential, variant_, output);
  }
  typeParameters_.assign(device, potential.lj.parameters, Placement::Both);
  ljTable_.assign(device, potential.lj.entries, Placement::Both);
}

void NonbondedStage::setAtoms(std::span<const double> charges) {
  constants_.sumRounder = chooseSumRounder(potential_, charges);
  // Two atoms with no interaction may be at any distance. Other systems do not pay for the clamp.
  const bool hasNeutralAtom = potential_.chargeScale == 0 || std::ranges::find(charges, 0.0) != charges.end();
  if (variant_.clampsSingularity || !hasNeutralAtom || !potential_.lj.hasZeroEntry) return;
  variant_.clampsSingularity = true;
  forceKernels_ = {};
}

void NonbondedStage::prepare(const StepPlan& plan) {
  sums_.prepare(plan);
  if (!hasPairs() && !search_.list(Locality::NonLocal).mayHavePairs()) return;
  if (!variant_.splitsTasks && choosePartBits(Locality::Local) > 0) {
    variant_.splitsTasks = true;
    forceKernels_ = {};
  }
  Kernel*& forceKernel = forceKernels_.at(static_cast<int>(plan.output));
  if (!forceKernel) {
    Program& program =
        device_.compile(getKernelName(plan.output), buildForceSource(potential_, variant_, plan.output));
    forceKernel = &program.getKernel("computeForces");
    if (plan.computesEnergies()) sumKernel_ = &program.getKernel("addWarpSums");
  }
  if (plan.computesEnergies()) {
    warpSums_.reserve(device_, countWarpSums(Locality::Local) + countWarpSums(Locality::NonLocal),
                      Placement::Device);
    partialSums_.reserve(device_, kPartialSumValues, Placement::Both);
  }
}

std::vector<Transfer> NonbondedStage::takeUploads() {
  if (std::exchange(tablesAreUploaded_, true)) return {};
  return {typeParameters_.slice(0, potential_.lj.parameters.size()),
          ljTable_.slice(0, potential_.lj.entries.size())};
}

/// Each part repeats the task's set-up, so splitting helps only while the parts fill at most half the warps.
std::uint32_t NonbondedStage::choosePartBits(Locality locality) const {
  const GroupShape group = variant_.setup.force;
  const std::size_t residentWarps =
      device_.info().capabilities.computeUnits * group.groupsPerUnit * group.warps;
  const std::size_t taskCount = search_.list(locality).expectedTaskCount();
  std::uint32_t partBits = 0;
  while (1 << partBits < kernels::MaxTaskParts && taskCount << (partBits + 1) <= residentWarps / 2) {
    ++partBits;
  }
  return partBits;
}

NonbondedStage::WorkShape NonbondedStage::chooseWorkShape(Locality locality, Output output) const {
  const GroupShape group = variant_.getGroupShape(output);
  const std::uint32_t partBits = variant_.splitsTasks ? choosePartBits(locality) : 0;
  const std::size_t rounds =
      makeLaunchShape(search_.list(locality).expectedTaskCount() << partBits, group.warps).groups;
  const std::size_t residentGroups = device_.info().capabilities.computeUnits * group.groupsPerUnit;
  const bool hasRuns = rounds > 2 * kernels::RunLength * residentGroups;
  const std::size_t runGroups = hasRuns ? (rounds - 3 * residentGroups) / kernels::RunLength : 0;
  return {{rounds - runGroups * (kernels::RunLength - 1), group.warps * kernels::BatchSize},
          {partBits, static_cast<std::uint32_t>(runGroups)}};
}

std::size_t NonbondedStage::countWarpSums(Locality locality) const {
  const LaunchShape shape = chooseWorkShape(locality, Output::ForcesAndEnergies).launch;
  return shape.groups * shape.groupSize / kernels::BatchSize * kSumCount;
}

void NonbondedStage::enqueue(const StepPlan& plan, const TimedStream& stream) const {
  const Locality locality = stream.locality();
  const PairList& list = search_.list(locality);
  if (!list.mayHavePairs()) return;
  const auto selectSlots = [&](const auto& array) { return search_.grid().selectListSlots(locality, array); };
  const WorkShape work = chooseWorkShape(locality, plan.output);
  const std::size_t firstSum = locality == Locality::Local ? 0 : countWarpSums(Locality::Local);
  const std::size_t slotCount = selectSlots(lists_.sortedAtoms()).size();
  const Slice<kernels::Float4> nextSums = sums_.selectNextSlots(locality);
  const int output = static_cast<int>(plan.output);
  const auto scope = stream.timeKernels(
      std::array{Phase::Force, Phase::ForceEnergy, Phase::PairCount}.at(output), getKernelName(plan.output));
  launch(
      stream.stream(), *forceKernels_.at(output), work.launch, constants_, list.shape(), work.split,
      static_cast<std::uint32_t>(slotCount - 1), static_cast<std::uint32_t>(firstSum / kSumCount),
      reads(search_.deviceGeometry()), reads(search_.grid().localityStates().slice(0, toIndex(locality) + 1)),
      reads(search_.listStates().slice(toIndex(locality), 1)), reads(list.outerTasks()),
      reads(list.innerTasks()), reads(list.binEnds()), reads(list.innerWords()),
      reads(selectSlots(lists_.sortedAtoms())), reads(selectSlots(lists_.sortedTypes())),
      reads(lists_.displacements().slice(0, slotCount / kernels::ClusterSize)), reads(typeParameters_.all()),
      reads(ljTable_.all()), accumulates(sums_.selectListSlots(locality)), writes(nextSums),
      kernels::QuadRange{static_cast<std::uint32_t>(nextSums.region.offset / sizeof(kernels::Float4)),
                         static_cast<std::uint32_t>(nextSums.size())},
      plan.computesEnergies() ? writes(warpSums_.slice(firstSum, countWarpSums(locality)).region)
                              : Argument{},
      reads(delegationFlag_));
}

void NonbondedStage::enqueueEnergySum(const StepPlan& plan, Stream& stream) const {
  if (!plan.computesEnergies() || !hasPairs()) return;
  const std::size_t count =
      countWarpSums(Locality::Local) +
      (search_.list(Locality::NonLocal).mayHavePairs() ? countWarpSums(Locality::NonLocal) : 0);
  launch(stream, *sumKernel_, {kPartialSumValues / kSumCount, kernels::SumGroupSize}, static_cast<int>(count),
         reads(warpSums_.slice(0, count)), writes(partialSums_.all()));
}

void NonbondedStage::downloadEnergies(const StepPlan& plan, const TimedStream& stream) const {
  if (plan.computesEnergies() && hasPairs())
    stream.download(Phase::EnergyD2h, {partialSums_.slice(0, kPartialSumValues)});
}

Energies NonbondedStage::getEnergies() const {
  return hasPairs() ? addPartialSums({partialSums_.host(), kPartialSumValues}) : Energies{};
}

}  // namespace pairbench
