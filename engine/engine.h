// The nonbonded forces of one domain on one device.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "engine/atom_set.h"
#include "engine/device/device.h"
#include "engine/list_schedule.h"
#include "engine/model/energies.h"
#include "engine/model/options.h"
#include "engine/model/system.h"
#include "engine/timeline.h"

namespace pairbench {

class StepPipeline;
struct DomainRole;
namespace domain {
class Domain;
}  // namespace domain

struct Step {
  Box box{};
  Output output = Output::Forces;
  /// If set, the step searches. It must be set after setAtoms() or an invalid report: that search waits until
  /// its lists fit, so it is always valid. Other searches do not wait, and report an overflow as invalid.
  std::optional<ListBuffers> search;
  /// The positions are those of the previous step, so this one does not add to StepReport::listAge.
  bool isRepeat = false;
  /// A search always prunes. All domains of a system must get the same mode.
  PruneMode prune = PruneMode::IfNeeded;
};

struct ListStatistics {
  std::int64_t clusterPairs = 0;    // in the outer list
  std::int64_t pairsEvaluated = 0;  // if a step processes the whole inner buffer
};

/// A step, with the lines that only a caller's own decomposition needs marked * (DomainSet does all of this):
///
///     write the home positions              (* on a search step, setAtoms() first and the halo's too)
///     n = launchLocal(step)
///   * send sharedPositions(), receive the halo into positions()
///     launchNonLocal()
///   * wait(NonLocal), send the halo's forces(), addSharedForces(received)
///     report(n), and use the forces if it is valid
///
/// With resident data and no halo, nothing before report() waits for the device, which may run
/// kReportsKept - 1 steps behind. Otherwise a step must be reported before positions() is written again.
class Engine {
 public:
  static constexpr int kReportsKept = 4;

  /// Computes the sum of Interactions::terms. The device must outlive the engine. Kernels are compiled on
  /// first use.
  Engine(Device& device, const Interactions& interactions, const EngineOptions& options = {});
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  /// Estimates the device memory of one domain of uniform `density` (atoms/nm^3).
  static std::size_t estimateDeviceBytes(std::size_t atomCount, double density,
                                         const Interactions& interactions, const EngineOptions& options);

  /// Waits for earlier steps, and invalidates the spans and regions below. Throws InputError, and keeps the
  /// previous atoms, if `atoms` is not valid. With a halo, PME and 1-4 pairs need a DomainSet.
  void setAtoms(const AtomSet& atoms);

  /// Pinned host memory: home atoms, then halo. With resident data only the halo's part is used.
  [[nodiscard]] std::span<Vec3f> positions();
  [[nodiscard]] std::span<const Vec3f> forces();
  /// For resident data: the home atoms' Vec3f on the device. Use them on stream(Local), writing the positions
  /// before launchLocal() and reading the forces after launchNonLocal().
  [[nodiscard]] Region devicePositions();
  [[nodiscard]] Region deviceForces();
  [[nodiscard]] Stream& stream(Locality locality);

  /// Starts a step and returns its number, counted from 0. Throws InputError for a bad box.
  std::int64_t launchLocal(const Step& step);
  /// Enqueues the rest of the step. Call it even if there is no halo.
  void launchNonLocal();

  /// Whether the latest step's forces on the home atoms (Local) or the halo (NonLocal) have arrived.
  [[nodiscard]] bool poll(Locality locality);
  void wait(Locality locality);
  /// Waits for one of the last kReportsKept steps. Throws InputError if a position was not finite.
  [[nodiscard]] StepReport report(std::int64_t step);

  /// The positions of AtomSet::shared in this step. Waits for them if data is resident.
  [[nodiscard]] std::span<const Vec3f> sharedPositions();
  /// Adds other domains' forces to those of AtomSet::shared, on the host or the device. Waits for the local
  /// forces.
  void addSharedForces(std::span<const Vec3f> forces);

  /// Waits for the latest step, and with resident data copies the home atoms' forces to forces(), untimed.
  void fetchForces();
  /// This domain's share in the latest step, whose output must be ForcesAndEnergies. Waits for that step.
  [[nodiscard]] Energies energies();
  /// As of the latest report.
  [[nodiscard]] ListStatistics getListStatistics(Locality locality) const;
  /// Returns the name of the force kernel variant that computes `output`.
  [[nodiscard]] std::string getKernelName(Output output) const;

  [[nodiscard]] const EngineOptions& options() const;
  /// Interactions::range(), in nm.
  [[nodiscard]] double range() const;
  [[nodiscard]] Timeline& timeline();

 private:
  friend class domain::Domain;
  Engine(Device& device, const Interactions& interactions, const EngineOptions& options,
         const DomainRole& role);
  [[nodiscard]] StepPipeline& pipeline();
  void invalidateLists();
  /// Enqueues the non-local stream's work, which launchNonLocal() leaves out for a DomainRole.
  void launchHalo();

  struct Implementation;
  std::unique_ptr<Implementation> self_;
};

}  // namespace pairbench
