#pragma once

#include <algorithm>
#include <string>

#include "datasets/import/common/text.h"

namespace pairbench::importing {

/// Like FileLocation::parseReal(), but also accepts Fortran's exponents: "1.5D+01" and "1.5-101".
inline double parseFortranReal(const FileLocation& location, std::string_view word,
                               std::string_view description) {
  if (const auto value = tryParseReal(word)) return *value;
  std::string text = toLowercase(word);
  std::ranges::replace(text, 'd', 'e');
  // Fortran omits the letter only to make room for an exponent of three digits.
  constexpr std::size_t kExponentLength = 4;
  if (const std::size_t sign = text.find_first_of("+-", 1);
      sign != std::string::npos && sign + kExponentLength == text.size() && isDigit(text[sign - 1])) {
    text.insert(sign, "e");
  }
  return location.parseReal(tryParseReal(text) ? text : word, description);
}

}  // namespace pairbench::importing
