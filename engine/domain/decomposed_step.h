// The schedule of a step over several domains. docs/domains.md has a diagram.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "engine/domain/halo_exchange.h"
#include "engine/domain/mesh_exchange.h"

namespace pairbench::domain {

class DecomposedStep {
 public:
  /// The arguments are those of DomainSet, with at least two domains.
  DecomposedStep(const System& system, std::span<Device* const> devices, const EngineOptions& options,
                 const Communicator* communicator);
  DecomposedStep(const DecomposedStep&) = delete;
  DecomposedStep& operator=(const DecomposedStep&) = delete;
  /// Waits for the devices.
  ~DecomposedStep();

  std::int64_t launch(const Step& step);
  /// Returns the report combined over all domains and processes.
  [[nodiscard]] StepReport waitForReport(std::int64_t stepNumber);
  [[nodiscard]] Energies waitForMeshEnergies() const { return mesh_ ? mesh_->waitForEnergies() : Energies{}; }

  /// Null for a domain in another process.
  [[nodiscard]] Domain* getDomain(int index) const { return domains_.at(index).get(); }
  [[nodiscard]] const Interconnect& interconnect() const { return interconnect_; }

 private:
  [[nodiscard]] DomainPlacement choosePlacement(int index, std::span<Device* const> devices,
                                                const EngineOptions& options);
  void invalidateLists();
  void repartition(const StepPlan& plan);
  std::int64_t enqueueLocalWork(const Step& step, bool usesMesh);
  void enqueueNonLocalWork(bool exchangesPositions);
  void enqueueHomeForces(bool usesMesh);

  double range_;
  bool hasPairLists_, isResident_;
  std::optional<Box> validBox_;  // the latest; validating one takes microseconds
  bool requiresSearch_ = true;
  Interconnect interconnect_;
  std::map<const Device*, std::unique_ptr<Stream>> sharedStreams_;  // only with StreamMode::Single
  DomainTable domains_;
  std::vector<Domain*> localDomains_;
  Repartitioner repartitioner_;
  HaloExchange halo_;
  std::optional<MeshExchange> mesh_;
};

}  // namespace pairbench::domain
