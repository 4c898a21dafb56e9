// Runs PmeStage on a device, and compares its results with the reference's mesh.
#pragma once

#include <memory>
#include <optional>

#include "engine/pme/launch_plan.h"
#include "engine/pme/pme_stage.h"

namespace pairbench::test {

struct MeshCase {
  System system;  // with only the reciprocal term, and no exclusions
  Frame frame;
};

/// Returns the golden file's first frame on the given grid, which both meshes use.
MeshCase loadMeshCase(const std::string& name, const PmeGrid& grid);
/// Returns atoms at random positions, with random charges that do not sum to zero, and LJ-PME.
MeshCase makeRandomMeshCase(std::uint64_t seed, int atomCount, const Box& box, const PmeGrid& grid);

class StageRunner {
 public:
  StageRunner(Device& device, const System& system, std::optional<pme::DeviceLimits> limits = {});

  void setAtoms(const System& system);
  Forces computeForces(const Frame& frame, bool rebin = true, bool computeEnergies = true);
  [[nodiscard]] Timeline& timeline() { return timeline_; }

 private:
  Device& device_;
  Timeline timeline_;
  std::unique_ptr<Stream> stream_;
  PmeStage stage_;
  Array<Vec3f> positions_;
};

/// Expects each force, the energies and the virial within the reference's tolerances, and an RMS error of at
/// most 1e-5 of the RMS mesh force.
void expectMatchesReference(const MeshCase& meshCase, const Forces& actual);

}  // namespace pairbench::test
