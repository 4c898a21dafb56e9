#include "datasets/import/lammps/command.h"

#include <fmt/format.h>

namespace pairbench::importing::lammps {

const std::string& Command::getWord(std::size_t index) const {
  if (index >= arguments.size()) fail(fmt::format("{} lacks argument {}", name, index + 1));
  return arguments[index];
}

double Command::getReal(std::size_t index) const {
  return parseReal(getWord(index), fmt::format("argument {} of {}", index + 1, name));
}

double Command::getPositiveReal(std::size_t index) const {
  const double value = getReal(index);
  if (value <= 0) fail(fmt::format("argument {} of {} must be positive, not {}", index + 1, name, value));
  return value;
}

int Command::getInteger(std::size_t index, int min, int max) const {
  return static_cast<int>(
      parseInteger(getWord(index), fmt::format("argument {} of {}", index + 1, name), min, max));
}

bool Command::getBoolean(std::size_t index) const {
  const std::string& word = getWord(index);
  if (!isListed(word, "yes on true 1 no off false 0"))
    fail(fmt::format("argument {} of {} must be yes or no, not {}", index + 1, name, quoteExcerpt(word)));
  return isListed(word, "yes on true 1");
}

void Command::requireArgumentCount(std::size_t min, std::size_t max) const {
  if (arguments.size() >= min && arguments.size() <= max) return;
  fail(fmt::format("{} has {} arguments, but needs {}", name, arguments.size(),
                   min == max ? fmt::to_string(min) : fmt::format("{} to {}", min, max)));
}

void Command::rejectArgument(std::size_t index, std::string_view advice) const {
  fail(fmt::format("{} {} is not supported{}{}", name, quoteExcerpt(getWord(index)),
                   advice.empty() ? "" : ": ", advice));
}

bool isListed(std::string_view word, std::string_view list) {
  while (!list.empty()) {
    if (takeWord(list) == word) return true;
  }
  return false;
}

std::string_view removeAcceleratorSuffix(std::string_view style) {
  for (const std::string_view suffix : {"/omp", "/opt", "/gpu", "/intel", "/kk", "/kk/device", "/kk/host"}) {
    if (style.ends_with(suffix)) return style.substr(0, style.size() - suffix.size());
  }
  return style;
}

IndexRange parseRange(std::string_view word, std::int64_t count, std::string_view description,
                      const FileLocation& location) {
  const auto parseBound = [&](std::string_view bound, std::int64_t defaultValue) {
    return bound.empty() && !word.empty() ? defaultValue
                                          : location.parseInteger(bound, description, 1, count);
  };
  const std::int64_t first = parseBound(getTextBefore(word, "*"), 1);
  const std::int64_t last = contains(word, "*") ? parseBound(getTextAfter(word, "*"), count) : first;
  if (last < first) location.fail(fmt::format("the range {} is empty", quoteExcerpt(word)));
  return {first - 1, last};
}

int TypeSet::parseType(std::string_view word, const FileLocation& location) const {
  if (const auto entry = indexByLabel.find(word); entry != indexByLabel.end()) return entry->second;
  return static_cast<int>(location.parseInteger(word, description, 1, count)) - 1;
}

IndexRange TypeSet::parseTypes(std::string_view word, const FileLocation& location) const {
  const auto entry = indexByLabel.find(word);
  if (entry == indexByLabel.end()) return parseRange(word, count, description, location);
  return {entry->second, entry->second + 1};
}

void TypeSet::addLabel(std::string_view number, std::string_view label, const FileLocation& location) {
  if (label.empty() || isDigit(label[0]) || label[0] == '*')
    location.fail(fmt::format("{} is not a valid type label", quoteExcerpt(label)));
  indexByLabel[std::string(label)] =
      static_cast<int>(location.parseInteger(number, description, 1, count)) - 1;
}

}  // namespace pairbench::importing::lammps
