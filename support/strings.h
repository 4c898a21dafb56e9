#pragma once

#include <string>
#include <string_view>

namespace pairbench {

/// Converts ASCII letters to lower case.
std::string toLowercase(std::string_view text);
/// Removes leading and trailing ASCII whitespace.
std::string_view trimWhitespace(std::string_view text);
inline std::string trimAndLowercase(std::string_view text) { return toLowercase(trimWhitespace(text)); }

}  // namespace pairbench
