// The run parameters of an .mdp file or a run input.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "datasets/import/common/summary.h"
#include "datasets/import/common/text.h"
#include "datasets/import/gromacs/molecular_system.h"

namespace pairbench::importing {

/// Refers to the text of its SourceFile, which must outlive it.
class GromacsSettings {
 public:
  struct Setting {
    std::string_view value;
    FileLocation location;
  };

  /// Ignores an empty value, which selects the default.
  void add(std::string_view name, const Setting& setting);
  /// Returns null if `name` is not set. Throws if it is set twice, as grompp does.
  [[nodiscard]] const Setting* find(std::string_view name) const;
  /// Returns {"A", "B=1"} for the setting "define = -DA -DB=1" and the `flag` "-D".
  [[nodiscard]] std::vector<std::string> getFlagValues(std::string_view name, std::string_view flag) const;

 private:
  std::multimap<std::string, Setting> settings_;
};

GromacsSettings readMdp(const SourceFile& source);

/// Sets the interactions other than their tables, the PME grid, the time step and usesFreeEnergy. Throws for
/// settings that a system file cannot represent.
void applySettings(const GromacsSettings& settings, MolecularSystem& molecular, Summary& summary);

}  // namespace pairbench::importing
