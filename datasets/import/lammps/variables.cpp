#include "datasets/import/lammps/variables.h"

#include <fmt/format.h>
#include <fmt/printf.h>

#include <algorithm>
#include <cstdlib>

#include "datasets/import/lammps/formula.h"
#include "support/errors.h"

namespace pairbench::importing::lammps {
namespace {

constexpr int kMaxVariableDepth = 32;
constexpr int kMaxSubstitutions = 1000;                 // in one line
constexpr std::size_t kMaxLineBytes = 100'000;          // after substitution
constexpr std::size_t kMaxEvaluatedBytes = 10'000'000;  // of formulas, in the whole script

/// Returns the length of the reference at the start of `text`, from its '$' to its last character.
std::size_t measureReference(std::string_view text) {
  if (text.size() > 1 && text[1] != '{' && text[1] != '(') return 2;
  const std::string_view brackets = text.starts_with("${") ? "{}" : "()";
  int depth = 0;
  for (std::size_t index = 1; index < text.size(); ++index) {
    if (text[index] == brackets[0]) ++depth;
    if (text[index] == brackets[1] && --depth == 0) return index + 1;
  }
  throw InputError(fmt::format("the variable reference {} is incomplete", quoteExcerpt(text)));
}

}  // namespace

std::size_t measureQuotedString(std::string_view text) {
  for (const std::string_view quote : {R"(""")", "\"", "'"}) {
    if (!text.starts_with(quote)) continue;
    const std::size_t end = text.find(quote, quote.size());
    return end == std::string_view::npos ? 0 : end + quote.size();
  }
  return 0;
}

void Variables::defineFromOption(std::string_view definition) {
  if (!contains(definition, "="))
    throw InputError(
        fmt::format("-D needs NAME=VALUE for a LAMMPS script, not {}", quoteExcerpt(definition)));
  variables_[std::string(getTextBefore(definition, "="))] = {Style::Index,
                                                             std::string(getTextAfter(definition, "="))};
}

void Variables::define(const Command& command, const std::string& error) {
  const std::string& name = command.getWord(0);
  const std::string& style = command.getWord(1);
  if (style == "delete") {
    variables_.erase(name);
    return;
  }
  Variable variable{Style::String, command.getWord(2), error};
  if (isListed(style, "index world universe loop uloop")) {
    variable.style = Style::Index;
    const bool hasFirstValue = command.arguments.size() > 3 && command.arguments[3] != "pad";
    if (style.ends_with("loop")) {
      const std::size_t width = command.arguments.back() == "pad" ? command.arguments.end()[-2].size() : 0;
      variable.text = fmt::format("{:0>{}}", hasFirstValue ? variable.text : "1", width);
    }
  } else if (style == "equal" || style == "internal") {
    variable.style = Style::Equal;
  } else if (style == "getenv") {
    const char* value = std::getenv(variable.text.c_str());
    variable.text = value == nullptr ? "" : value;
  } else if (style != "string") {
    variable.error = command.formatMessage(fmt::format("the style {} is not supported", quoteExcerpt(style)));
  } else if (error.empty()) {
    try {
      variable.text = substitute(variable.text);  // its quotes prevented this in the command
    } catch (const InputError& reason) {
      variable.error = command.formatMessage(reason.what());
    }
  }
  if (variable.style != Style::Index && variable.error.empty() && command.arguments.size() > 3)
    variable.error = command.formatMessage("a value with spaces needs quotes");

  const auto [entry, isNew] = variables_.try_emplace(name, variable);
  if (isNew || variable.style == Style::Index) return;
  if (entry->second.style == Style::Index) {
    command.fail(
        fmt::format("the variable {} is already defined by -D or with the style index, so it cannot "
                    "take the style {}",
                    quoteExcerpt(name), quoteExcerpt(style)));
  }
  entry->second = variable;
}

