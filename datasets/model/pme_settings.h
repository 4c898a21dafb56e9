#pragma once

#include <optional>
#include <string_view>

#include "engine/model/pme_grid.h"

namespace pairbench {

/// The PME grid that a system file or the command line requests. At most one of `size` and `spacing` is set.
struct PmeSettings {
  std::optional<GridSize> size;
  std::optional<double> spacing;  // nm, the maximum along each box vector
  std::optional<int> order;

  bool operator==(const PmeSettings&) const = default;
};

/// Throws InputError for values that no MD code accepts. The engine's narrower limits apply only when the
/// reciprocal term is computed. `prefix` starts the names in messages: "pme_" or "--pme-".
void validate(const PmeSettings& settings, std::string_view prefix);

/// Returns `settings`, with the resolution (size or spacing) and the order from `defaults` where it has none.
PmeSettings mergePmeSettings(const PmeSettings& settings, const PmeSettings& defaults);

}  // namespace pairbench
