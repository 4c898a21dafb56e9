#include "datasets/import/amber/prmtop_file.h"

#include <fmt/format.h>

#include <algorithm>

#include "datasets/import/amber/fortran_number.h"
#include "support/errors.h"

namespace pairbench::importing {
namespace {

/// Returns 16 for "%FORMAT(5E16.8)".
std::size_t parseColumnWidth(const LineReader& lines) {
  const auto format = getTextBefore(getTextBefore(getTextAfter(lines.text(), "("), "."), ")");
  return lines.parseInteger(trimWhitespace(format.substr(format.find_last_of("AaDdEeFfGgIi") + 1)),
                            "the width in %FORMAT", 1, 100);
}

/// Names are left-aligned, and may fill their columns.
void splitNames(std::string_view text, std::size_t width, Words& words) {
  words.clear();
  for (; !trimWhitespace(text).empty(); text.remove_prefix(std::min(width, text.size()))) {
    words.push_back(trimWhitespace(text.substr(0, width)));
  }
}

}  // namespace

PrmtopFile::PrmtopFile(const SourceFile& source) : name_(source.name) {
  for (LineReader lines(source); lines.next();) {
    auto text = lines.text();
    if (!text.starts_with('%') || normalizeKeyword(takeWord(text)) != "%flag") continue;
    if (!sections_.try_emplace(normalizeKeyword(takeWord(text)), lines).second) {
      lines.fail(fmt::format("{} occurs twice", quoteExcerpt(trimWhitespace(lines.text()))));
    }
  }
}

template <typename Value, typename Split, typename Parse>
std::vector<Value> PrmtopFile::readValues(std::string_view flag, std::optional<std::size_t> count,
                                          Split split, Parse parse) const {
  LineReader lines = getSection(flag);
  std::vector<Value> values;
  values.reserve(std::min(count.value_or(0), lines.remainder().size() / 4));
  std::size_t width = std::string_view::npos;
  for (Words words; lines.next();) {
    if (lines.text().starts_with('%')) {
      const std::string marker = normalizeKeyword(lines.text());
      if (marker.starts_with("%flag")) break;
      if (marker.starts_with("%format")) width = parseColumnWidth(lines);
      continue;
    }
    split(lines.text(), width, words);
    for (const auto word : words) values.push_back(parse(lines, word));
  }
  if (count && values.size() != *count) {
    getSection(flag).fail(fmt::format("{} has {} values, but needs {}", flag, values.size(), *count));
  }
  return values;
}

bool PrmtopFile::hasSection(std::string_view flag) const {
  return sections_.contains(normalizeKeyword(flag));
}

bool PrmtopFile::hasNonzeroValue(std::string_view flag) const {
  return hasSection(flag) && std::ranges::any_of(readReals(flag), [](double value) { return value != 0; });
}

const LineReader& PrmtopFile::getSection(std::string_view flag) const {
  const auto section = sections_.find(normalizeKeyword(flag));
  if (section == sections_.end()) {
    throw InputError(fmt::format("{}: the section %FLAG {} is missing", name_, flag));
  }
  return section->second;
}

std::vector<double> PrmtopFile::readReals(std::string_view flag, std::optional<std::size_t> count) const {
  return readValues<double>(flag, count, splitColumns, [&](const FileLocation& location, auto word) {
    return parseFortranReal(location, word, flag);
  });
}

std::vector<std::int32_t> PrmtopFile::readIntegers(std::string_view flag, std::optional<std::size_t> count,
                                                   std::int64_t min, std::int64_t max) const {
  return readValues<std::int32_t>(flag, count, splitColumns, [&](const FileLocation& location, auto word) {
    return static_cast<std::int32_t>(location.parseInteger(word, flag, min, max));
  });
}

Words PrmtopFile::readNames(std::string_view flag, std::size_t count) const {
  return readValues<std::string_view>(flag, count, splitNames,
                                      [](const FileLocation&, auto word) { return word; });
}

}  // namespace pairbench::importing
