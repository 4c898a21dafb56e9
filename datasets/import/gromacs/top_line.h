#pragma once

#include <fmt/format.h>

#include <string>

#include "datasets/import/common/text.h"

namespace pairbench::importing {

/// Whether scanf would fail to read any number from `word`.
inline bool isPlainText(std::string_view word) {
  if (!isLetter(word.front())) return false;
  const std::string prefix = toLowercase(word.substr(0, 3));
  return prefix != "nan" && prefix != "inf";
}

/// A data line of a preprocessed .top file.
struct TopLine : FileLocation {
  std::string sectionName;
  Words words;

  void requireWords(std::size_t count, std::string_view description) const {
    if (words.size() < count) fail(fmt::format("a line of [ {} ] needs {}", sectionName, description));
  }

  [[nodiscard]] double readReal(std::size_t column, std::string_view description) const {
    return parseReal(words[column], description);
  }

  /// grompp ignores what follows the digits, as in "1.0" or "1,". A number whose value that would change,
  /// such as "1e3", is rejected.
  [[nodiscard]] std::int64_t readInteger(std::size_t column, std::string_view description, std::int64_t min,
                                         std::int64_t max) const {
    const std::string_view word = words[column];
    const std::string_view prefix = getIntegerPrefix(word);
    if (prefix.size() == word.size()) return parseInteger(word, description, min, max);
    const auto prefixValue = tryParseReal(prefix);
    const bool keepsValue = prefixValue && tryParseReal(word).value_or(*prefixValue) == *prefixValue;
    return parseInteger(keepsValue ? prefix : word, description, min, max);
  }
};

}  // namespace pairbench::importing
