// The forces of a whole system in one call, on the caller's own arrays and stream.
#pragma once

#include <memory>
#include <optional>

#include "engine/step_controller.h"
#include "engine/vector_layout.h"

namespace pairbench {

/// One vector per atom: in `buffer`, such as one from Device::borrowBuffer(), or if that is null at `host`.
template <class Pointer>
struct VectorArray {
  Pointer host = nullptr;
  Buffer* buffer = nullptr;
  VectorLayout layout;
};

struct ForceCalculation {
  Box box{};
  VectorArray<const void*> positions;
  VectorArray<void*> forces;
  WriteMode writeMode = WriteMode::Overwrite;
  bool computesEnergies = false;
  /// The buffers are used after this stream's earlier commands and before its later ones. It may come from
  /// Device::borrowStream(). Null means ForceCalculator::stream(), which saves two dependencies.
  Stream* stream = nullptr;
};

class ForceCalculator {
 public:
  /// The device must outlive the calculator. EngineOptions::data and ::reportsEarly are not used.
  ForceCalculator(Device& device, const System& system, const EngineOptions& options = {},
                  const ListSettings& lists = {});
  ForceCalculator(const ForceCalculator&) = delete;
  ForceCalculator& operator=(const ForceCalculator&) = delete;
  ~ForceCalculator();

  /// Searches and replays as needed, and writes only forces from valid pair lists. For forces in a buffer and
  /// no energies, it returns once the lists are known to be valid, while the force kernels still run. If
  /// atoms overlap so that a force is not finite, it is then the next call that throws InputError. After an
  /// InputError the forces are unchanged, and the calculator can be used again.
  std::optional<Energies> compute(const ForceCalculation& calculation);

  [[nodiscard]] Stream& stream();
  /// Since construction or the latest exception from a step.
  [[nodiscard]] const StepTotals& totals() const;

 private:
  class Implementation;
  std::unique_ptr<Implementation> self_;
};

}  // namespace pairbench
