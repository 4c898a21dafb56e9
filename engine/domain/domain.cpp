#include "engine/domain/domain.h"

#include <cstdlib>

namespace pairbench::domain {
namespace {

std::vector<AtomRecord> makeInitialRecords(int index, int domainCount, const AtomSet& atoms,
                                           const ExclusionPatterns& patterns,
                                           const PairPotential& potential) {
  const std::size_t end = atoms.size() * (index + 1) / domainCount;
  std::vector<AtomRecord> records;
  records.reserve(atoms.size() / domainCount + 1);
  for (std::size_t atom = atoms.size() * index / domainCount; atom < end; ++atom) {
    records.push_back({.id = static_cast<int>(atom),
                       .charge = static_cast<float>(potential.chargeScale * atoms.charges[atom]),
                       .type = potential.lj.typeOfSpecies[atoms.species[atom]],
                       .pattern = patterns.offsetByAtom[atom]});
  }
  return records;
}

}  // namespace

Domain::Domain(const DomainPlacement& placement, const Interactions& interactions,
               const EngineOptions& options, const AtomSet& allAtoms, const ExclusionPatterns& patterns)
    : index_(placement.index),
      device_(*placement.device),
      predecessor_(placement.predecessor),
      delegationFlag_(interactions.hasMesh() ? device_.createBuffer(sizeof(std::uint32_t)) : nullptr),
      engine_(device_, interactions, options,
              DomainRole{allAtoms.charges, delegationFlag_ ? getFullRegion(*delegationFlag_) : Region{},
                         placement.sharedStream, predecessor_ != nullptr}),
      atoms_(device_, getStream(), options,
             makeInitialRecords(index_, placement.domainCount, allAtoms, patterns, potential()),
             patterns.words) {
  if (predecessor_ != nullptr) predecessor_->forcesComplete_ = device_.createEvent();
}

TimedStream Domain::getStream(Locality streamLocality, Locality workLocality) {
  return {engine_.stream(streamLocality), engine_.timeline(), workLocality};
}

void Domain::commitAtoms() {
  // The grid and the list sizes follow the density, which only a search that waits for its lists measures.
  const int atomCount = atoms_.view().totalCount();
  if (4 * std::abs(atomCount - measuredAtomCount_) > measuredAtomCount_) {
    invalidateLists();
    measuredAtomCount_ = atomCount;
  }
  engine_.pipeline().setDeviceAtoms(atoms_.view());
}

void Domain::launchNonLocalWork() {
  engine_.launchHalo();
  if (predecessor_ == nullptr) engine_.launchNonLocal();
}

void Domain::launchDeferredWork() {
  if (predecessor_ == nullptr) return;
  getStream().stream().waitFor(*predecessor_->forcesComplete_);
  engine_.launchNonLocal();
}

void Domain::markForcesComplete() {
  if (forcesComplete_) getStream().stream().record(*forcesComplete_);
}

void Domain::setExclusionDelegation(bool delegates) {
  if (delegationFlag_) getStream().stream().fill(getFullRegion(*delegationFlag_), delegates ? 1 : 0);
}

}  // namespace pairbench::domain
