// Compares another program's forces with the reference's, allowing for that program's conventions.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "reference/judge.h"

namespace pairbench::reference {

/// Whether the program has spread the forces on System::virtualSites to their parents.
enum class VirtualSiteForces {
  Auto,  // whichever of the two is nearer to the forces
  Spread,
  Unspread,
};
inline constexpr std::array<std::string_view, 3> kVirtualSiteForcesNames = {"auto", "spread", "unspread"};

inline constexpr double kMaxAccuracy = 0.01;

struct ExternalOptions {
  double toleranceFactor = 1;  // as in JudgeOptions
  /// If set, the program may use any mesh method and grid. Its forces are compared with the converged Ewald
  /// sum, and this is the limit, up to kMaxAccuracy, on the RMS error over the RMS force.
  std::optional<double> accuracy;
  VirtualSiteForces virtualSites = VirtualSiteForces::Auto;
  /// Empty, or for each atom a bound (kJ/mol/nm) on the error from storing its force, or from subtracting
  /// another force. It is added to the atom's tolerance.
  std::span<const double> forceRounding;
  /// A bound (nm) on the difference between a coordinate in the frame and the one that the program used.
  double positionRounding = 0;
  const Forces* expected = nullptr;  // as in JudgeOptions
  AtomLabeler getAtomLabel;          // as in JudgeOptions
  /// Whether a failure is tested against its likely causes, which takes up to seven more reference
  /// calculations.
  bool findsCause = true;
};

struct ExternalVerdict : Verdict {
  Check accuracy;                          // NotChecked without ExternalOptions::accuracy
  bool areVirtualSitesSpread = false;      // in the expected forces
  std::optional<std::string> likelyCause;  // also in `reason`, and in the detail of the force check
};

/// `forces` must have a force for each atom. Throws InputError if an argument is invalid.
[[nodiscard]] ExternalVerdict judgeExternalForces(const System& system, const Frame& frame,
                                                  const Forces& forces, const ExternalOptions& options = {});

/// Throws InputError if `accuracy` is out of range, or if the terms of `interactions` have no mesh.
void validateAccuracy(double accuracy, const Interactions& interactions);

}  // namespace pairbench::reference
