// The nonbonded forces of a whole system, decomposed into spatial domains on one or more devices.
#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <span>

#include "engine/domain/communicator.h"
#include "engine/domain/transport.h"
#include "engine/step_controller.h"

namespace pairbench {

/// Each domain owns its home atoms. A step:
///
///     for each local domain, write the positions of getHomeAtoms()
///     n = launch(step)
///     report(n), and if it is valid, read the forces on getHomeAtoms()
///
/// A search step moves atoms between domains inside launch(), which changes the home atoms, and invalidates
/// all spans and regions. Any other step with resident data and HaloMode::Device only enqueues work, unless
/// it must stage its messages or give them to the Communicator. makeStepController() runs the loop.
class DomainSet {
 public:
  /// `devices` has the device of each domain; several domains may share one. With a `communicator`, each
  /// process has one domain and null for the others, and all processes make the same calls of the
  /// constructor, launch(), report() and the destructor. The devices and the communicator must outlive the
  /// set, but `system` need not. Throws InputError if the system or the devices are not valid.
  DomainSet(const System& system, std::span<Device* const> devices, const EngineOptions& options = {},
            const Communicator* communicator = nullptr);
  DomainSet(const DomainSet&) = delete;
  DomainSet& operator=(const DomainSet&) = delete;
  ~DomainSet();

  struct MemoryEstimate {
    std::size_t domainBytes = 0;  // for each domain
    std::size_t meshBytes = 0;    // in addition, on the device of domain 0
  };
  /// Estimates the device memory for a system of uniform `density` (atoms/nm^3), without the halos.
  static MemoryEstimate estimateDeviceBytes(std::size_t atomCount, int domainCount, double density,
                                            const Interactions& interactions, const EngineOptions& options);

  [[nodiscard]] int domainCount() const;
  /// The indices of the domains in this process. The functions below take one of them.
  [[nodiscard]] std::span<const int> localDomains() const;

  /// Returns the home atoms' indices in the system, ascending. The first call after a search waits for the
  /// domain.
  [[nodiscard]] std::span<const std::int32_t> getHomeAtoms(int domain);
  /// Pinned host memory for the home atoms. With resident data, only fetchForces() uses it.
  [[nodiscard]] std::span<Vec3f> positions(int domain);
  [[nodiscard]] std::span<const Vec3f> forces(int domain);

  /// For resident data: the home atoms' Vec3f and 32-bit indices on the device. Use them on stream(domain).
  /// With one domain the atoms are in the system's order, and the region of indices is empty.
  [[nodiscard]] Region devicePositions(int domain);
  [[nodiscard]] Region deviceForces(int domain);
  [[nodiscard]] Region deviceHomeAtoms(int domain);
  [[nodiscard]] Stream& stream(int domain);

  /// Starts a step and returns its number, counted from 0. The rules of Step::search apply.
  std::int64_t launch(const Step& step);
  /// Waits for one of the last Engine::kReportsKept steps, and returns its report over all domains and
  /// processes. With DataMode::Offload, it must be the latest step, whose forces() are then ready.
  [[nodiscard]] StepReport report(std::int64_t step);
  /// Waits for the latest step, and with resident data copies the forces to forces(), untimed.
  void fetchForces();
  /// Returns this process's share in the latest step, whose output must be ForcesAndEnergies. Waits for it.
  [[nodiscard]] Energies energies();

  /// The transports between this process's domains and any others, in all steps so far.
  [[nodiscard]] std::set<Transport> getUsedTransports() const;
  /// For a domain's timeline and list statistics. Null for a domain in another process.
  [[nodiscard]] Engine* getEngine(int domain);
  [[nodiscard]] const EngineOptions& options() const;

 private:
  struct Implementation;
  std::unique_ptr<Implementation> self_;
};

/// Returns the step loop of `domains`, which must outlive it. `writePositions` writes the home positions of
/// every local domain. The other arguments are as for a single engine.
StepController makeStepController(DomainSet& domains, StepController::PositionWriter writePositions,
                                  const ListSettings& settings = {}, int reportLag = 0);

}  // namespace pairbench
