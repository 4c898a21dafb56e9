// The names of the interaction kinds, and the options that override a system's interactions.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "engine/model/system.h"

namespace pairbench {

/// As system files and the command line spell them.
std::string_view toString(CoulombKind kind);
std::string_view toString(VdwKind kind);
/// These ignore letter case, take "pme" for "ewald", and throw InputError with the valid names.
CoulombKind parseCoulombKind(std::string_view name);
VdwKind parseVdwKind(std::string_view name);

/// Returns `name` in lower case, without surrounding whitespace, and with "_" for "-" and " ".
std::string normalizeName(std::string_view name);

/// One line, such as "Coulomb ewald 1 nm (beta 3.12341/nm), Lennard-Jones cutoff 1 nm". Terms other than
/// short-range, and their PME grids, are appended. Stored results use this text as a key, so it must not
/// change.
std::string describe(const Interactions& interactions);

/// Returns the kinds and parameters that define the pair potential, except c6 and c12. Unused ones are 0.
std::array<double, 10> getActiveParameters(const Interactions& interactions);

inline constexpr double kDefaultEwaldTolerance = 1e-5;

/// Each member is the command-line option of that name.
struct PhysicsOverrides {
  std::optional<std::string> coulomb;  // ewald (or pme), reaction-field, cutoff (no reaction field) or none
  std::optional<std::string> vdw;      // a name that parseVdwKind() accepts
  std::optional<double> cutoff;        // nm, both cut-offs
  std::optional<double> vdwCutoff;     // nm
  std::optional<double> vdwSwitch;     // nm
  std::optional<double> ewaldRtol;     // erfc(beta * Coulomb cut-off)

  bool operator==(const PhysicsOverrides&) const = default;
};

/// Returns whether the physics changed. A new cut-off keeps the Ewald tolerances and the width of the switch.
/// Throws InputError if the result is invalid, or if --ewald-rtol or --vdw-switch does not apply to the
/// system's interaction kind and no kind is given.
bool applyOverrides(Interactions& interactions, const PhysicsOverrides& overrides);

}  // namespace pairbench
