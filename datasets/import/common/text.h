// Splits text into lines, words and numbers, and reports errors with their file and line.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "datasets/import/common/source_file.h"
#include "support/strings.h"

namespace pairbench::importing {

constexpr bool isWhitespace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool isDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool isLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool isIdentifierCharacter(char c) { return isLetter(c) || isDigit(c) || c == '_'; }
constexpr bool contains(std::string_view text, std::string_view substring) {
  return text.find(substring) != std::string_view::npos;
}

/// Returns the text before the first `delimiter`, or all of `text` if it has none.
std::string_view getTextBefore(std::string_view text, std::string_view delimiter);
/// Returns the text after the first `delimiter`, or an empty view if it has none.
std::string_view getTextAfter(std::string_view text, std::string_view delimiter);
/// Converts to lower case and removes '-' and '_', which is how GROMACS compares keywords.
std::string normalizeKeyword(std::string_view text);
/// Quotes `text` for a message: truncated to 100 bytes, with control characters replaced.
std::string quoteExcerpt(std::string_view text);

using Words = std::vector<std::string_view>;

/// Removes the first word from `text` and returns it. Returns an empty view if there is none.
std::string_view takeWord(std::string_view& text);
void splitWords(std::string_view text, Words& words);
/// Splits a row of right-aligned numbers, which have no separator where they fill their `width` columns.
/// Whitespace also separates numbers, so a row with altered spacing gives the same words.
void splitColumns(std::string_view text, std::size_t width, Words& words);

/// These parse the whole word. Infinity and NaN are not accepted.
std::optional<double> tryParseReal(std::string_view word);
std::optional<std::int64_t> tryParseInteger(std::string_view word);
/// Returns the optional sign and the digits at the start of `word`, which is what scanf's %d consumes.
std::string_view getIntegerPrefix(std::string_view word);

/// A line of a file. Its functions throw InputError with the prefix "file:line: ".
struct FileLocation {
  std::string_view file;
  std::int64_t line = 0;

  [[nodiscard]] std::string formatMessage(std::string_view text) const;
  [[noreturn]] void fail(std::string_view text) const;
  /// `description` names the value in the error message.
  [[nodiscard]] double parseReal(std::string_view word, std::string_view description) const;
  [[nodiscard]] std::int64_t parseInteger(std::string_view word, std::string_view description,
                                          std::int64_t min, std::int64_t max) const;
};

/// Returns the error message for an unsupported term that would change the nonbonded forces.
std::string formatUnsupported(std::string_view description);

/// Iterates over the lines of a SourceFile, which must outlive it. Lines end in LF, CRLF or CR.
class LineReader : public FileLocation {
 public:
  explicit LineReader(const SourceFile& source);

  /// Advances to the next line. Returns false at the end of the file.
  bool next();
  /// Advances to the next line and returns it. Throws at the end of the file.
  std::string_view requireLine(std::string_view description);
  [[nodiscard]] FileLocation location() const { return {file, line}; }
  /// The current line, without its terminator.
  [[nodiscard]] std::string_view text() const { return text_; }
  /// The text after the current line.
  [[nodiscard]] std::string_view remainder() const { return remainder_; }

 private:
  std::string_view text_, remainder_;
};

}  // namespace pairbench::importing
