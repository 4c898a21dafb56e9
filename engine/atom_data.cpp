#include "engine/atom_data.h"

#include <algorithm>
#include <utility>

namespace pairbench {
namespace {

constexpr std::size_t kMinParallelElements = 50'000;

template <class T>
void copyInParallel(const std::vector<T>& values, T* destination) {
#pragma omp parallel for if (values.size() > kMinParallelElements)
  for (std::size_t k = 0; k < values.size(); ++k) destination[k] = values[k];
}

/// Compacts a CSR table in place.
void removeRepeatedExclusions(std::span<std::uint32_t> start, std::int32_t* excluded) {
  std::uint32_t count = 0;
  for (std::size_t atom = 0; atom + 1 < start.size(); ++atom) {
    const std::span row(excluded + start[atom], excluded + start[atom + 1]);
    start[atom] = count;
    std::ranges::sort(row);
    for (const std::int32_t partner : row) {
      if (count == start[atom] || partner != excluded[count - 1]) excluded[count++] = partner;
    }
  }
  start.back() = count;
}

}  // namespace

AtomData::AtomData(Device& device, const PairPotential& potential, const EngineOptions& options,
                   bool hasExclusionStage)
    : device_(device),
      potential_(potential),
      uploadsEverySearch_(options.uploadsParametersAtSearch()),
      hasExclusionStage_(hasExclusionStage),
      exclusionPlacement_(options.search == SearchMode::Host && !hasExclusionStage ? Placement::Host
                                                                                   : Placement::Both) {}

void AtomData::set(const AtomSet& atoms) {
  const std::size_t count = atoms.size();
  isUploaded_ = false;
  view_ = {};
  positions_.reserve(device_, count, Placement::Both);
  charges_.reserve(device_, count, Placement::Both);
  types_.reserve(device_, count, Placement::Both);
  exclusionStart_.reserve(device_, count + 1, exclusionPlacement_);
  excluded_.reserve(device_, atoms.excluded.size(), exclusionPlacement_);
  copyInParallel(atoms.exclusionStart, exclusionStart_.host());
  copyInParallel(atoms.excluded, excluded_.host());
  if (hasExclusionStage_) removeRepeatedExclusions({exclusionStart_.host(), count + 1}, excluded_.host());

  float* charges = charges_.host();
  std::uint32_t* types = types_.host();
#pragma omp parallel for if (count > kMinParallelElements)
  for (std::size_t atom = 0; atom < count; ++atom) {
    charges[atom] = static_cast<float>(potential_.chargeScale * atoms.charges[atom]);
    types[atom] = potential_.lj.typeOfSpecies[atoms.species[atom]];
  }
  view_ = {{static_cast<int>(atoms.homeCount), static_cast<int>(count - atoms.homeCount)},
           positions_.slice(0, count),
           charges_.slice(0, count),
           types_.slice(0, count),
           exclusionStart_.slice(0, count + 1),
           excluded_.slice(0, exclusionStart_.host()[count])};
}

std::vector<Transfer> AtomData::takeUploads() {
  const bool isFirst = !std::exchange(isUploaded_, true);
  std::vector<Transfer> transfers;
  if (isFirst || uploadsEverySearch_) transfers = {view_.charges, view_.types};
  if (isFirst && exclusionPlacement_ == Placement::Both)
    transfers.insert(transfers.end(), {view_.exclusionStart, view_.excluded});
  return transfers;
}

}  // namespace pairbench
