#include "engine/domain/domain_set.h"

#include <fmt/format.h>

#include <numeric>
#include <optional>
#include <stdexcept>
#include <utility>

#include "engine/domain/decomposed_step.h"
#include "engine/model/errors.h"
#include "engine/pme/pme_stage.h"

namespace pairbench {

/// Exactly one of `single` and `several` is set. One domain needs no exchange, so it is a plain Engine.
struct DomainSet::Implementation {
  /// Returns null if there is only one domain.
  [[nodiscard]] domain::Domain* findDomain(int index) const {
    if (index < 0 || index >= domainCount || (several && several->getDomain(index) == nullptr))
      throw std::logic_error(fmt::format("domain {} is not one of DomainSet::localDomains()", index));
    return several ? several->getDomain(index) : nullptr;
  }

  EngineOptions options;
  int domainCount = 0;
  std::vector<int> localDomains;
  std::unique_ptr<Engine> single;
  std::vector<std::int32_t> singleHomeAtoms;  // filled on first use
  std::unique_ptr<domain::DecomposedStep> several;
};

DomainSet::DomainSet(const System& system, std::span<Device* const> devices, const EngineOptions& options,
                     const Communicator* communicator)
    : self_(std::make_unique<Implementation>()) {
  Implementation& self = *self_;
  self.options = options;
  self.domainCount = static_cast<int>(devices.size());
  for (int index = 0; index < self.domainCount; ++index) {
    if (devices[index] != nullptr) self.localDomains.push_back(index);
  }
  if (devices.empty() || self.localDomains.size() != (communicator != nullptr ? 1 : devices.size())) {
    throw InputError(fmt::format(
        "{} of the {} entries of `devices` are not null: a DomainSet needs {}", self.localDomains.size(),
        devices.size(),
        communicator != nullptr ? "exactly one with a communicator" : "a device for each domain"));
  }
  if (self.domainCount > 1) {
    self.several = std::make_unique<domain::DecomposedStep>(system, devices, options, communicator);
  } else {
    self.single = std::make_unique<Engine>(*devices.front(), system.interactions, options);
    self.single->setAtoms(allAtoms(system));
  }
}

DomainSet::~DomainSet() = default;

DomainSet::MemoryEstimate DomainSet::estimateDeviceBytes(std::size_t atomCount, int domainCount,
                                                         double density, const Interactions& interactions,
                                                         const EngineOptions& options) {
  if (domainCount == 1) return {Engine::estimateDeviceBytes(atomCount, density, interactions, options)};
  const std::size_t homeCount = atomCount / domainCount;
  Interactions part = interactions;
  part.terms = {.shortRange = interactions.terms.shortRange};
  MemoryEstimate estimate{Engine::estimateDeviceBytes(homeCount, density, part, options) +
                          3 * homeCount * sizeof(domain::AtomRecord)};  // home, outgoing and incoming
  if (interactions.hasMesh() || interactions.terms.oneFour) {
    constexpr std::size_t kMeshBytesPerAtom = 84;  // positions and forces in both orders, and the topology
    estimate.meshBytes =
        kMeshBytesPerAtom * atomCount + PmeStage::estimateDeviceBytes(interactions, atomCount);
  }
  return estimate;
}

int DomainSet::domainCount() const { return self_->domainCount; }
std::span<const int> DomainSet::localDomains() const { return self_->localDomains; }
const EngineOptions& DomainSet::options() const { return self_->options; }

std::span<const std::int32_t> DomainSet::getHomeAtoms(int domain) {
  if (auto* found = self_->findDomain(domain)) return found->atoms().fetchHomeIds();
  std::vector<std::int32_t>& atoms = self_->singleHomeAtoms;
  if (atoms.empty()) {
    atoms.resize(self_->single->positions().size());
    std::iota(atoms.begin(), atoms.end(), 0);
  }
  return atoms;
}

std::span<Vec3f> DomainSet::positions(int domain) {
  auto* found = self_->findDomain(domain);
  return found ? found->atoms().homePositions().hostSpan() : self_->single->positions();
}

std::span<const Vec3f> DomainSet::forces(int domain) {
  auto* found = self_->findDomain(domain);
  return found ? found->getHomeForces().hostSpan() : self_->single->forces();
}

Region DomainSet::devicePositions(int domain) {
  auto* found = self_->findDomain(domain);
  return found ? found->atoms().homePositions().region : self_->single->devicePositions();
}

Region DomainSet::deviceForces(int domain) {
  auto* found = self_->findDomain(domain);
  return found ? found->getHomeForces().region : self_->single->deviceForces();
}

Region DomainSet::deviceHomeAtoms(int domain) {
  auto* found = self_->findDomain(domain);
  return found ? found->atoms().homeIds().region : Region{};
}

Stream& DomainSet::stream(int domain) {
  auto* found = self_->findDomain(domain);
  return (found ? found->engine() : *self_->single).stream(Locality::Local);
}

Engine* DomainSet::getEngine(int domain) {
  if (self_->single) return domain == 0 ? self_->single.get() : nullptr;
  auto* found = self_->several->getDomain(domain);
  return found ? &found->engine() : nullptr;
}

std::int64_t DomainSet::launch(const Step& step) {
  if (self_->several) return self_->several->launch(step);
  const std::int64_t stepNumber = self_->single->launchLocal(step);
  self_->single->launchNonLocal();
  return stepNumber;
}

StepReport DomainSet::report(std::int64_t step) {
  return self_->several ? self_->several->waitForReport(step) : self_->single->report(step);
}

void DomainSet::fetchForces() {
  if (self_->single) return self_->single->fetchForces();
  for (const int domain : localDomains()) {
    const Slice<Vec3f> home = self_->findDomain(domain)->getHomeForces();
    if (options().data == DataMode::Resident && home.size() > 0)
      stream(domain).download(home.host, home.region);
    stream(domain).synchronize();
  }
}

Energies DomainSet::energies() {
  Energies total;
  for (const int domain : localDomains()) total += getEngine(domain)->energies();
  if (self_->several) total += self_->several->waitForMeshEnergies();
  return total;
}

std::set<Transport> DomainSet::getUsedTransports() const {
  return self_->several ? self_->several->interconnect().usedTransports() : std::set<Transport>{};
}

StepController makeStepController(DomainSet& domains, StepController::PositionWriter writePositions,
                                  const ListSettings& settings, int reportLag) {
  validateReportLag(reportLag, domains.options().data);
  const double range = domains.getEngine(domains.localDomains().front())->range();
  return {ListSchedule(range, settings, domains.options().search),
          [&domains, write = std::move(writePositions)](std::int64_t time, Step step) {
            step.box = write(time);
            return domains.launch(step);
          },
          [&domains](std::int64_t stepNumber) { return domains.report(stepNumber); }, reportLag};
}

}  // namespace pairbench
