#include "engine/pairlist/list_update_stage.h"

#include <algorithm>

#include "engine/runtime/launch.h"

namespace pairbench {

ListUpdateStage::ListUpdateStage(Device& device, const SearchStage& search, const WarpSetup& setup)
    : device_(device), search_(search), setup_(setup) {
  reports_.allocate(device, kStepRingSize, Placement::Both);
}

void ListUpdateStage::prepare(const StepPlan& plan) {
  if (!plan.search) return;
  if (!pruneKernel_) {
    Program& program = device_.compile("step", buildListUpdateSource(setup_));
    convertKernel_ = &program.getKernel("convertPositions");
    pruneKernel_ = &program.getKernel("pruneLists");
  }
  const std::size_t slotCount = search_.grid().slotCapacity();
  sortedAtoms_.reserve(device_, slotCount, Placement::Device);
  xAtPrune_.reserve(device_, slotCount, Placement::Device);
  sortedTypes_.reserve(device_, slotCount, Placement::Device);
  displacements_.reserve(device_, slotCount / kernels::ClusterSize, Placement::Device);
}

void ListUpdateStage::enqueueConversion(const StepPlan& plan, const AtomDataView& atoms,

                                        const TimedStream& stream) const {
  const Locality locality = stream.locality();
  if (atoms.atomCounts[locality] == 0) return;
  const AtomGrid& grid = search_.grid();
  const int index = toIndex(locality);
  const auto selectAtoms = [&](const auto& array) { return atoms.selectAtoms(locality, array); };
  const auto selectSlots = [&](const auto& array) { return grid.selectSlots(locality, array); };
  const auto scope = stream.timeKernels(Phase::XConvert);
  launch(stream.stream(), *convertKernel_,
         makeLaunchShape(grid.shape().slotCapacity[index], kernels::ConvertGroupSize), grid.shape(), index,
         int{plan.search.has_value()}, reads(search_.deviceGeometry()), reads(selectAtoms(atoms.positions)),
         reads(selectSlots(grid.xAtSearch())), reads(selectAtoms(atoms.charges)),
         reads(selectAtoms(atoms.types)), reads(selectSlots(xAtPrune_.all())),
         writes(grid.localityStates().slice(index, 1)), writes(selectSlots(sortedAtoms())),
         writes(selectSlots(sortedTypes())),
         writes(displacements().slice(index * grid.shape().slotCapacity[0] / kernels::ClusterSize,
                                      grid.shape().slotCapacity[index] / kernels::ClusterSize)));
}

void ListUpdateStage::enqueuePrune(const StepPlan& plan, const TimedStream& stream) const {
  const Locality locality = stream.locality();
  const PairList& list = search_.list(locality);
  if (!list.mayHavePairs() || plan.prune == PruneMode::Never) return;
  const AtomGrid& grid = search_.grid();
  const int index = toIndex(locality);
  // More work-groups balance a prune better, but lengthen the launches that do not prune.
  const std::size_t residentGroups = device_.info().capabilities.computeUnits * setup_.prune.groupsPerUnit;
  const std::size_t maxGroups = makeLaunchShape(list.expectedTaskCount(), setup_.prune.warps).groups;
  const std::size_t preferredGroups = plan.prune == PruneMode::Always
                                          ? std::max(maxGroups / 4, 4 * residentGroups)
                                          : std::clamp(maxGroups / 4, residentGroups, 4 * residentGroups);
  const std::size_t groups = std::min(maxGroups, preferredGroups);
  const auto scope = stream.timeKernels(Phase::Prune);
  launch(stream.stream(), *pruneKernel_, {groups, setup_.prune.warps * kernels::BatchSize}, list.shape(),
         int{plan.search.has_value()}, int{plan.prune == PruneMode::Always}, reads(search_.deviceGeometry()),
         reads(grid.localityStates().slice(0, index + 1)),
         reads(grid.selectListSlots(locality, sortedAtoms())), reads(list.outerTasks()),
         reads(list.outerQuads()), writes(search_.listStates().slice(index, 1)),
         writes(grid.selectSlots(locality, xAtPrune_.all())), writes(list.innerTasks()),
         writes(list.binEnds()), writes(list.innerWords()));
}

ReportArguments ListUpdateStage::getReportArguments(const StepPlan& plan) const {
  const int reportIndex = getRingIndex(plan.number);
  Region report = reports_.slice(reportIndex, 1).region;
  if (Buffer* mapped = reports_.getMappedHostBuffer()) report.buffer = mapped;
  return {reportIndex, reads(search_.deviceGeometry().region), writes(search_.grid().localityStates().region),
          writes(search_.listStates().region), writes(report)};
}

void ListUpdateStage::downloadReport(const StepPlan& plan, const TimedStream& stream) const {
  if (reports_.getMappedHostBuffer()) return;
  stream.download(Phase::ReportD2h, {reports_.slice(getRingIndex(plan.number), 1)});
}

}  // namespace pairbench
