#include "engine/pairlist/search_stage.h"

#include <algorithm>

#include "engine/pairlist/grid_shape.h"
#include "engine/pairlist/host_outer_list.h"
#include "engine/pairlist/search_launcher.h"

namespace pairbench {
namespace {

std::size_t countProtrusionItems(const kernels::Grid& grid) {
  constexpr int kInterleavedSlots = kernels::BatchSize * kernels::ClusterSize;
  return makeLaunchShape(grid.slotCapacity[0], kInterleavedSlots).groups * kInterleavedSlots;
}

}  // namespace

SearchStage::SearchStage(Device& device, const SearchParameters& parameters, const EngineOptions& options)
    : device_(device),
      parameters_(parameters),
      mode_(options.search),
      setup_(chooseWarpSetup(device.info(), options)),
      grid_(device, options.search, parameters.overriddenTypeCount, parameters.ljTypeCount),
      lists_{PairList(device, Locality::Local, options), PairList(device, Locality::NonLocal, options)} {
  geometries_.allocate(device, kStepRingSize, Placement::Both);
  listStates_.allocate(device, kLocalities.size(), Placement::Both);
}

void SearchStage::prepare(const StepPlan& plan, const AtomDataView& atoms) {
  if (!plan.search) {
    if (plan.hasNewBox) geometry_->changeBox(plan.box);
    return;
  }
  if (mode_ == SearchMode::Device && !program_)
    program_ = &device_.compile("search", buildSearchSource(setup_));
  const double range = parameters_.range;
  geometry_.emplace(plan.box, range, parameters_.closeRange, *plan.search);
  if (plan.confirmsLists) {
    const std::span<const Vec3f> positions(atoms.positions.host, atoms.positions.size());
    const kernels::Geometry unshifted = geometry_->makeKernelGeometry();
    origin_ = chooseOrigin(positions, plan.box, unshifted);
    density_ = estimateLocalDensity(positions, plan.box, unshifted, range);
  }
  geometry_->setOrigin(origin_);
  grid_.resize(atoms, plan.box, density_);
  for (const Locality locality : kLocalities) {
    PairList& list = lists_[locality];
    const int atomCount = atoms.atomCounts[locality];
    list.reset(grid_.shape(), estimateListSize(atomCount, density_, range, geometry_->buffers()),
               parameters_.listsPairs && atoms.atomCounts.local > 0 && atomCount > 0);
    if (list.mayHavePairs()) list.reserve();
  }
  if (usesProtrusions(Locality::Local))
    protrusions_.reserve(
        device_, countProtrusionItems(grid_.shape()) / kernels::ClusterSize * kernels::ProtrusionCount,
        Placement::Device);
}

/// The host assigns pairs by position instead, which halves the clusters that it must test.
bool SearchStage::usesProtrusions(Locality locality) const {
  return mode_ == SearchMode::Device && locality == Locality::Local && lists_.local.mayHavePairs();
}

void SearchStage::uploadGeometry(const StepPlan& plan, const TimedStream& stream) {
  kernels::Geometry* staged = geometries_.host() + getRingIndex(plan.number);
  *staged = geometry_->makeKernelGeometry();
  stagedGeometry_ = {geometries_.slice(0, 1).region, staged, staged};
  stream.upload(Phase::ShiftVectorsH2d, {stagedGeometry_});
}

void SearchStage::enqueue(const AtomDataView& atoms, const TimedStream& stream) {
  if (mode_ == SearchMode::Device) {
    searchOnDevice(atoms, stream);
  } else {
    searchOnHost(atoms, stream);
    uploadHostSearch(atoms, stream);
  }
}

/// The local stream also clears the non-local states, because there may be no halo.
void SearchStage::clearStates(const TimedStream& stream) const {
  const int first = toIndex(stream.locality());
  const auto scope = stream.timeKernels(Phase::Clear);
  if (mode_ == SearchMode::Device)
    stream.stream().fill(grid_.localityStates().slice(first, 2 - first).region, 0);
  stream.stream().fill(listStates_.slice(first, 2 - first).region, 0);
}

/// The localities that the list pairs must be sorted, and its state must be zero.
void SearchStage::listPairsOnHost(Locality locality, const AtomDataView& atoms) const {
  const PairList& list = lists_[locality];
  const kernels::Grid& grid = grid_.shape();
  const int index = toIndex(locality);
  const auto xAtSearch = grid_.selectListSlots(locality, grid_.xAtSearch());
  SearchLauncher::runOnHost<kernels::listClusterPairs>(
      list.maxIClusterCount(), grid, list.shape(), reads(stagedGeometry_),
      reads(grid_.localityStates().slice(0, index + 1)), reads(grid_.selectListCells(locality)),
      reads(grid_.selectListSlots(locality, grid_.bounds())), reads(xAtSearch), reads(atoms.exclusionStart),
      writes(listStates_.slice(index, 1)), writes(list.outerTasks()), writes(list.outerQuads()));
  SearchLauncher::runOnHost<kernels::listExclusions>(
      static_cast<int>(list.shape().taskCapacity) * kernels::ClusterSize, grid, list.shape(),
      reads(xAtSearch), reads(grid_.selectListAtomSlots(locality)), reads(atoms.exclusionStart),
      reads(atoms.excluded), reads(listStates_.slice(index, 1)), writes(list.outerTasks()),
      writes(list.outerQuads()));
}

void SearchStage::searchOnDevice(const AtomDataView& atoms, const TimedStream& stream) const {
  clearStates(stream);
  const auto scope = stream.timeKernels(Phase::Search);
  const Locality locality = stream.locality();
  grid_.sortAtoms(SearchLauncher(program_, stream.stream()), locality, atoms, stagedGeometry_);
  const PairList& list = lists_[locality];
  if (!list.mayHavePairs()) return;
  const kernels::Grid& grid = grid_.shape();
  const int index = toIndex(locality);
  Region protrusions;
  if (usesProtrusions(locality)) {
    protrusions = protrusions_.all().region;
    launch(stream.stream(), program_->getKernel("measureProtrusions"),
           makeLaunchShape(countProtrusionItems(grid), kernels::ItemGroupSize), grid,
           reads(grid_.localityStates().slice(0, 1)), reads(grid_.selectSlots(locality, grid_.xAtSearch())),
           writes(protrusions));
  }
  const int warps = setup_.search.warps;
  launch(stream.stream(), program_->getKernel("buildOuterList"),
         {makeLaunchShape(list.maxIClusterCount(), warps).groups, warps * kernels::BatchSize}, grid,
         list.shape(), reads(stagedGeometry_), reads(grid_.localityStates().slice(0, index + 1)),
         reads(grid_.selectListCells(locality)), reads(grid_.selectListSlots(locality, grid_.bounds())),
         reads(protrusions), reads(grid_.selectListSlots(locality, grid_.xAtSearch())),
         reads(grid_.selectListAtomSlots(locality)), reads(atoms.exclusionStart), reads(atoms.excluded),
         writes(listStates_.slice(index, 1)), writes(list.outerTasks()), writes(list.outerQuads()));
}

/// The local search sorts both localities.
void SearchStage::searchOnHost(const AtomDataView& atoms, const TimedStream& stream) {
  const Locality locality = stream.locality();
  if (locality == Locality::Local) clearStates(stream);
  stream.stream().flush();  // the uploads so far overlap the search

  const auto scope = stream.timeHostWork(Phase::Search);
  const SearchLauncher launcher(nullptr, stream.stream());
  if (locality == Locality::Local) {
    std::fill_n(grid_.localityStates().host, kLocalities.size(), kernels::LocalityState{});
    grid_.sortAtoms(launcher, Locality::Local, atoms, stagedGeometry_);
    if (atoms.atomCounts.nonLocal > 0) grid_.sortAtoms(launcher, Locality::NonLocal, atoms, stagedGeometry_);
  }
  if (!lists_[locality].mayHavePairs()) return;
  kernels::ListState& state = listStates_.host()[toIndex(locality)];
  do {
    state = {};
    listPairsOnHost(locality, atoms);
  } while (growIfOverflowed(stream));
  if (state.outerQuads == 0) lists_[locality].markEmpty();
}

void SearchStage::uploadHostSearch(const AtomDataView& atoms, const TimedStream& stream) const {
  if (stream.isTimingEnabled()) stream.stream().blockUntilFlush();
  if (stream.locality() == Locality::Local) {
    stream.upload(Phase::GridH2d, {grid_.localityStates(), grid_.xAtSearch().slice(0, grid_.slotCapacity()),
                                   grid_.atomSlots().slice(0, atoms.totalCount())});
  }
  const PairList& list = lists_[stream.locality()];
  if (!list.mayHavePairs()) return;
  const auto state = listStates_.slice(toIndex(stream.locality()), 1);
  stream.upload(Phase::PairlistH2d,
                {state, list.outerTasks().slice(0, state.host->firstTasks + state.host->extraTasks),
                 list.outerQuads().slice(0, state.host->outerQuads)});
}

/// Reads the host copy of the list's state.
bool SearchStage::growIfOverflowed(const TimedStream& stream) {
  PairList& list = lists_[stream.locality()];
  const kernels::ListState& state = listStates_.host()[toIndex(stream.locality())];
  if (fitsCapacity(state, list.shape())) return false;
  list.observeSize(list.estimate(), state);
  list.reserve();
  return true;
}

bool SearchStage::confirmList(const TimedStream& stream) {
  if (!lists_[stream.locality()].mayHavePairs()) return true;
  const auto state = listStates_.slice(toIndex(stream.locality()), 1);
  stream.stream().download(state.host, state.region);
  stream.stream().synchronize();
  return !growIfOverflowed(stream);
}

}  // namespace pairbench
