#include "datasets/import/common/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "support/errors.h"

namespace pairbench::importing {
namespace {

template <typename Number>
std::optional<Number> parseNumber(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  Number value{};
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc() || end != word.data() + word.size()) return std::nullopt;
  return value;
}

}  // namespace

std::string_view getTextBefore(std::string_view text, std::string_view delimiter) {
  return text.substr(0, text.find(delimiter));
}

std::string_view getTextAfter(std::string_view text, std::string_view delimiter) {
  const auto offset = text.find(delimiter);
  return offset == std::string_view::npos ? std::string_view() : text.substr(offset + delimiter.size());
}

std::string normalizeKeyword(std::string_view text) {
  std::string word = trimAndLowercase(text);
  std::erase_if(word, [](char c) { return c == '-' || c == '_'; });
  return word;
}

std::string quoteExcerpt(std::string_view text) {
  constexpr std::size_t kMaxLength = 100;
  std::string excerpt(text.substr(0, kMaxLength));
  std::ranges::replace_if(
      excerpt, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return fmt::format("'{}{}'", excerpt, text.size() > kMaxLength ? "..." : "");
}

std::string_view takeWord(std::string_view& text) {
  std::size_t start = 0;
  while (start < text.size() && isWhitespace(text[start])) ++start;
  std::size_t end = start;
  while (end < text.size() && !isWhitespace(text[end])) ++end;
  const auto word = text.substr(start, end - start);
  text.remove_prefix(end);
  return word;
}

void splitWords(std::string_view text, Words& words) {
  words.clear();
  for (auto word = takeWord(text); !word.empty(); word = takeWord(text)) words.push_back(word);
}

void splitColumns(std::string_view text, std::size_t width, Words& words) {
  words.clear();
  for (auto word = takeWord(text); !word.empty(); word = takeWord(text)) {
    // A long word with one decimal point is one number with extra digits, unless it adjoins a field that
    // Fortran filled with asterisks on overflow.
    if (word.size() <= width || (std::ranges::count(word, '.') == 1 && !contains(word, "*"))) {
      words.push_back(word);
      continue;
    }
    for (std::size_t size = (word.size() - 1) % width + 1; !word.empty(); size = width) {
      words.push_back(word.substr(0, size));
      word.remove_prefix(size);
    }
  }
}

std::optional<double> tryParseReal(std::string_view word) {
  const auto value = parseNumber<double>(word);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<std::int64_t> tryParseInteger(std::string_view word) { return parseNumber<std::int64_t>(word); }

std::string_view getIntegerPrefix(std::string_view word) {
  const std::size_t signLength = word.starts_with('+') || word.starts_with('-') ? 1 : 0;
  return word.substr(0, word.find_first_not_of("0123456789", signLength));
}

std::string FileLocation::formatMessage(std::string_view text) const {
  return fmt::format("{}:{}: {}", file, std::max<std::int64_t>(line, 1), text);
}

void FileLocation::fail(std::string_view text) const { throw InputError(formatMessage(text)); }

double FileLocation::parseReal(std::string_view word, std::string_view description) const {
  const auto value = tryParseReal(word);
  if (!value) fail(fmt::format("{} must be a number, not {}", description, quoteExcerpt(word)));
  return *value;
}

std::int64_t FileLocation::parseInteger(std::string_view word, std::string_view description, std::int64_t min,
                                        std::int64_t max) const {
  const auto value = tryParseInteger(word);
  if (!value || *value < min || *value > max) {
    fail(fmt::format("{} must be an integer from {} to the limit of {}, not {}", description, min, max,
                     quoteExcerpt(word)));
  }
  return *value;
}

std::string formatUnsupported(std::string_view description) {
  return fmt::format("not supported: {}. The nonbonded forces would be wrong without it", description);
}

LineReader::LineReader(const SourceFile& source) : FileLocation{source.name}, remainder_(source.bytes) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (remainder_.starts_with(kByteOrderMark)) remainder_.remove_prefix(kByteOrderMark.size());
}

bool LineReader::next() {
  // Two single-character searches are much faster than find_first_of(). The window bounds the search for LF,
  // which would otherwise make a file with only CR terminators quadratic.
  constexpr std::size_t kWindowSize = 256;
  std::size_t length = 0;
  for (std::size_t step = kWindowSize; step == kWindowSize; length += step) {
    const auto window = remainder_.substr(length, kWindowSize);
    const auto beforeLineFeed = window.substr(0, window.find('\n'));
    step = std::min(beforeLineFeed.find('\r'), beforeLineFeed.size());
  }
  text_ = remainder_.substr(0, length);
  if (remainder_.empty()) return false;
  remainder_.remove_prefix(text_.size());
  if (!remainder_.empty()) remainder_.remove_prefix(remainder_.starts_with("\r\n") ? 2 : 1);
  ++line;
  return true;
}

std::string_view LineReader::requireLine(std::string_view description) {
  if (!next()) fail(fmt::format("the file ends before {}", description));
  return text_;
}

}  // namespace pairbench::importing
