#include "datasets/import/gromacs/settings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <initializer_list>
#include <limits>

#include "engine/model/validate.h"

namespace pairbench::importing {
namespace {

/// Interprets the settings as grompp does for the Verlet scheme, and reports each default that it uses.
class SettingsInterpreter {
 public:
  SettingsInterpreter(const GromacsSettings& settings, MolecularSystem& molecular, Summary& summary)
      : settings_(settings),
        molecular_(molecular),
        interactions_(molecular.topology.system.interactions),
        summary_(summary) {}

  void apply() {
    rejectUnsupportedModels();
    const auto coulombShift = readCoulomb();
    const auto vdwShift = readVdw();
    interactions_.potentialShift = coulombShift.value_or(vdwShift.value_or(true));
    if (coulombShift && vdwShift && *coulombShift != *vdwShift) {
      summary_.assumed.emplace_back(
          "that coulomb-modifier also applies to Lennard-Jones, as a system file shifts both potentials or "
          "neither. This changes only the energy");
    }
    readOptionalData("the PME grid", summary_, [&] { readMesh(); });
    readOptionalData("the time step", summary_, [&] { readTimeStep(); });
    if (!usedDefaults_.empty()) {
      summary_.assumed.push_back(fmt::format("GROMACS's defaults {}", fmt::join(usedDefaults_, ", ")));
    }
    if (findKeyword("DispCorr", "no") != "no") {
      summary_.omitted.emplace_back("the dispersion correction");
    }
    summary_.omitted.emplace_back("the other run parameters, such as coupling, pulling and applied fields");
  }

 private:
  using Choices = std::initializer_list<std::string_view>;

  static bool matchesAny(std::string_view value, Choices choices) {
    return std::ranges::count(choices, value) != 0;
  }

  /// Returns the normalised value of `name`. Does not report the use of `defaultValue`.
  [[nodiscard]] std::string findKeyword(std::string_view name, std::string_view defaultValue) const {
    const auto* setting = settings_.find(name);
    return normalizeKeyword(setting != nullptr ? setting->value : defaultValue);
  }

  [[nodiscard]] int findInteger(std::string_view name, int defaultValue, int min) const {
    const auto* setting = settings_.find(name);
    if (setting == nullptr) return defaultValue;
    return static_cast<int>(
        setting->location.parseInteger(setting->value, name, min, std::numeric_limits<int>::max()));
  }

  void requireChoice(std::string_view name, Choices choices, std::string_view description = {}) const {
    const auto* setting = settings_.find(name);
    if (setting == nullptr || matchesAny(normalizeKeyword(setting->value), choices)) return;
    setting->location.fail(formatUnsupported(fmt::format("{} = {}{}{}", name, quoteExcerpt(setting->value),
                                                         description.empty() ? "" : ", for ", description)));
  }

  GromacsSettings::Setting getSetting(std::string_view name, std::string_view defaultValue) {
    if (const auto* setting = settings_.find(name)) return *setting;
    usedDefaults_.push_back(fmt::format("{} = {}", name, defaultValue));
    return {defaultValue};
  }

  std::string readChoice(std::string_view name, std::string_view defaultValue, Choices choices) {
    requireChoice(name, choices);
    return normalizeKeyword(getSetting(name, defaultValue).value);
  }

  /// A dump writes a permittivity of 0, which means infinity, as "inf".
  double readNumber(std::string_view name, std::string_view defaultValue) {
    const auto [value, location] = getSetting(name, defaultValue);
    if (name.starts_with("epsilon") && matchesAny(value, {"inf", "infinity"})) return 0;
    const double number = location.parseReal(value, name);
    if (number < 0) location.fail(fmt::format("{} must not be negative", name));
    if (contains(name, "rtol") && (number == 0 || number >= 1))
      location.fail(fmt::format("{} must lie between 0 and 1", name));
    return number;
  }

