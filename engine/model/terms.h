#pragma once

namespace pairbench {

/// The parts of the nonbonded force that a calculation sums. docs/physics.md defines them.
struct Terms {
  /// Pairs within the cut-offs, with the Ewald self terms and the corrections of excluded pairs in range.
  bool shortRange = true;
  /// The PME meshes, the net-charge term, and the corrections of excluded pairs beyond the cut-offs.
  bool reciprocal = false;
  /// System::oneFourPairs.
  bool oneFour = false;

  bool operator==(const Terms&) const = default;
};

}  // namespace pairbench
