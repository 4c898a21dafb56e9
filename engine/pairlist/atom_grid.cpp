#include "engine/pairlist/atom_grid.h"

#include "engine/pairlist/grid_shape.h"
#include "engine/pairlist/search_launcher.h"

namespace pairbench {

AtomGrid::AtomGrid(Device& device, SearchMode mode, int overriddenTypeCount, int ljTypeCount)
    : device_(device),
      mode_(mode),
      shape_{.overriddenTypeCount = overriddenTypeCount, .ljTypeCount = ljTypeCount} {
  localityStates_.allocate(device, kLocalities.size(), Placement::Both);
}

void AtomGrid::resize(const AtomDataView& atoms, const Box& box, double density) {
  for (const Locality locality : kLocalities)
    shape_.atomCount[toIndex(locality)] = atoms.atomCounts[locality];
  chooseGridShape(shape_, box, density);
  const Placement output = mode_ == SearchMode::Host ? Placement::Both : Placement::Device;
  const Placement scratch = mode_ == SearchMode::Host ? Placement::Host : Placement::Device;
  atomSlots_.reserve(device_, atoms.totalCount(), output);
  xAtSearch_.reserve(device_, slotCapacity(), output);
  sortScratch_.reserve(device_, slotCapacity(), scratch);
  cells_.reserve(device_, (atoms.atomCounts.nonLocal > 0 ? 2 : 1) * shape_.cellWords, scratch, 0.1);
  bounds_.reserve(device_, slotCapacity() + kernels::SpanClusters, scratch);
}

void AtomGrid::sortAtoms(const SearchLauncher& launcher, Locality locality, const AtomDataView& atoms,
                         const Slice<kernels::Geometry>& geometry) const {
  const int index = toIndex(locality);
  const int atomCount = shape_.atomCount[index];
  const int columnCount = shape_.size[0] * shape_.size[1];
  const int slotCount = shape_.slotCapacity[index];
  const auto cells = cells_.slice(index * shape_.cellWords, shape_.cellWords);
  const auto state = localityStates_.slice(index, 1);
  const auto slots = atoms.selectAtoms(locality, atomSlots());
  // The passes alternate between the scratch array and the output.
  const auto scratch = selectSlots(locality, sortScratch_.all());
  const auto output = selectSlots(locality, xAtSearch());

  launcher.fillBytes(cells, 0);
  launcher.fillBytes(output, 0xFF);
  launcher.run<kernels::countCells>("countCells", atomCount, shape_, index, reads(geometry),
                                    reads(atoms.selectAtoms(locality, atoms.positions)),
                                    reads(atoms.selectAtoms(locality, atoms.types)), writes(scratch),
                                    writes(cells), writes(slots), writes(state));
  launcher.run<kernels::sumColumns>("sumColumns", columnCount, shape_, index, writes(cells));
  launcher.run<kernels::assignColumnOffsets>("assignColumnOffsets", columnCount, shape_, index, writes(cells),
                                             writes(state));
  launcher.run<kernels::binAtoms>("binAtoms", atomCount, shape_, index, reads(scratch), reads(cells),
                                  reads(slots), writes(output));
  launcher.run<kernels::sortCells>("sortCells", slotCount, shape_, index, reads(state), reads(cells),
                                   reads(output), writes(scratch));
  launcher.run<kernels::formClusters>("formClusters", slotCount, shape_, index, reads(state), reads(scratch),
                                      writes(output), writes(slots), writes(selectSlots(locality, bounds())));
}

}  // namespace pairbench