  void rejectUnsupportedModels() {
    requireChoice("cutoff-scheme", {"verlet"}, "charge groups");
    requireChoice("pbc", {"xyz"}, "a box that is not periodic in all directions");
    if (findInteger("nwall", 0, 0) != 0) requireChoice("nwall", {}, "walls");
    molecular_.usesFreeEnergy = findKeyword("free-energy", "no") != "no";
    if (molecular_.usesFreeEnergy) requireChoice("couple-moltype", {}, "perturbed atoms with free-energy");
    requireChoice("implicit-solvent", {"no"});
    requireChoice("energygrp-excl", {}, "exclusions between energy groups");
    requireChoice("energygrp-table", {}, "tabulated potentials");
    requireChoice("QMMM", {"no", "false"});
    requireChoice("qmmm-cp2k-active", {"no", "false"}, "QM/MM");
    requireChoice("nnpot-active", {"no", "false"}, "a neural network potential");
    requireChoice("fmm-backend", {"inactive"}, "the fast multipole method");
    if (findKeyword("integrator", "md") == "mimic") {
      requireChoice("integrator", {}, "QM/MM");
    }
  }

  /// Returns whether the potential is shifted, or nothing if the interaction kind determines that.
  std::optional<bool> readCoulomb() {
    const auto type = readChoice("coulombtype", "Cut-off",
                                 {"pme", "ewald", "p3mad", "cutoff", "reactionfield", "reactionfieldzero"});
    const auto modifier = readChoice("coulomb-modifier", "Potential-shift",
                                     {"potentialshift", "potentialshiftverlet", "none", "exactcutoff"});
    const bool isShifted = modifier.starts_with("potentialshift");
    interactions_.coulombCutoff = readNumber("rcoulomb", "1");
    interactions_.epsilonR = readNumber("epsilon-r", "1");
    if (interactions_.epsilonR == 0) {
      interactions_.coulomb = CoulombKind::None;
      interactions_.epsilonR = 1;
      return {};
    }
    if (matchesAny(type, {"pme", "ewald", "p3mad"})) {
      interactions_.coulomb = CoulombKind::Ewald;
      interactions_.ewaldBeta =
          computeEwaldBeta(interactions_.coulombCutoff, readNumber("ewald-rtol", "1e-5"));
      return isShifted;
    }
    interactions_.coulomb = CoulombKind::ReactionField;
    if (type == "cutoff") {
      interactions_.epsilonRf = interactions_.epsilonR;
      if (!isShifted)
        summary_.assumed.emplace_back("a shifted Coulomb potential, which changes only the energy");
    } else if (type == "reactionfield") {
      interactions_.epsilonRf = readNumber("epsilon-rf", "0");
      if (interactions_.epsilonRf == 1 && interactions_.epsilonR != 1) {
        std::swap(interactions_.epsilonR, interactions_.epsilonRf);
        summary_.assumed.emplace_back("that epsilon-r and epsilon-rf are swapped, as grompp does");
      }
    }
    return {};
  }

  std::optional<bool> readVdw() {
    const auto type = readChoice("vdwtype", "Cut-off", {"cutoff", "pme", "switch", "shift"});
    const auto modifier = readChoice(
        "vdw-modifier", "Potential-shift",
        {"potentialshift", "potentialshiftverlet", "none", "exactcutoff", "forceswitch", "potentialswitch"});
    interactions_.vdwCutoff = readNumber("rvdw", "1");
    if (type == "pme") {
      requireChoice("vdw-modifier", {"potentialshift", "potentialshiftverlet", "none", "exactcutoff"},
                    "LJ-PME");
      requireChoice("lj-pme-comb-rule", {"geometric"});
      interactions_.vdw = VdwKind::Ewald;
      interactions_.vdwEwaldBeta =
          computeVdwEwaldBeta(interactions_.vdwCutoff, readNumber("ewald-rtol-lj", "1e-3"));
    } else if (type != "cutoff" || modifier.ends_with("switch")) {
      // The types "shift" and "switch" are old names for the two modifiers.
      const bool isForceSwitch = type == "cutoff" ? modifier == "forceswitch" : type == "shift";
      interactions_.vdw = isForceSwitch ? VdwKind::ForceSwitch : VdwKind::PotentialSwitch;
      interactions_.vdwSwitch = readNumber("rvdw-switch", "0");
      return {};
    }
    return modifier.starts_with("potentialshift");
  }

