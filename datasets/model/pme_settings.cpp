#include "datasets/model/pme_settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/model/errors.h"

namespace pairbench {

void validate(const PmeSettings& settings, std::string_view prefix) {
  const auto& [size, spacing, order] = settings;
  if (size && spacing) {
    throw InputError(fmt::format("{0}grid and {0}spacing are both set: give only one of them", prefix));
  }
  if (size && std::ranges::min(*size) < 1) {
    throw InputError(fmt::format("{}grid must be positive, not {}", prefix, formatGridSize(*size)));
  }
  if (spacing && !(*spacing > 0 && std::isfinite(*spacing))) {
    throw InputError(fmt::format("{}spacing must be a positive number, not {}", prefix, *spacing));
  }
  if (order && *order < 1) throw InputError(fmt::format("{}order must be positive, not {}", prefix, *order));
}

PmeSettings mergePmeSettings(const PmeSettings& settings, const PmeSettings& defaults) {
  PmeSettings merged = settings.size || settings.spacing ? settings : defaults;
  merged.order = settings.order ? settings.order : defaults.order;
  return merged;
}

}  // namespace pairbench