const Variables::Variable& Variables::getVariable(std::string_view name) const {
  const auto entry = variables_.find(name);
  if (entry == variables_.end()) {
    throw InputError(
        fmt::format("the variable {} is not defined. If LAMMPS gets it from -var, pass -D NAME=VALUE",
                    quoteExcerpt(name)));
  }
  if (!entry->second.error.empty()) {
    // The length is bounded because a variable's error may quote the errors of others.
    throw InputError(
        fmt::format("the variable {} has no value ({:.500})", quoteExcerpt(name), entry->second.error));
  }
  return entry->second;
}

double Variables::evaluate(std::string_view formula, int depth) {
  if (depth > kMaxVariableDepth)
    throw InputError(
        fmt::format("variables refer to each other beyond the limit of {} levels", kMaxVariableDepth));
  evaluatedByteCount_ += formula.size();
  if (evaluatedByteCount_ > kMaxEvaluatedBytes)
    throw InputError(fmt::format("the evaluated formulas exceed the limit of {} bytes", kMaxEvaluatedBytes));
  return evaluateFormula(formula, [&](std::string_view name) {
    const Variable& variable = getVariable(name);
    if (variable.style != Style::Equal && !tryParseReal(variable.text)) {
      throw InputError(fmt::format("the variable {} is {}, which is not a number", quoteExcerpt(name),
                                   quoteExcerpt(variable.text)));
    }
    return evaluate(variable.text, depth + 1);
  });
}

std::string Variables::formatVariable(std::string_view name) {
  const Variable& variable = getVariable(name);
  return variable.style == Style::Equal ? fmt::format("{:.15g}", evaluate(variable.text, 0)) : variable.text;
}

std::string Variables::formatImmediate(std::string_view formula) {
  const double value = evaluate(getTextBefore(formula, ":"), 0);
  if (!contains(formula, ":")) return fmt::format("{:.20g}", value);
  const std::string_view format = getTextAfter(formula, ":");
  constexpr std::size_t kMaxFormatLength = 7;  // as in %24.17g, which bounds the width
  try {
    if (format.size() <= kMaxFormatLength) return fmt::sprintf(format, value);
  } catch (const fmt::format_error&) {  // NOLINT(bugprone-empty-catch): reported below
  }
  throw InputError(fmt::format("{} is not a format for a real number", quoteExcerpt(format)));
}

std::string Variables::substitute(std::string_view text) {
  std::string line(text);
  int substitutionCount = 0;
  for (std::size_t index = 0; index < line.size();) {
    const std::string_view remainder = std::string_view(line).substr(index);
    if (remainder[0] != '$') {
      index += std::max<std::size_t>(measureQuotedString(remainder), 1);
      continue;
    }
    const std::size_t length = measureReference(remainder);
    const std::string_view body = length == 2 ? remainder.substr(1, 1) : remainder.substr(2, length - 3);
    // The value is scanned again, as it may contain references.
    line.replace(index, length, remainder[1] == '(' ? formatImmediate(body) : formatVariable(body));
    if (++substitutionCount > kMaxSubstitutions || line.size() > kMaxLineBytes) {
      throw InputError(fmt::format("the line exceeds the limit of {} substitutions or of {} bytes",
                                   kMaxSubstitutions, kMaxLineBytes));
    }
  }
  return line;
}

bool Variables::evaluateCondition(std::string_view condition) {
  const std::string text = substitute(condition);
  const auto isString = [](std::string_view word) {
    return !word.empty() && isLetter(word[0]) &&
           std::ranges::all_of(word, [](char c) { return isIdentifierCharacter(c) || c == '/'; });
  };
  for (const std::string_view symbol : {"==", "!="}) {
    const std::string_view left = trimWhitespace(getTextBefore(text, symbol));
    const std::string_view right = trimWhitespace(getTextAfter(text, symbol));
    if (isString(left) && isString(right)) return (left == right) == (symbol == "==");
  }
  // A condition has no functions and no v_NAME: LAMMPS compares such words as strings.
  return evaluateFormula(text, [&](std::string_view) -> double {
           throw InputError(fmt::format("the condition {} needs ${{NAME}}, not v_NAME", quoteExcerpt(text)));
         }) != 0;
}

}  // namespace pairbench::importing::lammps