  void readMesh() {
    const std::string coulombType = findKeyword("coulombtype", "");
    const bool hasCoulombMesh = interactions_.coulomb == CoulombKind::Ewald && coulombType != "ewald";
    if (interactions_.coulomb == CoulombKind::Ewald && coulombType != "pme") {
      summary_.assumed.emplace_back("smooth PME for the reciprocal term, instead of the Ewald sum or P3M");
    }
    if (interactions_.coulomb == CoulombKind::Ewald &&
        (findKeyword("ewald-geometry", "3d") != "3d" ||
         tryParseReal(findKeyword("epsilon-surface", "0")) != 0)) {
      summary_.omitted.emplace_back("the dipole correction of ewald-geometry or epsilon-surface");
    }
    if (!hasCoulombMesh && interactions_.vdw != VdwKind::Ewald) return;

    const int order = findInteger("pme-order", 4, 3);
    constexpr int kAnyInteger = std::numeric_limits<int>::min();  // sizes up to 0 follow from the spacing
    const GridSize size = {findInteger("fourier-nx", 0, kAnyInteger),
                           findInteger("fourier-ny", 0, kAnyInteger),
                           findInteger("fourier-nz", 0, kAnyInteger)};
    const double spacing = std::ranges::min(size) > 0 ? 0 : readNumber("fourierspacing", "0.12");
    // GROMACS uses the same grid for dispersion, which is also a system file's default.
    molecular_.topology.chooseMesh = [=](const Box& box) -> MeshSettings {
      if (std::ranges::max(size) <= 0) return {.coulomb = {.spacing = spacing, .order = order}};
      GridSize completed = size;
      for (std::size_t axis = 0; axis < 3; ++axis) {
        if (size[axis] <= 0) completed[axis] = choosePmeGrid(box, spacing, order).size[axis];
      }
      return {.coulomb = {.size = completed, .order = order}};
    };
  }

  void readTimeStep() {
    // Minimisers, normal modes and particle insertion do not use dt.
    if (!matchesAny(findKeyword("integrator", "md"), {"md", "mdvv", "mdvvavek", "sd", "bd"})) return;
    if (const double timeStep = readNumber("dt", "0.001"); timeStep > 0)
      molecular_.topology.timeStep = timeStep;
  }

  const GromacsSettings& settings_;
  MolecularSystem& molecular_;
  Interactions& interactions_;
  Summary& summary_;
  std::vector<std::string> usedDefaults_;
};

}  // namespace

void GromacsSettings::add(std::string_view name, const Setting& setting) {
  if (!setting.value.empty()) settings_.emplace(normalizeKeyword(name), setting);
}

const GromacsSettings::Setting* GromacsSettings::find(std::string_view name) const {
  const auto [first, end] = settings_.equal_range(normalizeKeyword(name));
  if (first == end) return nullptr;
  if (const auto second = std::next(first); second != end) {
    second->second.location.fail(
        fmt::format("{} is already set on line {}", name, first->second.location.line));
  }
  return &first->second;
}

std::vector<std::string> GromacsSettings::getFlagValues(std::string_view name, std::string_view flag) const {
  std::vector<std::string> values;
  if (const Setting* setting = find(name)) {
    Words words;
    splitWords(setting->value, words);
    for (const auto word : words) {
      if (!word.starts_with(flag) || word == flag) {
        setting->location.fail(
            fmt::format("each word of {} must have the form {}NAME, not {}", name, flag, quoteExcerpt(word)));
      }
      values.emplace_back(word.substr(flag.size()));
    }
  }
  return values;
}

void applySettings(const GromacsSettings& settings, MolecularSystem& molecular, Summary& summary) {
  SettingsInterpreter(settings, molecular, summary).apply();
}

GromacsSettings readMdp(const SourceFile& source) {
  GromacsSettings settings;
  for (LineReader lines(source); lines.next();) {
    const auto text = trimWhitespace(getTextBefore(lines.text(), ";"));
    if (text.empty()) continue;
    auto nameText = getTextBefore(text, "=");
    const auto name = takeWord(nameText);
    if (!contains(text, "=") || name.empty() || !trimWhitespace(nameText).empty()) {
      lines.fail(fmt::format("expected 'name = value', not {}", quoteExcerpt(text)));
    }
    settings.add(name, {trimWhitespace(getTextAfter(text, "=")), lines.location()});
  }
  return settings;
}

}  // namespace pairbench::importing
