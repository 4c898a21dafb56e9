#include "engine/force_reduction.h"

#include <fmt/format.h>

#include <array>

#include "engine/runtime/launch.h"

namespace pairbench {
namespace embedded {
std::string_view getReduceSource();
}  // namespace embedded
namespace {

constexpr int kReduceGroupSize = 256;

}  // namespace

void ForceReduction::resize(std::size_t atomCount) {
  forces_.reserve(device_, atomCount, Placement::Both);
  if (kernel_) return;
  const std::string source = fmt::format("{}#define GROUP_SIZE {}\n{}", buildReportSource(), kReduceGroupSize,
                                         embedded::getReduceSource());
  kernel_ = &device_.compile("reduce", source).getKernel("reduceForces");
}

void ForceReduction::enqueue(Locality locality, const AtomDataView& atoms, const AtomGrid& grid,
                             const ForceSums& shortRange, std::span<const ForceSource> sources,
                             const ReportArguments& report, Stream& stream) const {
  const int atomCount = atoms.atomCounts[locality];
  std::array<ForceSource, kMaxSources> padded{};
  for (std::size_t k = 0; k < sources.size(); ++k) padded.at(k) = sources[k];
  const auto& [first, second, third] = padded;
  launch(stream, *kernel_, makeLaunchShape(kReduceGroupSize + atomCount, kReduceGroupSize),
         toIndex(locality) * atoms.atomCounts.local, atomCount,
         reads(atoms.selectAtoms(locality, grid.atomSlots())), int{shortRange.isDouble()},
         reads(shortRange.selectSlots(locality)), reads(first.forces), reads(first.validFlag),
         reads(second.forces), reads(second.validFlag), reads(third.forces), reads(third.validFlag),
         writes(atoms.selectAtoms(locality, forces())), report.reportIndex, 1, report.geometry,
         report.localities, report.lists, report.reports);
}

void ForceReduction::enqueueReport(const ReportArguments& report, Stream& stream) const {
  const Argument none;
  launch(stream, *kernel_, {1, kReduceGroupSize}, 0, 0, none, 0, none, none, none, none, none, none, none,
         none, report.reportIndex, 0, report.geometry, report.localities, report.lists, report.reports);
}

}  // namespace pairbench
