// The text form of Terms, as in --terms and in forces files.
#pragma once

#include <string>
#include <string_view>

#include "engine/model/terms.h"

namespace pairbench {

struct TermSelection {
  Terms terms;
  /// Whether the text was "all", which omits the 1-4 pairs of a system that lacks their parameters.
  bool isAll = false;

  bool operator==(const TermSelection&) const = default;
};

/// Parses "short-range", "reciprocal", "one-four", several of them joined by "+", or "all". Ignores letter
/// case and surrounding whitespace. Throws InputError.
TermSelection parseTerms(std::string_view text);
/// The inverse of parseTerms(): "all" if all three terms are set.
std::string formatTerms(const Terms& terms);

}  // namespace pairbench
