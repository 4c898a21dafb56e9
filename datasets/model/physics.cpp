#include "datasets/model/physics.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "datasets/model/term_names.h"
#include "engine/model/errors.h"
#include "engine/model/validate.h"
#include "support/strings.h"

namespace pairbench {
namespace {

// In the order of the enumerators.
constexpr std::array<std::string_view, 3> kCoulombNames{"none", "ewald", "reaction-field"};
constexpr std::array<std::string_view, 7> kVdwNames{"cutoff",
                                                    "force-switch",
                                                    "potential-switch",
                                                    "ewald",
                                                    "charmm-force-switch",
                                                    "charmm-potential-switch",
                                                    "lammps-force-switch"};

constexpr double kDefaultVdwEwaldTolerance = 1e-3;
constexpr double kDefaultSwitchWidth = 0.2;  // nm

template <typename Kind, std::size_t kCount>
Kind parseKind(std::string_view name, const std::array<std::string_view, kCount>& names,
               std::string_view parameter) {
  const std::string key = normalizeName(name);
  const auto match = std::ranges::find(names, key == "pme" ? "ewald" : key, normalizeName);
  if (match == names.end()) {
    throw InputError(
        fmt::format("{} is {:?}, but must be one of {}, pme", parameter, name, fmt::join(names, ", ")));
  }
  return static_cast<Kind>(match - names.begin());
}

void overrideCoulomb(Interactions& physics, const PhysicsOverrides& overrides) {
  const bool wasEwald = physics.coulomb == CoulombKind::Ewald;
  const double oldCutoff = physics.coulombCutoff;
  if (overrides.coulomb && trimAndLowercase(*overrides.coulomb) == "cutoff") {
    physics.coulomb = CoulombKind::ReactionField;
    physics.epsilonRf = physics.epsilonR;
  } else if (overrides.coulomb) {
    physics.coulomb = parseCoulombKind(*overrides.coulomb);
  }
  physics.coulombCutoff = overrides.cutoff.value_or(oldCutoff > 0 ? oldCutoff : physics.vdwCutoff);

  if (physics.coulomb != CoulombKind::Ewald) {
    if (overrides.ewaldRtol && !overrides.coulomb) {
      throw InputError(fmt::format("--ewald-rtol needs --coulomb ewald: this system's coulomb is {}",
                                   toString(physics.coulomb)));
    }
  } else if (overrides.ewaldRtol || !wasEwald) {
    physics.ewaldBeta =
        computeEwaldBeta(physics.coulombCutoff, overrides.ewaldRtol.value_or(kDefaultEwaldTolerance));
  } else {
    physics.ewaldBeta *= oldCutoff / physics.coulombCutoff;
  }
}

void overrideVdw(Interactions& physics, const PhysicsOverrides& overrides) {
  const VdwKind oldKind = physics.vdw;
  const double oldCutoff = physics.vdwCutoff;
  if (overrides.vdw) physics.vdw = parseVdwKind(*overrides.vdw);
  physics.vdwCutoff = overrides.vdwCutoff.value_or(overrides.cutoff.value_or(oldCutoff));

  if (isSwitched(physics.vdw)) {
    const double start = isSwitched(oldKind) ? physics.vdwSwitch + (physics.vdwCutoff - oldCutoff)
                                             : physics.vdwCutoff - kDefaultSwitchWidth;
    physics.vdwSwitch = overrides.vdwSwitch.value_or(std::max(start, 0.0));
  } else if (overrides.vdwSwitch && !overrides.vdw) {
    throw InputError(
        fmt::format("--vdw-switch needs --vdw force-switch or potential-switch: this system's vdw is {}",
                    toString(physics.vdw)));
  }
  if (physics.vdw == VdwKind::Ewald) {
    physics.vdwEwaldBeta = oldKind == VdwKind::Ewald
                               ? physics.vdwEwaldBeta * (oldCutoff / physics.vdwCutoff)
                               : computeVdwEwaldBeta(physics.vdwCutoff, kDefaultVdwEwaldTolerance);
  }
}

std::string describeTerms(const Interactions& interactions) {
  if (interactions.terms == Terms{}) return "";
  std::string text = ", terms " + formatTerms(interactions.terms);
  if (!interactions.terms.reciprocal) return text;
  const auto appendGrid = [&text](std::string_view label, const PmeGrid& grid) {
    text += fmt::format(", {} grid {} (order {})", label, formatGridSize(grid.size), grid.order);
  };
  if (interactions.coulomb == CoulombKind::Ewald) appendGrid("PME", interactions.pmeGrids.coulomb);
  if (interactions.vdw == VdwKind::Ewald) appendGrid("LJ-PME", interactions.pmeGrids.dispersion);
  return text;
}

}  // namespace

std::string normalizeName(std::string_view name) {
  std::string normalized = trimAndLowercase(name);
  std::ranges::replace(normalized, '-', '_');
  std::ranges::replace(normalized, ' ', '_');
  return normalized;
}

std::string_view toString(CoulombKind kind) { return kCoulombNames.at(static_cast<std::size_t>(kind)); }
std::string_view toString(VdwKind kind) { return kVdwNames.at(static_cast<std::size_t>(kind)); }

CoulombKind parseCoulombKind(std::string_view name) {
  return parseKind<CoulombKind>(name, kCoulombNames, "coulomb");
}
VdwKind parseVdwKind(std::string_view name) { return parseKind<VdwKind>(name, kVdwNames, "vdw"); }

std::string describe(const Interactions& interactions) {
  const auto& p = interactions;
  std::string text = fmt::format("Coulomb {}", toString(p.coulomb));
  if (p.coulomb != CoulombKind::None) {
    text += fmt::format(" {:g} nm (", p.coulombCutoff);
    if (p.coulomb == CoulombKind::Ewald) {
      text += fmt::format("beta {:g}/nm", p.ewaldBeta);
    } else {
      text += p.epsilonRf == 0 ? "epsilon_rf infinite" : fmt::format("epsilon_rf {:g}", p.epsilonRf);
    }
    text += p.epsilonR == 1 ? ")" : fmt::format(", epsilon_r {:g})", p.epsilonR);
  }
  text += fmt::format(", Lennard-Jones {} {:g} nm", toString(p.vdw), p.vdwCutoff);
  if (isSwitched(p.vdw)) text += fmt::format(" (from {:g} nm)", p.vdwSwitch);
  if (p.vdw == VdwKind::Ewald) text += fmt::format(" (beta {:g}/nm)", p.vdwEwaldBeta);
  if (!p.potentialShift) text += ", not shifted";
  return text + describeTerms(p);
}

std::array<double, 10> getActiveParameters(const Interactions& interactions) {
  const auto& p = interactions;
  const bool hasCoulomb = p.coulomb != CoulombKind::None;
  return {static_cast<double>(p.coulomb),
          hasCoulomb ? p.coulombCutoff : 0,
          hasCoulomb ? p.epsilonR : 0,
          p.coulomb == CoulombKind::Ewald ? p.ewaldBeta : 0,
          p.coulomb == CoulombKind::ReactionField ? p.epsilonRf : 0,
          static_cast<double>(p.vdw),
          p.vdwCutoff,
          isSwitched(p.vdw) ? p.vdwSwitch : 0,
          p.vdw == VdwKind::Ewald ? p.vdwEwaldBeta : 0,
          static_cast<double>(p.potentialShift)};
}

bool applyOverrides(Interactions& interactions, const PhysicsOverrides& overrides) {
  if (overrides.cutoff && !(*overrides.cutoff > 0)) {
    throw InputError(fmt::format("--cutoff must be a positive number, not {}", *overrides.cutoff));
  }
  const auto oldParameters = getActiveParameters(interactions);
  overrideCoulomb(interactions, overrides);
  overrideVdw(interactions, overrides);
  validate(interactions);
  // A beta that is recomputed from the same tolerance may differ in its last digits.
  return !std::ranges::equal(oldParameters, getActiveParameters(interactions),
                             [](double a, double b) { return std::abs(a - b) <= 1e-13 * std::abs(a); });
}

}  // namespace pairbench
